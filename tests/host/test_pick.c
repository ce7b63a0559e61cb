/* What a line comes to on a host: ports from a sysfs tree, and interfaces from a table. */
#include "base/file.h"
#include "format/resolve.h"
#include "process/on_host.h"
#include "support.h"
#include "sysfs_tree.h"

#include <sched.h>

#define UCX "pick env.UCX_NET_DEVICES = "
#define TCP "pick btl_tcp_if_include = "

/* The value, "KEY=VALUE ..." for a list, the reasons after a '!', or the choices after a '?'. */
static char *describe(const Assignment *line)
{
    if (!line)
        return g_strdup("(does not apply)");
    if (line->on_host && line->on_host->failure)
        return g_strconcat("! ", line->on_host->failure, NULL);
    if (assignment_is_open(line))
        return g_strconcat("? ", line->on_host ? line->on_host->choices : NULL, NULL);
    if (line->prefixes)
        return g_strdup(line->value);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < line->setting_count; i++) {
        const char *interface = line->settings[i].interface;
        g_string_append_printf(text, "%s%s%s%s", i ? " " : "", interface ? interface : "",
                               interface ? "=" : "", line->settings[i].value);
    }
    return g_string_free(text, FALSE);
}

static void assert_on(Host host, const char *text, const char *expected)
{
    host.name = "n1";
    g_autoptr(File) file = mca_params_file_from_text("test.ini", text, strlen(text));
    g_autoptr(Resolution) resolution = resolve(&file, 1, &host, false);
    assert_int_equal(resolution->assignments->len, 1);
    g_autoptr(GPtrArray) made = host_lines_new();
    g_autofree char *found =
        describe(line_on_host(resolution->assignments->pdata[0], &host, false, made));
    if (strcmp(found, expected) != 0)
        fail_msg("%s\ngives: %s\nexpected: %s", text, found, expected);
}

static void assert_in_tree(const char *text, const char *expected)
{
    g_autoptr(Hardware) hardware = probe_tree();
    assert_on((Host){.hardware = hardware}, text, expected);
}

/* The words are what local ranks 0, 1 and so on get. */
static void assert_by_rank(Hardware *hardware, const char *text, const char *words)
{
    g_auto(GStrv) expected = g_strsplit(words, " ", -1);
    for (guint i = 0; expected[i]; i++) {
        g_autofree char *rank = g_strdup_printf("%u", i);
        assert_on((Host){.hardware = hardware, .local_rank = rank}, text, expected[i]);
    }
}

/* The names run against the PCI addresses. */
static void write_mixed_cards(void)
{
    write_port((struct port_files){"mlx5_0", "0000:e1:00.0", .link_layer = "Ethernet",
                                   .rate = "25 Gb/sec (1X EDR)"});
    write_port((struct port_files){"mlx5_1", "0000:c1:00.0", .rate = "400 Gb/sec (4X NDR)"});
    write_port((struct port_files){"mlx5_2", "0000:81:00.0", .state = "1: DOWN",
                                   .rate = "10 Gb/sec (4X SDR)"});
    write_port((struct port_files){"mlx5_10", "0000:41:00.0", .rate = "200 Gb/sec (4X HDR)"});
    write_port((struct port_files){"ibp1s0", "0000:01:00.0", .rate = "100 Gb/sec (4X EDR)"});
}

UNIT_TEST(terms_keep_live_ports_in_pci_order)
{
    static const char *const cases[][2] = {
        {UCX "rdma=*", "ibp1s0:1,mlx5_10:1,mlx5_1:1,mlx5_0:1"},
        {UCX "rdma=infiniband", "ibp1s0:1,mlx5_10:1,mlx5_1:1"},
        {UCX "!rdma=infiniband", "mlx5_0:1"},
        {UCX "mlx5_1", "mlx5_1:1"},
        {UCX "mlx5_0, ibp*", "ibp1s0:1,mlx5_0:1"},
        {UCX "mlx5_[1-10]", "mlx5_10:1,mlx5_1:1"},
        {UCX "mlx5_*, rdma=infiniband, !mlx5_10", "mlx5_1:1"},
        {UCX "rate=200Gbps", "mlx5_10:1,mlx5_1:1"},
        {UCX "rate=200001Mbps", "mlx5_1:1"},
        {UCX "rate=100Gbps, !rate=400Gbps", "ibp1s0:1,mlx5_10:1"},
    };
    write_mixed_cards();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_in_tree(cases[i][0], cases[i][1]);
}

