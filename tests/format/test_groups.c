/* Groups and conditions, through the public calls where those can tell. */
#include "format/evaluator.h"
#include "format/resolve.h"
#include "host/probe.h"
#include "ompi/release.h"
#include "support.h"

typedef struct mca_params_facts PublicFacts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PublicFacts, mca_params_facts_free)

/* The files are the pieces between form feeds, and are named 1, 2 and so on. */
static GPtrArray *files_of(const char *text)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)mca_params_file_free);
    g_auto(GStrv) pieces = g_strsplit(text, "\f", -1);
    for (guint i = 0; pieces[i]; i++) {
        g_autofree char *name = g_strdup_printf("%u", i + 1);
        g_ptr_array_add(files, mca_params_file_from_text(name, pieces[i], strlen(pieces[i])));
    }
    return files;
}

/* "key=value ?LINE" for settings and undecided sections, or the fault in full. */
static char *result_of(const char *text, const char *host, const char *statements)
{
    g_autoptr(GPtrArray) files = files_of(text);
    g_auto(GStrv) list = g_strsplit(statements, " ", -1);
    g_autoptr(PublicFacts) facts = mca_params_facts_new(
        (const char *const *)list, g_strv_length(list), MCA_PARAMS_STATEMENTS_ONLY);
    g_autoptr(Settings) settings =
        mca_params_resolve_with_facts((File **)files->pdata, files->len, host, facts);
    if (mca_params_settings_error(settings))
        return diagnostic_to_string(mca_params_settings_error(settings));
    GString *out = g_string_new(NULL);
    const struct mca_params_setting *setting;
    for (size_t i = 0; (setting = mca_params_settings_get(settings, i)); i++)
        g_string_append_printf(out, " %s=%s", setting->key, setting->value);
    const struct mca_params_section *section;
    for (size_t i = 0; (section = mca_params_settings_undecided(settings, i)); i++)
        g_string_append_printf(out, " ?%u", section->line);
    return g_strchug(g_string_free(out, FALSE));
}

static void assert_result(const char *text, const char *host, const char *statements,
                          const char *expected)
{
    g_autofree char *actual = result_of(text, host, statements);
    if (strcmp(actual, expected) != 0)
        fail_msg("%.300s\non %s with '%s': '%s', not '%s'", text, host, statements, actual,
                 expected);
}

static void assert_fault(const char *text, const char *statements, const char *part)
{
    g_autofree char *actual = result_of(text, "any", statements);
    if (!strstr(actual, part))
        fail_msg("%.300s\ngives '%s', without '%s'", text, actual, part);
}

