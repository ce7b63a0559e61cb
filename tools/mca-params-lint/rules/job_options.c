#include "job_options.h"

#include "inputs/catalog_policies.h"
#include "printable.h"

#define OPTIONS                                                                                    \
    "error-nonzero-status show-progress notifyerrors recoverable autorestart continuous "          \
    "exec-agent default-exec-agent stop-on-exec stop-in-init stop-in-app get-stack-traces "        \
    "report-state-on-timeout aggregate-help output-proctable"

/* mpirun knows these too. After a number it loses its place in the list, and reads past its end. */
static const struct {
    const char *option;
    const char *effect;
    const char *hint;
} harmful_options[] = {
    {"donotlaunch", "no job starts a rank", "give it only to a single mpirun"},
    {"max-restarts", "mpirun can crash", "set state_base_max_restarts"},
    {"timeout", "mpirun can crash", "give mpirun '--timeout'"},
    {"spawn-timeout", "mpirun can crash", "leave it out"},
};

static struct finding *report(Lint *lint, const Assignment *assignment, struct span item,
                              const char *effect)
{
    return findings_add(&lint->findings, RULE_INVALID_VALUE,
                        lint_at_part(lint, at_value(assignment), item), "with '%s' here, %s",
                        EXCERPT(item), effect);
}

static struct span name_of(struct span item)
{
    const char *equals = span_find(item, '=');
    return (struct span){item.start, equals ? equals : item.end};
}

static bool is_one_of_options(struct span item, const char *options)
{
    return !span_is_empty(item) && prrte_takes_word_for(name_of(item), options);
}

static void check_option(Lint *lint, const Assignment *assignment, struct span item)
{
    if (is_one_of_options(item, OPTIONS)) {
        if (name_of(item).end + 1 == item.end)
            finding_hint(report(lint, assignment, item, "jobs stop"), "give a value after the '='");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(harmful_options); i++) {
        if (is_one_of_options(item, harmful_options[i].option)) {
            finding_hint(report(lint, assignment, item, harmful_options[i].effect), "%s",
                         harmful_options[i].hint);
            return;
        }
    }
    finding_hint(report(lint, assignment, item, "jobs stop"), "it takes: " OPTIONS);
}

void check_runtime_options(Lint *lint, const Assignment *assignment)
{
    struct span rest = lint_text(lint, at_value(assignment));
    struct span notices = span_of("");
    bool outlives_errors = false;
    for (struct span item; span_split(&rest, ',', &item);) {
        if (!span_is_empty(item))
            check_option(lint, assignment, item);
        /* For these three, mpirun asks only whether the option is there. */
        notices = is_one_of_options(item, "notifyerrors") ? item : notices;
        outlives_errors |= is_one_of_options(item, "recoverable continuous");
    }
    if (!span_is_empty(notices) && !outlives_errors)
        finding_hint(report(lint, assignment, notices, "jobs stop"),
                     "add 'recoverable' or 'continuous'");
}

void check_error_notices(const struct group_check *check)
{
    const struct setting *notices = group_setting(check, "state_base_notify_errors");
    if (!is_from_ini(notices) || !group_turns_on(check, "state_base_notify_errors") ||
        group_turns_on(check, "state_base_recoverable") ||
        group_turns_on(check, "state_base_continuous"))
        return;
    struct finding *finding = group_report(check, RULE_INVALID_VALUE, notices, NULL);
    if (!finding)
        return;
    finding_say(finding, "only a job that outlives an error can be notified of it, so jobs stop");
    finding_hint(finding, "turn state_base_recoverable or state_base_continuous on too");
}
