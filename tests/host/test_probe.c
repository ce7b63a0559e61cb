/* What is read from sysfs, and the conditions that ask for it. */
#include "support.h"
#include "sysfs_tree.h"

#include <sys/utsname.h>

#define CARDS "sys/class/infiniband/"
#define EMPTY_GID "0000:0000:0000:0000:0000:0000:0000:0000\n"

static struct device *port_named(Hardware *hardware, const char *name)
{
    struct device *port = device_named(hardware_fetch(hardware, FETCH_PORTS)->ports, span_of(name));
    assert_non_null(port);
    return device_fetch(hardware, port, DETAIL_ALL);
}

static void assert_interfaces(const struct device *port, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < port->interfaces->len; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "", (char *)port->interfaces->pdata[i]);
    assert_string_equal(names->str, expected);
}

UNIT_TEST(a_port_has_its_state_link_layer_rate_and_place)
{
    write_port((struct port_files){"mlx5_0", "0000:c1:00.0", .numa_node = 3, .cpus = "8-15,72-79"});
    write_port((struct port_files){"mlx5_1", "0000:c1:00.1", .state = "1: DOWN",
                                   .link_layer = "Ethernet", .numa_node = -1});
    g_autoptr(Hardware) hardware = probe_tree();

    const struct device *port = port_named(hardware, "mlx5_0:1");
    assert_true(device_is_up(port));
    assert_string_equal(port->link_layer, "infiniband");
    assert_int_equal(port->rate_mbps, 200000);
    assert_string_equal(port->pci, "0000:c1:00.0");
    assert_int_equal(port->numa_node, 3);
    assert_string_equal(port->cpus, "8-15,72-79");

    port = port_named(hardware, "mlx5_1:1");
    assert_string_equal(port->state, "down");
    assert_string_equal(port->link_layer, "ethernet");
    assert_true(port->numa_node == -1);
}

UNIT_TEST(a_device_may_hang_below_its_pci_device_or_have_none)
{
    write_port((struct port_files){"below", "0000:02:00.0/mlx5_core.sf.2", .numa_node = 1});
    write_port((struct port_files){"rxe0", .rate = "2.5 Gb/sec (1X SDR)"});
    g_autoptr(Hardware) hardware = probe_tree();
    assert_string_equal(port_named(hardware, "below:1")->pci, "0000:02:00.0");
    assert_int_equal(port_named(hardware, "below:1")->numa_node, 1);

    const struct device *soft = port_named(hardware, "rxe0:1");
    assert_null(soft->pci);
    assert_true(soft->numa_node == -1);
    assert_int_equal(soft->rate_mbps, 2500);
}

UNIT_TEST(each_port_of_a_card_has_its_own_interfaces)
{
    for (unsigned number = 1; number <= 2; number++)
        write_port((struct port_files){"mlx4_0", "0000:02:00.0", .number = number});
    write_file("0\n", CARDS "mlx4_0/device/net/ib0/dev_port");
    write_file("0\n", CARDS "mlx4_0/device/net/ib0.8001/dev_port");
    write_file("1\n", CARDS "mlx4_0/device/net/ib1/dev_port");
    g_autoptr(Hardware) hardware = probe_tree();
    assert_interfaces(port_named(hardware, "mlx4_0:1"), "ib0 ib0.8001");
    assert_interfaces(port_named(hardware, "mlx4_0:2"), "ib1");
}

UNIT_TEST(the_gids_of_a_roce_port_name_its_bond_and_its_vlan)
{
    static const char *const slots[][3] = {
        {"fe80:0000:0000:0000:0000:00ff:fe00:0001\n", "IB/RoCE v1\n", "bond0\n"},
        {"fe80:0000:0000:0000:0000:00ff:fe00:0001\n", "RoCE v2\n", "bond0\n"},
        {EMPTY_GID},
        {"0000:0000:0000:0000:0000:ffff:0a08:0101\n", "RoCE v2\n", "bond0.7\n"},
        {EMPTY_GID},
    };
    write_port((struct port_files){"mlx5_bond_0", "0000:02:00.0", .link_layer = "Ethernet"});
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        static const char *const folders[] = {"gids", "gid_attrs/types", "gid_attrs/ndevs"};
        for (size_t j = 0; j < G_N_ELEMENTS(folders) && slots[i][j]; j++)
            write_file(slots[i][j], CARDS "mlx5_bond_0/ports/1/%s/%zu", folders[j], i);
    }
    g_autoptr(Hardware) hardware = probe_tree();
    const struct device *port = port_named(hardware, "mlx5_bond_0:1");
    assert_interfaces(port, "bond0 bond0.7");
    assert_int_equal(port->gids->len, 3);
    assert_int_equal(g_array_index(port->gids, struct gid, 2).index, 3);
    assert_string_equal(g_array_index(port->gids, struct gid, 2).type, "RoCE v2");
}

