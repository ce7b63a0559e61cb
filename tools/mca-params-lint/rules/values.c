/* Checks that Open MPI reads each value as it was meant. */
#include "ompi/values.h"
#include "base/text.h"
#include "checks.h"
#include "inputs/catalog.h"

static const struct integer_type {
    const char *name;
    gint64 lowest;
    guint64 highest;
} integer_types[] = {
    {"int", G_MININT32, G_MAXINT32},   {"int32_t", G_MININT32, G_MAXINT32},
    {"long", G_MININT64, G_MAXINT64},  {"int64_t", G_MININT64, G_MAXINT64},
    {"unsigned_int", 0, G_MAXUINT32},  {"uint32_t", 0, G_MAXUINT32},
    {"unsigned_long", 0, G_MAXUINT64}, {"unsigned_long_long", 0, G_MAXUINT64},
    {"uint64_t", 0, G_MAXUINT64},      {"size_t", 0, G_MAXUINT64},
    {"port", 0, G_MAXUINT16},
};

static void offer_fix(struct finding *finding, const char *value)
{
    finding_hint(finding, "write '%s'", value);
    finding->fix = g_strdup(value);
}

static void hint_at_choices(Lint *lint, struct finding *finding, const struct parameter *parameter,
                            const char *value)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; parameter->choices && i < parameter->choices->len; i++) {
        const char *name = g_array_index(parameter->choices, struct choice, i).name;
        g_ptr_array_add(names, (char *)name);
        g_string_append_printf(list, "%s%s", i ? ", " : "", EXCERPT_STR(name));
    }
    finding_suggest(finding, lint_suggest(lint, span_of(value), names));
    if (!finding->hint)
        finding_hint(finding, "it takes %s", list->len ? list->str : "false, true");
}

const struct rule RULE_INVALID_VALUE = {
    "invalid-value",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "a value of the wrong type, or not one of the choices",
    "Open MPI refuses it, or reads it as 0; or mpirun refuses it, as with a bad policy for "
    "mapping. The variables of UCX and libfabric are held against the syntax that ucx_info and "
    "fi_info give. --fix corrects spellings with one meaning, such as 'off' for 'false'.",
};

static void check_tcp_can_send(Lint *lint, const Assignment *assignment,
                               const struct parameter *parameter, long long flags)
{
    long long send;
    if (strcmp(parameter->name, "btl_tcp_flags") == 0 && flags &&
        read_choice(parameter, "send", &send) && !(flags & send))
        finding_hint(findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                                  "without the flag 'send', no message goes over TCP"),
                     "add it, or leave tcp out of btl");
}

static void check_tmpdir_survives(Lint *lint, const Assignment *assignment,
                                  const struct parameter *parameter, long long is_on)
{
    const char *pmix = lint->registry->pmix_version;
    if (is_on && pmix && launcher_key_empties_tmpdir(parameter->name, release_of(pmix)))
        finding_hint(findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                                  "with PMIx %s, mpirun would delete all that it can in TMPDIR, "
                                  "so jobs stop",
                                  EXCERPT_STR(pmix)),
                     "remove the line");
}

static void check_choice(Lint *lint, const Assignment *assignment,
                         const struct parameter *parameter)
{
    const char *value = assignment->value;
    long long number;
    if (read_choice(parameter, value, &number)) {
        check_tcp_can_send(lint, assignment, parameter, number);
        check_tmpdir_survives(lint, assignment, parameter, number);
        return;
    }
    struct finding *finding =
        findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                     !*value                   ? "%sthe empty value is 0 for %s"
                     : parameter->is_launchers ? "the launcher passes over '%s' for %s"
                                               : "Open MPI refuses '%s' for %s",
                     EXCERPT_STR(value), EXCERPT_STR(parameter->name));

    g_autofree char *lower = g_ascii_strdown(value, -1);
    if (read_choice(parameter, lower, &number))
        offer_fix(finding, EXCERPT_STR(lower));
    else if (is_switch(parameter) && is_among(lower, "on yes y enabled"))
        offer_fix(finding, "true");
    else if (is_switch(parameter) && is_among(lower, "off no n disabled"))
        offer_fix(finding, "false");
    else
        hint_at_choices(lint, finding, parameter, value);
}