UNIT_TEST(each_key_gets_ports_as_its_reader_wants_them)
{
    for (unsigned number = 1; number <= 2; number++)
        write_port((struct port_files){"mlx4_0", "0000:01:00.0", .number = number});
    write_port((struct port_files){"rdmap0", "0000:03:00.0", .link_layer = "Unknown"});
    write_port((struct port_files){"rdmap1", "0000:04:00.0", .link_layer = "Unknown"});
    assert_in_tree(UCX "mlx4_0", "mlx4_0:1,mlx4_0:2");
    assert_in_tree(UCX "mlx4_0:2", "mlx4_0:2");
    assert_in_tree("pick env.NCCL_IB_HCA = rdma=infiniband", "=mlx4_0:1,mlx4_0:2");
    assert_in_tree("pick env.FI_EFA_IFACE = rdmap*", "rdmap0,rdmap1");
}

UNIT_TEST(with_nothing_left_each_port_has_its_reason)
{
    assert_in_tree(UCX "rdma=infiniband", "! the host has no RDMA device");
    write_mixed_cards();
    assert_in_tree(UCX "mlx5_*, rdma=infiniband, rate=400Gbps, !mlx5_1",
                   "! mlx5_2:1: it is not active but down; ibp1s0:1: its name does not match; "
                   "mlx5_0:1: its link layer is ethernet; mlx5_1:1: !mlx5_1 leaves it out; "
                   "mlx5_10:1: it reports 200 Gbps");
}

/* Card N is in slot N. `kinds` has 'n' for one near our CPU, 'f' for a far one, 'x' for a dead one.
 */
static void write_cards(const char *kinds)
{
    int cpu = sched_getcpu();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    g_autofree char *near = g_strdup_printf("4000-4007,%d", cpu);
    g_autofree char *far = g_strdup_printf("%d-%d", cpu + 1, cpu + 8);
    for (int i = 0; kinds[i]; i++) {
        g_autofree char *name = g_strdup_printf("c%d", i);
        g_autofree char *slot = g_strdup_printf("0000:%02x:00.0", i);
        bool is_dead = kinds[i] == 'x';
        write_port((struct port_files){name, slot, .state = is_dead ? "1: DOWN" : NULL,
                                       .rate = is_dead ? "10 Gb/sec (4X SDR)" : NULL,
                                       .numa_node = kinds[i] == 'f',
                                       .cpus = kinds[i] == 'f' ? far : near});
    }
}

UNIT_TEST(nearest_keeps_the_live_cards_beside_our_cpu_or_else_all)
{
    write_cards("fnfn");
    assert_in_tree(UCX "rdma=infiniband, nearest", "c1:1,c3:1");
    assert_in_tree(UCX "NEAREST, !c1", "c3:1");
    assert_in_tree(UCX "nearest, c0, c2", "c0:1,c2:1");
    write_cards("fxfn");
    assert_in_tree(UCX "rdma=infiniband, nearest", "c3:1");
    write_cards("fxfx");
    assert_in_tree(UCX "rdma=infiniband, nearest", "c0:1,c2:1");
}

UNIT_TEST(each_pick_deals_out_sixteen_cards_and_starts_again)
{
    write_cards("nnnnnnnnffffffff");
    g_autoptr(Hardware) hardware = probe_tree();
    for (int rank = 0; rank < 40; rank++) {
        g_autofree char *number = g_strdup_printf("%d", rank);
        g_autofree char *card = g_strdup_printf("c%d:1", rank % 16);
        assert_on((Host){.hardware = hardware, .local_rank = number}, "each " UCX "rdma=*", card);
    }
}

