/* How a rank tells mpirun's copies of flat files from what the user gave. */
#include "handoff/notes.h"
#include "support.h"

#include <stdlib.h>

#define KEY "btl_tcp_sndbuf"
#define SYSTEM_FILE "prefix/etc/" SYSTEM_CONF_NAME
#define USER_FILE "home/" USER_CONF_NAME
#define PATHS "HOME=home OMPIHOME=prefix "
/* What a stock mpirun adds when it has copied both files. */
#define COPIED PATHS USER_FILE_COPIED "=1 " SYSTEM_FILE_COPIED "=1 "

static const struct ompi_build build = {"5.0.11", "prefix/etc", .reads_home = true};

/* The notes go into the environment of the process, so each mpirun starts from a clean one. */
static LauncherFlags *start_mpirun(const char *variables, const char *command_line)
{
    clearenv();
    g_autoptr(Environment) environment = environment_of(variables);
    environment_commit(environment);
    g_auto(GStrv) arguments = g_strsplit(command_line, " ", -1);
    return launcher_flags_among(arguments, release_of(build.version));
}

static Environment *start_rank(const char *variables)
{
    Environment *environment = environment_capture();
    set_variables(environment, variables);
    return environment;
}

/* An mpirun whose PMIx plug-in notes the system file, and one of its ranks. */
static Environment *rank_with_notes(const char *variables, const char *command_line, int rank)
{
    g_autoptr(LauncherFlags) flags = start_mpirun(variables, command_line);
    g_autoptr(OtherSources) none = other_sources_new(release_of(build.version));
    note_open_mpi_copies(&build, none, flags, ANY_RELEASE);
    g_autofree char *added = g_strdup_printf(COPIED "OMPI_COMM_WORLD_RANK=%d", rank);
    Environment *environment = start_rank(added);
    environment_set(environment, "OMPI_APP_CTX_NUM_PROCS", "2 1");
    return environment;
}

/* Says to what a rank credits KEY's variable, as "LEVEL value", and where a file has it ":LINE". */
static void assert_traced(const Environment *environment, const char *value, const char *expected)
{
    static const char *const levels[] = {
        [LEVEL_SYSTEM_FILE] = "system", [LEVEL_USER_FILE] = "user", [LEVEL_ENVIRONMENT] = "given"};
    struct flat_paths paths;
    flat_paths_init(&paths, build.sysconfdir, NULL, NULL);
    struct mpirun_copies *copies =
        mpirun_copies_new(environment, &paths, release_of(build.version));
    struct other_value traced = {KEY, value, .origin = {.level = LEVEL_ENVIRONMENT}};
    mpirun_copies_set_origin(copies, &traced);
    g_autoptr(GString) found = g_string_new(NULL);
    g_string_printf(found, "%s %s", levels[traced.origin.level], traced.value);
    if (traced.file)
        g_string_append_printf(found, ":%u", traced.line);
    if (traced.origin.unseen)
        g_string_append(found, " unseen");
    mpirun_copies_free(copies);
    flat_paths_clear(&paths);
    assert_string_equal(found->str, expected);
}

UNIT_TEST(without_notes_a_copy_is_known_by_its_value)
{
    write_file("# A comment\r\n" KEY " = 1\r\n", SYSTEM_FILE);
    g_autoptr(Environment) copied = environment_of(COPIED);
    assert_traced(copied, "1", "system 1:2");
    assert_traced(copied, "1\r", "system 1:2");
    assert_traced(copied, "2", "given 2");

    g_autoptr(Environment) not_copied = environment_of(PATHS);
    assert_traced(not_copied, "1", "given 1");
}

UNIT_TEST(without_notes_a_variable_before_the_first_mark_is_the_users)
{
    write_file(KEY " = 1\n", SYSTEM_FILE);
    g_autoptr(Environment) in_order = environment_of("OMPI_MCA_" KEY "=1 " COPIED);
    assert_traced(in_order, "1", "given 1");

    g_autoptr(Environment) shuffled =
        environment_of("OMPI_MCA_" KEY "=1 " USER_FILE_COPIED "=1 " PATHS SYSTEM_FILE_COPIED "=1");
    assert_traced(shuffled, "1", "system 1:1");
}

UNIT_TEST(the_users_file_wins_though_mpirun_wrote_the_systems_value_over_it)
{
    write_file(KEY " = 1\n", SYSTEM_FILE);
    write_file("\n\n" KEY " = 2\n", USER_FILE);
    g_autoptr(Environment) environment = environment_of(COPIED);
    assert_traced(environment, "1", "user 2:3 unseen");
    assert_traced(environment, "2", "user 2:3");
    assert_traced(environment, "3", "given 3");
}

UNIT_TEST(a_note_tells_a_copy_from_the_same_value_given_by_the_user)
{
    static const char *const cases[][3] = {
        {PATHS, "prog", "system 1:1"},
        {PATHS, "--mca " KEY " 2 prog", "system 1:1"},
        {PATHS, "prog -x OMPI_MCA_" KEY "=1", "system 1:1"},
        {PATHS, "--mca " KEY " 1 prog", "given 1"},
        {PATHS, "-x OMPI_MCA_" KEY "=1 prog", "given 1"},
        {PATHS "OMPI_MCA_" KEY "=1", "prog", "given 1"},
    };
    write_file(KEY " = 1\n", SYSTEM_FILE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Environment) rank = rank_with_notes(cases[i][0], cases[i][1], 0);
        assert_traced(rank, "1", cases[i][2]);
    }
}