/* "64KB" and "64KiB" are read as they are meant. */
static bool only_names_bytes(const char *text, const char *ignored)
{
    return ignored > text && g_ascii_isalpha(ignored[-1]) &&
           (g_ascii_strcasecmp(ignored, "B") == 0 || g_ascii_strcasecmp(ignored, "iB") == 0);
}

const struct rule RULE_OUT_OF_RANGE = {
    "out-of-range",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "a number that does not fit its type, or stops every job",
    "Open MPI refuses it, or wraps it around. Some that fit, such as btl_tcp_links = 0, stop "
    "every job.",
};

static void check_working_range(Lint *lint, const Assignment *assignment, gint64 number)
{
    Release release = lint->registry->release;
    g_autofree char *name = parameter_name(assignment->key, release);
    const struct fact *lowest = fact_find(facts_lowest_working_number, name, release);
    const struct fact *highest = fact_find(facts_highest_working_number, name, release);
    bool is_low = lowest && number < g_ascii_strtoll(lowest->value, NULL, 10);
    if (is_low || (highest && number > g_ascii_strtoll(highest->value, NULL, 10)))
        finding_hint(
            findings_add(&lint->findings, &RULE_OUT_OF_RANGE, at_value(assignment),
                         "jobs fail with %s at %lld",
                         EXCERPT_STR(key_without_project(assignment->key)), (long long)number),
            "it must be at %s %s", is_low ? "least" : "most", (is_low ? lowest : highest)->value);
}

const struct rule RULE_MISREAD_VALUE = {
    "misread-value",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "a number that Open MPI reads differently",
    "Open MPI drops what it does not understand without a word: 1.5 is 1, 010 is 8, and 100Mbps "
    "is 104857600. Only K, M and G, as powers of 1024, may follow a number.",
};

static void check_integer(Lint *lint, const Assignment *assignment, const char *value,
                          const struct integer_type *type)
{
    struct findings *findings = &lint->findings;
    struct location at = at_value(assignment);
    struct integer_reading reading = read_integer(value);
    bool fits = !reading.overflows &&
                (reading.is_negative && reading.bits ? (gint64)reading.bits >= type->lowest
                                                     : reading.bits <= type->highest);

    if (!reading.has_digits) {
        struct finding *finding =
            findings_add(findings, &RULE_INVALID_VALUE, at,
                         "'%s' is not an integer: Open MPI would use 0", EXCERPT_STR(value));
        if (!*value)
            finding_hint(finding, "'unset' withdraws an earlier value");
    } else if (reading.is_octal ||
               (*reading.ignored && !only_names_bytes(value, reading.ignored))) {
        finding_hint(findings_add(findings, &RULE_MISREAD_VALUE, at, "Open MPI reads '%s' as %lld",
                                  EXCERPT_STR(value), (long long)reading.bits),
                     "%s",
                     reading.is_octal
                         ? "a leading 0 means octal"
                         : "write a whole number, with at most K, M or G right after it");
    } else if (!fits) {
        finding_hint(findings_add(findings, &RULE_OUT_OF_RANGE, at, "'%s' does not fit the type %s",
                                  EXCERPT_STR(value), type->name),
                     "it takes %lld to %llu", (long long)type->lowest,
                     (unsigned long long)type->highest);
    } else if (reading.is_negative || reading.bits <= G_MAXINT64) {
        check_working_range(lint, assignment, (gint64)reading.bits);
    }
}

static void check_double(Lint *lint, const Assignment *assignment)
{
    char *end;
    double number = g_ascii_strtod(assignment->value, &end);
    if (*end || end == assignment->value)
        findings_add(&lint->findings,
                     end == assignment->value ? &RULE_INVALID_VALUE : &RULE_MISREAD_VALUE,
                     at_value(assignment), "Open MPI reads '%s' as %g",
                     EXCERPT_STR(assignment->value), number);
}

