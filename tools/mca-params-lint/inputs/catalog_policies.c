#include "catalog_policies.h"

#include "catalog.h"
#include "model/names.h"

#define CACHES "l1cache l2cache l3cache"
#define OBJECTS_OF_4 "hwthread core " CACHES " socket numa board"
#define OBJECTS "hwthread core " CACHES " numa package"
#define MAPPING_MODIFIERS                                                                          \
    "span oversubscribe nooversubscribe nolocal inherit noinherit hwtcpus corecpus file"

/* A value is a policy, a ':' and then modifiers. NULL modifiers are not judged. */
static const struct grammar {
    const char *name;
    const char *policies;
    const char *modifiers;
    const char *options_only;
} grammars[] = {
    {"rmaps_base_mapping_policy", "slot node seq dist ppr " OBJECTS_OF_4,
     "span pe oversubscribe nooversubscribe", ""},
    {"rmaps_base_ranking_policy", "slot node " OBJECTS_OF_4, "span fill", ""},
    {"hwloc_base_binding_policy", "none cpu-list cpulist " OBJECTS_OF_4,
     "if-supported overload-allowed oversubscribe-allowed ordered", ""},
    {"mapby", "slot node seq rankfile ppr " OBJECTS, MAPPING_MODIFIERS, "pe pe-list ordered"},
    {"rankby", "slot node fill span", NULL, ""},
    {"bindto", "none " OBJECTS, "if-supported overload-allowed no-overload", "report"},
};

/* mpirun compares only as many letters as the shorter of two words has. */
static bool is_taken_for_one_of(struct span word, const char *choices)
{
    for (struct span rest = span_of(choices); !span_is_empty(rest);) {
        struct span choice = span_take_word(&rest);
        size_t length = MIN(span_length(word), span_length(choice));
        if (g_ascii_strncasecmp(word.start, choice.start, length) == 0)
            return true;
    }
    return false;
}

static bool is_refused(const struct grammar *grammar, struct span word, const char *choices,
                       struct policy_fault *fault)
{
    *fault = (struct policy_fault){word, choices, is_taken_for_one_of(word, grammar->options_only)};
    return !is_taken_for_one_of(word, choices);
}

static struct span take_part(struct span *rest)
{
    struct span part = span_of("");
    span_split(rest, ':', &part);
    return part;
}

/* ppr:COUNT:OBJECT */
static bool find_ppr_fault(const struct registry *registry, const struct grammar *grammar,
                           struct span policy, struct span *rest, struct policy_fault *fault)
{
    struct span count = take_part(rest);
    struct span object = take_part(rest);
    if (span_is_empty(span_take_digits(&count)) || span_is_empty(object)) {
        *fault = (struct policy_fault){policy, "ppr:COUNT:node", false};
        return true;
    }
    const char *objects = registry->series == OMPI_4                ? "node " OBJECTS_OF_4
                          : registry_is_at_least(registry, "5.0.6") ? "node socket " OBJECTS
                                                                    : "node " OBJECTS;
    return is_refused(grammar, object, objects, fault);
}

static bool find_modifier_fault(const struct registry *registry, const struct grammar *grammar,
                                struct span rest, struct policy_fault *fault)
{
    bool takes_cpu_count = strcmp(grammar->name, "mapby") == 0 &&
                           registry_is_at_least(registry, PRRTE_DEFAULTS_RELEASE);
    char separator = registry->series == OMPI_4 ? ',' : ':';
    for (struct span word; grammar->modifiers && span_split(&rest, separator, &word);) {
        if (!(takes_cpu_count && span_has_prefix_nocase(word, "pe=")) &&
            is_refused(grammar, word, grammar->modifiers, fault))
            return true;
    }
    return false;
}

bool find_policy_fault(const struct registry *registry, const char *key, const char *text,
                       struct policy_fault *fault)
{
    g_autofree char *name = parameter_name(key, registry->series);
    const struct grammar *grammar = grammars;
    while (grammar < grammars + G_N_ELEMENTS(grammars) && strcmp(grammar->name, name) != 0)
        grammar++;
    /* The launcher of 6.0 has more words than these. */
    if (grammar == grammars + G_N_ELEMENTS(grammars) || registry->series == OMPI_6)
        return false;

    struct span rest = span_of(text);
    struct span policy = take_part(&rest);
    if (is_refused(grammar, policy, grammar->policies, fault))
        return true;
    if (span_has_prefix_nocase(policy, "ppr") &&
        find_ppr_fault(registry, grammar, policy, &rest, fault))
        return true;
    return find_modifier_fault(registry, grammar, rest, fault);
}
