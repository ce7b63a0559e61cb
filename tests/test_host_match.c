#include "format/evaluator.h"
#include "format/host_pattern.h"
#include "naive_match.h"
#include "support.h"

static bool matches(const char *header, const char *name)
{
    Host host = {.name = name};
    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    g_autoptr(Groups) none = groups_collect(NULL, 0);
    assert_true(groups_check_header(none, span_of(header), unreported));
    g_autoptr(Evaluator) evaluator = evaluator_new(none, &host);
    return evaluator_answer(evaluator, span_of(header)) == ANSWER_YES;
}

static void assert_each(const char *header, const char *names, bool expected)
{
    g_auto(GStrv) hosts = g_strsplit(names, " ", -1);
    for (char **host = hosts; *host; host++) {
        if (matches(header, *host) != expected)
            fail_msg("[%.80s] should %smatch %s", header, expected ? "" : "not ", *host);
    }
}

UNIT_TEST(headers_match_as_documented)
{
    static const char *const cases[][3] = {
        /* header, matches, does not match */
        {"head_node", "head_node HEAD_NODE head_node.example.org", "head_node1 xhead_node"},
        {"n1.example.org", "n1.example.org", "n1 n1xexample.org"},
        {"*.example.org", "n1.example.org", "n1"},
        {"n1.example", "n1.example", "n1.example.org"},
        {"c*", "c c01 C.x", "ac"},
        {"n??", "n01 nab.x", "n1 n001"},
        {"n[8-11]", "n8 n9 n10 n11", "n08 n7 n12 n011 n"},
        {"n[01-16,20]", "n01 n09 n16 n20", "n1 n17 n00 n020"},
        {"n[08-100]", "n08 n99 n100", "n8 n099 n101"},
        {"n[1, 3 - 4]", "n1 n3 n4", "n2"},
        {"n[12]", "n12", "n1 n2"},
        {"r[1-2]n[01-04]", "r1n01 r2n04", "r3n01 r1n1"},
        {"n[1-12][1-12]", "n11 n112 n1212", "n1 n1313"},
        {"n[1-1000000000]", "n1 n999999999 n1000000000", "n0 n1000000001 n01"},
        {"*[5,100-200]*0", "n150 n1000", "n15"},
        {"rack[a-d]", "racka RACKD", "racke rackab"},
        {"n[0-9A-F]", "n0 nf", "ng n10"},
        {"n[!a-c]", "nd n1", "na n"},
        {"a, b c,,d", "a b c d", "e"},
        {"gpu*, !gpu07", "gpu01", "gpu07 gpu07.example.org cpu01"},
        {"!gpu07, gpu*", "gpu01", "gpu07"},
        {"!login*, !head", "n1", "login1 head"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_each(cases[i][0], cases[i][1], true);
        assert_each(cases[i][0], cases[i][2], false);
    }
}

UNIT_TEST(bad_patterns_name_their_cause)
{
    static const char *const cases[][2] = {
        {"n[]", "empty"},
        {"n[1,]", "empty"},
        {"n[9-1]", "descending"},
        {"n[d-a]", "descending"},
        {"n[1-]", "open"},
        {"n[-4]", "open"},
        {"n[a-]", "open"},
        {"n[0-8/2]", "step"},
        {"n[0-8:2]", "step"},
        {"n[1", "unbalanced"},
        {"n1]", "unbalanced"},
        {"n[1[2]]", "no number"},
        {"n[1 2]", "no number"},
        {"n[a01-a16]", "mixes"},
        {"n{1..4}", "cannot stand"},
        {"a!b", "cannot stand"},
        {"! a", "no pattern follows"},
        {"n[1-1234567890123456789]", "18 digits"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
        diagnostics_enter_line(diagnostics, 1, cases[i][0]);
        g_autoptr(Groups) none = groups_collect(NULL, 0);
        assert_false(groups_check_header(none, span_of(cases[i][0]), diagnostics));
        const char *message = mca_params_diagnostics_get(diagnostics, 0)->message;
        if (!strstr(message, cases[i][1]))
            fail_msg("%s: expected '%s' in: %s", cases[i][0], cases[i][1], message);
    }
}

static char *repeat(const char *text, int times, const char *end)
{
    GString *out = g_string_new(NULL);
    while (times-- > 0)
        g_string_append(out, text);
    return g_string_free(g_string_append(out, end), FALSE);
}

UNIT_TEST(hard_patterns_get_the_right_answer)
{
    g_autofree char *stars = repeat("*a", 120, "*b?");
    g_autofree char *with_b = repeat("a", 250, "bc");
    g_autofree char *late_b = repeat("a", 250, "bcc");
    assert_true(matches(stars, with_b));
    assert_false(matches(stars, late_b));

    g_autofree char *ranges = repeat("*[1-999999999999999999]", PATTERN_NUMBERS_MAX, "x");
    g_autofree char *digits = repeat("1", HOST_NAME_BYTES_MAX - 1, "x");
    assert_true(matches(ranges, digits));

    g_autofree char *classes = repeat("*[!a]", HOST_NAME_BYTES_MAX, "*");
    g_autofree char *too_many = repeat("*[!a]", 100000, "");
    assert_true(matches(classes, digits));
    assert_false(matches(too_many, digits));
}

UNIT_TEST(long_lists_get_the_right_answer)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) numbers = g_string_new("n[0");
    for (int i = 1; i <= 5000; i++) {
        g_string_append_printf(names, "n%d,", 2 * i);
        g_string_append_printf(numbers, ",%d", 2 * i);
    }
    g_string_append_c(numbers, ']');
    const char *const headers[] = {names->str, numbers->str};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        assert_each(headers[i], "n2 n5000 n10000", true);
        assert_each(headers[i], "n1 n9999 n02 n10002", false);
    }
}

UNIT_TEST(the_matcher_agrees_with_a_naive_model)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int matched = 0;
    for (int round = 0; round < 100000; round++) {
        g_autofree char *pattern = random_pattern(random);
        g_autofree char *host = random_host(random);
        bool expected = naive_matches(pattern, host);
        assert_each(pattern, host, expected);
        matched += expected;
    }
    assert_true(5000 <= matched && matched <= 50000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_match_as_documented),
        cmocka_unit_test(bad_patterns_name_their_cause),
        cmocka_unit_test(hard_patterns_get_the_right_answer),
        cmocka_unit_test(long_lists_get_the_right_answer),
        cmocka_unit_test(the_matcher_agrees_with_a_naive_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
