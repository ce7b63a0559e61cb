#include "process.h"

#include "base/text.h"
#include "format/evaluator.h"
#include "ompi/device_list.h"
#include "on_host.h"

OtherSources *no_other_sources(G_GNUC_UNUSED const GPtrArray *lines, void *release)
{
    return other_sources_new(*(const Release *)release);
}

static Host host_as(const struct query *query, bool is_launcher)
{
    Host host = query->host;
    host.is_launcher = is_launcher;
    return host;
}

static Resolution *resolve_for(const struct query *query, const Host *host, bool traces)
{
    return resolve((File *const *)query->files->pdata, query->files->len, host, traces);
}

static GPtrArray *lines_of(const Resolution *resolution)
{
    GPtrArray *lines = g_ptr_array_sized_new(resolution->assignments->len);
    for (guint i = 0; i < resolution->assignments->len; i++)
        g_ptr_array_add(lines, resolution->assignments->pdata[i]);
    return lines;
}

/* No launcher's line bears on a rank's, so the order between the two kinds is free. */
static void give_each_reader_its_lines(ProcessValues *values, const GPtrArray *of_rank,
                                       const GPtrArray *of_launcher)
{
    Release release = values->sources->release;
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_set_size(values->lines, 0);
    for (guint i = 0; i < of_launcher->len; i++) {
        Assignment *line = of_launcher->pdata[i];
        if (only_daemons_read(line->key, release)) {
            g_ptr_array_add(values->lines, line);
            g_hash_table_add(places, place_of_assignment(line));
        }
    }
    for (guint i = 0; i < of_rank->len; i++) {
        Assignment *line = of_rank->pdata[i];
        g_autofree char *place = place_of_assignment(line);
        if (!g_hash_table_contains(places, place))
            g_ptr_array_add(
                only_daemons_read(line->key, release) ? values->ineffective : values->lines, line);
    }
}

/* The sources are read once, for the lines of both processes. */
static void read_sources_with_launcher(ProcessValues *values, const struct query *query)
{
    Host launcher = host_as(query, true);
    g_autoptr(GPtrArray) of_rank = values->lines;
    g_autoptr(GPtrArray) of_launcher = lines_of(values->of_launcher);
    lines_on_host(of_launcher, &launcher, query->traces, values->made);
    values->lines = g_ptr_array_new();
    for (guint i = 0; i < of_rank->len + of_launcher->len; i++)
        g_ptr_array_add(values->lines, i < of_rank->len ? of_rank->pdata[i]
                                                        : of_launcher->pdata[i - of_rank->len]);
    values->sources = query->read_sources(values->lines, query->data);
    give_each_reader_its_lines(values, of_rank, of_launcher);
}

/* A list in a flat file or the environment may name networks too. */
static void put_sources_on_host(ProcessValues *values, const Host *host)
{
    for (guint i = 0; i < values->sources->all->len; i++) {
        struct other_assignment *other = values->sources->all->pdata[i];
        const Assignment *list = line_on_host(other->assignment, host, false, values->made);
        if (!list || list == other->assignment)
            continue;
        values->made->pdata[values->made->len - 1] = other->assignment;
        other->assignment = (Assignment *)list;
    }
}

static bool reads_key(const struct query *query, const char *key, Release release)
{
    if (!(pickable_traits(key) & LIST_OF_LAUNCHER))
        return !is_launcher(query->kind);
    return (query->with_launcher || is_launcher(query->kind)) && only_daemons_read(key, release);
}

/* Only a line that wins, for a key that the process reads, can stop it. */
static const struct setting *find_open_winner(const struct query *query, const Outcome *outcome)
{
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *winner = outcome->winners->pdata[i];
        bool is_fault = pick_failure(winner) ? !query->may_pick_nothing : query->must_decide;
        if (winner->is_open && is_fault && is_from_ini(winner) &&
            reads_key(query, winner->key, outcome->release))
            return winner;
    }
    return NULL;
}

