/* How pick, each, force, items for networks and the conditions on hardware are read. */
#include "base/file.h"
#include "support.h"

#define TCP "pick btl_tcp_if_include = "

/* The first fault, as "rule 'faulty text'", must be this one, and its hint must hold the words. */
static void assert_fault(const char *line, const char *expected, const char *in_hint)
{
    g_autoptr(File) file = mca_params_file_from_text("test.ini", line, strlen(line));
    g_autoptr(Diagnostics) faults = mca_params_file_check(file);
    const struct mca_params_diagnostic *fault = mca_params_diagnostics_get(faults, 0);
    g_autofree char *found = fault ? g_strdup_printf("%s '%.*s'", fault->rule, (int)fault->length,
                                                     line + fault->column - 1)
                                   : g_strdup("");
    const char *hint = fault && fault->hint ? fault->hint : "";
    if (strcmp(found, expected) != 0 || !strstr(hint, in_hint))
        fail_msg("%s\ngives: %s; %s\nexpected: %s; %s", line, found, hint, expected, in_hint);
}

static void assert_faults(const char *const cases[][3], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_fault(cases[i][0], cases[i][1], cases[i][2]);
}

UNIT_TEST(what_version_2_could_read_keeps_its_meaning)
{
    assert_resolves("pick = 1\neach=2\nFORCE\t= 3", "h", "each=2|force=3|pick=1");
    assert_resolves("pick_x = 1\neachy = 2", "h", "eachy=2|pick_x=1");
    assert_resolves("env.A = 0 | 1", "h", "env.A=0 | 1");
    assert_resolves("env.UCX_NET_DEVICES = rdma=infiniband, nearest", "h",
                    "env.UCX_NET_DEVICES=rdma=infiniband, nearest");
    assert_resolves("[rdma, cpu, product, pick]\na = 1", "cpu", "a=1");
}

UNIT_TEST(prefixes_stand_in_any_order_and_letter_case)
{
    static const char *const lines[] = {
        "force each pick env.UCX_NET_DEVICES = rdma=infiniband",
        "Pick\tEACH  Force env.NCCL_IB_HCA=mlx5_*:1 !mlx5_[2-3] # a comment",
        "pick btl_tcp_if_include = * , !docker*, network = fd00::/8, RATE=2.5Gbps, Nearest",
        "each btl_tcp_bandwidth = 1, eth0=2 | 10.0.0.0/8=3Gbps",
        "[rdma=Infini*, cpu=*EPYC*9654*, !product=p5.48xlarge]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_fault(lines[i], "", "");
}

UNIT_TEST(a_prefix_in_the_wrong_place_says_what_to_write)
{
    static const char *const cases[][3] = {
        {"pick pml = ucx", "line-prefix 'pml'", "env.UCX_NET_DEVICES"},
        {"pick btl_tcp_if_exclude = docker*", "line-prefix 'btl_tcp_if_exclude'", "if_include"},
        {"force pml = ucx", "line-prefix 'pml'", "openmpi-mca-params-override.conf"},
        {"force env.A = unset", "line-prefix 'unset'", "without force"},
        {"each env.A = 0,1,2,3", "line-prefix '0,1,2,3'", "'|'"},
        {"each env.A = \"0 | 1\"", "line-prefix '0 | 1'", "quote each"},
        {"each env.A = 0 || 1", "line-prefix ''", "\"\""},
        {"each env.A = 0 | 1 |", "line-prefix ''", "\"\""},
        {"each btl_tcp_latency = 1 | fast", "link-value 'fast'", ""},
    };
    assert_faults(cases, G_N_ELEMENTS(cases));
}

UNIT_TEST(a_bad_term_says_what_to_write)
{
    static const char *const cases[][3] = {
        {TCP, "pick-term ''", "*"},
        {TCP "unset", "pick-term 'unset'", "without pick"},
        {TCP "speed=100Gbps", "pick-term 'speed=100Gbps'", "rate="},
        {TCP "rate=100", "pick-term 'rate=100'", "100Gbps"},
        {TCP "rate=100G", "ambiguous-number '100G'", "Gbps"},
        {TCP "eth0, 10.8.0.0/16", "pick-term '10.8.0.0/16'", "network="},
        {TCP "^docker0", "pick-term '^docker0'", "'!'"},
        {TCP "@gpu", "pick-term '@gpu'", "header"},
        {TCP "!nearest", "pick-term 'nearest'", ""},
        {TCP "rdma=roce", "condition 'roce'", "ethernet"},
        {TCP "network=10.8.0.0/33", "condition '10.8.0.0/33'", ""},
        {"each " TCP "eth0|eth1", "pick-term 'eth0|eth1'", "commas"},
        {"each " TCP "eth*, nearest", "pick-term 'nearest'", "keep one"},
    };
    assert_faults(cases, G_N_ELEMENTS(cases));
}

UNIT_TEST(bad_networks_and_conditions_say_what_to_write)
{
    static const char *const cases[][3] = {
        {"btl_tcp_latency = 10.8.1/24=5", "link-value '10.8.1/24'", "10.8.1.0/24"},
        {"btl_tcp_latency = 10.8.1.0/24=5, 10.8.1.7/24=6", "duplicate-interface '10.8.1.7/24'", ""},
        {"[rdma=roce]", "condition 'roce'", "ethernet"},
        {"[cpu=Intel(R)*]", "condition '('", "'?'"},
        {"[arch=aarch64]", "condition 'arch'", "cpu="},
    };
    assert_faults(cases, G_N_ELEMENTS(cases));
}

UNIT_TEST(a_bad_line_stops_only_the_hosts_of_its_section)
{
    const char *text = "a = 1\n[other]\n" TCP "speed=1\n";
    assert_resolves(text, "h", "a=1");
    assert_resolves(text, "other", "3:27 pick-term");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_version_2_could_read_keeps_its_meaning),
        cmocka_unit_test(prefixes_stand_in_any_order_and_letter_case),
        cmocka_unit_test(a_prefix_in_the_wrong_place_says_what_to_write),
        cmocka_unit_test(a_bad_term_says_what_to_write),
        cmocka_unit_test(bad_networks_and_conditions_say_what_to_write),
        cmocka_unit_test(a_bad_line_stops_only_the_hosts_of_its_section),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
