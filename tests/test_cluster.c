#include "cluster.h"
#include "host_fold.h"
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

static File *random_file(GRand *random)
{
    g_autoptr(GString) text = g_string_new("k0 = 0\n");
    for (int section = 1; section <= 30; section++) {
        g_string_append_c(text, '[');
        for (int left = g_rand_int_range(random, 1, 4); left > 0; left--) {
            g_autofree char *pattern = random_pattern(random);
            g_string_append_printf(text, "%s%s%s", g_rand_int_range(random, 0, 4) ? "" : "!",
                                   pattern, left > 1 ? " " : "");
        }
        g_string_append_printf(text, "]\nk%d = 1\nlast = %d\n", section, section);
    }
    return mca_params_file_from_text("random", text->str, text->len);
}

static void assert_same_settings(const GPtrArray *a, const Settings *b)
{
    assert_int_equal(a->len, mca_params_settings_count(b));
    for (guint i = 0; i < a->len; i++)
        assert_int_equal(((struct setting *)a->pdata[i])->line,
                         mca_params_settings_get(b, i)->line);
}

/* What the linter says of a group is what a rank on each of its hosts does. */
UNIT_TEST(groups_agree_with_resolving_each_host)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(OtherSources) none = other_sources_new(OMPI_ANY);
    for (int round = 0; round < 100; round++) {
        g_autoptr(File) file = random_file(random);
        g_autoptr(HostSet) hosts = random_hosts(random, 100);
        g_autoptr(Document) document = document_new(1);
        document_append(document, file);
        assert_int_equal(document->diagnostics->seen, 0);

        g_autoptr(Cluster) cluster = cluster_new(document, hosts, NULL);
        guint seen = 0;
        for (guint i = 0; i < cluster->groups->len; i++) {
            const struct host_group *group = cluster->groups->pdata[i];
            g_auto(GroupView) view = cluster_view(cluster, group, none);
            for (guint j = 0; j < group->hosts->len; j++, seen++) {
                g_autoptr(Settings) own =
                    mca_params_resolve(&file, 1, hosts->names->pdata[index_at(group->hosts, j)]);
                assert_same_settings(view.settings, own);
            }
        }
        assert_int_equal(seen, hosts->names->len);
    }
}

UNIT_TEST(hosts_with_the_same_sections_form_one_group)
{
    static const char text[] = "[a1, a2, b*]\nk = 1\n[*, !c1]\nk = 2\n";
    g_autoptr(File) file = mca_params_file_from_text("test", text, strlen(text));
    g_autoptr(HostSet) hosts = host_set_new();
    g_autoptr(Document) document = document_new(1);
    host_set_add_list(hosts, "a[1-2],b[1-9],c[1-9]", NULL);
    document_append(document, file);
    g_autoptr(Cluster) cluster = cluster_new(document, hosts, NULL);
    assert_int_equal(cluster->groups->len, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand_and_fold),
        cmocka_unit_test(bad_lists_are_refused_before_they_take_memory),
        cmocka_unit_test(hostfiles_are_read_in_their_usual_forms),
        cmocka_unit_test(folded_hosts_read_back_the_same),
        cmocka_unit_test(groups_agree_with_resolving_each_host),
        cmocka_unit_test(hosts_with_the_same_sections_form_one_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
