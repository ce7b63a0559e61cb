/* An INI file through a rank's path, and through the whole linter. */
#include "format/resolve.h"
#include "fuzz.h"
#include "inventory.h"
#include "precedence/levels.h"
#include "process/on_host.h"
#include "report.h"

static void assert_printable(const char *text)
{
    g_assert(g_utf8_validate(text, -1, NULL));
    for (const char *p = text; *p; p = g_utf8_next_char(p))
        g_assert(!g_unichar_iscntrl(g_utf8_get_char(p)) || *p == '\t' || *p == '\n');
}

static const char facts[] =
    "{'mca_params_facts':1,'host':'gpu01','machine':'x86_64','product':'DGX H100','interfaces':["
    "{'name':'eth0','state':'up','rate_mbps':25000,'addresses':['10.8.1.1/24']},"
    "{'name':'ib0','state':'no-carrier','addresses':['10.8.2.1/24']}],'ports':["
    "{'device':'mlx5_0','port':1,'state':'active','link_layer':'ethernet','numa_node':0,"
    "'interfaces':['eth0']},"
    "{'device':'mlx5_1','port':1,'state':'down','link_layer':'infiniband','interfaces':['ib0']},"
    "{'device':'mlx5_2','port':1,'state':'active','link_layer':'infiniband','numa_node':1}]}\n";

static struct inventory *inventory_of_gpu_node(void)
{
    g_autofree char *text = g_strdelimit(g_strdup(facts), "'", '"');
    g_autoptr(File) file = mca_params_file_from_text("facts", text, strlen(text));
    struct inventory *inventory = inventory_parse(file, NULL);
    g_assert(inventory);
    return inventory;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    File *file = mca_params_file_from_text("fuzz", (const char *)data, size);
    g_autoptr(FileSet) file_set = file_set_of_file(file);
    struct inventory *inventory = inventory_of_gpu_node();
    g_autoptr(Hardware) hardware = inventory_of_host(inventory, "gpu01");
    Host host = {.name = "gpu01.example.org", .hardware = hardware};
    host.local_rank = size % 3 ? "5" : NULL;
    g_autoptr(Resolution) resolution = resolve(&file, 1, &host, false);
    g_autoptr(GPtrArray) made = host_lines_new();
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < resolution->assignments->len; i++)
        g_ptr_array_add(lines, resolution->assignments->pdata[i]);
    lines_on_host(lines, &host, true, made);
    g_autoptr(OtherSources) none = other_sources_new(release_of("5.0"));
    g_autoptr(Outcome) outcome = outcome_decide(lines, none);
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *winner = outcome->winners->pdata[i];
        g_assert(!strchr(winner->value, '\n'));
        assert_printable(winner->value);
        if (pick_failure(winner))
            assert_printable(pick_failure(winner));
    }

    g_autoptr(HostSet) hosts = host_set_new();
    g_autoptr(GHashTable) ignored = g_hash_table_new(NULL, NULL);
    host_set_add_list(hosts, "gpu[01-03],n1,compute_nodes0107", NULL);
    /* Sample hosts are slow for wide ranges, so most inputs get real ones. */
    struct target target = {.hosts = size % 16 ? hosts : NULL, .ignored = ignored};
    target.inventory = target.hosts && size % 2 ? inventory : NULL;
    g_autoptr(Lint) lint = lint_run(&target, file_set);
    g_assert(!resolution_fault(resolution) || lint->document->diagnostics->seen);
    for (size_t i = 0; i < lint->document->sections->len; i++)
        g_assert(!document_section(lint->document, (guint)i)->broken ||
                 resolution_fault(resolution));

    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < lint->findings.all->len; i++)
        report_with_source(out, lint, lint->findings.all->pdata[i], false);
    assert_printable(out->str);
    file_set_free(fix_text(&target, file_set, &(unsigned){0}));
    inventory_free(inventory);
    return 0;
}
