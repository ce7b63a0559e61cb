/* The rules of rule_table.h, by id and by name. */
#pragma once

#include <glib.h>

enum severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
};

/* What a rule needs before it can find all that it looks for. */
enum need {
    NEEDS_REGISTRY = 1 << 0,
    NEEDS_HOSTS = 1 << 1,
    NEEDS_INTERFACES = 1 << 2,
};

enum rule_id {
#define RULE(id, ...) RULE_##id,
#include "rule_table.h"
#undef RULE
};

struct rule {
    const char *name;
    enum severity severity;
    unsigned needs;
    const char *summary;
    const char *explanation;
};

/* Indexed by enum rule_id. Ends with a NULL name. */
extern const struct rule rules[];

const struct rule *rule_find(const char *name);
const char *severity_name(enum severity severity);
/* The explanation, with the lists that other tables hold. */
char *rule_explain(const struct rule *rule);
