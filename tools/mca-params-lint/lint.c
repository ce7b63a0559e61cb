#include "lint.h"

#include "base/text.h"
#include "inputs/libraries.h"
#include "ompi/names.h"
#include "rules/checks.h"

struct span lint_text(const Lint *lint, struct location at)
{
    const char *start = file_set_line(lint->file_set, at.file, at.line).start + at.place.column - 1;
    return (struct span){start, start + at.place.length};
}

struct location lint_at_part(const Lint *lint, struct location line, struct span part)
{
    const char *start = file_set_line(lint->file_set, line.file, line.line).start;
    line.place = (struct place){(unsigned)(part.start - start) + 1, (unsigned)span_length(part)};
    return line;
}

int lint_compare_lines(const Lint *lint, struct location a, struct location b)
{
    if (a.file != b.file)
        return file_set_index_of(lint->file_set, a.file) -
               file_set_index_of(lint->file_set, b.file);
    return (a.line > b.line) - (a.line < b.line);
}

const struct section *lint_section_at(const Lint *lint, struct location at)
{
    const struct section *found = NULL;
    for (guint low = 0, high = at.line ? lint->document->sections->len : 0; low < high;) {
        guint middle = (low + high) / 2;
        const struct section *section = document_section(lint->document, middle);
        if (lint_compare_lines(lint, (struct location){section->file, section->line, {0}}, at) >
            0) {
            high = middle;
        } else {
            found = section;
            low = middle + 1;
        }
    }
    return found;
}

guint32 lint_builds_at(const Lint *lint, struct location at)
{
    const struct section *section = lint_section_at(lint, at);
    return section ? lint->section_builds[section - document_section(lint->document, 0)]
                   : G_MAXUINT32 >> (BUILDS_MAX - lint->builds->len);
}

/* The cluster's place among all, and then the first scenario of each of the classes. */
static GArray *host_ranges(const Lint *lint, const Cluster *cluster, const GArray *classes)
{
    GArray *ranges = index_list_new();
    for (guint i = 0; i < classes->len; i++)
        g_array_append_val(ranges, cluster_class(cluster, index_at(classes, i))->first_scenario);
    index_list_sort(ranges);
    guint place = 0;
    g_ptr_array_find(lint->clusters, cluster, &place);
    return g_array_prepend_val(ranges, place);
}

static char *fold_ranges(const Lint *lint, const Cluster *cluster, const GArray *ranges)
{
    g_autoptr(GArray) hosts = index_list_new();
    for (guint i = 1; i < ranges->len; i++)
        index_list_extend(hosts, cluster_class(cluster, index_at(ranges, i))->hosts);
    return samples_tidy(host_fold(lint->hosts, hosts));
}

const char *lint_hosts(Lint *lint, const Cluster *cluster, const GArray *classes)
{
    /* Findings may share one long list, which is not worth even hashing each time. */
    char *folded = g_hash_table_lookup(lint->folded_by_address, classes);
    if (folded)
        return folded;
    g_autoptr(GArray) ranges = host_ranges(lint, cluster, classes);
    folded = g_hash_table_lookup(lint->folded, ranges);
    if (!folded) {
        folded = fold_ranges(lint, cluster, ranges);
        g_hash_table_insert(lint->folded, g_array_ref(ranges), folded);
    }
    g_hash_table_insert(lint->folded_by_address, g_array_ref((GArray *)classes), folded);
    return folded;
}

const char *lint_suggest(Lint *lint, struct span typo, const GPtrArray *names)
{
    g_autofree char *text = span_dup(typo);
    return suggest(text, names, &lint->suggestion_budget);
}

enum {
    SUGGESTION_BUDGET = 500000,
    PROOF_BUDGET = 30000000
};

/* A leftover of a shell or a template explains whatever else is wrong with a value. */
static void check_one_value(Lint *lint, const Assignment *line, bool is_parameter)
{
    if (!line->value || !check_leftovers(lint, line))
        return;
    g_autofree char *name = parameter_name(line->key, lint->flat_values->release);
    check_library_value(lint, line);
    check_device_list(lint, line, name);
    check_choice_list(lint, line, name);
    if (is_parameter) {
        check_value(lint, line);
        check_lists(lint, line);
    }
}

static void check_line(Lint *lint, const Assignment *line)
{
    const char *variable = param_key_env_name(line->key);
    if (variable) {
        check_variable_spelling(lint, line, variable);
        check_variable(lint, line, variable);
    }
    bool is_parameter = !variable && check_name(lint, line);
    for (guint i = 0; line->items && i < line->items->len; i++)
        check_one_value(lint, line->items->pdata[i], is_parameter);
    if (!(line->prefixes & (PREFIX_PICK | PREFIX_EACH)))
        check_one_value(lint, line, is_parameter);
    if (line->value && (variable || is_parameter))
        check_override(lint, line);
}

static void check_lines(Lint *lint, guint build)
{
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        if (!(lint->section_builds[i] >> build & 1))
            continue;
        for (guint j = section->first; j < section->end; j++)
            check_line(lint, lint->document->assignments->pdata[j]);
        check_duplicates(lint, section);
    }
    check_daemon_lines(lint, build);
    offer_synonym_fixes(lint);
}

static void add_networks(GArray *networks, const Assignment *assignment, Release release)
{
    if (!assignment->value || !strchr(assignment->value, '/'))
        return;
    g_autofree char *name = parameter_name(assignment->key, release);
    struct device_list list;
    if (device_list_open(&list, name, span_of(assignment->value)))
        device_list_add_networks(list, networks);
}