UNIT_TEST(a_card_that_vanishes_or_tells_nothing_is_not_live)
{
    write_file("", CARDS "mlx5_0/ports/1/state");
    write_file("", CARDS "mlx5_1/node_type");
    g_autoptr(Hardware) hardware = probe_tree();
    const struct device *port = port_named(hardware, "mlx5_0:1");
    assert_false(device_is_up(port));
    assert_int_equal(port->rate_mbps, 0);
    assert_int_equal(hardware->ports->len, 1);
}

static void assert_answer(Hardware *hardware, const char *text, enum answer expected)
{
    assert_true(condition_check(span_of(text), &(Diagnostics){.limit = 0}));
    struct condition condition = condition_of(span_of(text));
    if (hardware_answer(hardware, &condition) != expected)
        fail_msg("%s has another answer than %d", text, expected);
}

UNIT_TEST(rdma_holds_only_for_an_active_port)
{
    g_autoptr(Hardware) without = probe_tree();
    assert_answer(without, "rdma=*", ANSWER_NO);

    write_port((struct port_files){"mlx5_0", .link_layer = "Ethernet"});
    /* Such a port has a cable, but no subnet manager. */
    write_port((struct port_files){"mlx5_1", .state = "2: INIT"});
    g_autoptr(Hardware) hardware = probe_tree();
    assert_answer(hardware, "rdma=*", ANSWER_YES);
    assert_answer(hardware, "rdma=ETHERNET", ANSWER_YES);
    assert_answer(hardware, "rdma=infiniband", ANSWER_NO);
    assert_answer(hardware, "interface=mlx5_1", ANSWER_YES);
}

UNIT_TEST(product_and_cpu_match_in_any_letter_case)
{
    g_autoptr(Hardware) without = probe_tree();
    assert_answer(without, "product=*", ANSWER_NO);

    write_file("DGX H100\n", "sys/class/dmi/id/product_name");
    g_autoptr(Hardware) hardware = probe_tree();
    assert_answer(hardware, "product=dgx*", ANSWER_YES);
    assert_answer(hardware, "product=DGX?H[100-200]", ANSWER_YES);
    assert_answer(hardware, "product=DGX", ANSWER_NO);

    struct utsname system;
    assert_int_equal(uname(&system), 0);
    g_autofree char *machine = g_ascii_strup(system.machine, -1);
    g_autofree char *own = g_strconcat("cpu=", machine, NULL);
    assert_answer(hardware, own, ANSWER_YES);
    assert_answer(hardware, "cpu=pdp11", ANSWER_NO);
}

UNIT_TEST(cpu_matches_the_machine_the_vendor_or_the_model)
{
    g_autoptr(Hardware) hardware = hardware_new();
    assert_answer(hardware, "cpu=*", ANSWER_UNKNOWN);
    assert_answer(hardware, "product=*", ANSWER_UNKNOWN);
    assert_answer(hardware, "rdma=*", ANSWER_UNKNOWN);

    hardware->has_facts = true;
    hardware->machine = "x86_64";
    hardware->cpu_vendor = "AuthenticAMD";
    hardware->cpu_model = "AMD EPYC 9654 96-Core Processor";
    assert_answer(hardware, "cpu=x86_64", ANSWER_YES);
    assert_answer(hardware, "cpu=authenticamd", ANSWER_YES);
    assert_answer(hardware, "cpu=*EPYC*9654*", ANSWER_YES);
    assert_answer(hardware, "cpu=EPYC", ANSWER_NO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_port_has_its_state_link_layer_rate_and_place),
        TEST_IN_FOLDER(a_device_may_hang_below_its_pci_device_or_have_none),
        TEST_IN_FOLDER(each_port_of_a_card_has_its_own_interfaces),
        TEST_IN_FOLDER(the_gids_of_a_roce_port_name_its_bond_and_its_vlan),
        TEST_IN_FOLDER(a_card_that_vanishes_or_tells_nothing_is_not_live),
        TEST_IN_FOLDER(rdma_holds_only_for_an_active_port),
        TEST_IN_FOLDER(product_and_cpu_match_in_any_letter_case),
        cmocka_unit_test(cpu_matches_the_machine_the_vendor_or_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
