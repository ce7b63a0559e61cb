#include "indexes.h"
#include "inventory.h"
#include "support.h"

#define TAIL "\\       valid_lft forever preferred_lft forever\n"
#define ETH0(host, address) host "2: eth0    inet " address " scope global eth0" TAIL
#define RULE "---------------\n"

static struct inventory *parse(const char *text, GError **error)
{
    g_autoptr(File) file = mca_params_file_from_text("list", text, strlen(text));
    struct inventory *inventory = inventory_parse(file, error);
    if (inventory)
        g_array_unref(inventory_tags(inventory, inventory->hosts));
    return inventory;
}

/* The names, the addresses, and a letter for each of interfaces, devices and addresses if whole. */
static void describe(GString *text, const Hardware *hardware)
{
    for (guint i = 0; i < hardware->names->len; i++)
        g_string_append_printf(text, "%s ", (char *)hardware->names->pdata[i]);
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *it = &g_array_index(hardware->addresses, struct host_address, i);
        if (it->label == loopback_address.label)
            continue;
        g_autofree char *address = ip_network_to_string(&it->ip);
        g_string_append_printf(text, "%s=%s ", it->label, address);
    }
    g_string_append_printf(text, "(%s%s%s)", hardware->all_interfaces ? "i" : "",
                           hardware->all_devices ? "d" : "", hardware->all_addresses ? "a" : "");
}

static char *read_back(const char *listing)
{
    g_autoptr(GError) error = NULL;
    struct inventory *inventory = parse(listing, &error);
    if (!inventory)
        return g_strdup(error->message);
    GString *text = g_string_new("");
    for (guint i = 0; i < inventory->hosts->names->len; i++) {
        g_string_append_printf(text, "%s%s: ", i ? "|" : "",
                               (char *)inventory->hosts->names->pdata[i]);
        describe(text, inventory_hardware(inventory, index_at(inventory->tags, i)));
    }
    if (inventory->listing->passed_over)
        g_string_append(text, "!");
    inventory_free(inventory);
    return g_string_free(text, FALSE);
}

UNIT_TEST(each_form_is_read)
{
    static const char *const cases[][2] = {
        {"a: lo\nb: eth0 ib0\r\na: eth0", "a: eth0 lo (i)|b: eth0 ib0 (i)"},
        {"a: mlx5_0\na: mlx5_1\n", "a: mlx5_0 mlx5_1 (d)"},
        {"a: eth0@ lo@\n", "a: eth0 lo (i)"},
        {"a: ibp59s0\n", "a: ibp59s0 ()"},
        {"a: lo\na: ls: cannot access '/sys/class/infiniband': No such file or directory\n"
         "clush: a: exited with exit code 2\n",
         "a: lo (id)"},
        {ETH0("a: ", "10.0.0.1/24 brd 10.0.0.255") "a: ib0 eth0\na: hfi1_0\n",
         "a: eth0 hfi1_0 ib0 eth0=10.0.0.1/24 (ida)"},
        {ETH0("a: ", "10.0.0.1 peer 10.0.0.2/30"), "a: eth0 eth0=10.0.0.1/30 (a)"},
        {"a: 2: eth0@if7    inet 10.0.0.1/8 scope global secondary eth0:1" TAIL,
         "a: eth0 eth0:1=10.0.0.1/8 (a)"},
        {"a: 3: ib0    inet6 fd00::1/64 scope global tentative " TAIL, "a: ib0 ib0=fd00::1/64 (a)"},
        {"a: 2: eth1@eth0: <BROADCAST,UP> mtu 1500\\    link/ether 7e:33:e4:6f:9e:d4\n",
         "a: eth1 (i)"},
        {RULE "a[1-2] (2)\n" RULE "eth0\nlo\n" RULE "b\n" RULE ETH0("", "10.0.0.1/8") "c: ib0\n",
         "a1: eth0 lo (i)|a2: eth0 lo (i)|b: eth0 eth0=10.0.0.1/8 (a)|c: ib0 (i)"},
        {"a: lo\nb: Host key verification failed.\n", "a: lo (i)!"},
        {"a: lo\nb: Connection closed by 10.0.0.2 port 22\nc: Killed\nd: command timeout\n"
         "e: @@@@@\nf: root@f: Permission denied (publickey).\ng: sh: 1: ip: not found\n",
         "a: lo (i)!"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = read_back(cases[i][0]);
        assert_string_equal(found, cases[i][1]);
    }
}

UNIT_TEST(other_text_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"", "names no host"},
        {"eth0\n", "expected 'host: interface'"},
        {ETH0("", "10.0.0.1/8"), "expected 'host: ' and a line of 'ip -o addr'"},
        {"a: eth0  UP  10.0.0.1/24\n", "a line of 'ip -o addr'"},
        {"a: 1: lo: <UP> mtu 1\na:     link/loopback 00:00\n", "list:2:1: expected"},
        {"b: Host key verification failed.\n", "is a message, not interface names"},
        {"a*: eth0\n", "is a pattern"},
        {RULE "a\neth0\n", "a line of dashes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = read_back(cases[i][0]);
        if (!strstr(found, cases[i][1]))
            fail_msg("%s gave %s", cases[i][0], found);
    }
}

