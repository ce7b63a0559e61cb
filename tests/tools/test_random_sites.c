/* Seeded random files with groups and conditions: the evaluator, and clusters against it. */
#include "class_view.h"
#include "format/resolve.h"
#include "naive_match.h"
#include "support.h"

enum {
    GROUPS = 4,
    LINES = 7,
    SECTIONS = 12,
    TERMS_MAX = 4,
};

/* In a world, each of these conditions has an answer. The last three depend on its rank. */
static const char *const conditions[] = {"path=/a",      "interface=ib0",    "network=10.8.0.0/16",
                                         "local_rank=0", "local_rank=[0-1]", "local_rank=3"};
enum {
    FLAGS = 3,
    RANKS = 4
};

struct world {

    enum answer answers[G_N_ELEMENTS(conditions)];
};

/* A header, or a line of one group. Each term is a text, perhaps with a '!' in front. */
struct list {
    int group;
    char *terms[TERMS_MAX + 1];
};

struct site {
    struct list lines[LINES];
    struct list headers[SECTIONS];
    File *files[2];
};

static char *random_range(GRand *random)
{
    static const char *const shapes[][2] = {{"n", ""}, {"n", ""}, {"n", "*"}, {"?[0-2]x", "-b"}};
    const char *const *shape = shapes[g_rand_int_range(random, 0, G_N_ELEMENTS(shapes))];
    int low = g_rand_int_range(random, 0, 30);
    return g_strdup_printf("%s[%0*d-%d,%d]%s", shape[0], g_rand_int_range(random, 1, 3), low,
                           low + g_rand_int_range(random, 0, 20), g_rand_int_range(random, 0, 40),
                           shape[1]);
}

static char *random_term(GRand *random, int groups_below)
{
    int kind = g_rand_int_range(random, 0, 10);
    if (kind < 3 && groups_below)
        return g_strdup_printf("@g%d", g_rand_int_range(random, 0, groups_below));
    if (kind >= 3 && kind < 5)
        return g_strdup(PICK(random, conditions));
    return kind == 5 ? random_pattern(random) : random_range(random);
}

static void fill_list(struct list *list, GRand *random, int fewest, GString *text)
{
    for (int i = g_rand_int_range(random, fewest, TERMS_MAX + 1); i-- > 0;) {
        g_autofree char *term = random_term(random, list->group);
        list->terms[i] = g_strconcat(g_rand_int_range(random, 0, 5) ? "" : "!", term, NULL);
        g_string_append_printf(text, "%s%s", list->terms[i], g_rand_boolean(random) ? ", " : " ");
    }
}

static void append_lines(GString *text, GRand *random, int section)
{
    static const char *const lines[] = {
        "last = ",
        "btl_tcp_bandwidth = ib0=7, eth0=",
        "btl_tcp_bandwidth = ",
        "btl_tcp_bandwidth_eth0 = ",
        "btl_tcp_bandwidth = unset # ",
        "btl_tcp_bandwidth_ib0 = unset # ",
        "prte_if_include = eth",
        "prte_if_exclude = eth",
        "mpi_leave_pinned = ",
        "opal_leave_pinned = ",
    };
    g_string_append_printf(text, "k%d = 1\n", section);
    for (int left = g_rand_int_range(random, 0, 3); left > 0; left--)
        g_string_append_printf(text, "%s%d\n", PICK(random, lines), section + 1);
}

/* A group uses only groups of lower numbers, wherever in the two files those are defined. */
static void site_init(struct site *site, GRand *random)
{
    *site = (struct site){0};
    GString *texts[] = {g_string_new(NULL), g_string_new(NULL)};
    for (int i = 0; i < LINES; i++) {
        GString *text = texts[g_rand_boolean(random)];
        site->lines[i].group = i % GROUPS;
        g_string_append_printf(text, "@G%d = ", i % GROUPS);
        fill_list(&site->lines[i], random, 0, text);
        g_string_append_c(text, '\n');
    }
    for (int i = 0; i < SECTIONS; i++) {
        GString *text = g_string_append_c(texts[i >= SECTIONS / 2], '[');
        site->headers[i].group = GROUPS;
        fill_list(&site->headers[i], random, 1, text);
        append_lines(g_string_append(text, "]\n"), random, i);
    }
    for (int i = 0; i < 2; i++) {
        site->files[i] = mca_params_file_from_text(i ? "b" : "a", texts[i]->str, texts[i]->len);
        g_string_free(texts[i], TRUE);
    }
}

