#include "measure/measure.h"
#include "support.h"

#include <stdlib.h>

/* Pairing */

struct outcome {
    struct partners *members;
    double *seen;
    guint rounds;
};

/* Runs all rounds on links of which a pair shows the slower. */
static struct outcome run_rounds(const double *speeds, guint count)
{
    struct outcome it = {g_new0(struct partners, count), g_new0(double, count), 0};
    for (guint round = 0; pairing_needs_round(it.seen, count, round); round++) {
        it.rounds++;
        pairing_plan_round(it.members, it.seen, count, round);
        guint idle = 0;
        for (guint i = 0; i < count; i++) {
            guint partner = it.members[i].in_round[round];
            assert_int_equal(it.members[partner].in_round[round], i);
            idle += partner == i;
            if (partner != i)
                it.seen[i] = MAX(it.seen[i], MIN(speeds[i], speeds[partner]));
        }
        assert_int_equal(idle, count % 2);
    }
    return it;
}

static void assert_all_speeds_are_found(const double *speeds, guint count)
{
    struct outcome it = run_rounds(speeds, count);
    for (guint i = 0; i < count; i++) {
        if (it.seen[i] != speeds[i])
            fail_msg("member %u of %u: %g, not %g", i, count, it.seen[i], speeds[i]);
    }
    g_free(it.members);
    g_free(it.seen);
}

UNIT_TEST(one_slow_link_drags_no_other_down)
{
    double speeds[40];
    for (guint count = 3; count <= G_N_ELEMENTS(speeds); count++) {
        for (guint slow = 0; slow < count; slow++) {
            for (guint i = 0; i < count; i++)
                speeds[i] = i == slow ? 100 : 900;
            assert_all_speeds_are_found(speeds, count);
        }
    }
}

UNIT_TEST(two_kinds_of_host_are_told_apart_in_blocks_or_in_turns)
{
    double speeds[33];
    for (guint count = 4; count <= G_N_ELEMENTS(speeds); count++) {
        for (guint i = 0; i < count; i++)
            speeds[i] = i % 2 ? 100 : 900;
        assert_all_speeds_are_found(speeds, count);
        for (guint border = 2; border + 2 <= count; border++) {
            for (guint i = 0; i < count; i++)
                speeds[i] = i < border ? 900 : 100;
            assert_all_speeds_are_found(speeds, count);
            for (guint i = 0; i < count; i++)
                speeds[i] = i < border ? 100 : 900;
            assert_all_speeds_are_found(speeds, count);
        }
    }
}

UNIT_TEST(two_rounds_are_enough_for_equal_members)
{
    static const guint counts[] = {2, 4, 5, 7, 16, 17, 5001};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree double *speeds = g_new(double, counts[i]);
        for (guint member = 0; member < counts[i]; member++)
            speeds[member] = 900;
        struct outcome it = run_rounds(speeds, counts[i]);
        assert_int_equal(it.rounds, 2);
        assert_memory_equal(it.seen, speeds, counts[i] * sizeof(double));
        g_free(it.members);
        g_free(it.seen);
    }
}

/* Figures */

/* A token bucket that is full at the start, and fills again while the sender stalls. */
static double rate_through_bucket(double mbps, double burst, double stall_at, double stall_for)
{
    static const double lump = 65536;
    g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
    double per_second = mbps / 8e-6;
    double tokens = burst;
    struct arrival now = {0, 0};
    for (int millisecond = 1; !arrivals_suffice(arrivals); millisecond++) {
        now.seconds = millisecond / 1000.0;
        tokens = MIN(tokens, burst) + per_second / 1000;
        if (tokens < lump || (now.seconds >= stall_at && now.seconds < stall_at + stall_for))
            continue;
        double sent = lump * (int)(tokens / lump);
        tokens -= sent;
        now.bytes += sent;
        g_array_append_val(arrivals, now);
    }
    return arrivals_mbps(arrivals);
}

