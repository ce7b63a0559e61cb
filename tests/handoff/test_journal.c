/* What a process keeps of the changes that its ancestors made to the environment. */
#include "handoff/journal.h"
#include "support.h"

#define BUFFER "OMPI_MCA_btl_tcp_sndbuf"
/* Open MPI reads this one before any plug-in loads. */
#define EARLY "OMPI_MCA_opal_signal"

struct heir {
    const char *host;
    enum process_kind kind;
    bool lacks_ini_files;
    const char *tune_file;
};

/* Gives the undone parameters as "key key(foreign value)". The caller frees the text. */
static char *settle(Environment *environment, struct heir heir)
{
    g_auto(Setup) setup = {.release = release_of("5.0.11"), .host = g_strdup(heir.host)};
    flat_paths_init(&setup.flat, "/nonexistent", NULL, heir.tune_file);
    g_autoptr(GPtrArray) undone = inheritance_undo_foreign(
        environment, &(struct descendant){&setup, !heir.lacks_ini_files, heir.kind});
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < undone->len; i++) {
        const struct undone_value *value = undone->pdata[i];
        g_string_append_printf(text, "%s%s", i ? " " : "", value->key);
        if (value->foreign_value)
            g_string_append_printf(text, "(%s)", value->foreign_value);
    }
    return g_string_free(text, FALSE);
}

static void assert_undoes(Environment *environment, struct heir heir, const char *expected)
{
    g_autofree char *undone = settle(environment, heir);
    assert_string_equal(undone, expected);
}

/* What `mca-params exec` leaves on n1. */
static Environment *exported(const char *name, enum export_mark mark, bool from_named_files)
{
    Environment *environment = environment_new_empty();
    journal_change(environment, JOURNAL_TOOLS, name, "1");
    journal_mark(environment, name, mark);
    journal_sign_export(environment, "n1", from_named_files);
    return environment;
}

UNIT_TEST(undoing_restores_what_was_set_replaced_or_removed)
{
    for (enum journal journal = JOURNAL_PLUGIN; journal <= JOURNAL_TOOLS; journal++) {
        g_autoptr(Environment) environment = environment_of("OLD=a GONE=b EMPTY=");
        journal_change(environment, journal, "NEW", "1");
        journal_change(environment, journal, "OLD", "2");
        journal_change(environment, journal, "GONE", NULL);
        journal_change(environment, journal, "EMPTY", "3");
        assert_string_equal(environment_get(environment, "OLD"), "2");
        assert_string_equal(journal_value(environment, journal, "OLD"), "2");
        assert_null(environment_get(environment, "GONE"));

        inheritance_undo_all(environment);
        assert_environment(environment, "OLD=a GONE=b EMPTY=");
    }
}

UNIT_TEST(a_second_change_keeps_the_first_old_value)
{
    g_autoptr(Environment) environment = environment_of("OLD=a");
    for (int i = 0; i < 2; i++) {
        journal_change(environment, JOURNAL_PLUGIN, "OLD", i ? "1" : "2");
        journal_change(environment, JOURNAL_PLUGIN, "NEW", i ? "1" : "2");
    }
    inheritance_undo_all(environment);
    assert_environment(environment, "OLD=a");
}

UNIT_TEST(a_change_to_the_present_value_leaves_no_note)
{
    g_autoptr(Environment) environment = environment_of("A=1");
    journal_change(environment, JOURNAL_PLUGIN, "A", "1");
    journal_change(environment, JOURNAL_PLUGIN, "B", NULL);
    assert_environment(environment, "A=1");
}

UNIT_TEST(what_the_user_has_changed_since_stays)
{
    g_autoptr(Environment) environment = environment_of("B=old");
    journal_change(environment, JOURNAL_PLUGIN, BUFFER, "1");
    journal_change(environment, JOURNAL_PLUGIN, "B", "1");
    environment_set(environment, BUFFER, "mine");
    environment_set(environment, "B", NULL);
    assert_undoes(environment, (struct heir){.host = "n1"}, "");
    assert_environment(environment, BUFFER "=mine");
}