static void site_clear(struct site *site)
{
    for (int term = 0; term < TERMS_MAX; term++) {
        for (int i = 0; i < LINES; i++)
            g_free(site->lines[i].terms[term]);
        for (int i = 0; i < SECTIONS; i++)
            g_free(site->headers[i].terms[term]);
    }
    mca_params_file_free(site->files[0]);
    mca_params_file_free(site->files[1]);
}

typedef struct site Site;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

static char *site_host(GRand *random)
{
    static const char *const shapes[][2] = {
        {"n", ""}, {"N", ".org"}, {"n", "-b"}, {"a1x", "-b"}, {"b2x", "-b"}};
    const char *const *shape = shapes[g_rand_int_range(random, 0, G_N_ELEMENTS(shapes))];
    if (g_rand_int_range(random, 0, 6) == 0)
        return random_host(random);
    return g_strdup_printf("%s%0*d%s", shape[0], g_rand_int_range(random, 1, 3),
                           g_rand_int_range(random, 0, 50), shape[1]);
}

static enum answer answer_in(const struct world *world, const char *condition)
{
    size_t i = 0;
    while (strcmp(conditions[i], condition) != 0)
        i++;
    return world->answers[i];
}

static Resolution *resolve_in(const Site *site, const char *host, const struct world *world)
{
    g_autoptr(Given) given = given_new();
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        if (world->answers[i] != ANSWER_UNKNOWN)
            given_push(given, (struct statement){condition_of(span_of(conditions[i])),
                                                 world->answers[i] == ANSWER_YES});
    }
    return resolve(site->files, 2, &(Host){host, .given = given}, true);
}

/* The number's lowest bits are the flags, and the rest is the rank. */
static struct world world_of(unsigned number)
{
    unsigned rank = number >> FLAGS;
    return (struct world){{answer_of(number & 1), answer_of(number & 2), answer_of(number & 4),
                           answer_of(rank == 0), answer_of(rank <= 1), answer_of(rank == 3)}};
}

/* The manual's three rules, word by word. */
static bool naive_applies(const struct list *list, const bool *in_group, const char *host,
                          const struct world *world)
{
    bool has_names = false;
    bool is_named = false;
    for (char *const *term = list->terms; *term; term++) {
        const char *text = *term + (**term == '!');
        bool is_condition = strchr(text, '=');
        bool holds = is_condition
                         ? answer_in(world, text) == ANSWER_YES
                         : (*text == '@' ? in_group[text[2] - '0'] : naive_matches(text, host));
        if (**term == '!' ? holds : is_condition && !holds)
            return false;
        if (**term != '!' && !is_condition) {
            has_names = true;
            is_named = is_named || holds;
        }
    }
    return list->terms[0] && (is_named || !has_names);
}

static unsigned naive_sections(const Site *site, const char *host, const struct world *world)
{
    bool in_group[GROUPS] = {false};
    for (int group = 0; group < GROUPS; group++) {
        for (int i = group; i < LINES; i += GROUPS)
            in_group[group] |= naive_applies(&site->lines[i], in_group, host, world);
    }
    unsigned sections = 0;
    for (int i = 0; i < SECTIONS; i++)
        sections |= (unsigned)naive_applies(&site->headers[i], in_group, host, world) << i;
    return sections;
}

