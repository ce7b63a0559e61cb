/* Reads the values that ompi_info and prte_info call strings, as mpirun does. */
#include "catalog.h"
#include "ompi/names.h"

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

static size_t dashes_in(struct span word)
{
    size_t count = 0;
    for (const char *p = word.start; p < word.end; p++)
        count += *p == '-';
    return count;
}

/*
 * mpirun compares only as many letters as the shorter of two words has, but PRRTE wants each part
 * of a word with dashes. Gives the first choice that fits, or an empty span.
 */
static struct span first_choice(struct span word, const char *choices, bool is_prrtes)
{
    for (struct span rest = span_of(choices); !span_is_empty(rest);) {
        struct span choice = span_take_word(&rest);
        size_t length = MIN(span_length(word), span_length(choice));
        if (g_ascii_strncasecmp(word.start, choice.start, length) == 0 &&
            (!is_prrtes || !dashes_in(choice) || dashes_in(word) == dashes_in(choice)))
            return choice;
    }
    return span_of("");
}

static struct span choice_for(const struct grammar *grammar, struct span word, const char *choices)
{
    return first_choice(word, choices, !g_str_has_suffix(grammar->name, "_policy"));
}

bool prrte_takes_word_for(struct span word, const char *choices)
{
    return !span_is_empty(first_choice(word, choices, true));
}

static bool is_refused(const struct grammar *grammar, struct span word, const char *choices,
                       struct policy_fault *fault)
{
    *fault = (struct policy_fault){
        word, choices, !span_is_empty(choice_for(grammar, word, grammar->options_only))};
    return span_is_empty(choice_for(grammar, word, choices));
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
    if (span_to_number(span_take_digits(&count)) == 0 || span_is_empty(object)) {
        *fault = (struct policy_fault){policy, "ppr:COUNT:node", false};
        return true;
    }
    const char *objects = release_has(registry->release, TRAIT_HAS_ORTE) ? "node " OBJECTS_OF_4
                          : release_has(registry->release, TRAIT_PPR_TAKES_SOCKET)
                              ? "node socket " OBJECTS
                              : "node " OBJECTS;
    if (is_refused(grammar, object, objects, fault))
        return true;
    /* PRRTE takes all that follows "ppr:" in a default for the pattern. */
    *fault = (struct policy_fault){*rest, "", true};
    return release_has(registry->release, TRAIT_HAS_TESTED_PRRTE_POLICIES) && rest->start &&
           !span_is_empty(*rest);
}

static bool is_cpu_count(struct span word)
{
    return span_skip_nocase(&word, "pe=") && !span_is_empty(span_take_digits(&word)) &&
           span_is_empty(word);
}

static bool find_modifier_fault(const struct registry *registry, const struct grammar *grammar,
                                struct span rest, struct policy_fault *fault)
{
    bool takes_cpu_count = strcmp(grammar->name, "mapby") == 0 &&
                           release_has(registry->release, TRAIT_HAS_MORE_PRRTE_DEFAULTS);
    char separator = release_has(registry->release, TRAIT_HAS_ORTE) ? ',' : ':';
    for (struct span word; grammar->modifiers && span_split(&rest, separator, &word);) {
        if (!(takes_cpu_count && is_cpu_count(word)) &&
            is_refused(grammar, word, grammar->modifiers, fault))
            return true;
    }
    return false;
}

static const struct grammar *grammar_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(grammars); i++) {
        if (strcmp(grammars[i].name, name) == 0)
            return &grammars[i];
    }
    return NULL;
}

bool find_policy_fault(const struct registry *registry, const char *key, const char *text,
                       struct policy_fault *fault)
{
    g_autofree char *name = parameter_name(key, registry->release);
    const struct grammar *grammar = grammar_of(name);
    /* The launcher of 6.0 has more words than these. */
    if (!grammar || !(release_has(registry->release, TRAIT_HAS_ORTE) ||
                      release_has(registry->release, TRAIT_HAS_TESTED_PRRTE_POLICIES)))
        return false;

    struct span rest = span_of(text);
    struct span policy = take_part(&rest);
    if (is_refused(grammar, policy, grammar->policies, fault))
        return true;
    if (span_has_prefix_nocase(policy, "ppr") &&
        find_ppr_fault(registry, grammar, policy, &rest, fault))
        return true;
    if (find_modifier_fault(registry, grammar, rest, fault))
        return true;
    *fault = (struct policy_fault){policy, "rankfile:file=PATH", false};
    return span_has_prefix_nocase(policy, "rankfile") && !strcasestr(text, ":file=");
}

bool mapping_has_modifier(const char *mapping, const char *modifier)
{
    struct span rest = span_of(mapping);
    take_part(&rest);
    for (struct span word; span_split(&rest, ':', &word);) {
        if (span_equals(first_choice(word, MAPPING_MODIFIERS, true), modifier))
            return true;
    }
    return false;
}

const char *const *contradiction_in_mapping(const char *mapping)
{
    static const char *const opposites[][2] = {
        {"oversubscribe", "nooversubscribe"}, {"inherit", "noinherit"}, {"hwtcpus", "corecpus"}};
    for (size_t i = 0; i < G_N_ELEMENTS(opposites); i++) {
        if (mapping_has_modifier(mapping, opposites[i][0]) &&
            mapping_has_modifier(mapping, opposites[i][1]))
            return opposites[i];
    }
    return NULL;
}

