/* An INI file through a rank's path, and through the whole linter. */
#include "format/resolve.h"
#include "fuzz.h"
#include "precedence/levels.h"
#include "report.h"

static void assert_printable(const char *text)
{
    g_assert(g_utf8_validate(text, -1, NULL));
    for (const char *p = text; *p; p = g_utf8_next_char(p))
        g_assert(!g_unichar_iscntrl(g_utf8_get_char(p)) || *p == '\t' || *p == '\n');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    File *file = mca_params_file_from_text("fuzz", (const char *)data, size);
    g_autoptr(FileSet) file_set = file_set_of_file(file);
    g_autoptr(Resolution) resolution =
        resolve(&file, 1, &(Host){.name = "gpu01.example.org"}, false);
    g_autoptr(OtherSources) none = other_sources_new(release_of("5.0"));
    g_autoptr(Outcome) outcome = outcome_decide(resolution->assignments, none);
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *winner = outcome->winners->pdata[i];
        g_assert(!strchr(winner->value, '\n'));
        assert_printable(winner->value);
    }

    g_autoptr(HostSet) hosts = host_set_new();
    g_autoptr(GHashTable) ignored = g_hash_table_new(NULL, NULL);
    host_set_add_list(hosts, "gpu[01-03],n1,compute_nodes0107", NULL);
    /* Sample hosts are slow for wide ranges, so most inputs get real ones. */
    struct target target = {.hosts = size % 16 ? hosts : NULL, .ignored = ignored};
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
    return 0;
}