UNIT_TEST(a_flag_of_one_program_counts_only_in_its_ranks)
{
    write_file(KEY " = 1\n", SYSTEM_FILE);
    for (int number = 0; number < 3; number++) {
        g_autoptr(Environment) rank =
            rank_with_notes(PATHS, "-n 2 one : -x OMPI_MCA_" KEY "=1 -n 1 two", number);
        assert_traced(rank, "1", number < 2 ? "system 1:1" : "given 1");
    }
}

UNIT_TEST(a_noted_copy_is_the_systems_on_a_host_whose_file_differs)
{
    write_file(KEY " = 1\n", SYSTEM_FILE);
    g_autoptr(Environment) rank = rank_with_notes(PATHS, "prog", 0);
    write_file(KEY " = 2\n", SYSTEM_FILE);
    assert_traced(rank, "1", "system 1");
    assert_traced(rank, "2", "given 2");
}

UNIT_TEST(mpirun_notes_nothing_where_it_copies_nothing)
{
    write_file(KEY " = 1\n", SYSTEM_FILE);
    g_autoptr(LauncherFlags) flags = start_mpirun("HOME=home", "prog");
    g_autoptr(OtherSources) none = other_sources_new(release_of(build.version));
    note_open_mpi_copies(&build, none, flags, ANY_RELEASE);
    g_autoptr(Environment) rank = start_rank("");
    assert_environment(rank, "HOME=home");
}

/* A daemon of an mpirun whose system file gives one of PRRTE's keys this value. */
static Environment *daemon_with_notes(const char *value, const char *command_line)
{
    g_autoptr(LauncherFlags) flags = start_mpirun(PATHS, command_line);
    g_autoptr(OtherSources) sources = other_sources_new(release_of(build.version));
    other_sources_add(sources, &(struct other_value){"plm_ssh_agent", value, "system", 1,
                                                     .origin = {.level = LEVEL_SYSTEM_FILE}});
    note_launcher_copies(sources, flags);
    return environment_capture();
}

UNIT_TEST(a_daemon_knows_the_system_files_value_unless_a_flag_repeats_it)
{
    g_autoptr(Environment) plain = daemon_with_notes("rsh", "prog");
    assert_true(mpirun_noted_copy(plain, "plm_ssh_agent", "rsh"));
    assert_false(mpirun_noted_copy(plain, "plm_ssh_agent", "ssh"));
    assert_false(mpirun_noted_copy(plain, "plm_ssh_args", "rsh"));

    g_autoptr(Environment) repeated = daemon_with_notes("rsh", "--prtemca plm_ssh_agent rsh prog");
    assert_false(mpirun_noted_copy(repeated, "plm_ssh_agent", "rsh"));
}

UNIT_TEST(a_note_holds_nothing_that_a_shell_would_change)
{
    const char *value = "ssh -F \"$HOME\"/`id`\\!";
    g_autoptr(Environment) environment = daemon_with_notes(value, "prog");
    const char *note = environment_get(environment, LAUNCHER_COPY_PREFIX "plm_ssh_agent");
    assert_null(strpbrk(note, "\"$`\\!"));
    assert_true(mpirun_noted_copy(environment, "plm_ssh_agent", value));
}

UNIT_TEST(a_withdrawn_note_is_overwritten_and_never_made)
{
    environment_free(daemon_with_notes("rsh", "prog"));
    note_no_copy("plm_ssh_agent");
    note_no_copy("plm_ssh_args");
    g_autoptr(Environment) environment = environment_capture();
    assert_false(mpirun_noted_copy(environment, "plm_ssh_agent", "rsh"));
    assert_non_null(environment_get(environment, LAUNCHER_COPY_PREFIX "plm_ssh_agent"));
    assert_null(environment_get(environment, LAUNCHER_COPY_PREFIX "plm_ssh_args"));
}

UNIT_TEST(our_own_parameters_come_back_from_under_pmixs_prefix)
{
    g_autoptr(Environment) environment =
        environment_of("PMIX_MCA_mca_base_ini_report=1 PMIX_MCA_gds=hash");
    g_autoptr(OtherSources) sources = other_sources_new(release_of(build.version));
    mpirun_copies_add_own_parameters(sources, environment);
    assert_int_equal(sources->all->len, 0);

    environment_set(environment, USER_FILE_COPIED, "1");
    mpirun_copies_add_own_parameters(sources, environment);
    assert_int_equal(sources->all->len, 1);
    const struct other_assignment *added = sources->all->pdata[0];
    assert_string_equal(added->assignment->key, "mca_base_ini_report");
    assert_int_equal(added->origin.level, LEVEL_USER_FILE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(without_notes_a_copy_is_known_by_its_value),
        TEST_IN_FOLDER(without_notes_a_variable_before_the_first_mark_is_the_users),
        TEST_IN_FOLDER(the_users_file_wins_though_mpirun_wrote_the_systems_value_over_it),
        TEST_IN_FOLDER(a_note_tells_a_copy_from_the_same_value_given_by_the_user),
        TEST_IN_FOLDER(a_flag_of_one_program_counts_only_in_its_ranks),
        TEST_IN_FOLDER(a_noted_copy_is_the_systems_on_a_host_whose_file_differs),
        TEST_IN_FOLDER(mpirun_notes_nothing_where_it_copies_nothing),
        TEST_IN_FOLDER(a_daemon_knows_the_system_files_value_unless_a_flag_repeats_it),
        TEST_IN_FOLDER(a_note_holds_nothing_that_a_shell_would_change),
        TEST_IN_FOLDER(a_withdrawn_note_is_overwritten_and_never_made),
        cmocka_unit_test(our_own_parameters_come_back_from_under_pmixs_prefix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