UNIT_TEST(the_plugins_changes_are_undone_before_the_tools)
{
    g_autoptr(Environment) environment = environment_of("A=user");
    journal_change(environment, JOURNAL_TOOLS, "A", "tool");
    journal_sign_export(environment, "n1", true);
    journal_change(environment, JOURNAL_PLUGIN, "A", "plug-in");
    assert_false(journal_is_exported(environment, "A"));

    assert_undoes(environment, (struct heir){.host = "n1"}, "");
    assert_string_equal(environment_get(environment, "A"), "tool");
    assert_true(journal_is_exported(environment, "A"));

    assert_undoes(environment, (struct heir){.host = "n2"}, "");
    assert_environment(environment, "A=user");
}

UNIT_TEST(every_note_has_a_name_that_launchers_pass_on)
{
    g_autoptr(Environment) environment = exported("A", MARK_HOST_ONLY, true);
    journal_change(environment, JOURNAL_PLUGIN, "A", "2");
    g_autoptr(GPtrArray) all = environment_names(environment, "");
    g_autoptr(GPtrArray) passed_on = environment_names(environment, "OMPI_");
    assert_true(passed_on->len > 0);
    assert_int_equal(all->len, passed_on->len + 1);
}

UNIT_TEST(an_export_stays_only_where_it_holds_and_cannot_be_set_again)
{
    const struct heir rank = {.host = "n1"};
    const struct heir far_rank = {.host = "n2"};
    const struct heir container = {.host = "n1", .lacks_ini_files = true};
    const struct heir mpirun = {.host = "n1", .kind = PROCESS_MPIRUN};
    const struct {
        const char *name;
        struct heir heir;
        enum export_mark mark;
        bool from_named_files;
        bool stays;
    } cases[] = {
        {BUFFER, rank, .stays = false},
        {BUFFER, rank, .from_named_files = true, .stays = true},
        {BUFFER, far_rank, .from_named_files = true, .stays = false},
        {BUFFER, container, .stays = true},
        {BUFFER, {.host = "n2", .lacks_ini_files = true}, .stays = false},
        {EARLY, rank, MARK_HOST_ONLY, .stays = true},
        {EARLY, far_rank, MARK_HOST_ONLY, .stays = false},
        {EARLY, mpirun, MARK_HOST_ONLY, .stays = false},
        {EARLY, far_rank, MARK_EVERY_HOST, .stays = true},
        {EARLY, mpirun, MARK_EVERY_HOST, .stays = true},
        {"UCX_TLS", rank, .stays = false},
        {"UCX_TLS", mpirun, .stays = true},
        {"UCX_TLS", far_rank, .stays = false},
        {"PMIX_MCA_psec", rank, .stays = true},
        {"PMIX_MCA_psec", far_rank, .stays = false},
        {"PMIX_MCA_psec", mpirun, .stays = false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Environment) environment =
            exported(cases[i].name, cases[i].mark, cases[i].from_named_files);
        g_free(settle(environment, cases[i].heir));
        if ((environment_get(environment, cases[i].name) != NULL) != cases[i].stays)
            fail_msg("case %zu: %s %s", i, cases[i].name, cases[i].stays ? "is gone" : "stays");
        assert_int_equal(journal_is_exported(environment, cases[i].name), cases[i].stays);
    }
}

UNIT_TEST(an_export_holds_on_each_host_that_signed_it)
{
    static const char *const hosts[][2] = {{"n1", ""}, {"N2", ""}, {"n12", "btl_tcp_sndbuf"}};
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        g_autoptr(Environment) environment = exported(BUFFER, MARK_NONE, true);
        journal_sign_export(environment, "n1,n2", true);
        assert_undoes(environment, (struct heir){.host = hosts[i][0]}, hosts[i][1]);
        assert_int_equal(journal_has_export(environment), !*hosts[i][1]);
    }
}