UNIT_TEST(groups_take_hosts_in)
{
    static const char *const cases[][3] = {
        {"@g = n[1-4], !n3\n[@g]\nk=1", "n2", "k=1"},
        {"@g = n[1-4], !n3\n[@g]\nk=1", "n3", ""},
        {"@g = n[1-4], !n3\n@G = n3\n[@g]\nk=1", "n3", "k=1"},
        {"@g = !n3\n[@g]\nk=1", "other", "k=1"},
        {"@g =\n[@g]\nk=1\n[!@g]\nj=1", "n1", "j=1"},
        {"@g = , # none yet\n[@g]\nk=1", "n1", ""},
        {"@g = a\n[b, @g]\nk=1", "b", "k=1"},
        {"@g = a\n[*, !@g]\nk=1", "a", ""},
        {"@all = @later\nj=2\n@later = a\n[@ALL]\nk=1", "A.example.org", "j=2 k=1"},
        {"[@g]\nk=1\f@g = a", "a", "k=1"},
        {"@g = a\n[b]\nk=0\f@g = c\nj=2\n[@g]\nk=1", "c", "j=2 k=1"},
        {"\xef\xbb\xbf  @a.b-c_1=x ; why\r\n@a.b-c_1\t=\ty   \r\n[ @a.b-c_1 ] # c\r\nk=1", "y",
         "k=1"},
        {"[other]\n@stray = a\n[*]\nk=1", "a", "k=1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_result(cases[i][0], cases[i][1], "", cases[i][2]);
}

UNIT_TEST(conditions_follow_from_statements)
{
    static const char *const cases[][3] = {
        {"interface=ib0", "interface=ib0", "k=1"},
        {"interface=ib*", "interface=ib0", "k=1"},
        {"interface=IB0", "interface=ib0", "?1"},
        {"interface=en[P-Q]1", "interface=enP1", "k=1"},
        {"interface=en[P-Q]*", "interface=enp1", "?1"},
        {"interface=eth0", "interface=eth0.100", "?1"},
        {"interface=ib0", "!interface=ib*", ""},
        {"Interface = ib0", "interface=ib0", "k=1"},
        {"interface =ib0 , h", "interface=ib0", "k=1"},
        {"interface= ib0", "interface=ib0", "k=1"},
        {"!interface=ib0", "!interface=ib0", "k=1"},
        {"interface=ib0, path=/x", "interface=ib0", "?1"},
        {"interface=ib0, path=/x", "!path=/x", ""},
        {"other, path=/x", "", ""},
        {"network=10.8.0.0/16", "network=10.8.3.4/32", "k=1"},
        {"network=10.8.0.9/16", "network=10.8.0.0/16", "k=1"},
        {"network=10.8.0.0/16", "network=10.0.0.0/8", "?1"},
        {"network=10.8.0.0/16", "!network=10.0.0.0/8", ""},
        {"network=fd00::/8", "network=FD00:1::/64", "k=1"},
        {"network=0.0.0.0/0", "network=fd00::/8", "?1"},
        {"path=/a", "path=/a/b", "k=1"},
        {"path=/a", "path=/ab", "?1"},
        {"path=/a=b#c", "path=/a=b#c", "k=1"},
        {"openmpi=4", "openmpi=4.1.4", "k=1"},
        {"openmpi=4.1", "openmpi=4.10.0", ""},
        {"openmpi=4.1", "openmpi=4.1.7a1", "k=1"},
        {"openmpi=[5-6]", "openmpi=5.0", "k=1"},
        {"openmpi=[5-6]", "openmpi=4.1", ""},
        {"openmpi=4.1.4", "openmpi=4.1", "?1"},
        {"openmpi=4.1", "!openmpi=4", ""},
        {"local_rank=[0-3]", "local_rank=2", "k=1"},
        {"local_rank=[0-3]", "local_rank=12", ""},
        {"local_rank=*[0,2,4,6,8]", "local_rank=5000", "k=1"},
        {"local_rank=[0-3]", "local_rank=[2-5]", "?1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("[%s]\nk=1\n", cases[i][0]);
        assert_result(text, "h", cases[i][1], cases[i][2]);
    }
}

UNIT_TEST(faults_stop_every_host)
{
    static const char *const cases[][2] = {
        {"[x, interfce=ib0]", "1:1:5: unknown condition 'interfce='; did you mean 'interface='?"},
        {"[x, rank=0]", "did you mean 'local_rank='?"},
        {"[x, colour=red]", "there are interface="},
        {"[interface!=ib0]", "!interface=ib0"},
        {"[interface==ib0]", "no value follows"},
        {"[interface=mlx5_0:1]", "without a port"},
        {"[openmpi=5+]", "as in openmpi=4.1"},
        {"[interface=]", "no value follows"},
        {"[x, network=10.8.0.0]", "'10.8.0.0/32'"},
        {"[x, network=10.8.0.0/33]", "is no network"},
        {"[10.8.0.0/16]", "write network=10.8.0.0/16"},
        {"[x, path=dev/a]", "not absolute"},
        {"[x, path=/dev/nvidia*]", "no wildcards"},
        {"[x, path=/a\xc2\xa0]", "no-break space"},
        {"[x, local_rank=[3-0]]", "descending"},
        {"@gpu = a\n[x, !@gpus]", "1:2:6: the group '@gpus' is not defined; did you mean '@gpu'?"},
        {"@unused = @none", "'@none' is not defined"},
        {"[@]", "no name follows"},
        {"[@g = a]", "on a line of its own"},
        {"@debug* = n1", "use %R"},
        {"@a b = n1", "' ' cannot stand"},
        {"@g n1", "expected '@name = hosts'"},
        {"@g = n[1-", "unbalanced"},
        {"[@g]\f@g = n[1-", "2:1:"},
        {"@g = @G", "contains itself"},
        {"@a = x, @b\f@b = !@a", "2:1:7: a cycle"},
        {"@g = a\n[other]\n@g = any", "1:3:1: a group is defined inside a section"},
        {"[@g]\f\xff\xfe@", "2:1:1: the file is in UTF-16"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_fault(cases[i][0], "", cases[i][1]);
        g_autoptr(GPtrArray) files = files_of(cases[i][0]);
        g_autoptr(Diagnostics) all = mca_params_check((File **)files->pdata, files->len);
        assert_int_equal(mca_params_diagnostics_count(all), 1);
    }
}

UNIT_TEST(bad_statements_are_faults)
{
    assert_fault("k=1", "gpu01", "is not one condition");
    assert_fault("k=1", "local_rank=1,2", "is not one condition");
    assert_fault("k=1", "localrank=1", "did you mean 'local_rank='?");
    assert_fault("k=1", "local_rank=two", "can never hold");
    assert_fault("k=1", "local_rank=1 local_rank=2", "contradicts");
    assert_fault("k=1", "path=/a/b !path=/a", "contradicts");
}

/* Each group uses the one below it twice, so that there are 2^depth ways down. */
static char *nested_groups(int depth, bool top_first, const char *bottom)
{
    GString *text = g_string_new(NULL);
    for (int i = 1; i < depth; i++) {
        int level = top_first ? depth - i + 1 : i + 1;
        g_string_append_printf(text, "@g%d = @g%d\n@g%d = @g%d, !x\n", level, level - 1, level,
                               level - 1);
    }
    g_string_append_printf(text, "@g1 = %s\n[@g%d]\nk=1\n", bottom, depth);
    return g_string_free(text, FALSE);
}

UNIT_TEST(nesting_has_a_limit_and_no_blow_up)
{
    for (int top_first = 0; top_first < 2; top_first++) {
        g_autofree char *deepest = nested_groups(GROUP_DEPTH_MAX, top_first, "a");
        assert_result(deepest, "a", "", "k=1");
        assert_result(deepest, "b", "", "");
        g_autofree char *deeper = nested_groups(GROUP_DEPTH_MAX + 1, top_first, "a");
        assert_fault(deeper, "", "deeper than the limit of 64");

        g_autofree char *chain = nested_groups(30000, top_first, "a");
        g_autoptr(GPtrArray) files = files_of(chain);
        g_autoptr(Diagnostics) all = mca_params_check((File **)files->pdata, 1);
        assert_int_equal(mca_params_diagnostics_count(all), 2);
        assert_fault(chain, "", "deeper than the limit of 64");
        g_autofree char *ring = nested_groups(30000, top_first, "@g30000");
        assert_fault(ring, "", top_first ? "deeper" : "cycle");
    }
}

UNIT_TEST(facts_are_asked_only_where_names_leave_it_open)
{
    g_autoptr(Hardware) hardware = hardware_of_this_machine();
    Host host = {"h", .hardware = hardware};
    g_autoptr(GPtrArray) decided =
        files_of("@unused = interface=lo\n@g = interface=lo, other\n@c = interface=lo\n"
                 "[interface=lo, other]\n[interface=lo, !h]\n[@g, interface=lo]\n"
                 "[@c, h]\n[other, !@c]\n[path=/no/such, interface=lo]\n");
    g_autoptr(Resolution) result = resolve((File **)decided->pdata, 1, &host, false);
    assert_int_equal(result->sections->len, 1);
    assert_int_equal(hardware->names->len, 0);

    g_autoptr(GPtrArray) open = files_of("[interface=lo, h]");
    g_autoptr(Resolution) asked = resolve((File **)open->pdata, 1, &host, false);
    assert_int_equal(asked->sections->len, 1);
    assert_true(hardware->all_interfaces);
    assert_false(hardware->all_devices);
}

static char *trace(const char *text, const char *host)
{
    g_autoptr(GPtrArray) files = files_of(text);
    g_autoptr(Resolution) result =
        resolve((File **)files->pdata, files->len, &(Host){.name = host}, true);
    g_ptr_array_set_size(files, 0);
    const GArray *reasons = g_array_index(result->verdicts, struct verdict, 0).reasons;
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < reasons->len; i++) {
        const struct reason *reason = &g_array_index(reasons, struct reason, i);
        g_autofree char *words = reason_to_string(reason);
        if (reason->file)
            g_string_append_printf(out, "%s:%u ", reason->file, reason->line);
        g_string_append_printf(out, "%s; ", words);
    }
    return g_string_free(out, FALSE);
}

UNIT_TEST(a_trace_goes_down_to_the_group_line)
{
    static const char text[] = "[@gpu, local_rank=0]\f@gpu = big\n@gpu = gpu[01-32], !gpu07\n";
    static const char *const cases[][2] = {
        {"gpu01", "@gpu matches; 2:2 gpu[01-32] matches; 2:2 gpu07 does not match; local_rank=0 is "
                  "not known; "},
        {"gpu07", "@gpu does not match; 2:2 gpu07 matches, and is excluded; "},
        {"cpu01", "@gpu does not match; "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *actual = trace(text, cases[i][0]);
        assert_string_equal(actual, cases[i][1]);
    }
    g_autofree char *nested = trace("@all = x\n@all = @gpu\n@gpu = gpu*, !gpu07\n[@all]", "gpu07");
    assert_string_equal(nested, "@all does not match; 1:2 @gpu does not match; 1:3 gpu07 matches, "
                                "and is excluded; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_take_hosts_in),
        cmocka_unit_test(conditions_follow_from_statements),
        cmocka_unit_test(faults_stop_every_host),
        cmocka_unit_test(bad_statements_are_faults),
        cmocka_unit_test(nesting_has_a_limit_and_no_blow_up),
        cmocka_unit_test(facts_are_asked_only_where_names_leave_it_open),
        cmocka_unit_test(a_trace_goes_down_to_the_group_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
