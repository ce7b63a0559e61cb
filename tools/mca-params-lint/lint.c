#include "checks.h"
#include "host_fold.h"
#include "ini_lines.h"
#include "param_key.h"
#include "samples.h"
#include "suggest.h"

enum {
    SUGGESTION_BUDGET = 500000
};

static GArray *find_line_starts(const TextFile *file)
{
    GArray *starts = index_list_new();
    struct line_reader reader = {text_file_span(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);)
        g_array_append_vals(starts, &(guint){(guint)(line.start - file->bytes)}, 1);
    return g_array_append_vals(starts, &(guint){(guint)file->size}, 1);
}

struct span lint_line(const Lint *lint, unsigned number)
{
    const char *bytes = lint->file->bytes;
    if (number == 0 || number >= lint->line_starts->len)
        return (struct span){bytes, bytes};
    struct span line = {bytes + index_at(lint->line_starts, number - 1),
                        bytes + index_at(lint->line_starts, number)};
    /* From the end, which is near; the next line's byte order mark may stand after the LF. */
    const char *newline =
        memrchr(line.end - MIN(span_length(line), 4), '\n', MIN(span_length(line), 4));
    line.end = newline ? newline : line.end;
    if (line.start < line.end && line.end[-1] == '\r')
        line.end--;
    return line;
}

struct span lint_text(const Lint *lint, struct location at)
{
    const char *start = lint_line(lint, at.line).start + at.place.column - 1;
    return (struct span){start, start + at.place.length};
}

static char *fold_groups(const Lint *lint, const GArray *groups)
{
    g_autoptr(GArray) hosts = index_list_new();
    for (guint i = 0; i < groups->len; i++) {
        const struct host_group *group = cluster_group(lint->cluster, index_at(groups, i));
        index_list_extend(hosts, group->hosts);
    }
    return samples_tidy(host_fold(lint->hosts, hosts));
}

const char *lint_hosts(Lint *lint, const GArray *groups)
{
    /* Findings may share one long list, which is not worth even hashing each time. */
    char *folded = g_hash_table_lookup(lint->folded_by_address, groups);
    folded = folded ? folded : g_hash_table_lookup(lint->folded, groups);
    if (!folded) {
        folded = fold_groups(lint, groups);
        g_hash_table_insert(lint->folded, g_array_ref((GArray *)groups), folded);
    }
    g_hash_table_insert(lint->folded_by_address, (void *)groups, folded);
    return folded;
}

const char *lint_suggest(Lint *lint, struct span typo, const GPtrArray *names)
{
    g_autofree char *text = span_dup(typo);
    return suggest(text, names, &lint->suggestion_budget);
}

struct effective lint_effective(const Lint *lint, const GroupView *view, const char *key)
{
    const struct registry *registry = lint->registry;
    const struct flat_value *flat =
        registry ? g_hash_table_lookup(registry->override_values, key) : NULL;
    const struct setting *setting = flat ? NULL : settings_find(view->settings, key);
    if (setting)
        return (struct effective){setting->public.value, setting, NULL};
    if (!flat && registry)
        flat = g_hash_table_lookup(registry->system_values, key);
    return (struct effective){flat ? flat->value : NULL, NULL, flat};
}

void finding_cite_flat(struct finding *finding, const char *key, const struct flat_value *flat)
{
    finding->other_file = flat->file;
    finding->other_text = g_strconcat(key, " = ", flat->value, NULL);
    finding->other_line = flat->line;
}

static void report_faults(Lint *lint)
{
    const Diagnostics *diagnostics = lint->document->diagnostics;
    const struct mca_params_diagnostic *fault;
    for (size_t i = 0; (fault = mca_params_diagnostics_get(diagnostics, i)); i++) {
        struct location at = {fault->line, {fault->column, fault->length}};
        struct finding *finding =
            findings_add(&lint->findings, fault->rule, at, "%s", fault->message);
        finding->hint = g_strdup(fault->hint);
        finding->fix = g_strdup(fault->fix);
    }
    if (diagnostics->seen >= diagnostics->limit)
        findings_add(&lint->findings, "limit", AT_FILE,
                     "stopped reading after %zu errors; the rest is unchecked", diagnostics->limit);
}

static void check_lines(Lint *lint)
{
    check_patterns(lint);
    for (guint i = 0; i < lint->document->assignments->len; i++) {
        const Assignment *assignment = lint->document->assignments->pdata[i];
        const char *variable = param_key_env_name(assignment->key);
        if (variable) {
            check_variable(lint, assignment, variable);
        } else if (check_name(lint, assignment) && assignment->value) {
            check_value(lint, assignment);
            check_lists(lint, assignment);
            check_override(lint, assignment);
        }
    }
    offer_synonym_fixes(lint);
}

static void check_hosts(Lint *lint)
{
    const struct target *target = lint->target;
    lint->hosts = target->hosts;
    if (!lint->hosts)
        lint->hosts = lint->samples = sample_hosts(lint->document);
    g_autoptr(GArray) tags =
        target->interfaces ? interfaces_tags(target->interfaces, lint->hosts) : NULL;
    lint->cluster = cluster_new(lint->document, lint->hosts, tags);

    struct agreement *agreement = agreement_new();
    struct reachability *reachability = reachability_new(lint);
    struct liveness *liveness = liveness_new(lint);
    for (guint group = 0; group < lint->cluster->groups->len; group++) {
        g_auto(GroupView) view = cluster_view(lint->cluster, cluster_group(lint->cluster, group));
        check_interfaces(lint, &view, group);
        check_merged(lint, &view, group);
        agreement_see(agreement, lint, &view, group);
        reachability_see(reachability, lint, &view, group);
        liveness_see(liveness, lint, &view, group);
    }
    agreement_finish(agreement, lint);
    reachability_finish(reachability, lint);
    liveness_finish(liveness, lint);
}

Lint *lint_run(const struct target *target, const TextFile *file)
{
    Lint *lint = g_new(Lint, 1);
    *lint = (Lint){
        .target = target,
        .registry = target->registry,
        .file = file,
        .document = document_new(DIAGNOSTICS_MAX),
        .suggestion_budget = SUGGESTION_BUDGET,
        .folded_by_address = g_hash_table_new(NULL, NULL),
        .folded = index_list_table_new(g_free),
    };
    findings_init(&lint->findings);
    document_append(lint->document, file);
    /* A file that was refused whole has no sections, and its lines are not worth finding. */
    lint->line_starts = lint->document->sections->len ? find_line_starts(file) : index_list_new();

    report_faults(lint);
    check_lines(lint);
    check_hosts(lint);
    check_deployment(lint);
    apply_suppressions(lint);
    findings_sort(&lint->findings);
    return lint;
}

void lint_free(Lint *lint)
{
    if (!lint)
        return;
    findings_clear(&lint->findings);
    g_hash_table_unref(lint->folded_by_address);
    g_hash_table_unref(lint->folded);
    cluster_free(lint->cluster);
    host_set_free(lint->samples);
    document_free(lint->document);
    g_array_unref(lint->line_starts);
    g_free(lint);
}
