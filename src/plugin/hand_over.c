#include "hand_over.h"

#include "job/report.h"
#include "job/stop.h"
#include "mca_bridge.h"
#include "opal/layout.h"
#include "own_parameters.h"
#include "printable.h"
#include "sources/env_journal.h"
#include "sources/env_sources.h"
#include "sources/inheritance.h"
#include "sources/launcher_lines.h"

/*
 * Gives the sources only if there is neither a line nor a list to apply. This reads the flat files
 * once more, since finding Open MPI's own copy of them would change it.
 */
static OtherSources *sources_if_idle(struct process *process, const GPtrArray *lines)
{
    if (lines->len > 0)
        return NULL;
    g_autoptr(OtherSources) sources =
        is_launcher(process->kind) ? other_sources_new(process->setup->release)
                                   : setup_read_sources(process->setup, process->environment);
    process->is_idle = !other_sources_have_list(sources);
    return process->is_idle ? g_steal_pointer(&sources) : NULL;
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

static OtherSources *collect(const struct process *process, const GPtrArray *lines)
{
    const struct flat_paths *paths = &process->setup->flat;
    OtherSources *sources = other_sources_new(process->setup->release);
    if (process->file_values) {
        file_values_foreach(process->file_values, add_file_value,
                            &(struct collection){sources, paths});
        flat_sources_read_override(sources, paths);
    }
    env_sources_add_parameters(sources, process->environment, paths);
    env_sources_add_variables(sources, process->environment, lines);
    return sources;
}

static OtherSources *read_sources(const GPtrArray *lines, void *data)
{
    struct process *process = data;
    bool has_own_work = process->files->len > 0 || process->undone->len > 0 ||
                        journal_has_export(process->environment);
    OtherSources *sources = has_own_work ? NULL : sources_if_idle(process, lines);
    if (sources)
        return sources;

    const char *missing = process->opal ? opal_check_layout(process->opal) : "its variable system";
    if (!missing && (has_own_work || !flat_paths_are_off(&process->setup->flat)))
        process->file_values = file_values_open(process->opal, &missing);
    sources = missing ? sources_if_idle(process, lines) : collect(process, lines);
    if (!sources)
        stop_unsupported(missing);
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

static void plan_and_apply(const struct process *process, const ProcessValues *values,
                           GHashTable *overruled)
{
    g_autoptr(Plan) plan = plan_new(values->outcome, values->sources, is_launcher(process->kind));
    stop_if_other_hosts_value_has_acted(process->undone, values->outcome);
    if (plan->bad_list)
        stop_for_bad_list(plan->bad_list);
    if (!process->file_values)
        stop_if_plan_needs_files(plan);

    struct bridge bridge = {process->opal, process->file_values, process->environment, overruled};
    bridge_forget(&bridge, process->undone, values->outcome);
    char *refusal = bridge_apply(&bridge, plan);
    if (refusal)
        stop_for_ini("%s", refusal);
}

void hand_over(struct process *process)
{
    const Setup *setup = process->setup;
    g_autoptr(Hardware) hardware = hardware_of_this_machine();
    struct query query = {
        .kind = process->kind,
        .host = {setup->host, NULL, hardware, setup->build.version, .local_rank = own_local_rank()},
        .files = process->files,
        .read_sources = read_sources,
        .data = process,
    };
    g_autoptr(ProcessValues) values = values_or_stop(&query);
    launcher_lines_leave(values->lines, setup->release);
    if (process->opal)
        own_parameters_publish_sections(process->opal, values->resolution);

    g_autoptr(GHashTable) overruled = g_hash_table_new(g_str_hash, g_str_equal);
    if (!process->is_idle)
        plan_and_apply(process, values, overruled);
    file_values_free(process->file_values);

    /* Where `mca-params exec` has applied files that we do not have, it has reported too. */
    bool is_execs = values->lines->len == 0 && journal_has_export(process->environment);
    if (!is_launcher(process->kind) && !is_execs)
        report_if_asked(&(struct report_subject){setup, &query, values->outcome,
                                                 process->environment, .overruled = overruled});
}
