#include "sources/launcher_words.h"
#include "support.h"

static char **flags_in(const char *line, enum ompi_series series)
{
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    return launcher_words_among(arguments, series);
}

static void assert_words(char **words, const char *expected)
{
    g_autofree char *joined = g_strjoinv(" ", words);
    g_strfreev(words);
    assert_string_equal(joined, expected);
}

static void flags_end_at_each_programs_name(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"prog -x A", ""},
        {"-np 2 prog -x A --tune t", "-np 2"},
        {"--oversubscribe prog -x A", "--oversubscribe"},
        {"-tag-output prog -x A", "-tag-output"},
        {"--map-by=node prog -x A", "--map-by=node"},
        {"--unknown-switch -x A prog -x B", "--unknown-switch -x A"},
        {"--mca key -1 -x A prog", "--mca key -1 -x A"},
        {"--prepend-env A[:] b -x C prog", "--prepend-env A[:] b -x C"},
        {"-x A -- -x B", "-x A"},
        {"-x A one -x B : -x C two -x D", "-x A : -x C"},
        {"one -- b : : -x C two", ": -x C"},
        {"--mca key", "--mca key"},
        {"-x", "-x"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_words(flags_in(cases[i][0], OMPI_4), cases[i][1]);
        assert_words(flags_in(cases[i][0], OMPI_5), cases[i][1]);
    }
}

static void mpirun_takes_some_of_a_programs_arguments(G_GNUC_UNUSED void **state)
{
    assert_words(flags_in("prog -mca btl tcp", OMPI_4), "-mca btl tcp");
    assert_words(flags_in("prog --mca btl tcp -mca gds hash", OMPI_5), "");
    assert_words(flags_in("prog --mca gds hash --mca mca_base_verbose 1", OMPI_5),
                 "--mca gds hash --mca mca_base_verbose 1");
    assert_words(flags_in("prog --prtemca a b -- --prtemca c d", OMPI_5), "--prtemca a b");
}

static void a_flag_holds_for_one_program_or_for_all(G_GNUC_UNUSED void **state)
{
    g_auto(GStrv) flags = flags_in("-x A one : two : --mca b c --gmca d e three :", OMPI_5);
    assert_int_equal(launcher_words_count_programs(flags), 3);
    assert_words(launcher_words_for_program(flags, NO_PROGRAM), "--mca b c");
    assert_words(launcher_words_for_program(flags, 0), "-x A --mca b c");
    assert_words(launcher_words_for_program(flags, 1), "--mca b c");
    assert_words(launcher_words_for_program(flags, 2), "--mca b c --gmca d e");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_end_at_each_programs_name),
        cmocka_unit_test(mpirun_takes_some_of_a_programs_arguments),
        cmocka_unit_test(a_flag_holds_for_one_program_or_for_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
