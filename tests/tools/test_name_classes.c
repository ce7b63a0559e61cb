#include "host_match.h"
#include "inputs/proofs.h"
#include "support.h"

/* A bit for each pattern that matches. */
static guint class_of(const GArray *patterns, const char *name)
{
    struct host_name host;
    assert_true(host_name_init(&host, name));
    guint bits = 0;
    for (guint i = 0; i < patterns->len; i++)
        bits |= (guint)pattern_matches(g_array_index(patterns, struct span, i), &host) << i;
    return bits;
}

/* A bit for each class that is found. No class may come twice. */
static guint found_classes(const GArray *patterns)
{
    g_autoptr(GPtrArray) names = name_classes(patterns, &(gssize){G_MAXINT});
    guint classes = 0;
    for (guint i = 0; i < names->len; i++) {
        guint bit = 1U << class_of(patterns, names->pdata[i]);
        assert_false(classes & bit);
        classes |= bit;
    }
    return classes;
}

UNIT_TEST(every_name_is_of_a_class_that_was_found)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
        for (guint i = 0; i < 3; i++) {
            g_ptr_array_add(texts, random_pattern(random));
            g_array_append_vals(patterns, (struct span[]){span_of(texts->pdata[i])}, 1);
        }
        guint classes = found_classes(patterns);
        for (int i = 0; i < 200; i++) {
            g_autofree char *host = random_host(random);
            assert_true(*host == '.' || classes >> class_of(patterns, host) & 1);
        }
    }
}

UNIT_TEST(two_ranges_give_the_classes_that_their_numbers_do)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 500; round++) {
        int bounds[4];
        for (int i = 0; i < 4; i += 2) {
            bounds[i] = g_rand_int_range(random, 90, 130);
            bounds[i + 1] = bounds[i] + g_rand_int_range(random, 0, round % 2 ? 20 : 1200);
        }
        g_autofree char *first = g_strdup_printf("n[%d-%d]", bounds[0], bounds[1]);
        g_autofree char *second = g_strdup_printf("n[%d-%d]", bounds[2], bounds[3]);
        g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
        g_array_append_vals(patterns, (struct span[]){span_of(first), span_of(second)}, 2);
        guint expected = 0;
        for (int n = 0; n < 1400; n++)
            expected |=
                1U << ((n >= bounds[0] && n <= bounds[1]) + 2 * (n >= bounds[2] && n <= bounds[3]));
        assert_int_equal(found_classes(patterns), expected);
    }
}

UNIT_TEST(it_gives_up_when_the_budget_is_spent)
{
    g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_array_append_vals(patterns, (struct span[]){span_of("*a??????????????????????????????")}, 1);
    assert_null(name_classes(patterns, &(gssize){100000}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_is_of_a_class_that_was_found),
        cmocka_unit_test(two_ranges_give_the_classes_that_their_numbers_do),
        cmocka_unit_test(it_gives_up_when_the_budget_is_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