static void check_policy(Lint *lint, const Assignment *assignment)
{
    struct policy_fault fault;
    if (!find_policy_fault(lint->registry, assignment->key, assignment->value, &fault))
        return;
    struct finding *finding =
        findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                     "the mpirun of Open MPI %s refuses '%s' %s", lint->registry->version,
                     EXCERPT(fault.word), fault.is_an_option ? "as a default" : "here");
    if (span_skip_nocase(&fault.word, "pe-list="))
        finding_hint(finding, "write 'hwloc_default_cpu_list = %s'", EXCERPT(fault.word));
    else if (fault.is_an_option)
        finding_hint(finding, "it works only on mpirun's command line");
    else
        finding_hint(finding, "it takes: %s", fault.choices);
}

static void check_modifiers(Lint *lint, const Assignment *assignment)
{
    const char *const *pair = contradiction_in_mapping(assignment->value);
    struct span ignored = ignored_modifiers(lint->registry, assignment->value);
    if (pair)
        finding_hint(findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                                  "mpirun cannot obey both '%s' and '%s'", pair[0], pair[1]),
                     "keep one of them");
    else if (!span_is_empty(ignored))
        finding_hint(findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                                  "the mpirun of Open MPI %s ignores '%s'", lint->registry->version,
                                  EXCERPT(ignored)),
                     "it reads only one modifier after a policy");
}

static void warn_of_bound_daemons(Lint *lint, const Assignment *assignment)
{
    struct finding *finding =
        findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                     "with this line, PRRTE crashes each rank that it does not bind");
    finding->severity = SEVERITY_WARNING;
    finding_hint(finding, "remove it, unless no job runs with '--bind-to none'");
}

static void check_launcher_string(Lint *lint, const Assignment *assignment)
{
    g_autofree char *name = parameter_name(assignment->key, lint->registry->release);
    const char *value = assignment->value;
    const char *form = form_that_value_misses(lint->registry, name, value);
    if (form)
        finding_hint(findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                                  "jobs stop with '%s' for %s", EXCERPT_STR(value), name),
                     "it takes %s", form);
    if (strcmp(name, "mapby") == 0)
        check_modifiers(lint, assignment);
    /* The launcher of 6.0 has more options, and survives the lines that crash that of 5.0. */
    bool is_tested = release_has(lint->registry->release, TRAIT_HAS_TESTED_PRRTE_POLICIES);
    if (is_tested && strcmp(name, "rtos") == 0)
        check_runtime_options(lint, assignment);
    if (is_tested && strcmp(name, "prte_daemon_cores") == 0 && *value)
        warn_of_bound_daemons(lint, assignment);
    if (g_str_has_suffix(name, "_tmpdir_base") && *value && *value != '/' &&
        !g_str_has_prefix(value, "~/"))
        finding_hint(
            findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                         "daemons and ranks find the relative path '%s' in different folders",
                         EXCERPT_STR(value)),
            "write the whole path");
}

