/* What a rule is. Each is defined beside its check, and listed in rule_list.h. */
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

struct rule {
    const char *name;
    enum severity severity;
    unsigned needs;
    const char *summary;
    const char *explanation;
};

#define RULE(id) extern const struct rule RULE_##id;
#include "rule_list.h"
#undef RULE

/* The rules of base/fault_table.h that the linter speaks of by itself. */
extern const struct rule RULE_ENCODING, RULE_FOREIGN_SYNTAX, RULE_LIMIT, RULE_NOTHING_FITS,
    RULE_SYNTAX;

/* Ends with NULL. */
extern const struct rule *const rules[];

const struct rule *rule_find(const char *name);
const char *severity_name(enum severity severity);
/* The explanation, with the lists that other tables hold. */
char *rule_explain(const struct rule *rule);