UNIT_TEST(bursts_lumps_and_stalls_do_not_move_the_rate)
{
    static const double rates[] = {10, 40, 100, 900, 25000};
    static const double stalls[][2] = {{0, 0}, {0.01, 0.1}, {0.1, 0.03}, {0.12, 0.06}, {0.15, 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(stalls); j++) {
            double found = rate_through_bucket(rates[i], 1 << 18, stalls[j][0], stalls[j][1]);
            if (found < 0.97 * rates[i] || found > 1.03 * rates[i])
                fail_msg("%g Mbps, stall %zu: %g", rates[i], j, found);
        }
    }
}

UNIT_TEST(figures_have_three_digits_and_never_mean_auto_detect)
{
    static const double cases[][2] = {{0.2, 1},     {95.6, 96},      {860.7, 861},
                                      {9412, 9410}, {99960, 100000}, {1e12, 1e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(round_figure(cases[i][0]), (guint)cases[i][1]);
}

UNIT_TEST(noise_merges_and_real_steps_stay)
{
    double values[] = {861, 96, 855, 765, 830, 95, 863};
    merge_alike(values, G_N_ELEMENTS(values), (struct likeness){1.07, 0});
    assert_memory_equal(values, ((double[]){861, 96, 861, 765, 861, 96, 861}), sizeof values);

    double slope[] = {100, 105, 110, 115, 120, 125, 130, 135};
    merge_alike(slope, G_N_ELEMENTS(slope), (struct likeness){1.07, 0});
    assert_memory_equal(slope, ((double[]){110, 110, 110, 110, 110, 130, 130, 130}), sizeof slope);
}

/* Surveys */

/* A host is "NAME LINK...", and a link "NAME:SUBNET:MBPS:LATENCY". */
static bool add_host(Survey *survey, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    struct interface interfaces[4] = {0};
    guint figures[4][3];
    guint count = g_strv_length(words) - 1;
    guint first = survey->links->len;
    for (guint i = 0; i < count; i++) {
        g_auto(GStrv) parts = g_strsplit(words[i + 1], ":", -1);
        for (guint j = 0; j < 3; j++)
            figures[i][j] = (guint)strtoul(parts[j + 1], NULL, 10);
        guint32 address = 10U << 24 | figures[i][0] << 16 | (survey->hosts->len + 1);
        interfaces[i] = (struct interface){.device = i, .address = address, .mask = 0xffff0000};
        g_strlcpy(interfaces[i].name, parts[0], INTERFACE_NAME_SIZE);
    }
    if (!survey_add_process(survey, survey->hosts->len, words[0], interfaces, count, error))
        return false;
    for (guint i = 0; first + i < survey->links->len && i < count; i++) {
        struct link *link = survey_link(survey, first + i);
        link->sent_mbps = link->received_mbps = figures[i][1];
        link->latency_us = figures[i][2];
    }
    return true;
}

typedef bool (*reaches)(const struct link *from, const struct link *to);

/* A rate of 0 stands for a dead link. */
static bool within_subnet(const struct link *from, const struct link *to)
{
    return same_subnet(&from->interface, &to->interface) && from->sent_mbps && to->sent_mbps;
}

typedef GArray *(*planner)(const Survey *survey, guint host);

static GArray *make_calls(const Survey *survey, planner plan, reaches reach)
{
    GArray *all = trials_new();
    for (guint host = 0; host < survey->hosts->len; host++) {
        g_autoptr(GArray) own = plan(survey, host);
        g_array_append_vals(all, own->data, own->len);
    }
    for (guint i = 0; i < all->len; i++) {
        struct trial *probe = &g_array_index(all, struct trial, i);
        if (!reach(survey_link(survey, probe->from), survey_link(survey, probe->to)))
            probe->fault = FAULT_NO_ANSWER;
    }
    return all;
}

/* The steps that `measure` takes before it times the links. */
static void probe_all(Survey *survey, reaches reach)
{
    g_autoptr(GArray) probes = make_calls(survey, networks_plan_probes, reach);
    networks_find(survey, probes);
    g_autoptr(GArray) pairs = make_calls(survey, networks_plan_every_pair, reach);
    networks_drop_unreached(survey, pairs);
    networks_nest(survey);
}

static Survey *survey_of(const char *hosts, reaches reach)
{
    Survey *survey = survey_new();
    g_auto(GStrv) lines = g_strsplit(hosts, "|", -1);
    for (char **line = lines; *line; line++)
        assert_true(add_host(survey, *line, NULL));
    probe_all(survey, reach);
    return survey;
}

static void assert_remarks(const Survey *survey, const char *pattern)
{
    g_autoptr(GPtrArray) lines = remarks_on(survey);
    g_ptr_array_add(lines, NULL);
    g_autofree char *text = g_strjoinv("|", (char **)lines->pdata);
    if (!g_pattern_match_simple(pattern, text))
        fail_msg("%s", text);
}

UNIT_TEST(the_file_has_rules_and_a_section_for_the_host_that_differs)
{
    g_autoptr(Survey) survey = survey_of("n01 eth0:1:95:40 ib0:2:861:12|"
                                         "n02 eth0:1:96:55 ib0:2:95:12|"
                                         "n03 eth0:1:96:38 ib0:2:850:25|"
                                         "n04 eth0:1:94:41 ib0:2:858:11|"
                                         "head eno1:1:96:40 wan:3:96:40",
                                         within_subnet);
    g_autofree char *ini = ini_text_of(survey);
    assert_string_equal(
        ini, "# From mca-params measure. Bandwidth is in Mbps, and latency in microseconds.\n"
             "# eth0,eno1 (10.1.0.0/16) joins 5 hosts.\n"
             "# ib0 (10.2.0.0/16) joins 4 hosts.\n"
             "\n"
             "[network=10.1.0.0/16]\n"
             "pick oob_tcp_if_include = network=10.1.0.0/16\n"
             "pick btl_tcp_if_include = network=10.1.0.0/16, network=10.2.0.0/16\n"
             "btl_tcp_bandwidth = 10.1.0.0/16=96, 10.2.0.0/16=858\n"
             "btl_tcp_latency = 10.1.0.0/16=12, 10.2.0.0/16=12\n"
             "\n"
             "[n02]\n"
             "btl_tcp_bandwidth_ib0 = 95\n");
    assert_remarks(survey,
                   "left out wan on head: it reaches no other host|"
                   "ib0 (10.2.0.0/16) is slow on n02: it sends 95 Mbps, where 858 is usual");
}

/* What follows the rules. */
static void assert_sections(const Survey *survey, const char *expected)
{
    g_autofree char *ini = ini_text_of(survey);
    const char *sections = strstr(strstr(ini, "\n[") + 1, "\n[");
    assert_string_equal(sections ? sections : "", expected);
}

UNIT_TEST(only_hosts_that_differ_get_a_section_and_alike_ones_share_it)
{
    static const char *const cases[][2] = {
        {"n1 x:1:900:20|n2 y:1:880:35|n3 z:1:910:20 w:2:9:9", ""},
        {"n1 x:1:900:20|n2 x:1:90:20|n3 x:1:91:20|n4 x:1:900:20|n5 x:1:900:20",
         "\n[n[2-3]]\nbtl_tcp_bandwidth_x = 91\n"},
        {"n1 x:1:900:20|n2 x:1:900:400|n3 x:1:900:20", "\n[n2]\nbtl_tcp_latency_x = 400\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Survey) survey = survey_of(cases[i][0], within_subnet);
        assert_sections(survey, cases[i][1]);
    }
}

UNIT_TEST(latency_never_idles_a_link_that_adds_bandwidth)
{
    static const char *const cases[][2] = {
        {"x:1:100:8 y:2:900:20", "*latency = 10.1.0.0/16=20, 10.2.0.0/16=20\n"},
        {"x:1:100:45 y:2:900:20", "*latency = 10.1.0.0/16=20, 10.2.0.0/16=20\n"},
        {"x:1:100:8 y:2:9000:20", "*latency = 10.1.0.0/16=21, 10.2.0.0/16=20\n"},
        {"x:1:100:200 y:2:9000:20", "*latency = 10.1.0.0/16=200, 10.2.0.0/16=20\n"},
        {"x:1:100:200 y:2:900:20",
         "*latency = 10.1.0.0/16=200, 10.2.0.0/16=20\npml_ob1_use_all_rdma = true*"},
        {"x:1:100:8 y:2:9000:200",
         "*latency = 10.1.0.0/16=8, 10.2.0.0/16=200\npml_ob1_use_all_rdma = true*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *hosts = g_strdup_printf("a %s|b %s", cases[i][0], cases[i][0]);
        g_autoptr(Survey) survey = survey_of(hosts, within_subnet);
        g_autofree char *ini = ini_text_of(survey);
        if (!g_pattern_match_simple(cases[i][1], ini))
            fail_msg("%s gives:\n%s", cases[i][0], ini);
    }
}

UNIT_TEST(a_link_is_named_for_slow_receiving_or_high_latency)
{
    g_autoptr(Survey) survey = survey_of(
        "a x:1:900:20|b x:1:900:20|c x:1:900:900|d x:1:700:60|e x:1:900:20", within_subnet);
    survey_link(survey, 1)->received_mbps = 90;
    assert_remarks(survey, "x * is slow on b: it receives 90 Mbps, where 900 is usual|"
                           "x * is slow on c: it has a latency of 900 us, where 20 is usual");
}

UNIT_TEST(no_two_hosts_each_keep_a_network_that_the_other_lacks)
{
    g_autoptr(Survey) survey = survey_of("a x:1:9:9 y:2:0:9 z:3:9:9|b x:1:9:9 y:2:9:9 z:3:0:9|"
                                         "c x:1:9:9 y:2:9:9 z:3:9:9|d x:1:9:9 y:2:9:9 z:3:9:9",
                                         within_subnet);
    assert_remarks(survey, "left out y on a: no other host answers on it|"
                           "left out z on b: no other host answers on it|"
                           "left out y on b: other hosts have another network*alone");
    assert_int_equal(survey->networks->len, 3);
}

static bool but_not_into_y_of_c(const struct link *from, const struct link *to)
{
    return within_subnet(from, to) && !(to->host == 2 && to->interface.name[0] == 'y');
}

UNIT_TEST(a_link_that_calls_out_but_takes_no_calls_is_left_out)
{
    g_autoptr(Survey) survey =
        survey_of("a x:1:9:9 y:2:9:9|b x:1:9:9 y:2:9:9|c x:1:9:9 y:2:9:9", but_not_into_y_of_c);
    assert_remarks(survey, "left out y on c: some connections to or from it fail");
}

static guint blocked_caller;
static guint blocked_callee;

static bool but_for_one_call_on_y(const struct link *from, const struct link *to)
{
    return within_subnet(from, to) && !(from->host == blocked_caller &&
                                        to->host == blocked_callee && to->interface.name[0] == 'y');
}

UNIT_TEST(a_call_that_fails_one_way_between_any_two_hosts_is_found)
{
    static const guint count = 12;
    for (guint pair = 0; pair < count * count; pair++) {
        blocked_caller = pair / count;
        blocked_callee = pair % count;
        g_autoptr(Survey) survey = survey_new();
        for (guint i = 0; i < count; i++) {
            g_autofree char *host = g_strdup_printf("n%u x:1:9:9 y:2:9:9", i);
            assert_true(add_host(survey, host, NULL));
        }
        probe_all(survey, but_for_one_call_on_y);
        for (guint host = 0; host < count; host++) {
            g_autoptr(GArray) links = networks_links_of(survey, host);
            bool is_blocked = (host == blocked_caller) != (host == blocked_callee);
            assert_int_equal(links->len, is_blocked ? 1 : 2);
        }
    }
}

UNIT_TEST(failed_transfers_take_out_the_link_that_they_have_in_common)
{
    g_autoptr(Survey) survey = survey_of("a x:1:9:9|b x:1:9:9|c x:1:9:9|d x:1:9:9", within_subnet);
    static const struct trial failed[] = {{.from = 0, .to = 2, .fault = FAULT_STALLED},
                                          {.from = 2, .to = 3, .fault = FAULT_SILENT}};
    g_autoptr(GArray) transfers = g_array_new(FALSE, FALSE, sizeof(struct trial));
    networks_drop_stalled(survey, g_array_append_vals(transfers, failed, G_N_ELEMENTS(failed)));
    assert_remarks(survey, "left out x on c: it connects, but*MTUs differ?");

    survey_link(survey, 1)->sent_mbps = 0;
    networks_drop_stalled(survey, transfers);
    assert_remarks(survey, "left out x on b,c: it connects, but*MTUs differ?");
}

static bool by_name_through_routers(const struct link *from, const struct link *to)
{
    return strcmp(from->interface.name, to->interface.name) == 0 && from->sent_mbps &&
           to->sent_mbps;
}

UNIT_TEST(few_probes_find_routed_networks_among_many_hosts_with_dead_links)
{
    g_autoptr(Survey) survey = survey_new();
    for (guint i = 0; i < 600; i++) {
        g_autofree char *host = g_strdup_printf("n%03u eth0:%u:9:9 ib0:%u:%d:9", i, i / 40,
                                                100 + i / 40, i % 100 < 10 ? 0 : 9);
        assert_true(add_host(survey, host, NULL));
    }
    g_autoptr(GArray) probes = networks_plan_probes(survey, 35);
    assert_true(2 <= probes->len && probes->len <= 60);
    probe_all(survey, by_name_through_routers);
    assert_int_equal(survey->networks->len, 2);
    assert_int_equal(((GArray *)survey->networks->pdata[0])->len, 600);
    assert_int_equal(((GArray *)survey->networks->pdata[1])->len, 540);
}

UNIT_TEST(names_that_no_section_can_single_out_are_refused)
{
    static const char *const cases[][2] = {
        {"n* x:1:9:9", "no section can name the host 'n*'*"},
        {"a]\npml=cm x:1:9:9", "no section can name*"},
        {"N1 x:1:9:9", "two hosts are called N1*"},
        {"n1.b x:1:9:9", "a section for the host n1 would reach n1.b too"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Survey) survey = survey_new();
        g_autoptr(GError) error = NULL;
        assert_true(add_host(survey, "n1 x:1:9:9", NULL));
        assert_false(add_host(survey, cases[i][0], &error) && survey_check_hosts(survey, &error));
        assert_true(error && g_pattern_match_simple(cases[i][1], error->message));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_slow_link_drags_no_other_down),
        cmocka_unit_test(two_kinds_of_host_are_told_apart_in_blocks_or_in_turns),
        cmocka_unit_test(two_rounds_are_enough_for_equal_members),
        cmocka_unit_test(bursts_lumps_and_stalls_do_not_move_the_rate),
        cmocka_unit_test(figures_have_three_digits_and_never_mean_auto_detect),
        cmocka_unit_test(noise_merges_and_real_steps_stay),
        cmocka_unit_test(the_file_has_rules_and_a_section_for_the_host_that_differs),
        cmocka_unit_test(only_hosts_that_differ_get_a_section_and_alike_ones_share_it),
        cmocka_unit_test(latency_never_idles_a_link_that_adds_bandwidth),
        cmocka_unit_test(a_link_is_named_for_slow_receiving_or_high_latency),
        cmocka_unit_test(no_two_hosts_each_keep_a_network_that_the_other_lacks),
        cmocka_unit_test(a_link_that_calls_out_but_takes_no_calls_is_left_out),
        cmocka_unit_test(a_call_that_fails_one_way_between_any_two_hosts_is_found),
        cmocka_unit_test(failed_transfers_take_out_the_link_that_they_have_in_common),
        cmocka_unit_test(few_probes_find_routed_networks_among_many_hosts_with_dead_links),
        cmocka_unit_test(names_that_no_section_can_single_out_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
