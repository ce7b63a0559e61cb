#include "base/file.h"
#include "support.h"

#define KEY "btl_tcp_bandwidth"

UNIT_TEST(the_last_assignment_wins_whole)
{
    static const char *const cases[][2] = {
        {"a = 1\n[h*]\na = 2\nb = 2\n[other]\na = 3\n[*]\nb = 4", "a=2|b=4"},
        {"a = 1\n[h]\nA = unset", ""},
        {"a = 1\na = unset\na = 2", "a=2"},
        {KEY " = 5, x=1, y=2\n" KEY " = y=3", KEY "_y=3"},
        {KEY " = x=1\n" KEY " = 7", KEY "=7"},
        {KEY " = x=1\n" KEY " =", KEY "="},
        {KEY " = 5, x=1\n" KEY " = unset", ""},
        {KEY " = x=1, y=2\n" KEY "_x = 3", KEY "_x=3|" KEY "_y=2"},
        {KEY "_x = 3\n" KEY " = x=1", KEY "_x=1"},
        {KEY "_x = 3\n" KEY " = y=1", KEY "_x=3|" KEY "_y=1"},
        {KEY " = x=1, y=2\n" KEY "_x = unset", KEY "_y=2"},
        {KEY " = \"x=1Gbps, y=2\"", KEY "_x=1000|" KEY "_y=2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_resolves(cases[i][0], "h", cases[i][1]);
}

UNIT_TEST(lists_work_for_any_component_and_spare_lookalikes)
{
    assert_resolves("mtl_new_latency = a=1ms", "h", "mtl_new_latency_a=1000");
    assert_resolves("btl_my_fabric_bandwidth = 1Gbps, a=2", "h",
                    "btl_my_fabric_bandwidth=1000|btl_my_fabric_bandwidth_a=2");
    assert_resolves("coll_x_low_latency = true", "h", "coll_x_low_latency=true");
    assert_resolves("coll_x_latency_mode = a=b", "h", "coll_x_latency_mode=a=b");
    assert_resolves("env.MY_NET_bandwidth = 10G", "h", "env.MY_NET_bandwidth=10G");
    assert_resolves(KEY "_eth0 = a=1", "h", "1:26 link-value");
}

UNIT_TEST(a_fault_stops_exactly_the_hosts_that_it_can_affect)
{
    static const char *const only_there[] = {
        "words",    "a: b[1]", "--mca a b[1]", "a[0] = 1", "btl_tcp_latency = x",
        "a = \xff", "a = \"x"};
    static const char *const everywhere[] = {
        "[third",   "third]",          "n[1-4]]",    "n[1-4]",   "third] # a=1",
        "[n[4-1]]", "\xc2\xa0[third]", "a = 1\r[h]", "# x\r[h]", "[]"};
    for (size_t i = 0; i < G_N_ELEMENTS(only_there) + G_N_ELEMENTS(everywhere); i++) {
        bool is_local = i < G_N_ELEMENTS(only_there);
        g_autofree char *text =
            g_strdup_printf("[other]\n%s\n[h]\nok = 1\n",
                            is_local ? only_there[i] : everywhere[i - G_N_ELEMENTS(only_there)]);
        g_autofree char *there = resolve_to_string((struct bytes){text, strlen(text)}, "other");
        assert_true(g_str_has_prefix(there, "2:"));
        assert_resolves(text, "h", is_local ? "ok=1" : there);
    }
}

UNIT_TEST(later_files_win_and_settings_outlive_them)
{
    static const char system[] = "a = 1\nb = 1\n[h, x]\nc = 1\n[other]\n";
    static const char user[] = "\nb = 2\nc = unset\n";
    File *files[] = {mca_params_file_from_text("system", system, strlen(system)),
                     mca_params_file_from_text("user", user, strlen(user))};
    g_autoptr(Settings) settings = mca_params_resolve(files, 2, "h");
    mca_params_file_free(files[0]);
    mca_params_file_free(files[1]);

    assert_int_equal(mca_params_settings_count(settings), 2);
    assert_string_equal(mca_params_settings_find(settings, "a")->file, "system");
    assert_string_equal(mca_params_settings_find(settings, "b")->file, "user");
    assert_int_equal(mca_params_settings_find(settings, "b")->line, 2);
    assert_null(mca_params_settings_find(settings, "c"));
    assert_string_equal(mca_params_settings_section(settings, 0)->patterns, "h, x");
    assert_int_equal(mca_params_settings_section(settings, 0)->line, 3);
    assert_null(mca_params_settings_section(settings, 1));
}

UNIT_TEST(a_file_that_cannot_be_read_is_a_fault)
{
    g_autoptr(File) absent = mca_params_file_load("/nonexistent/mca-params.ini");
    g_autoptr(File) folder = mca_params_file_load("/");
    g_autoptr(Settings) settings = mca_params_resolve(&absent, 1, "h");
    assert_true(mca_params_file_is_missing(absent));
    assert_false(mca_params_file_is_missing(folder));
    assert_string_equal(mca_params_settings_error(settings)->rule, "unreadable-file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_assignment_wins_whole),
        cmocka_unit_test(lists_work_for_any_component_and_spare_lookalikes),
        cmocka_unit_test(a_fault_stops_exactly_the_hosts_that_it_can_affect),
        cmocka_unit_test(later_files_win_and_settings_outlive_them),
        cmocka_unit_test(a_file_that_cannot_be_read_is_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