static unsigned sections_answering(const Resolution *resolution, enum answer answer)
{
    assert_int_equal(resolution->verdicts->len, SECTIONS);
    unsigned sections = 0;
    for (guint i = 0; i < SECTIONS; i++) {
        const struct verdict *verdict = &g_array_index(resolution->verdicts, struct verdict, i);
        assert_true(verdict->reasons->len > 0);
        sections |= (unsigned)(verdict->answer == answer) << i;
    }
    return sections;
}

/* With fewer facts it may leave sections open, but what it does decide stays right. */
UNIT_TEST(the_evaluator_agrees_with_a_naive_model)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    for (int round = 0; round < 700; round++) {
        g_auto(Site) site;
        site_init(&site, random);
        g_autofree char *host = site_host(random);
        struct world world = world_of((unsigned)g_rand_int_range(random, 0, RANKS << FLAGS));
        unsigned expected = naive_sections(&site, host, &world);
        g_autoptr(Resolution) whole = resolve_in(&site, host, &world);
        assert_int_equal(sections_answering(whole, ANSWER_YES), expected);
        assert_int_equal(whole->undecided->len, 0);

        for (int i = 0; i < 3; i++)
            world.answers[g_rand_int_range(random, 0, G_N_ELEMENTS(conditions))] = ANSWER_UNKNOWN;
        g_autoptr(Resolution) partial = resolve_in(&site, host, &world);
        assert_int_equal(sections_answering(partial, ANSWER_YES) & ~expected, 0);
        assert_int_equal(sections_answering(partial, ANSWER_NO) & expected, 0);
    }
}

static HostSet *site_hosts(GRand *random, int count)
{
    HostSet *hosts = host_set_new();
    while (count-- > 0) {
        g_autofree char *name = site_host(random);
        host_set_add(hosts, name);
    }
    return hosts;
}

/* Some hosts are left out, so that nothing is known of them. */
static struct inventory *random_interfaces(GRand *random, const HostSet *hosts)
{
    g_autoptr(GString) text = g_string_new("other: eth0\n");
    for (guint i = 0; i < hosts->names->len; i++) {
        const char *host = hosts->names->pdata[i];
        if (*host != 'n' || !g_ascii_isdigit(host[1]) || !g_rand_int_range(random, 0, 4))
            continue;
        g_string_append_printf(
            text, "%s: eth0\n%s: %s\n%s: 2: eth0    inet 10.%d.0.%u/8 scope global eth0\n", host,
            host, g_rand_boolean(random) ? "ib0" : "lo", host, g_rand_int_range(random, 8, 10),
            i + 1);
    }
    g_autoptr(File) file = mca_params_file_from_text("interfaces", text->str, text->len);
    struct inventory *inventory = inventory_parse(file, NULL);
    assert_non_null(inventory);
    return inventory;
}

static OtherSources *flat_values(void)
{
    OtherSources *others = other_sources_new(release_of("5.0"));
    other_sources_add(
        others, &(struct other_value){
                    "btl_tcp_bandwidth", "ib0=3,eth1=4", "flat", 1, {.level = LEVEL_SYSTEM_FILE}});
    other_sources_add(
        others, &(struct other_value){"k3", "9", "override", 1, {.level = LEVEL_OVERRIDE_FILE}});
    return others;
}

static void assert_same_winners(const GPtrArray *a, const GPtrArray *b)
{
    assert_int_equal(a->len, b->len);
    for (guint i = 0; i < a->len; i++) {
        const struct setting *left = a->pdata[i];
        const struct setting *right = b->pdata[i];
        assert_string_equal(left->key, right->key);
        assert_string_equal(left->file, right->file);
        assert_int_equal(left->line, right->line);
    }
}

/* The changes alone must lead from one group's winners to the next one's. */
static void follow_changes(GHashTable *winners, const ClassView *view)
{
    for (guint i = 0; i < view->changed->len; i++) {
        char *name = view->changed->pdata[i];
        const struct setting *winner = class_view_winner(view, name);
        if (winner)
            g_hash_table_insert(winners, name, (void *)winner);
        else
            g_hash_table_remove(winners, name);
    }
    for (guint i = 0; i < view->outcome->decisions->len; i++) {
        const struct decision *decision = view->outcome->decisions->pdata[i];
        assert_ptr_equal(g_hash_table_lookup(winners, decision->name), decision->winner);
    }
    assert_int_equal(g_hash_table_size(winners), view->outcome->winners->len);
}

