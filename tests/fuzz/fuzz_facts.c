/* Collected facts: each host must pick the same by itself as in its class. */
#include "class_view.h"
#include "fuzz.h"
#include "process/process.h"

static const char site[] = "pick btl_tcp_if_include = network=10.8.0.0/16, !docker*\n"
                           "pick env.FI_TCP_IFACE = *\n"
                           "btl_tcp_bandwidth = 10.8.0.0/16=1, 10.8.1.0/24=2\n"
                           "[rdma=*, product=DGX*, cpu=x86_64, path=/a]\n"
                           "pick env.UCX_NET_DEVICES = rate=1Gbps, nearest\n"
                           "each pick env.NCCL_IB_HCA = rdma=*\n";

static void check_host(const ClassView *view, struct inventory *inventory, GPtrArray *files,
                       const char *name)
{
    g_autoptr(Hardware) hardware = inventory_of_host(inventory, name);
    Release release = release_of("5.0");
    g_autoptr(ProcessValues) own = process_values(&(struct query){
        .files = files,
        .host = {.name = name, .hardware = hardware},
        .read_sources = no_other_sources,
        .data = &release,
        .traces = true,
        .may_pick_nothing = true,
    });
    g_assert_cmpuint(view->settings->len, ==, own->outcome->winners->len);
    for (guint i = 0; i < view->settings->len; i++) {
        const struct setting *of_class = view->settings->pdata[i];
        const struct setting *of_host = own->outcome->winners->pdata[i];
        g_assert_cmpstr(of_class->key, ==, of_host->key);
        g_assert_cmpstr(of_class->value, ==, of_host->value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Lists of hosts may be huge, and fuzz_hosts has them. */
    g_autofree char *text = input_as_string(data, size);
    if (g_regex_match_simple("\\[[\\w,-]*-", text, G_REGEX_RAW, 0))
        return 0;
    g_autoptr(File) file = mca_params_file_from_text("fuzz", text, strlen(text));
    struct inventory *inventory = inventory_parse(file, NULL);
    if (!inventory)
        return 0;

    g_autoptr(GPtrArray) files = file_list_new();
    g_ptr_array_add(files, mca_params_file_from_text("site", site, strlen(site)));
    g_autoptr(Document) document = document_read((File **)files->pdata, files->len, 100);
    g_autoptr(OtherSources) none = other_sources_new(release_of("5.0"));
    g_autoptr(Cluster) cluster = cluster_build(document, inventory->hosts,
                                               &(struct cluster_options){.inventory = inventory});
    g_autoptr(ClassView) view = class_view_new(cluster, none);
    for (guint i = 0; i < cluster->classes->len; i++) {
        class_view_move(view, cluster_class(cluster, i));
        class_view_complete(view);
        for (guint j = 0; j < view->class->hosts->len; j++)
            check_host(view, inventory, files,
                       inventory->hosts->names->pdata[index_at(view->class->hosts, j)]);
    }
    inventory_free(inventory);
    return 0;
}