/* A network in an interface list may tell hosts apart that no header does. */
static void tell_hosts_apart(const Lint *lint)
{
    g_autoptr(GArray) networks = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    const OtherSources *flat = lint->flat_values;
    for (guint i = 0; i < lint->document->assignments->len; i++)
        add_networks(networks, lint->document->assignments->pdata[i], flat->release);
    for (guint i = 0; i < flat->all->len; i++)
        add_networks(networks, ((const struct other_assignment *)flat->all->pdata[i])->assignment,
                     flat->release);
    g_array_append_vals(networks, lint->site->routed->data, lint->site->routed->len);
    inventory_tell_apart(lint->target->inventory, networks);
}

static void enter_cluster(Lint *lint, const Document *document, const Given *given,
                          const char *version)
{
    struct cluster_options options = {
        .known = {.given = given, .openmpi = version, .is_unbound = true},
        .inventory = lint->target->inventory,
        .try_scenarios = true};
    Cluster *cluster = cluster_build(document, lint->hosts, &options);
    g_ptr_array_add(lint->clusters, cluster);
    lint->cluster = cluster;
}

static void label_findings(Lint *lint, guint32 builds)
{
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        finding->cluster = lint->cluster;
        finding->builds = builds;
    }
}

/* Checks the files against one build, and moves the findings to the array. */
static void check_build(Lint *lint, guint index, GPtrArray *findings)
{
    const struct build *build = lint_build(lint, index);
    lint->registry = build->registry;
    lint->flat_values = build->registry ? build->registry->flat_values : lint->no_flat_values;
    lint->known_variables = known_variables_new(lint->registry);
    if (lint->target->inventory)
        tell_hosts_apart(lint);
    if (lint->target->inventory || lint->target->given || lint->site->island_count > 1 ||
        headers_ask_for_version(lint->clusters->pdata[0]))
        enter_cluster(lint, &lint->site->document, lint->target->given, build->version);
    lint->classes_without_facts = index_list_new();
    lint->skipped = 0;

    findings_init(&lint->findings);
    check_lines(lint, index);
    check_agreement(lint);
    check_host_classes(lint);
    findings_drop_repeats(&lint->findings);
    weigh_certainty(lint);
    check_deployment(lint);
    label_findings(lint, 1U << index);
    findings_move(&lint->findings, findings);
    known_variables_free(lint->known_variables);
    g_array_unref(lint->classes_without_facts);
}

static void check_builds(Lint *lint)
{
    struct findings of_text = lint->findings;

    GPtrArray *of_builds = g_ptr_array_new();
    for (guint i = 0; i < lint->builds->len; i++)
        check_build(lint, i, of_builds);
    lint->findings = of_text;
    builds_merge_findings(lint, of_builds);
    lint->cluster = lint->clusters->pdata[0];
    check_dead_lines(lint);
}

/* The files may serve other builds and other facts than those at hand, so these go by neither. */
static void check_text(Lint *lint)
{
    report_faults(lint);
    check_headers(lint);
    check_coverage(lint);
    check_permissions(lint);
    label_findings(lint, 0);
}

/* Findings about a whole file follow its lines, and those about all files come last. */
static int compare_places(const void *left, const void *right, void *lint)
{
    struct location a = (*(const struct finding *const *)left)->at;
    struct location b = (*(const struct finding *const *)right)->at;
    if (!a.file || !b.file)
        return !a.file - !b.file;
    a.line--;
    b.line--;
    int order = lint_compare_lines(lint, a, b);
    return order ? order : (int)a.place.column - (int)b.place.column;
}

Lint *lint_run(const struct target *target, const FileSet *file_set)
{
    Lint *lint = g_new(Lint, 1);
    *lint = (Lint){
        .target = target,
        .file_set = file_set,
        .document = document_read((File *const *)file_set->files->pdata, file_set->files->len,
                                  DIAGNOSTICS_MAX),
        .hosts = target->hosts,
        .builds = g_array_new(FALSE, FALSE, sizeof(struct build)),
        .suggestion_budget = SUGGESTION_BUDGET,
        .proof_budget = PROOF_BUDGET,
        .clusters = g_ptr_array_new_with_free_func((GDestroyNotify)cluster_free),
        .no_flat_values = other_sources_new(ANY_RELEASE),
        .folded = index_list_table_new(g_free),
        .folded_by_address = g_hash_table_new_full(NULL, NULL, index_list_free, NULL),
    };
    findings_init(&lint->findings);
    lint->takes_effect = g_new0(bool, lint->document->assignments->len);
    lint->site = site_read(file_set, lint->document, &lint->findings);
    if (!lint->hosts)
        lint->hosts = lint->samples = sample_hosts(&lint->site->document);
    enter_cluster(lint, lint->document, NULL, NULL);
    builds_choose(lint, lint->cluster);

    check_text(lint);
    check_builds(lint);
    apply_suppressions(lint);
    g_ptr_array_sort_with_data(lint->findings.all, compare_places, lint);
    return lint;
}

void lint_free(Lint *lint)
{
    if (!lint)
        return;
    findings_clear(&lint->findings);
    g_hash_table_unref(lint->folded_by_address);
    g_hash_table_unref(lint->folded);
    other_sources_free(lint->no_flat_values);
    g_ptr_array_unref(lint->clusters);
    g_free(lint->section_builds);
    g_free(lint->takes_effect);
    g_array_unref(lint->builds);
    host_set_free(lint->samples);
    site_free(lint->site);
    document_free(lint->document);
    g_free(lint);
}
