#include "hand_over.h"

#include "job/report.h"
#include "job/stop.h"
#include "mca_bridge.h"
#include "opal/layout.h"
#include "sources/env_journal.h"
#include "sources/env_sources.h"
#include "sources/inheritance.h"

static void report(const struct process *process, const Outcome *outcome, GHashTable *overruled)
{
    /* Where `mca-params exec` has applied files that we do not have, it has reported too. */
    bool is_execs =
        process->resolution->assignments->len == 0 && journal_has_export(process->environment);
    if (!process->is_launcher && !is_execs)
        report_if_asked(&(struct report_subject){process->setup, process->files, process->facts,
                                                 outcome, process->environment,
                                                 .overruled = overruled});
}

/*
 * True if there is neither a line nor a list to apply, and then the process is done. This reads the
 * flat files once more, since finding Open MPI's own copy of them would change it.
 */
static bool finish_if_idle(const struct process *process)
{
    if (process->resolution->assignments->len > 0)
        return false;
    if (process->is_launcher)
        return true;
    g_autoptr(OtherSources) sources = setup_read_sources(process->setup, process->environment);
    if (other_sources_have_list(sources))
        return false;
    g_autoptr(Outcome) outcome = outcome_decide(process->resolution->assignments, sources);
    report(process, outcome, NULL);
    return true;
}

struct collection {
    OtherSources *sources;
    const struct flat_paths *paths;
};

static void add_file_value(const struct other_value *value, void *data)
{
    const struct collection *collection = data;
    flat_sources_add(collection->sources, collection->paths, value);
}

static OtherSources *collect(const struct process *process, const struct file_values *files)
{
    const struct flat_paths *paths = &process->setup->flat;
    OtherSources *sources = other_sources_new(process->setup->release);
    if (files) {
        file_values_foreach(files, add_file_value, &(struct collection){sources, paths});
        flat_sources_read_override(sources, paths);
    }
    env_sources_add_parameters(sources, process->environment, paths);
    env_sources_add_variables(sources, process->environment, process->resolution->assignments);
    return sources;
}

static _Noreturn void stop_for_bad_list(const struct other_assignment *list)
{
    stop(g_strdup_printf("%s: %s: %s", place_of_assignment(list->assignment),
                         EXCERPT_STR(list->assignment->key), list->fault),
         "Correct that value, or remove it.");
}

static void stop_if_plan_needs_files(const Plan *plan)
{
    for (guint i = 0; i < plan->values->len; i++) {
        const struct planned_value *value = &g_array_index(plan->values, struct planned_value, i);
        const Assignment *line = value->setting->assignment;
        if (!value->in_environment)
            stop_for_ini("%s:%u: Open MPI did not take the values; it needs /proc, and an override "
                         "file that leaves mca_base_param_files alone",
                         place_of_assignment(line), line->key_place.column);
    }
}

/* Such a value cannot be undone. It comes with a spawn, or with an srun in a script under `exec`.
 */
static void stop_if_other_hosts_value_has_acted(const GPtrArray *undone, const Outcome *outcome)
{
    for (guint i = 0; i < undone->len; i++) {
        const struct undone_value *value = undone->pdata[i];
        const struct setting *own =
            value->foreign_value ? outcome_winner(outcome, value->key) : NULL;
        if (value->foreign_value && (!own || strcmp(own->value, value->foreign_value) != 0))
            stop(g_strdup_printf("%s = %s was exported for another host, and has acted here",
                                 EXCERPT_STR(value->key), EXCERPT_STR(value->foreign_value)),
                 "Start each rank, and each child of a spawn, with mca-params exec.");
    }
}

static void plan_and_apply(const struct process *process, struct file_values *files)
{
    g_autoptr(OtherSources) sources = collect(process, files);
    g_autoptr(Outcome) outcome = outcome_decide(process->resolution->assignments, sources);
    g_autoptr(Plan) plan = plan_new(outcome, sources, process->is_launcher);
    stop_if_other_hosts_value_has_acted(process->undone, outcome);
    if (plan->bad_list)
        stop_for_bad_list(plan->bad_list);
    if (!files)
        stop_if_plan_needs_files(plan);

    g_autoptr(GHashTable) overruled = g_hash_table_new(g_str_hash, g_str_equal);
    struct bridge bridge = {process->opal, files, process->environment, overruled};
    bridge_forget(&bridge, process->undone, outcome);
    char *refusal = bridge_apply(&bridge, plan);
    if (refusal)
        stop_for_ini("%s", refusal);
    report(process, outcome, overruled);
}

void hand_over(const struct process *process)
{
    bool has_own_work = process->files->len > 0 || process->undone->len > 0 ||
                        (process->is_launcher && journal_has_export(process->environment));
    if (!has_own_work && finish_if_idle(process))
        return;
    const char *missing = process->opal ? opal_check_layout(process->opal) : "its variable system";
    bool needs_files = !missing && (has_own_work || !flat_paths_are_off(&process->setup->flat));
    struct file_values *files = needs_files ? file_values_open(process->opal, &missing) : NULL;
    if (!missing)
        plan_and_apply(process, files);
    else if (!finish_if_idle(process))
        stop_unsupported(missing);
    file_values_free(files);
}
