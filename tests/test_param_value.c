#include "support.h"

#include <mca-params/mca-params.h>
#include <string.h>

#define BANDWIDTH MCA_PARAMS_BANDWIDTH
#define LATENCY MCA_PARAMS_LATENCY

UNIT_TEST(values_give_each_interface_its_number)
{
    static const struct {
        enum mca_params_quantity quantity;
        const char *text;
        const char *interface;
        long long expected; /* -1 for none */
    } cases[] = {
        {BANDWIDTH, "1000", NULL, 1000},
        {BANDWIDTH, "1000", "eth0", 1000},
        {BANDWIDTH, "0", NULL, 0},
        {BANDWIDTH, "", NULL, -1},
        {BANDWIDTH, "eth0=1000,ib0=2000", "ib0", 2000},
        {BANDWIDTH, "eth0=1000,ib0=2000", "eth1", -1},
        {BANDWIDTH, "eth0=1000,ib0=2000", NULL, -1},
        {BANDWIDTH, "500, ib0 = 2000,", "ib0", 2000},
        {BANDWIDTH, "500, ib0 = 2000", "IB0", 500},
        {BANDWIDTH, "p3p1.321=1,eth0:1=2,mlx5_0:1=3,br-x=4", "mlx5_0:1", 3},
        {BANDWIDTH, "2.5Gbps", NULL, 2500},
        {BANDWIDTH, "0.001 Gb/s", NULL, 1},
        {BANDWIDTH, "100Gbit/s", NULL, 100000},
        {BANDWIDTH, "10gbps", NULL, 10000},
        {BANDWIDTH, "7Mbps", NULL, 7},
        {BANDWIDTH, "7Mb/s", NULL, 7},
        {BANDWIDTH, "7.0Mbit/s", NULL, 7},
        {BANDWIDTH, "4294967295", NULL, 4294967295},
        {LATENCY, "2us", NULL, 2},
        {LATENCY, "2\u00b5s", NULL, 2},
        {LATENCY, "2\u03bcs", NULL, 2},
        {LATENCY, "ib0=0.25ms", "ib0", 250},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct mca_params_link_value *value =
            mca_params_link_value_parse(cases[i].quantity, cases[i].text);
        uint32_t number = 0;
        bool found = mca_params_link_value_lookup(value, cases[i].interface, &number);
        assert_null(mca_params_link_value_error(value));
        assert_int_equal(found ? (long long)number : -1, cases[i].expected);
        mca_params_link_value_free(value);
    }
}

UNIT_TEST(bad_values_say_what_to_write)
{
    static const struct {
        enum mca_params_quantity quantity;
        unsigned column;
        const char *text;
        const char *expected;
    } cases[] = {
        {BANDWIDTH, 1, "10G", "write '10Gbps'"},
        {BANDWIDTH, 5, "ib0=100M", "write '100Mbps'"},
        {BANDWIDTH, 1, "10GB/s", "write '80Gbps'"},
        {BANDWIDTH, 1, "10GBps", "counts bytes"},
        {BANDWIDTH, 1, "010", "write '10'"},
        {BANDWIDTH, 1, "1.000", "write '1' or '1000'"},
        {BANDWIDTH, 8, "eth0=1,000", "may only come first"},
        {BANDWIDTH, 8, "eth0=1,eth0=2", "named twice"},
        {BANDWIDTH, 8, "eth0=1 ib0=2", "with commas"},
        {BANDWIDTH, 1, "1.5", "not a whole number"},
        {BANDWIDTH, 1, "4294967296", "more than 4294967295"},
        {BANDWIDTH, 1, "4294968Gbps", "more than 4294967295"},
        {BANDWIDTH, 1, "18446744073709551617", "more than 4294967295"},
        {BANDWIDTH, 1, "-1", "expected a number"},
        {BANDWIDTH, 6, "eth0=", "expected a number"},
        {BANDWIDTH, 1, "=5", "no interface name"},
        {BANDWIDTH, 1, "eth*=5", "no interface name"},
        {BANDWIDTH, 2, "0x10", "no unit"},
        {BANDWIDTH, 2, "2us", "no unit of bandwidth"},
        {LATENCY, 2, "2Gbps", "no unit of latency"},
        {LATENCY, 1, "0.5us", "not a whole number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct mca_params_link_value *value =
            mca_params_link_value_parse(cases[i].quantity, cases[i].text);
        const struct mca_params_diagnostic *error = mca_params_link_value_error(value);
        assert_non_null(error);
        g_autofree char *said = g_strconcat(error->message, "; ", error->hint, NULL);
        if (!strstr(said, cases[i].expected) || error->column != cases[i].column)
            fail_msg("%s gives, at column %u: %s", cases[i].text, error->column, said);
        assert_false(mca_params_link_value_lookup(value, "eth0", &(uint32_t){0}));
        mca_params_link_value_free(value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_give_each_interface_its_number),
        cmocka_unit_test(bad_values_say_what_to_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