static void assert_host_is_like_view(const Site *site, const struct cluster_options *options,
                                     const char *host, const ClassView *view,
                                     const OtherSources *others)
{
    g_autoptr(Hardware) hardware = inventory_of_host(options->inventory, host);
    g_autoptr(Resolution) own =
        resolve(site->files, 2, &(Host){host, options->known.given, .hardware = hardware}, false);
    g_autoptr(Outcome) outcome = outcome_decide(own->assignments, others);
    g_autoptr(GArray) undecided = index_set_list(view->cluster->sets, view->class->undecided);
    assert_same_winners(view->outcome->winners, outcome->winners);
    g_autoptr(GArray) sections = index_set_list(view->cluster->sets, view->class->sections);
    assert_int_equal(sections->len, own->sections->len + 2);
    assert_int_equal(undecided->len, own->undecided->len);
}

/* What the tools say of a group is what a rank on each of its hosts gets. */
UNIT_TEST(clusters_agree_with_resolving_each_host)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_autoptr(OtherSources) others = flat_values();
    g_autoptr(Given) given = given_new();
    assert_null(given_add(given, "path=/a"));
    for (int round = 0; round < 40; round++) {
        g_auto(Site) site;
        site_init(&site, random);
        g_autoptr(HostSet) hosts = site_hosts(random, 120);
        g_autoptr(Document) document = document_read(site.files, 2, 1);
        struct cluster_options known = {.known.given = round % 2 ? given : NULL,
                                        .inventory = random_interfaces(random, hosts)};
        g_autoptr(Cluster) cluster = cluster_build(document, hosts, &known);
        g_autoptr(ClassView) view = class_view_new(cluster, others);
        g_autoptr(GHashTable) winners = g_hash_table_new(g_str_hash, g_str_equal);

        guint seen = 0;
        guint start = (guint)g_rand_int_range(random, 0, (gint32)cluster->classes->len);
        for (guint i = 0; i < cluster->classes->len; i++) {
            const struct host_class *group =
                cluster_class(cluster, (start + i) % cluster->classes->len);
            class_view_move(view, group);
            class_view_complete(view);
            follow_changes(winners, view);
            for (guint j = 0; j < group->hosts->len; j++, seen++)
                assert_host_is_like_view(
                    &site, &known, hosts->names->pdata[index_at(group->hosts, j)], view, others);
        }
        assert_int_equal(seen, hosts->names->len);
        inventory_free(known.inventory);
    }
}

/* The document has a section without a header at the start of each file. */
static unsigned sections_of(const Cluster *cluster, const struct host_class *group)
{
    unsigned sections = 0;
    for (guint i = 0; i < SECTIONS; i++)
        sections |= (unsigned)index_set_contains(cluster->sets, group->sections,
                                                 i + 1 + (i >= SECTIONS / 2))
                    << i;
    return sections;
}

static bool is_assumed(const Cluster *cluster, const struct scenario *scenario, unsigned number)
{
    struct world world = world_of(number);
    for (guint i = 0; scenario->open && i < scenario->open->len; i++) {
        guint index = index_at(scenario->open, i);
        if (answer_in(&world, cluster->conditions->pdata[index]) !=
            answer_of(index_list_contains(scenario->holding, index)))
            return false;
    }
    return scenario->local_rank == ANY_LOCAL_RANK || scenario->local_rank == (int)(number >> FLAGS);
}