UNIT_TEST(a_dead_card_keeps_its_place_and_its_rank_takes_the_next)
{
    write_cards("nxnnx");
    g_autoptr(Hardware) hardware = probe_tree();
    assert_by_rank(hardware, "each " UCX "rdma=*", "c0:1 c2:1 c2:1 c3:1 c0:1 c0:1 c2:1");
    assert_by_rank(hardware, "each " UCX "rate=200Gbps", "c0:1 c2:1 c2:1 c3:1 c0:1");
    assert_by_rank(hardware, "each " UCX "c[0,2,3]", "c0:1 c2:1 c3:1 c0:1");
    assert_on((Host){.hardware = hardware, .local_rank = "0"}, "each pick env.NCCL_IB_HCA = c1",
              "! c1:1: it is not active but down; c0:1: its name does not match; "
              "c2:1: its name does not match; c3:1: its name does not match; "
              "c4:1: its name does not match");
}

UNIT_TEST(each_needs_a_local_rank)
{
    write_cards("nx");
    g_autoptr(Hardware) hardware = probe_tree();
    assert_on((Host){.hardware = hardware}, "each " UCX "rdma=*", "? by local rank: c0:1 | c0:1");
    assert_on((Host){.hardware = hardware, .local_rank = NO_LOCAL_RANK}, "each " UCX "rdma=*",
              "(does not apply)");
}

static void add_address(Hardware *hardware, const char *interface, const char *label,
                        const char *text)
{
    struct host_address address = {interface, label, .is_loopback = strcmp(label, "lo") == 0};
    assert_true(ip_network_parse(span_of(text), &address.ip));
    g_array_append_val(hardware->addresses, address);
}

/* Another host, as its facts would give it. */
static Hardware *listed_host(void)
{
    static const struct {
        const char *name, *state, *address;
        guint rate_mbps;
    } interfaces[] = {
        {"lo", "up", "127.0.0.1/8", 0},       {"eth1", "up", "10.8.2.5/24", 100000},
        {"eth0", "up", "10.8.1.5/24", 25000}, {"eth2", "no-carrier", "10.8.3.5/24", 0},
        {"eth3", "down", "10.8.4.5/24", 0},   {"eth4", "up", "fe80::1/64", 25000},
        {"ib0", "up", "10.9.0.5/16", 200000}, {"25gbe", "up", "10.7.0.5/16", 25000},
        {"six0", "up", "fd00::5/64", 0},
    };
    Hardware *hardware = hardware_new();
    hardware->has_facts = hardware->all_addresses = true;
    for (size_t i = 0; i < G_N_ELEMENTS(interfaces); i++) {
        struct device *interface = hardware_add_device(hardware, interfaces[i].name, 0);
        interface->state = interfaces[i].state;
        interface->rate_mbps = interfaces[i].rate_mbps;
        add_address(hardware, interface->name, interface->name, interfaces[i].address);
    }
    hardware_link_addresses(hardware);
    for (int i = 0; i < 2; i++) {
        struct device *port = hardware_add_device(hardware, i ? "mlx5_1" : "mlx5_0", 1);
        port->state = "active";
        port->link_layer = i ? "infiniband" : "ethernet";
        port->numa_node = i;
        g_ptr_array_add(port->interfaces, i ? "ib0" : "eth1");
    }
    return hardware;
}

static void assert_all_on_listed_host(const char *const cases[][2], size_t count)
{
    g_autoptr(Hardware) hardware = listed_host();
    for (size_t i = 0; i < count; i++)
        assert_on((Host){.hardware = hardware}, cases[i][0], cases[i][1]);
}

UNIT_TEST(terms_keep_live_interfaces)
{
    static const char *const cases[][2] = {
        {TCP "eth*", "eth1,eth0"},
        {TCP "network=10.8.0.0/16", "eth1,eth0"},
        {TCP "network=10.8.1.0/24, network=10.9.0.0/16", "eth0,ib0"},
        {TCP "rate=100Gbps", "eth1,ib0"},
        {TCP "rdma=infiniband", "ib0"},
        {TCP "eth*, !rdma=*", "eth0"},
        {TCP "!eth*, !25gbe", "ib0"},
        {TCP "lo, ib0", "lo,ib0"},
        {TCP "l*, ib0", "ib0"},
        {TCP "eth[2-4], six0",
         "! eth2: it has no carrier; eth3: it is down; eth4: it has no IPv4 address; "
         "six0: it has no IPv4 address; lo: it reaches no other host; "
         "eth1: its name does not match; eth0: its name does not match; "
         "ib0: its name does not match; 25gbe: its name does not match"},
    };
    assert_all_on_listed_host(cases, G_N_ELEMENTS(cases));
}

