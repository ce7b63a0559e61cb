/* The public calls on lines whose value hangs on the host or the rank. */
#include "support.h"

/* Gives "key=value|key=value", with a '?' before each undecided one, or "LINE:COLUMN rule". */
static void assert_gives(const char *text, const char *statement, enum mca_params_lookup lookup,
                         const char *expected)
{
    struct mca_params_file *file = mca_params_file_from_text("test.ini", text, strlen(text));
    struct mca_params_facts *facts = mca_params_facts_new(&statement, statement != NULL, lookup);
    g_autoptr(Settings) settings = mca_params_resolve_with_facts(&file, 1, "h", facts);
    mca_params_facts_free(facts);
    mca_params_file_free(file);

    g_autoptr(GString) found = g_string_new(NULL);
    const struct mca_params_diagnostic *error = mca_params_settings_error(settings);
    if (error)
        g_string_printf(found, "%u:%u %s", error->line, error->column, error->rule);
    const struct mca_params_setting *it;
    for (size_t i = 0; (it = mca_params_settings_get(settings, i)); i++) {
        assert_ptr_equal(mca_params_settings_find(settings, it->key), it);
        g_string_append_printf(found, "%s%s=%s", found->len ? "|" : "", it->key, it->value);
    }
    for (size_t i = 0; (it = mca_params_settings_undecided_value(settings, i)); i++) {
        assert_null(mca_params_settings_find(settings, it->key));
        g_string_append_printf(found, "%s?%s=%s", found->len ? "|" : "", it->key, it->value);
    }
    if (strcmp(found->str, expected) != 0)
        fail_msg("%s\ngives: %s\nexpected: %s", text, found->str, expected);
}

static void assert_stated(const char *text, const char *statement, const char *expected)
{
    assert_gives(text, statement, MCA_PARAMS_STATEMENTS_ONLY, expected);
}

static void assert_here(const char *text, const char *expected)
{
    assert_gives(text, NULL, MCA_PARAMS_LOOK_AT_THIS_MACHINE, expected);
}

UNIT_TEST(each_gives_a_rank_its_item_and_starts_again)
{
    static const char *const cases[][2] = {
        {"local_rank=0", "env.A=0,1"}, {"local_rank=1", "env.A=a | b"},
        {"local_rank=2", "env.A="},    {"local_rank=3", ""},
        {"local_rank=4", "env.A=0,1"}, {"local_rank=1001", "env.A=a | b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_stated("env.A = all\neach env.A = 0,1|'a | b' | \"\" | unset", cases[i][0],
                      cases[i][1]);
    assert_stated("each btl_tcp_latency = 1 | a=2ms, b=3", "local_rank=1",
                  "btl_tcp_latency_a=2000|btl_tcp_latency_b=3");
}

UNIT_TEST(a_value_that_the_facts_leave_open_is_no_setting)
{
    assert_stated("env.A = all\neach env.A = 0 | 1\nb = 2", NULL, "b=2|?env.A=0 | 1");
    assert_stated("each env.A = 0 | 1", "local_rank=[0-1]", "?env.A=0 | 1");
    assert_stated("pick btl_tcp_if_include = eth*", "interface=eth0", "?btl_tcp_if_include=eth*");
    assert_stated("btl_tcp_latency = 5, 10.0.0.0/8=1", NULL,
                  "btl_tcp_latency=5|?btl_tcp_latency_10.0.0.0/8=1");
}

UNIT_TEST(a_line_with_a_prefix_has_the_usual_place_in_the_order)
{
    assert_stated("each env.A = 0 | 1\nenv.A = 2", NULL, "env.A=2");
    assert_stated("force env.A = 1\nenv.A = 2", NULL, "env.A=2");
    assert_stated("env.A = 1\nforce env.A = 2", NULL, "env.A=2");
    assert_here("pick btl_tcp_if_include = absent*\nbtl_tcp_if_include = unset", "");
    assert_here("pick btl_tcp_if_include = absent*\n[h]\nbtl_tcp_if_exclude = lo",
                "btl_tcp_if_exclude=lo");
}

UNIT_TEST(this_machine_answers_pick_and_networks)
{
    assert_here("pick btl_tcp_if_include = lo", "btl_tcp_if_include=lo");
    assert_here("btl_tcp_latency = 127.0.0.0/8=1", "btl_tcp_latency_lo=1");
    assert_here("a = 1\npick btl_tcp_if_include = absent*", "2:27 nothing-fits");
}

UNIT_TEST(the_conditions_on_hardware_can_be_stated)
{
    const char *text = "[rdma=infiniband]\na = 1\n[product=DGX*]\nb = 1\n[!cpu=aarch64]\nc = 1";
    assert_stated(text, NULL, "");
    assert_stated(text, "rdma=InfiniBand", "a=1");
    assert_stated(text, "product=dgxh100", "b=1");
    assert_stated(text, "!cpu=aarch64", "c=1");
    assert_stated("[!rdma=infiniband]\na = 1", "!rdma=*", "a=1");
    assert_stated("[rdma=*]\na = 1", "rdma=ethernet", "a=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gives_a_rank_its_item_and_starts_again),
        cmocka_unit_test(a_value_that_the_facts_leave_open_is_no_setting),
        cmocka_unit_test(a_line_with_a_prefix_has_the_usual_place_in_the_order),
        cmocka_unit_test(this_machine_answers_pick_and_networks),
        cmocka_unit_test(the_conditions_on_hardware_can_be_stated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