UNIT_TEST(a_missing_name_counts_only_where_its_kind_was_listed)
{
    static const struct {
        const char *listing;
        const char *pattern;
        bool would_list;
    } cases[] = {
        {"a: lo", "ib0", true},       {"a: lo", "ib*", true},
        {"a: lo", "mlx5_0", false},   {"a: lo", "mlx*", false},
        {"a: lo", "*0", false},       {"a: lo", "ibp1s0", false},
        {"a: mlx5_0", "ib0", false},  {"a: mlx5_0", "hfi1_[0-1]", true},
        {"a: lo mlx5_0", "*0", true}, {ETH0("a: ", "10.0.0.1/8"), "ib0", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct inventory *inventory = parse(cases[i].listing, NULL);
        struct condition condition = {CONDITION_INTERFACE, .value = span_of(cases[i].pattern)};
        assert_int_equal(hardware_answer(inventory_hardware(inventory, 1), &condition) !=
                             ANSWER_UNKNOWN,
                         cases[i].would_list);
        inventory_free(inventory);
    }
}

/* Each host has an address on a common network, a network of its own, and one for IPv6. */
static struct inventory *many_hosts(guint count)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text,
                               ETH0("n%u: ", "10.8.%u.%u/16") //
                               "n%u: 3: cni0 inet 11.%u.%u.1/24 scope global cni0" TAIL
                               "n%u: 2: eth0 inet6 fd00:%x::1/64 scope global " TAIL,
                               i, i / 256, i % 256, i, i / 256, i % 256, i, i);
    return parse(text->str, NULL);
}

UNIT_TEST(hosts_are_grouped_by_networks_and_not_by_addresses)
{
    struct inventory *inventory = many_hosts(2000);
    assert_int_equal(inventory->hardware->len, 1 + 1);
    inventory_free(inventory);
}

UNIT_TEST(a_group_is_wholly_inside_or_outside_a_network_that_was_named)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) networks = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    struct inventory *inventory = many_hosts(1024);
    for (int i = 0; i < 20; i++) {
        struct ip_network network = {
            {10, 8, (guint8)g_rand_int_range(random, 0, 4), (guint8)g_rand_int(random)},
            (guint8)g_rand_int_range(random, 20, 33),
            false};
        g_array_append_val(networks, network);
    }
    inventory_tell_apart(inventory, networks);
    g_autoptr(GArray) tags = inventory_tags(inventory, inventory->hosts);
    assert_true(3 <= inventory->hardware->len && inventory->hardware->len <= 1 + 21);
    for (guint host = 0; host < 1024; host++) {
        struct ip_network own = {{10, 8, (guint8)(host / 256), (guint8)host}, 32, false};
        Hardware *hardware = inventory_hardware(inventory, index_at(tags, host));
        for (guint i = 0; i < networks->len; i++) {
            const struct ip_network *network = &g_array_index(networks, struct ip_network, i);
            struct condition condition = {CONDITION_NETWORK, .network = *network};
            assert_int_equal(hardware_answer(hardware, &condition),
                             answer_of(ip_network_contains(network, &own)));
        }
    }
    inventory_free(inventory);
}

UNIT_TEST(one_host_is_found_with_or_without_its_domain)
{
    static const char *const cases[][2] = {
        {"a", "eth0 eth0=10.0.0.1/8 (a)"},
        {"A.example.org", "eth0 eth0=10.0.0.1/8 (a)"},
        {"b", "eth0 eth0=10.0.0.2/8 (a)"},
        {"b.example.com", "()"},
    };
    struct inventory *inventory =
        parse(ETH0("a: ", "10.0.0.1/8") ETH0("b.example.org: ", "10.0.0.2/8"), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new("");
        Hardware *hardware = inventory_of_host(inventory, cases[i][0]);
        if (hardware)
            describe(text, hardware);
        else
            g_string_append(text, "()");
        assert_string_equal(text->str, cases[i][1]);
        hardware_free(hardware);
    }
    inventory_free(inventory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_is_read),
        cmocka_unit_test(other_text_is_refused_with_its_cause),
        cmocka_unit_test(a_missing_name_counts_only_where_its_kind_was_listed),
        cmocka_unit_test(hosts_are_grouped_by_networks_and_not_by_addresses),
        cmocka_unit_test(a_group_is_wholly_inside_or_outside_a_network_that_was_named),
        cmocka_unit_test(one_host_is_found_with_or_without_its_domain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
