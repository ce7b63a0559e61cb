#include "rule.h"

#include "ompi/release.h"

#include <string.h>

#define RULE(id, ...) const struct rule RULE_##id = {__VA_ARGS__};
#include "base/fault_table.h"
#undef RULE

const struct rule *const rules[] = {
#define RULE(id, ...) &RULE_##id,
#include "base/fault_table.h"
#undef RULE
#define RULE(id) &RULE_##id,
#include "rule_list.h"
#undef RULE
    NULL,
};

const struct rule *rule_find(const char *name)
{
    for (const struct rule *const *each = rules, *rule; (rule = *each); each++) {
        if (strcmp(rule->name, name) == 0)
            return rule;
    }
    return NULL;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

static void append_too_early(GString *text, const char *title, Release release)
{
    const char *separator = title;
    for (const struct fact *entry = facts_too_early; entry->name; entry++) {
        if (entry->releases.first == release.first && entry->releases.last == release.last) {
            g_string_append_printf(text, "%s%s", separator, entry->name);
            separator = ", ";
        }
    }
    g_string_append_c(text, '.');
}

char *rule_explain(const struct rule *rule)
{
    GString *text = g_string_new(rule->explanation);
    if (rule == &RULE_NOT_PER_HOST) {
        append_too_early(text, " Those are: ", ANY_RELEASE);
        append_too_early(text, " In 4.1 also: ", releases_with(TRAIT_HAS_ORTE));
        append_too_early(text, " From 5.0 on also: ", releases_with(TRAIT_HAS_PRRTE));
        append_too_early(text,
                         " From 6.0 on also: ", (Release){release_of("6").first, ANY_RELEASE.last});
    }
    return g_string_free(text, FALSE);
}