UNIT_TEST(another_hosts_value_is_named_if_open_mpi_has_acted_on_it)
{
    g_autoptr(Environment) environment = exported(EARLY, MARK_HOST_ONLY, false);
    journal_change(environment, JOURNAL_TOOLS, BUFFER, "2");
    assert_undoes(environment, (struct heir){.host = "n2"}, "opal_signal(1) btl_tcp_sndbuf");
    assert_environment(environment, "");
}

/* MPI_Comm_spawn hands on the parent's OMPI_MCA_* variables, over what mpirun gives each rank. */
static void spawn(Environment *parent, Environment *child)
{
    inheritance_prepare_for_spawn(parent);
    g_autoptr(GPtrArray) names = environment_names(parent, "");
    for (guint i = 0; i < names->len; i++) {
        if (g_str_has_prefix(names->pdata[i], "OMPI_MCA_"))
            environment_set(child, names->pdata[i], environment_get(parent, names->pdata[i]));
    }
}

UNIT_TEST(a_spawned_rank_keeps_its_parents_export_only_on_the_same_host)
{
    g_autoptr(Environment) parent = exported(BUFFER, MARK_NONE, true);
    journal_change(parent, JOURNAL_TOOLS, "UCX_TLS", "rc");
    g_autoptr(Environment) near = environment_new_empty();
    g_autoptr(Environment) far = environment_new_empty();
    spawn(parent, near);
    spawn(parent, far);

    assert_undoes(near, (struct heir){.host = "n1"}, "");
    assert_true(journal_is_exported(near, BUFFER));
    assert_string_equal(environment_get(near, "UCX_TLS"), "rc");
    assert_undoes(far, (struct heir){.host = "n2"}, "btl_tcp_sndbuf");
    assert_environment(far, "");
}

UNIT_TEST(a_rank_with_no_exported_parameter_prepares_nothing_for_spawn)
{
    g_autoptr(Environment) parent = exported("UCX_TLS", MARK_NONE, true);
    g_autoptr(Environment) child = environment_new_empty();
    spawn(parent, child);
    assert_environment(child, "");
}

UNIT_TEST(mpirun_lets_a_tune_file_beat_an_export)
{
    write_file("--mca btl_tcp_sndbuf 2\n-x UCX_TLS=1\n", "tune");
    g_autoptr(Environment) environment = exported(BUFFER, MARK_NONE, true);
    journal_change(environment, JOURNAL_TOOLS, "OMPI_MCA_btl_tcp_rcvbuf", "1");
    journal_change(environment, JOURNAL_TOOLS, "UCX_TLS", "1");

    const struct heir mpirun = {.host = "n1", .kind = PROCESS_MPIRUN, .tune_file = "tune"};
    assert_undoes(environment, mpirun, "btl_tcp_sndbuf");
    assert_true(journal_is_exported(environment, "OMPI_MCA_btl_tcp_rcvbuf"));
    /* The variable is now the user's, so it must last on every host. */
    assert_undoes(environment, (struct heir){.host = "n2"}, "btl_tcp_rcvbuf");
    assert_environment(environment, "UCX_TLS=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(undoing_restores_what_was_set_replaced_or_removed),
        cmocka_unit_test(a_second_change_keeps_the_first_old_value),
        cmocka_unit_test(a_change_to_the_present_value_leaves_no_note),
        cmocka_unit_test(what_the_user_has_changed_since_stays),
        cmocka_unit_test(the_plugins_changes_are_undone_before_the_tools),
        cmocka_unit_test(every_note_has_a_name_that_launchers_pass_on),
        cmocka_unit_test(an_export_stays_only_where_it_holds_and_cannot_be_set_again),
        cmocka_unit_test(an_export_holds_on_each_host_that_signed_it),
        cmocka_unit_test(another_hosts_value_is_named_if_open_mpi_has_acted_on_it),
        cmocka_unit_test(a_spawned_rank_keeps_its_parents_export_only_on_the_same_host),
        cmocka_unit_test(a_rank_with_no_exported_parameter_prepares_nothing_for_spawn),
        TEST_IN_FOLDER(mpirun_lets_a_tune_file_beat_an_export),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