/* Each world is one of the cases, and each case is right for the worlds that it assumes. */
static void assert_cases_fit(const Site *site, const Cluster *cluster,
                             const struct host_class *first, const char *host)
{
    for (unsigned number = 0; number < RANKS << FLAGS; number++) {
        struct world world = world_of(number);
        g_autoptr(Resolution) own = resolve_in(site, host, &world);
        bool is_covered = false;
        for (guint i = first->first_scenario; i < first->end_scenario; i++) {
            const struct host_class *group = cluster_class(cluster, i);
            bool fits = sections_of(cluster, group) == sections_answering(own, ANSWER_YES);
            assert_true(fits || !is_assumed(cluster, &group->scenario, number));
            is_covered = is_covered || fits;
        }
        assert_true(is_covered);
    }
}

UNIT_TEST(cases_are_the_ways_in_which_facts_can_turn_out)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    for (int round = 0; round < 25; round++) {
        g_auto(Site) site;
        site_init(&site, random);
        g_autoptr(HostSet) hosts = site_hosts(random, 20);
        g_autoptr(Document) document = document_read(site.files, 2, 1);
        g_autoptr(Cluster) cluster =
            cluster_build(document, hosts, &(struct cluster_options){.try_scenarios = true});
        assert_false(cluster->is_sampled);
        for (guint i = 0; i < cluster->classes->len; i = cluster_class(cluster, i)->end_scenario) {
            const struct host_class *group = cluster_class(cluster, i);
            for (guint j = 0; j < group->hosts->len; j++)
                assert_cases_fit(&site, cluster, group,
                                 hosts->names->pdata[index_at(group->hosts, j)]);
        }
    }
}

UNIT_TEST(among_too_many_cases_each_section_still_gets_one)
{
    g_autoptr(GString) text = g_string_new("@odd = local_rank=*[1,3,5,7,9]\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(text, "[@odd, path=/%d, !path=/%d, openmpi=%d]\n", i, i + 1,
                               4 + i % 2);
    g_autoptr(File) file = mca_params_file_from_text("many", text->str, text->len);
    g_autoptr(Document) document = document_read(&file, 1, 1);
    g_autoptr(HostSet) hosts = host_set_new();
    host_set_add(hosts, "h");
    g_autoptr(Cluster) cluster =
        cluster_build(document, hosts, &(struct cluster_options){.try_scenarios = true});
    assert_true(cluster->is_sampled);
    assert_true(100 <= cluster->classes->len && cluster->classes->len <= 202);
    for (guint section = 1; section <= 100; section++) {
        guint cases = 0;
        for (guint i = 0; i < cluster->classes->len; i++)
            cases += (guint)index_set_contains(cluster->sets, cluster_class(cluster, i)->sections,
                                               section);
        assert_int_equal(cases, 1);
    }
}

/* Large enough for trees of several levels. */
UNIT_TEST(index_sets_are_sets)
{
    enum {
        LIMIT = 9000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    IndexSets *sets = index_sets_new(LIMIT);
    bool members[LIMIT] = {false};
    IndexSet set = EMPTY_SET;
    for (int round = 0; round < 200; round++) {
        g_autoptr(GArray) flips = index_list_new();
        for (int i = g_rand_int_range(random, 0, 40); i > 0; i--) {
            index_list_add(flips, (guint)g_rand_int_range(random, 0, round % 2 ? LIMIT : 40));
            members[index_at(flips, flips->len - 1)] ^= true;
        }
        set = index_set_toggle(sets, set, flips);
        g_autoptr(GArray) list = index_set_list(sets, set);
        for (guint i = 0; i < LIMIT; i++) {
            assert_int_equal(index_set_contains(sets, set, i), members[i]);
            assert_int_equal(index_list_contains(list, i), members[i]);
        }
        assert_int_equal(index_set_toggle(sets, EMPTY_SET, list), set);
    }
    index_sets_free(sets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_evaluator_agrees_with_a_naive_model),
        cmocka_unit_test(clusters_agree_with_resolving_each_host),
        cmocka_unit_test(cases_are_the_ways_in_which_facts_can_turn_out),
        cmocka_unit_test(among_too_many_cases_each_section_still_gets_one),
        cmocka_unit_test(index_sets_are_sets),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
