#include "process.h"

#include "format/evaluator.h"

OtherSources *no_other_sources(G_GNUC_UNUSED const GPtrArray *lines, void *release)
{
    return other_sources_new(*(const Release *)release);
}

static Resolution *resolve_as(const struct query *query, bool as_launcher, bool traces)
{
    Host host = query->host;
    host.is_launcher = as_launcher;
    return resolve((File *const *)query->files->pdata, query->files->len, &host, traces);
}

static void add_lines(GPtrArray *lines, const Resolution *resolution)
{
    for (guint i = 0; resolution && i < resolution->assignments->len; i++)
        g_ptr_array_add(lines, resolution->assignments->pdata[i]);
}

/* No launcher's line bears on a rank's, so the order between the two kinds is free. */
static void give_each_reader_its_lines(ProcessValues *values)
{
    Release release = values->sources->release;
    g_autoptr(GHashTable) of_launcher =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_set_size(values->lines, 0);
    for (guint i = 0; i < values->of_launcher->assignments->len; i++) {
        Assignment *line = values->of_launcher->assignments->pdata[i];
        if (only_daemons_read(line->key, release)) {
            g_ptr_array_add(values->lines, line);
            g_hash_table_add(of_launcher, place_of_assignment(line));
        }
    }
    for (guint i = 0; i < values->resolution->assignments->len; i++) {
        Assignment *line = values->resolution->assignments->pdata[i];
        g_autofree char *place = place_of_assignment(line);
        if (!g_hash_table_contains(of_launcher, place))
            g_ptr_array_add(
                only_daemons_read(line->key, release) ? values->ineffective : values->lines, line);
    }
}

ProcessValues *process_values(const struct query *query)
{
    ProcessValues *values = g_new(ProcessValues, 1);
    *values = (ProcessValues){resolve_as(query, is_launcher(query->kind), query->traces),
                              .lines = g_ptr_array_new(), .ineffective = g_ptr_array_new()};
    if (query->must_decide)
        resolution_require_decided(values->resolution);
    if (resolution_fault(values->resolution))
        return values;

    if (query->with_launcher && values->resolution->asked_for_rank)
        values->of_launcher = resolve_as(query, true, false);
    if (values->of_launcher && resolution_fault(values->of_launcher))
        g_clear_pointer(&values->of_launcher, resolution_free);
    add_lines(values->lines, values->resolution);
    add_lines(values->lines, values->of_launcher);
    values->sources = query->read_sources(values->lines, query->data);
    if (values->of_launcher)
        give_each_reader_its_lines(values);
    values->outcome = outcome_decide(values->lines, values->sources);
    return values;
}

void process_values_free(ProcessValues *values)
{
    if (!values)
        return;
    outcome_free(values->outcome);
    other_sources_free(values->sources);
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