struct span ignored_modifiers(const struct registry *registry, const char *mapping)
{
    struct span rest = span_of(mapping);
    struct span policy = take_part(&rest);
    take_part(&rest);
    bool reads_all =
        release_has(registry->release, TRAIT_READS_ALL_MAPPING_MODIFIERS) || span_is_empty(policy);
    /* A pattern has colons of its own, and takes no modifier at all. */
    return reads_all || !rest.start || span_has_prefix_nocase(policy, "ppr") ? span_of("") : rest;
}

guint64 cpus_per_rank(const struct registry *registry, const char *mapping)
{
    struct span rest = span_of(mapping);
    for (struct span word; span_split(&rest, ':', &word);) {
        if (is_cpu_count(word) && release_has(registry->release, TRAIT_HAS_MORE_PRRTE_DEFAULTS))
            return span_to_number((struct span){word.start + strlen("pe="), word.end});
    }
    return 1;
}

struct placement placement_of(const char *name, const char *text)
{
    const struct grammar *grammar = grammar_of(name);
    if (!text || !*text)
        return strcmp(name, "mapby") == 0 ? (struct placement){span_of("core"), span_of("core")}
                                          : (struct placement){span_of(""), span_of("")};
    struct span rest = span_of(text);
    struct span word = take_part(&rest);
    struct span policy = span_is_empty(word) ? word : choice_for(grammar, word, grammar->policies);
    struct span object = policy;
    if (span_equals(policy, "ppr")) {
        take_part(&rest);
        object = take_part(&rest);
        object = span_has_prefix_nocase(object, "so") ? span_of("package") : object;
    }
    return (struct placement){policy, span_is_empty(object) ? object
                                                            : choice_for(grammar, object, OBJECTS)};
}

static const char *place_among_objects(struct span object)
{
    static const char smallest_first[] = OBJECTS;
    return memmem(smallest_first, sizeof smallest_first, object.start, span_length(object));
}

bool object_is_larger(struct span object, struct span other)
{
    return !span_is_empty(object) && !span_is_empty(other) &&
           place_among_objects(object) > place_among_objects(other);
}

const char *mapper_for(struct span policy)
{
    if (span_equals(policy, "rankfile"))
        return "rank_file";
    if (span_equals(policy, "seq"))
        return "seq";
    return span_equals(policy, "ppr") ? "ppr" : "round_robin";
}

#define LIST_OF(item) ",*" item "(,+" item ")*,*"
#define RANGE "\\d+(-\\d+)?"
#define SIGNAL "(\\d+|SIG(TRAP|TSTP|ABRT|CONT|SYS|XCPU|XFSZ|ALRM|VTALRM|PROF|PWR|URG|USR1|USR2))"
#define LIMIT "([01]|(core|filesize|maxchildren|maxmem|openfiles|stacksize)(:[^,]+)?)"
#define NOT_ONLY_COMMAS "(?!,+$).*"
#define DISPLAY_ITEM "[^,:]+(:p[^,]*)?"

/* tests/integration/test_lint_launcher.py holds all but plm_ssh_agent against a real mpirun. */
static const struct form {
    const char *name;
    const char *pattern;
    const char *words;
} forms[] = {
    {"display", "(?i)|" LIST_OF(DISPLAY_ITEM),
     "words such as map and bindings, with commas between"},
    {"ess_base_forward_signals", "(?i)none|all|" LIST_OF(SIGNAL),
     "names such as SIGUSR1, but none that ends mpirun, with commas between"},
    {"hwloc_default_cpu_list", "(?i)|" LIST_OF(RANGE) "(:(hwt|core)cpus)?",
     "numbers and ranges, as in '0,4-7'"},
    {"hwloc_default_mem_alloc_policy", "(?i)|(none|local_only).*", "none or local_only"},
    {"hwloc_default_mem_bind_failure_action", "(?i)|(silent|warn|error).*",
     "silent, warn or error"},
    {"plm_ssh_agent", ".+", "a command, such as ssh"},
    {"plog_syslog_facility", ".+", "a facility, such as user"},
    {"plog_syslog_level", ".+", "a level, such as info"},
    {"prte_launch_agent", "(?!(\\S*/)?orted(\\s|$)).+", "a command that starts prted"},
    {"prte_progress_thread_cpus", NOT_ONLY_COMMAS, "ranges of CPUs, with commas between"},
    {"prte_set_max_sys_limits", "|" LIST_OF(LIMIT),
     "1, or items such as 'openfiles:4096' for core, filesize, maxchildren, maxmem, openfiles and "
     "stacksize"},
    {"prte_strip_prefix", NOT_ONLY_COMMAS, "starts of host names, with commas between"},
    {"rtc_hwloc_vmhole", ".+", "a kind of hole, such as biggest or none"},
    {"rtos", NOT_ONLY_COMMAS, "options such as recoverable, with commas between"},
};

const char *form_that_value_misses(const struct registry *registry, const char *name,
                                   const char *value)
{
    /* This is the default of older releases, and crashes later ones. */
    if (!*value && strcmp(name, "ess_base_forward_signals") == 0 &&
        !release_has(registry->release, TRAIT_CRASHES_ON_EMPTY_SIGNAL_LIST))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (strcmp(name, forms[i].name) != 0)
            continue;
        g_autofree char *whole = g_strconcat("^(?:", forms[i].pattern, ")$", NULL);
        return g_regex_match_simple(whole, value, G_REGEX_RAW, 0) ? NULL : forms[i].words;
    }
    return NULL;
}
