#include "cluster.h"
#include "patterns.h"
#include "support.h"

static char *fold_all(const HostSet *hosts)
{
    g_autoptr(GArray) all = index_list_new();
    for (guint i = 0; i < hosts->names->len; i++)
        g_array_append_val(all, i);
    return host_fold(hosts, all);
}

UNIT_TEST(lists_expand_and_fold)
{
    static const char *const cases[][2] = {
        {"n3,n1 n2,N2", "n[1-3]"},
        {"node[001-512],gpu[1-8]", "gpu[1-8],node[001-512]"},
        {"n[8-11],n08,n09", "n[8-9,08-11]"},
        {"n[098-101]", "n[098-101]"},
        {"r1n1,r1n2,r2n1,r2n2,r3n1", "r[1-2]n[1-2],r3n1"},
        {"n1.x.org,n2.x.org,head", "head,n[1-2].x.org"},
        {"rack[a-b]n1", "rackan1,rackbn1"},
        {"n[1-2]\nn[2-3]\n", "n[1-3]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(HostSet) hosts = host_set_new();
        assert_true(host_set_add_list(hosts, cases[i][0], NULL));
        g_autofree char *folded = fold_all(hosts);
        assert_string_equal(folded, cases[i][1]);
    }
}

UNIT_TEST(bad_lists_are_refused_before_they_take_memory)
{
    static const char *const cases[][2] = {
        {"n[1-99999999999]", "limit"},
        {"a[1-1500000],b[1-500001]", "limit"},
        {"n[1-4294967296][1-4294967296]", "limit"},
        {"n*", "pattern"},
        {"n[1-4],!n2", "pattern"},
        {"n[4-1]", "descending"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(HostSet) hosts = host_set_new();
        g_autoptr(GError) error = NULL;
        assert_false(host_set_add_list(hosts, cases[i][0], &error));
        assert_non_null(strstr(error->message, cases[i][1]));
        assert_int_equal(hosts->names->len, 0);
    }
}

UNIT_TEST(hostfiles_are_read_in_their_usual_forms)
{
    static const char text[] =
        "\xef\xbb\xbf# racks\r\nn1 slots=4 max_slots=8\r\nn1\nuser@n2\nn3:16\n\n"
        "n4 slots = 2 # spare\nn[5-7] n8\n^n6\n";
    g_autoptr(File) file = mca_params_file_from_text("hosts", text, strlen(text));
    g_autoptr(HostSet) hosts = host_set_new();
    assert_true(host_set_add_file(hosts, file, NULL));
    g_autofree char *folded = fold_all(hosts);
    assert_string_equal(folded, "n[1-5,7-8]");
}

static HostSet *random_hosts(GRand *random, int count)
{
    HostSet *hosts = host_set_new();
    while (count-- > 0) {
        g_autofree char *name = random_host(random);
        host_set_add(hosts, name);
    }
    return hosts;
}

UNIT_TEST(folded_hosts_read_back_the_same)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 300; round++) {
        g_autoptr(HostSet) hosts = random_hosts(random, 1 + round * 2);
        g_autoptr(HostSet) again = host_set_new();
        g_autofree char *folded = fold_all(hosts);
        assert_true(host_set_add_list(again, folded, NULL));
        assert_int_equal(again->names->len, hosts->names->len);
        for (guint i = 0, index; i < hosts->names->len; i++)
            assert_true(host_set_find(again, hosts->names->pdata[i], &index));
    }
}

UNIT_TEST(hosts_with_the_same_sections_form_one_group)
{
    static const char text[] = "[a1, a2, b*]\nk = 1\n[*, !c1]\nk = 2\n";
    g_autoptr(File) file = mca_params_file_from_text("test", text, strlen(text));
    g_autoptr(HostSet) hosts = host_set_new();
    g_autoptr(Document) document = document_read(&file, 1, 1);
    host_set_add_list(hosts, "a[1-2],b[1-9],c[1-9]", NULL);
    g_autoptr(Cluster) cluster = cluster_build(document, hosts, NULL);
    assert_int_equal(cluster->classes->len, 3);
}

/* That is what keeps overlapping ranges from costing hosts times ranges. */
UNIT_TEST(a_range_flips_seldom_in_any_list_of_hosts)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
    g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (int i = 1; i <= 50; i++) {
        g_autofree char *text = g_strdup_printf("n[%d-%d]", i * 7, 1000 + i * 7);
        g_array_append_vals(patterns, (struct span[]){span_of(g_string_chunk_insert(texts, text))},
                            1);
    }
    g_autoptr(HostSet) hosts = host_set_new();
    for (int i = 0; i < 2000; i++) {
        g_autofree char *list = g_strdup_printf("n%d,n%d-ib", i * 77 % 2000, i);
        host_set_add_list(hosts, list, NULL);
    }
    struct pattern_sweep *sweep = pattern_sweep_new(patterns);
    g_autoptr(GArray) order = pattern_sweep_order(sweep, hosts, NULL);
    g_autoptr(GArray) flips = index_list_new();
    for (guint i = 0; i < order->len; i++)
        pattern_sweep_move(sweep, hosts->names->pdata[index_at(order, i)], flips);
    pattern_sweep_free(sweep);
    /* Each of the four widths may be entered and left. */
    assert_true(2 * patterns->len <= flips->len && flips->len <= 8 * patterns->len);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand_and_fold),
        cmocka_unit_test(bad_lists_are_refused_before_they_take_memory),
        cmocka_unit_test(hostfiles_are_read_in_their_usual_forms),
        cmocka_unit_test(folded_hosts_read_back_the_same),
        cmocka_unit_test(hosts_with_the_same_sections_form_one_group),
        cmocka_unit_test(a_range_flips_seldom_in_any_list_of_hosts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