static void fail_at(ProcessValues *values, const struct setting *open)
{
    const Assignment *line = open->assignment;
    Diagnostics *diagnostics = values->resolution->diagnostics;
    diagnostics->file = line->file;
    diagnostics_enter_line(diagnostics, line->line, line->value);
    if (pick_failure(open))
        diagnostics_add(diagnostics, FAULT_NOTHING_FITS, span_of(line->value),
                        "no live device fits '%s' for %s (%s)", EXCERPT_STR(line->value), line->key,
                        pick_failure(open));
    else
        diagnostics_add(diagnostics, FAULT_CONDITION, span_of(line->value),
                        "cannot work out %s: a fact that it needs could not be found out",
                        line->key);
    ((struct mca_params_diagnostic *)resolution_fault(values->resolution))->column =
        line->value_place.column;

    g_clear_pointer(&values->outcome, outcome_free);
    g_clear_pointer(&values->sources, other_sources_free);
    g_ptr_array_set_size(values->lines, 0);
    g_ptr_array_set_size(values->ineffective, 0);
    resolution_drop_results(values->resolution);
}

ProcessValues *process_values(const struct query *query)
{
    Host host = host_as(query, is_launcher(query->kind));
    ProcessValues *values = g_new(ProcessValues, 1);
    *values = (ProcessValues){resolve_for(query, &host, query->traces),
                              .ineffective = g_ptr_array_new(), .made = host_lines_new()};
    if (query->must_decide)
        resolution_require_decided(values->resolution);
    values->lines = lines_of(values->resolution);
    if (resolution_fault(values->resolution))
        return values;
    lines_on_host(values->lines, &host, query->traces, values->made);

    if (query->with_launcher && values->resolution->asked_for_rank)
        values->of_launcher = resolve_for(query, (Host[]){host_as(query, true)}, false);
    if (values->of_launcher && !resolution_fault(values->of_launcher))
        read_sources_with_launcher(values, query);
    else
        values->sources = query->read_sources(values->lines, query->data);
    put_sources_on_host(values, &host);
    values->outcome = outcome_decide(values->lines, values->sources);

    const struct setting *open = find_open_winner(query, values->outcome);
    if (open)
        fail_at(values, open);
    return values;
}

void process_values_free(ProcessValues *values)
{
    if (!values)
        return;
    outcome_free(values->outcome);
    other_sources_free(values->sources);
    g_ptr_array_unref(values->made);
    g_ptr_array_unref(values->ineffective);
    g_ptr_array_unref(values->lines);
    resolution_free(values->of_launcher);
    resolution_free(values->resolution);
    g_free(values);
}

static bool asks_for_rank(const Document *document)
{
    Host any = {0};
    g_autoptr(Evaluator) evaluator = evaluator_new(document->groups, &any);
    for (guint i = 0; i < document->sections->len; i++)
        evaluator_answer(evaluator, document_section(document, i)->patterns);
    return evaluator_asked_for_rank(evaluator);
}

/* Returns where the ranks' lines now start. */
static guint put_launchers_lines_first(GPtrArray *lines, const struct section *section,
                                       Release release)
{
    g_autoptr(GPtrArray) for_ranks = g_ptr_array_new();
    guint next = section->first;
    for (guint i = section->first; i < section->end; i++) {
        Assignment *line = lines->pdata[i];
        if (only_daemons_read(line->key, release))
            lines->pdata[next++] = line;
        else
            g_ptr_array_add(for_ranks, line);
    }
    for (guint i = 0; i < for_ranks->len; i++)
        lines->pdata[next + i] = for_ranks->pdata[i];
    return next;
}

void split_off_launcher_sections(Document *document, Release release)
{
    if (!asks_for_rank(document))
        return;
    g_autoptr(GArray) unsplit = document->sections;
    document->sections = g_array_sized_new(FALSE, FALSE, sizeof(struct section), unsplit->len);
    for (guint i = 0; i < unsplit->len; i++) {
        struct section section = g_array_index(unsplit, struct section, i);
        struct section launchers = section;
        launchers.is_for_launchers = true;
        if (!span_is_empty(section.patterns))
            section.first = put_launchers_lines_first(document->assignments, &section, release);
        launchers.end = section.first;
        if (launchers.end > launchers.first)
            g_array_append_val(document->sections, launchers);
        g_array_append_val(document->sections, section);
    }
}
