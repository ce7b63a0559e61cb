#include "ompi/names.h"
#include "support.h"

#include <fnmatch.h>

static void keys_have_a_project_a_name_and_a_reach(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *key;
        const char *name;
        enum launcher_project project;
        enum launcher_reach reach;
    } cases[] = {
        {"prte_if_include", "prte_if_include", PROJECT_PRRTE, REACH_EACH_HOST},
        {"prte_prte_if_include", "prte_if_include", PROJECT_PRRTE, REACH_EACH_HOST},
        {"prte_oob_tcp_if_exclude", "prte_if_exclude", PROJECT_PRRTE, REACH_EACH_HOST},
        {"prte_ess_vpid", "ess_base_vpid", PROJECT_PRRTE, REACH_EACH_HOST},
        {"prte_pmix_verbose", "prte_pmix_verbose", PROJECT_PRRTE, REACH_EACH_HOST},
        {"pmix_server_verbose", "pmix_server_verbose", PROJECT_PRRTE, REACH_EACH_HOST},
        {"iof_base_verbose", "iof_base_verbose", PROJECT_PRRTE, REACH_EACH_HOST},
        {"hwloc_default_binding_policy", "bindto", PROJECT_PRRTE, REACH_MPIRUN_HOST},
        {"prte_default_hostfile", "prte_default_hostfile", PROJECT_PRRTE, REACH_MPIRUN_HOST},
        {"pmix_gds", "gds", PROJECT_PMIX, REACH_EACH_HOST},
        {"ptl_tcp_if_include", "ptl_base_if_include", PROJECT_PMIX, REACH_EACH_HOST},
        {"pmix_server_base_verbose", "pmix_server_base_verbose", PROJECT_PMIX, REACH_TOO_EARLY},
        {"iof_tag_output", "iof_tag_output", PROJECT_PMIX, REACH_TOO_EARLY},
        {"pif", "pif", PROJECT_PMIX, REACH_TOO_EARLY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_string_equal(launcher_parameter_name(cases[i].key), cases[i].name);
        assert_int_equal(launcher_project_of(cases[i].key), cases[i].project);
        assert_int_equal(launcher_reach_of(cases[i].key), cases[i].reach);
    }
}

static void open_mpis_keys_are_not_the_launchers(G_GNUC_UNUSED void **state)
{
    static const char *const keys[] = {
        "pmix",   "pmix_base_async_modex", "hwloc_base_verbose", "orte_tmpdir_base",
        "states", "mca_base_verbose",      "env.prte_x",         ""};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_int_equal(launcher_project_of(keys[i]), NOT_A_LAUNCHER_KEY);
}

static void each_release_gets_the_name_that_it_knows(G_GNUC_UNUSED void **state)
{
    static const char old[] = "rmaps_default_mapping_policy";
    assert_string_equal(launcher_name_in_release("mapby", release_of("3.0.5rc2")), old);
    assert_string_equal(launcher_name_in_release("mapby", release_of("3.0.12rc1")), old);
    assert_string_equal(launcher_name_in_release(old, release_of("3.0.13")), "mapby");
    assert_string_equal(launcher_name_in_release(old, release_of("4.1.0")), "mapby");
}

static void exclusion_is_mutual(G_GNUC_UNUSED void **state)
{
    for (const struct fact *pair = facts_exclusive; pair->name; pair++) {
        assert_true(g_strv_contains(opposites_of(pair->name, pair->releases).names, pair->value));
        assert_true(g_strv_contains(opposites_of(pair->value, pair->releases).names, pair->name));
    }
    assert_string_equal(*opposites_of("btl_tcp_if_exclude", ANY_RELEASE).names,
                        "btl_tcp_if_include");
    assert_null(*opposites_of("gds", ANY_RELEASE).names);
}

static const struct fact *scan_every_row(const struct fact *table, const char *name)
{
    while (table->name && fnmatch(table->name, name, 0) != 0)
        table++;
    return table->name ? table : NULL;
}

static void a_search_skips_no_row_that_fits(G_GNUC_UNUSED void **state)
{
    const struct fact *const tables[] = {facts_synonyms, facts_frameworks, facts_never_read,
                                         facts_shared_by_the_job};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const struct fact *row = tables[i]; row->name; row++) {
            for (size_t length = 0; length <= strcspn(row->name, "*"); length++) {
                g_autofree char *start = g_strndup(row->name, length);
                g_autofree char *other = g_strconcat(start, "x", NULL);
                assert_ptr_equal(fact_find_possible(tables[i], start, ANY_RELEASE),
                                 scan_every_row(tables[i], start));
                assert_ptr_equal(fact_find_possible(tables[i], other, ANY_RELEASE),
                                 scan_every_row(tables[i], other));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_have_a_project_a_name_and_a_reach),
        cmocka_unit_test(open_mpis_keys_are_not_the_launchers),
        cmocka_unit_test(each_release_gets_the_name_that_it_knows),
        cmocka_unit_test(exclusion_is_mutual),
        cmocka_unit_test(a_search_skips_no_row_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