void check_value(Lint *lint, const Assignment *assignment)
{
    const struct parameter *parameter = registry_find(lint->registry, assignment->key);
    /* Of a bandwidth list, Open MPI sees only the bare number, and without its unit. */
    if (!parameter || assignment->setting_count == 0 || assignment->settings[0].interface)
        return;
    if (has_choices(parameter)) {
        check_choice(lint, assignment, parameter);
        return;
    }
    if (strcmp(parameter->type, "string") == 0)
        check_policy(lint, assignment);
    if (parameter->is_launchers && release_has(lint->registry->release, TRAIT_HAS_PRRTE))
        check_launcher_string(lint, assignment);
    bool is_port = g_str_has_prefix(parameter->name, "ptl_") &&
                   g_str_has_suffix(launcher_parameter_name(parameter->name), "_port");
    bool is_list_for_pmix = is_port && strpbrk(assignment->value, ",-") &&
                            release_may_have(release_of(lint->registry->pmix_version),
                                             TRAIT_SERVER_TAKES_LIST_OF_PORTS);
    if (is_list_for_pmix || is_list_of_launcher_ports(parameter->name)) {
        check_port_list(lint, assignment);
        return;
    }
    if (strcmp(parameter->type, "double") == 0)
        check_double(lint, assignment);
    /* PMIx keeps 16 bits of a port. */
    for (size_t i = 0; i < G_N_ELEMENTS(integer_types); i++) {
        if (strcmp(is_port ? "port" : parameter->type, integer_types[i].name) == 0)
            check_integer(lint, assignment, assignment->settings[0].value, &integer_types[i]);
    }
}

const struct rule RULE_SMALL_JOBS_ONLY = {
    "small-jobs-only",
    SEVERITY_WARNING,
    NEEDS_REGISTRY,
    "a value that only a small job survives",
    "A collective's two_proc algorithm fails with any other number of ranks. Each rank of a host "
    "needs a port of its own from btl_tcp_port_range_v4 or UCX_TCP_PORT_RANGE, so the range must "
    "hold as many as the host has slots in --hostfile, and else at least two.",
};

void check_two_proc(const struct class_check *check)
{
    static const char *const keys[] = {
        "coll_tuned_allgather_algorithm", "coll_tuned_allgatherv_algorithm",
        "coll_tuned_alltoall_algorithm", "coll_tuned_barrier_algorithm"};
    for (size_t i = 0;
         i < G_N_ELEMENTS(keys) && class_turns_on(check, "coll_tuned_use_dynamic_rules"); i++) {
        const struct setting *line = class_setting(check, keys[i]);
        const struct parameter *parameter = registry_find(check->lint->registry, keys[i]);
        long long chosen;
        long long two_proc;
        bool is_two_proc = is_from_ini(line) && parameter &&
                           read_choice(parameter, line->value, &chosen) &&
                           read_choice(parameter, "two_proc", &two_proc) && chosen == two_proc;
        struct finding *finding =
            is_two_proc ? class_report(check, &RULE_SMALL_JOBS_ONLY, line, NULL) : NULL;
        if (finding) {
            finding_say(finding, "two_proc fails in any job of more than two ranks");
            finding_hint(finding, "choose another algorithm, or choose by size in a file of rules");
        }
    }
}

static void check_port_count(const struct class_check *check, const struct setting *range,
                             guint64 ports)
{
    const GArray *hosts = check->view->class->hosts;
    guint slots = 0;
    for (guint i = 0; i < hosts->len; i++)
        slots = MAX(slots, host_set_slots(check->lint->hosts, index_at(hosts, i)));
    struct finding *finding = ports > 0 && ports < (slots ? slots : 2)
                                  ? class_report(check, &RULE_SMALL_JOBS_ONLY, range, NULL)
                                  : NULL;
    if (finding && slots) {
        finding_say(finding, "the host has %u slots, and each rank needs a port of its own", slots);
        finding_hint(finding, "make the range at least %u", slots);
    } else if (finding) {
        finding_say(finding, "each rank needs a port of its own, so a host can run only one");
        finding_hint(finding, "allow as many ports as a host runs ranks");
    }
}

void check_port_range(const struct class_check *check)
{
    const struct setting *count = class_setting(check, "btl_tcp_port_range_v4");
    if (is_from_ini(count) && class_may_use_tcp_btl(check))
        check_port_count(check, count, read_integer(count->value).bits);

    const struct setting *list = class_setting(check, "env.UCX_TCP_PORT_RANGE");
    struct span rest = span_of(is_from_ini(list) ? list->value : "0");
    struct port_range range;
    if (port_list_next(&rest, &range) && range.first > 0 && range.last >= range.first)
        check_port_count(check, list, (guint64)(range.last - range.first + 1));
}
