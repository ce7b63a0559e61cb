#include "format/resolve.h"
#include "ompi/names.h"
#include "precedence/plan.h"
#include "support.h"

#define KEY "btl_tcp_bandwidth"

UNIT_TEST(every_spelling_leads_to_one_name)
{
    static const struct {
        const char *key;
        const char *version;
        const char *name;
    } cases[] = {
        {"opal_btl_tcp_links", NULL, "btl_tcp_links"},
        {"ompi_pml", NULL, "pml"},
        {"opal_opal_abort_delay", NULL, "opal_abort_delay"},
        {"ompi_mpi_abort_delay", NULL, "opal_abort_delay"},
        {"opal_abort_delay", NULL, "opal_abort_delay"},
        {"ompi_btl_tcp_links", NULL, "ompi_btl_tcp_links"},
        {"ompi_pml_ucx_tls", NULL, "opal_common_ucx_tls"},
        {"pml_ucx_priority", NULL, "pml_ucx_priority"},
        {"btl_vader_eager_limit", "5.0", "btl_sm_eager_limit"},
        {"btl_vader_eager_limit", "4.1", "btl_vader_eager_limit"},
        {"btl_vader_eager_limit", NULL, "btl_vader_eager_limit"},
        {"orte_orte_rsh_agent", "4.1", "plm_rsh_agent"},
        {"opal_event_include", "5.0", "opal_event_include"},
        {"opal_" KEY "_eth0", NULL, KEY "_eth0"},
        {"env.opal_btl", NULL, "env.opal_btl"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = parameter_name(cases[i].key, release_of(cases[i].version));
        assert_string_equal(name, cases[i].name);
    }
}

UNIT_TEST(a_version_is_one_release_or_a_range)
{
    assert_true(release_has(release_of("5.0.5rc2"), TRAIT_MPIRUN_READS_OPEN_MPIS_SOURCES));
    assert_false(release_has(release_of("5.0.8amzn1"), TRAIT_MPIRUN_READS_OPEN_MPIS_SOURCES));
    assert_false(release_has(release_of("5"), TRAIT_MPIRUN_READS_OPEN_MPIS_SOURCES));
    assert_true(release_may_have(release_of("5"), TRAIT_MPIRUN_READS_OPEN_MPIS_SOURCES));
    assert_true(release_has(release_of("4.1.7a1"), TRAIT_HAS_ORTE));
    assert_false(release_has(release_of(NULL), TRAIT_HAS_ORTE));
}

UNIT_TEST(too_early_holds_under_every_spelling)
{
    assert_true(is_too_early("ompi_mpi_ft_enable", release_of("5.0")));
    assert_true(is_too_early("opal_mca_verbose", ANY_RELEASE));
    assert_false(is_too_early("mpi_ft_enable", ANY_RELEASE));
    assert_true(is_too_early("mca_base_event_register_producers", release_of("6.0.0")));
}

/* Each word is "LEVEL:key=value". The level is a letter, from s for system to o for override. */
static OtherSources *sources_from(const char *text)
{
    static const char levels[] = "sixuteo";
    OtherSources *sources = other_sources_new(release_of("5.0"));
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (unsigned i = 0; words[i]; i++) {
        g_auto(GStrv) pair = g_strsplit(words[i] + 2, "=", 2);
        enum level level = (enum level)(strchr(levels, *words[i]) - levels);
        bool in_environment = level == LEVEL_ENVIRONMENT || level == LEVEL_EXPORTED;
        bool is_item = level == LEVEL_EXPORTED && g_str_has_prefix(pair[0], KEY "_");
        other_sources_add(sources,
                          &(struct other_value){pair[0],
                                                pair[1],
                                                in_environment ? NULL : "flat",
                                                in_environment ? 0 : i + 1,
                                                {level, 0, in_environment, false, is_item}});
    }
    return sources;
}

static Resolution *lines_from(const char *text)
{
    g_autoptr(File) file = mca_params_file_from_text("test.ini", text, strlen(text));
    return resolve(&file, 1, &(Host){.name = "host"}, false);
}

UNIT_TEST(the_order_holds_across_names_and_lists)
{
    static const char *const cases[][3] = {
        {"mtl_ofi_provider_include = tcp\nbtl_ofi_provider_include = verbs", "",
         "btl_ofi_provider_include=verbs"},
        {"btl_vader_eager_limit = 1", "e:btl_sm_eager_limit=2", "btl_sm_eager_limit=2"},
        {"btl_tcp_links = 2", "s:opal_btl_tcp_links=3", "btl_tcp_links=2"},
        {"a = 1", "s:a=0 u:a=2 t:a=3 e:a=4 o:a=5", "a=5"},
        {"a = 1", "x:a=2", "a=2"},
        {"a = 1", "x:opal_btl=2 u:btl=3", "a=1|btl=3"},
        {"pml_ucx_tls = a\nosc_ucx_tls = unset", "", ""},
        {"a = 1\na = unset", "s:a=0", "a=0"},
        {"a = unset", "u:a=2", "a=2"},
        {KEY " = ib0=2", "s:" KEY "=500", KEY "_ib0=2"},
        {KEY " = ib0=2\n" KEY " = unset", "s:" KEY "=500", KEY "=500"},
        {KEY "_a = 1", "s:" KEY "=5,a=6,b=7", KEY "=5|" KEY "_a=1|" KEY "_b=7"},
        {KEY " = a=1,b=2", "e:opal_" KEY "=7", "opal_" KEY "=7"},
        {KEY " = a=1,b=2", "e:" KEY "_a=7", KEY "_a=7|" KEY "_b=2"},
        {KEY "_eth0 = 7", "o:" KEY "=eth0=5", KEY "_eth0=5"},
        {KEY " = 9,a=1,b=2", "x:" KEY "_a=7", KEY "_a=7"},
        {KEY " = a=1,b=2", "x:" KEY "=5 x:" KEY "_a=7", KEY "=5|" KEY "_a=7"},
        {"", "x:" KEY "_a=7 u:" KEY "=5", KEY "=5"},
        /* Within one source, as Open MPI chooses. */
        {"", "u:" KEY "_a=1 u:" KEY "=a=2", KEY "_a=1"},
        {"", "u:btl_vader_flags=1 u:btl_sm_flags=2", "btl_vader_flags=1"},
        {"", "o:btl_vader_flags=1 o:btl_sm_flags=2", "btl_sm_flags=2"},
        {"", "u:btl=1 u:opal_btl=2", "btl=1"},
        {"", "u:btl=1 u:opal_btl=2 u:btl=3", "btl=3"},
        {"", "e:btl=1 e:opal_btl=2", "opal_btl=2"},
        /* Only an INI file has these spellings. */
        {"env.A = 1\nbtl = 2", "u:env.A=3 u:BTL=4", "BTL=4|btl=2|env.A=1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Resolution) lines = lines_from(cases[i][0]);
        g_autoptr(OtherSources) others = sources_from(cases[i][1]);
        g_autoptr(Outcome) outcome = outcome_decide(lines->assignments, others);
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint j = 0; j < outcome->winners->len; j++) {
            const struct setting *winner = outcome->winners->pdata[j];
            g_string_append_printf(text, "%s%s=%s", j ? "|" : "", winner->key, winner->value);
        }
        assert_string_equal(text->str, cases[i][2]);
    }
}

UNIT_TEST(losers_keep_their_file_and_line)
{
    g_autoptr(Resolution) lines = lines_from("btl = a\n\nopal_btl = b\npml = c\npml = unset");
    g_autoptr(OtherSources) others = sources_from("s:btl=system e:btl=user");
    g_autoptr(Outcome) outcome = outcome_decide(lines->assignments, others);

    const struct decision *btl = outcome_decision(outcome, "opal_btl");
    assert_int_equal(level_of(btl->winner->assignment), LEVEL_ENVIRONMENT);
    g_autoptr(GString) places = g_string_new(NULL);
    for (guint i = 0; i < btl->losers->len; i++) {
        const struct setting *loser = btl->losers->pdata[i];
        g_string_append_printf(places, "%s:%u ", loser->file, loser->line);
    }
    assert_string_equal(places->str, "test.ini:3 test.ini:1 flat:1 ");
    assert_int_equal(outcome_decision(outcome, "pml")->withdrawn_by->line, 5);
}

/* "-key" is a removal, "+key=value" a value for files, and "$key=value" one for the environment. */
static char *describe_plan(const char *ini, const char *sources, bool for_launcher)
{
    g_autoptr(Resolution) lines = lines_from(ini);
    g_autoptr(OtherSources) others = sources_from(sources);
    g_autoptr(Outcome) outcome = outcome_decide(lines->assignments, others);
    g_autoptr(Plan) plan = plan_new(outcome, others, for_launcher);

    GString *text = g_string_new(plan->bad_list ? "bad " : "");
    for (guint i = 0; i < plan->removals->len; i++) {
        const struct other_assignment *other = plan->removals->pdata[i];
        g_string_append_printf(text, "-%s ", other->assignment->key);
    }
    for (guint i = 0; i < plan->values->len; i++) {
        const struct planned_value *value = &g_array_index(plan->values, struct planned_value, i);
        g_string_append_printf(text, "%c%s=%s ", value->in_environment ? '$' : '+', value->key,
                               value->setting->value);
    }
    for (guint i = 0; i < plan->variables->len; i++)
        g_string_append_printf(text, "%s ", ((struct setting *)plan->variables->pdata[i])->key);
    return g_strchomp(g_string_free(text, FALSE));
}

UNIT_TEST(the_plan_edits_only_what_open_mpi_would_get_wrong)
{
    /* The INI, the other sources, a rank's plan, and a launcher's. */
    static const char *const cases[][4] = {
        {"", "s:a=1 e:b=2 u:btl_vader_flags=3", "", ""},
        {"a = 1\nenv.A = 1", "", "+a=1 env.A", "+a=1"},
        {"a = 1", "e:a=2", "", ""},
        {"a = 1", "e:a=2 o:a=3", "", ""},
        {"pml_ucx_tls = x", "s:osc_ucx_tls=y", "-osc_ucx_tls +pml_ucx_tls=x +opal_common_ucx_tls=x",
         "-osc_ucx_tls +pml_ucx_tls=x +opal_common_ucx_tls=x"},
        {"", "e:" KEY "=1Gbps,a=2", "-" KEY " $" KEY "=1000 $" KEY "_a=2", ""},
        {"", "e:" KEY "=a=10G", "bad", ""},
        {KEY " = 1", "s:" KEY "=a=10G", "-" KEY " +" KEY "=1", "-" KEY " +" KEY "=1"},
        {"", "x:orte_tmpdir_base=/a x:btl=tcp", "", "-orte_tmpdir_base +orte_tmpdir_base=/a"},
        {"", "s:pml_ucx_tls=x s:osc_ucx_tls=y", "", ""},
        {"pml_ucx_tls = z", "o:pml_ucx_tls=x o:osc_ucx_tls=y",
         "-osc_ucx_tls +opal_common_ucx_tls=x", "-osc_ucx_tls +opal_common_ucx_tls=x"},
        {"ompi_mpi_ft_enable = 1", "s:mpi_ft_enable=0", "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rank = describe_plan(cases[i][0], cases[i][1], false);
        g_autofree char *launcher = describe_plan(cases[i][0], cases[i][1], true);
        assert_string_equal(rank, cases[i][2]);
        assert_string_equal(launcher, cases[i][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_leads_to_one_name),
        cmocka_unit_test(a_version_is_one_release_or_a_range),
        cmocka_unit_test(too_early_holds_under_every_spelling),
        cmocka_unit_test(the_order_holds_across_names_and_lists),
        cmocka_unit_test(losers_keep_their_file_and_line),
        cmocka_unit_test(the_plan_edits_only_what_open_mpi_would_get_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
