/* Files with groups and conditions, split at form feeds: a cluster and each host must agree. */
#include "class_view.h"
#include "format/evaluator.h"
#include "format/resolve.h"
#include "fuzz.h"

static GPtrArray *split_into_files(const uint8_t *data, size_t size)
{
    GPtrArray *files = file_list_new();
    struct span rest = {(const char *)data, (const char *)data + size};
    for (struct span piece; span_split(&rest, '\f', &piece);)
        g_ptr_array_add(files, mca_params_file_from_text("fuzz", piece.start, span_length(piece)));
    return files;
}

static void check_reasons(const Resolution *resolution)
{
    for (guint i = 0; i < resolution->verdicts->len; i++) {
        const GArray *reasons = g_array_index(resolution->verdicts, struct verdict, i).reasons;
        g_assert(reasons->len > 0);
        for (guint j = 0; j < reasons->len; j++) {
            g_autofree char *words = reason_to_string(&g_array_index(reasons, struct reason, j));
            g_assert(g_utf8_validate(words, -1, NULL));
        }
    }
}

static void check_host(const ClassView *view, const Host *known, const char *host,
                       const OtherSources *others)
{
    const Document *document = view->cluster->document;
    Host named = *known;
    named.name = host;
    g_autoptr(Resolution) own =
        resolve((File **)document->files->pdata, document->files->len, &named, true);
    check_reasons(own);
    g_assert(!resolution_fault(own) || document->diagnostics->seen);
    if (document->diagnostics->seen)
        return;
    g_autoptr(Outcome) outcome = outcome_decide(own->assignments, others);
    g_autoptr(GArray) undecided = index_set_list(view->cluster->sets, view->class->undecided);
    g_assert(undecided->len == own->undecided->len);
    g_autoptr(GArray) sections = index_set_list(view->cluster->sets, view->class->sections);
    g_assert(sections->len == own->sections->len + document->files->len);
    g_assert(view->settings->len == outcome->winners->len);
    for (guint i = 0; i < view->settings->len; i++)
        g_assert_cmpstr(((struct setting *)view->settings->pdata[i])->value, ==,
                        ((struct setting *)outcome->winners->pdata[i])->value);
}

/* Every case keeps the sections that are sure to apply, and adds only undecided ones. */
static void check_cases(const Document *document, const HostSet *hosts, const Host *known)
{
    g_autoptr(Cluster) cluster = cluster_build(
        document, hosts, &(struct cluster_options){.known = *known, .try_scenarios = true});
    for (guint i = 0; i < cluster->classes->len; i++) {
        const struct host_class *group = cluster_class(cluster, i);
        g_autoptr(GArray) differences = index_list_new();
        IndexSet first = cluster_class(cluster, group->first_scenario)->sections;
        index_set_subtract(cluster->sets, group->sections, first, differences);
        index_set_subtract(cluster->sets, first, group->sections, differences);
        for (guint j = 0; j < differences->len; j++)
            g_assert(index_set_contains(cluster->sets, group->undecided, index_at(differences, j)));
        g_free(cluster_describe_scenario(cluster, group));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) files = split_into_files(data, size);
    g_autoptr(Document) document = document_read((File **)files->pdata, files->len, 100);
    g_autoptr(HostSet) hosts = host_set_new();
    g_autoptr(Given) given = given_new();
    g_autoptr(OtherSources) none = other_sources_new(release_of("5.0"));
    host_set_add_list(hosts, "gpu[01,07,03],n[9-10].org", NULL);
    given_add(given, "interface=ib0");
    given_add(given, "!network=10.0.0.0/8");
    Host known = {.given = given, .openmpi = "5.0.8"};

    g_autoptr(Cluster) cluster =
        cluster_build(document, hosts, &(struct cluster_options){.known = known});
    g_autoptr(ClassView) view = class_view_new(cluster, none);
    for (guint i = 0; i < cluster->classes->len; i++) {
        class_view_move(view, cluster_class(cluster, i));
        class_view_complete(view);
        for (guint j = 0; j < view->class->hosts->len; j++)
            check_host(view, &known, hosts->names->pdata[index_at(view->class->hosts, j)], none);
    }
    /* Telling ranks apart tries a thousand of them, which is too slow for every input. */
    if (size % 32 == 0)
        check_cases(document, hosts, &known);
    return 0;
}
