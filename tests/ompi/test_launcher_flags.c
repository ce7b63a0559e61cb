#include "ompi/launcher_flags.h"
#include "support.h"

/* Each flag becomes "option argument value@program", with a '!' if it is read first. */
static void assert_flags(const char *line, Release release, const char *expected)
{
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    g_autoptr(LauncherFlags) flags = launcher_flags_among(arguments, release);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flags->all->pdata[i];
        g_autofree char *words = g_strjoin(" ", flag->option, flag->argument, flag->value, NULL);
        g_string_append_printf(found, "%s%s%s", i ? ", " : "", words,
                               flag->is_read_first ? "!" : "");
        if (flag->program != WHOLE_JOB)
            g_string_append_printf(found, "@%d", flag->program);
    }
    assert_string_equal(found->str, expected);
}

static void flags_end_at_each_programs_name(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"prog -x A", ""},
        {"-np 2 prog -x A --tune t", "np 2"},
        {"--oversubscribe prog -x A", "oversubscribe"},
        {"-tag-output prog -x A", "tag-output"},
        {"--tune=a=b prog -x A", "tune a=b"},
        {"--bind-to core --display map -x A prog", "bind-to core, display map, x A"},
        {"--unknown-switch -x A prog -x B", "unknown-switch, x A"},
        {"--report-pid - -x A prog", "report-pid -, x A"},
        {"-mca key -1 -x \"A\" prog", "mca key -1, x A"},
        {"--prepend-env A[:] b -x C prog", "prepend-env A[:], x C"},
        {"-x A -- -x B", "x A"},
        {"-x A one -x B : -x C two -x D", "x A@0, x C@1"},
        {"one -- b : : -x C two", "x C@1"},
        {"--mca key", "mca key"},
        {"-x", "x"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_flags(cases[i][0], release_of("4.1"), cases[i][1]);
        assert_flags(cases[i][0], release_of("5.0"), cases[i][1]);
    }
}

static void the_series_differ_in_their_switches(G_GNUC_UNUSED void **state)
{
    assert_flags("--display-topo 0 -x A prog", release_of("4.1"), "display-topo");
    assert_flags("--display-topo 0 -x A prog", release_of("5.0"), "display-topo 0, x A");
    assert_flags("--oversub prog -x A", release_of("5.0"), "oversub");
}

static void prrte_takes_the_start_of_an_options_name(G_GNUC_UNUSED void **state)
{
    assert_flags("--mc a b --tu=t --am u --pers ompi -p prog", release_of("5.0"),
                 "mca a b, tune t, tune u, personality ompi, p");
    assert_flags("--pmixm gds hash --prefix /opt prog", release_of("5.0"),
                 "pmixmca gds hash, prefix /opt");
    assert_flags("--am u prog", release_of("4.1"), "am u");
}

static void mpirun_takes_some_of_a_programs_arguments(G_GNUC_UNUSED void **state)
{
    assert_flags("one -mca btl tcp : two -mca pml ob1", release_of("4.1"), "mca btl tcp");
    assert_flags("prog --mca btl tcp -mca gds hash", release_of("5.0"), "");
    assert_flags("prog --mca gds hash --mca mca_base_verbose 1", release_of("5.0"),
                 "mca gds hash!, mca mca_base_verbose 1!");
    assert_flags("prog --prtemca a b -- --prtemca c d", release_of("5.0"), "prtemca a b!");
}

static void a_parameter_holds_for_one_program_or_for_all(G_GNUC_UNUSED void **state)
{
    const char *line = "--gmca a b one : --mca c d two";
    assert_flags(line, release_of("4.1"), "gmca a b, mca c d@1");
    assert_flags(line, release_of("5.0"), "gmca a b@0, mca c d");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_end_at_each_programs_name),
        cmocka_unit_test(the_series_differ_in_their_switches),
        cmocka_unit_test(prrte_takes_the_start_of_an_options_name),
        cmocka_unit_test(mpirun_takes_some_of_a_programs_arguments),
        cmocka_unit_test(a_parameter_holds_for_one_program_or_for_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
