/* The families of rules. Each has a file of its name. */
#pragma once

#include "lint.h"
#include "param_key.h"

/* Line by line. check_name() returns whether the value is worth checking. */
void check_patterns(Lint *lint);
bool check_name(Lint *lint, const Assignment *assignment);
void check_variable(Lint *lint, const Assignment *assignment, const char *name);
bool check_bare_variable(Lint *lint, const Assignment *assignment, bool is_unknown);
void check_value(Lint *lint, const Assignment *assignment);
void check_lists(Lint *lint, const Assignment *assignment);
bool reads_interface_values(const struct link_key *link);
void check_override(Lint *lint, const Assignment *assignment);
void offer_synonym_fixes(Lint *lint);

/* For each group of hosts. */
void check_interfaces(Lint *lint, const GroupView *view, guint group);
void check_merged(Lint *lint, const GroupView *view, guint group);
void check_synonyms(Lint *lint, const GroupView *view, guint group);

/* These see each group, and report at the end. */
struct agreement *agreement_new(void);
void agreement_see(struct agreement *agreement, const Lint *lint, const GroupView *view,
                   guint group);
void agreement_finish(struct agreement *agreement, Lint *lint);

struct reachability *reachability_new(const Lint *lint);
void reachability_see(struct reachability *reachability, const Lint *lint, const GroupView *view,
                      guint group);
void reachability_finish(struct reachability *reachability, Lint *lint);

struct liveness *liveness_new(const Lint *lint);
void liveness_see(struct liveness *liveness, Lint *lint, const GroupView *view, guint group);
void liveness_finish(struct liveness *liveness, Lint *lint);

void check_deployment(Lint *lint);
void apply_suppressions(Lint *lint);