UNIT_TEST(each_key_gets_interfaces_as_its_reader_wants_them)
{
    static const char *const cases[][2] = {
        {TCP "25gbe", "10.7.0.0/16"},
        {"pick opal_btl_tcp_if_include = ib*", "ib0"},
        {"pick oob_tcp_if_include = eth*", "eth1,eth0"},
        {"pick prte_if_include = eth*", "eth1,eth0"},
        {"pick ptl_base_if_include = eth*", "eth1,eth0"},
        {"pick env.NCCL_SOCKET_IFNAME = eth*, 25gbe, six0", "=eth1,eth0,25gbe,six0"},
        {"pick env.FI_TCP_IFACE = eth*", "eth0"},
        {"pick env.NCCL_IB_HCA = network=10.8.2.0/24", "=mlx5_0:1"},
        {UCX "network=10.8.0.0/16", "mlx5_0:1"},
        {UCX "network=10.8.1.0/24", "eth0"},
        {UCX "network=10.8.1.0/24, rdma=*", "! mlx5_0:1: it has no address in the network; "
                                            "mlx5_1:1: it has no address in the network"},
        {UCX "rdma=*, nearest", "? by the rank's NUMA node: mlx5_0:1 on 0 | mlx5_1:1 on 1"},
        {UCX "rdma=infiniband, nearest", "mlx5_1:1"},
    };
    assert_all_on_listed_host(cases, G_N_ELEMENTS(cases));
}

UNIT_TEST(an_interfaces_own_item_beats_a_narrow_network_and_that_a_wide_one)
{
    static const char *const cases[][2] = {
        {"btl_tcp_bandwidth = 7, 10.8.2.0/23=1Gbps", "7 eth1=1000 eth2=1000"},
        {"btl_tcp_latency = 10.8.1.0/24=1, 10.8.0.0/22=2, eth1=3", "eth1=3 eth0=1 eth2=2"},
        {"btl_tcp_latency = eth1=3, 10.8.0.0/22=2, 10.8.1.0/24=1", "eth1=3 eth0=1 eth2=2"},
        {"btl_tcp_latency = fd00::/8=4, 192.168.0.0/16=5", "six0=4"},
    };
    assert_all_on_listed_host(cases, G_N_ELEMENTS(cases));
}

UNIT_TEST(without_facts_a_pick_stays_open)
{
    g_autoptr(Hardware) unknown = hardware_new();
    assert_on((Host){.hardware = unknown}, TCP "eth*", "? ");
    assert_on((Host){.hardware = NULL}, TCP "eth*", "? ");
}

UNIT_TEST(a_launcher_picks_only_its_own_lists)
{
    g_autoptr(Hardware) hardware = listed_host();
    const Host launcher = {.hardware = hardware, .is_launcher = true};
    assert_on(launcher, "pick prte_if_include = ib*", "ib0");
    assert_on(launcher, UCX "absent*", "(does not apply)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(terms_keep_live_ports_in_pci_order),
        TEST_IN_FOLDER(each_key_gets_ports_as_its_reader_wants_them),
        TEST_IN_FOLDER(with_nothing_left_each_port_has_its_reason),
        TEST_IN_FOLDER(nearest_keeps_the_live_cards_beside_our_cpu_or_else_all),
        TEST_IN_FOLDER(each_pick_deals_out_sixteen_cards_and_starts_again),
        TEST_IN_FOLDER(a_dead_card_keeps_its_place_and_its_rank_takes_the_next),
        TEST_IN_FOLDER(each_needs_a_local_rank),
        cmocka_unit_test(terms_keep_live_interfaces),
        cmocka_unit_test(each_key_gets_interfaces_as_its_reader_wants_them),
        cmocka_unit_test(an_interfaces_own_item_beats_a_narrow_network_and_that_a_wide_one),
        cmocka_unit_test(without_facts_a_pick_stays_open),
        cmocka_unit_test(a_launcher_picks_only_its_own_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
