#include "base/file.h"
#include "ini_parser.h"
#include "support.h"

UNIT_TEST(lines_are_read_as_people_write_them)
{
    static const char *const cases[][2] = {
        {"a = 1", "a=1"},
        {"\xef\xbb\xbf"
         "a = 1\r\nb = 2\r\n",
         "a=1|b=2"},
        {"a = 1\n\xef\xbb\xbf[h]\nb = 2", "a=1|b=2"},
        {"a = 1\n    b = 2\n\t[h]\n\tc\t=\t3\t\n", "a=1|b=2|c=3"},
        {"# a = 1\n; b = 2\n// c = 3\n  # d = 4\n", ""},
        {"# caf\xe9 \xc2\xa0 \x01 x\ry\na = 1 # \xff", "a=1"},
        {"a = 1 # one\nb = 2 ; two\nc = A=1;B=2\nd=x#y", "a=1|b=2|c=A=1;B=2|d=x#y"},
        {"[h] # [other]\na = 1\n[other] ; [h]\nb = 2", "a=1"},
        {"a = 1\n\f\nb = 2", "a=1|b=2"},
        {"btl_tcp_if_include = \"eth0, ib0\"\nopal_btl = ' tcp , self'\nenv.X_if_include = 'a, b'",
         "btl_tcp_if_include=eth0,ib0|env.X_if_include=a, b|opal_btl=tcp,self"},
        {"a = b = c", "a=b = c"},
        {"a:b.c-d = http://x", "a:b.c-d=http://x"},
        {"a = \"x # y; z\" # c\nb = ' x, y '", "a=x # y; z|b= x, y "},
        {"a = \"x\" \"y\"\nb = \"x\",\"y\"\nc = it's", "a=\"x\" \"y\"|b=\"x\",\"y\"|c=it's"},
        {"a = eth0 , ib0,\tmyri0", "a=eth0,ib0,myri0"},
        {"env.A = x, y\nENV.b = 1", "env.A=x, y|env.b=1"},
        {"OMPI_MCA_BTL_TCP_Links = 2\nompi_mca_x = 1", "btl_tcp_links=2|x=1"},
        {"BTL_TCP_Bandwidth_enP1s0 = 1Gbps", "btl_tcp_bandwidth_enP1s0=1000"},
        {"accelerator_rocm_memcpyd2h_limit = 1", "accelerator_rocm_memcpyD2H_limit=1"},
        {"a =\nb = # none\nc = \"\"", "a=|b=|c="},
        {"a = \"unset\"\nb = 1\nb = UNSET\nc = unsettled", "a=unset|c=unsettled"},
        {"env.A = \u06cc\u200c\u062e", "env.A=\u06cc\u200c\u062e"},
        {"a = x[1]\nexport = 1", "a=x[1]|export=1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_resolves(cases[i][0], "h", cases[i][1]);
}

static struct mca_params_diagnostics *check(struct bytes text)
{
    g_autoptr(File) file = mca_params_file_from_text("test.ini", text.data, text.size);
    return mca_params_file_check(file);
}

UNIT_TEST(faults_name_their_place_and_cause)
{
    static const struct {
        struct bytes text;
        const char *expected;
    } cases[] = {
        {BYTES("\xff\xfe"
               "a\0=\0"),
         ":1:1: the file is in UTF-16"},
        {BYTES("#\0 \0x\0\n\0"), ":1:1: the file is in UTF-16"},
        {BYTES("\0a\0=\0"
               "1"),
         ":1:1: the file is in UTF-16"},
        {BYTES("ab = 1\0"
               "2"),
         ":1:7: NUL byte"},
        {BYTES("a = 1\rb = 2\r"), ":1:6: a bare CR"},
        {BYTES("# comment\ra = 1\r"), ":1:10: a bare CR"},
        {BYTES("a = 1 # comment\r[x]\r"), ":1:16: a bare CR"},
        {BYTES("a\xc2\xa0= 1"), ":1:2: no-break space"},
        {BYTES("a = \"x\xc2\xa0\""), ":1:7: no-break space"},
        {BYTES("a = x\xe2\x80\x8b"), ":1:6: invisible character (U+200B)"},
        {BYTES("a = \x1b[31m"), ":1:5: control character"},
        {BYTES("a = 2\xb5s"), ":1:6: byte 0xB5 is not UTF-8"},
        {BYTES("a = \xe2\x80\x9cx\xe2\x80\x9d"), ":1:5: the value starts with a curly quote"},
        {BYTES("a = \"x # y"), ":1:5: the quote is never closed"},
        {BYTES("\n  words"), ":2:3: expected 'key = value'"},
        {BYTES("words # a = 1"), ":1:1: expected 'key = value'"},
        {BYTES("\v# a = 1"), ":1:1: control character"},
        {BYTES("gpu01: # hosts"), ":1:1: ':' does not start a section; write '[gpu01]'"},
        {BYTES("= 1"), ":1:1: no parameter name"},
        {BYTES("a b = 1"), ":1:1: 'a b' is no parameter name"},
        {BYTES("env.A-B = 1"), ":1:5: 'A-B' is no name for an environment variable"},
        {BYTES("[h"), ":1:1: the header has no closing ']'"},
        {BYTES("[n[1-4]"), ":1:1: the header has no closing ']'"},
        {BYTES("h]"), ":1:1: the header has no opening '['"},
        {BYTES("[h] a = 1"), ":1:5: 'a = 1' follows"},
        {BYTES("[ ]"), ":1:2: the header names no host"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Diagnostics) diagnostics = check(cases[i].text);
        assert_int_equal(mca_params_diagnostics_count(diagnostics), 1);
        g_autofree char *text = diagnostic_to_string(mca_params_diagnostics_get(diagnostics, 0));
        if (!strstr(text, cases[i].expected))
            fail_msg("expected '%s' in: %s", cases[i].expected, text);
    }
}

UNIT_TEST(foreign_lines_show_the_corrected_line)
{
    static const struct {
        struct bytes text;
        const char *corrected;
        bool fixable;
    } cases[] = {
        {BYTES("btl: tcp,self # c"), "btl = tcp,self", true},
        {BYTES("btl_tcp_bandwidth: eth0=1"), "btl_tcp_bandwidth = eth0=1", true},
        {BYTES("btl : tcp"), "btl = tcp", true},
        {BYTES("export OMPI_MCA_btl=\"tcp,self\""), "btl = \"tcp,self\"", true},
        {BYTES("export btl=tcp"), "btl = tcp", true},
        {BYTES("export UCX_TLS=rc"), "env.UCX_TLS = rc", true},
        {BYTES("--mca btl ^ofi"), "btl = ^ofi", true},
        {BYTES("-mca btl_tcp_latency eth0=1"), "btl_tcp_latency = eth0=1", true},
        {BYTES("--prtemca prte_if_include eth0"), "prte_if_include = eth0", true},
        {BYTES("--pmixmca gds hash"), "gds = hash", true},
        {BYTES("-x FOO=a=b"), "env.FOO = a=b", true},
        {BYTES("export http_proxy=x"), "env.http_proxy = x", true},
        {BYTES("export mpi_home=/opt"), "mpi_home = /opt", false},
        {BYTES("gpu01: btl=tcp"), "gpu01 = btl=tcp", false},
        {BYTES("btl: [tcp, self]"), "btl = [tcp, self]", false},
        {BYTES("-x FOO"), "env.FOO = VALUE", false},
        {BYTES("export PATH=$PATH:/opt"), "env.PATH = $PATH:/opt", false},
        {BYTES("--mca a 1 --mca b 2"), "a = 1 --mca b 2", false},
        {BYTES("--mca a unset"), "a = unset", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Diagnostics) diagnostics = check(cases[i].text);
        const struct mca_params_diagnostic *fault = mca_params_diagnostics_get(diagnostics, 0);
        g_autofree char *hint = g_strdup_printf("write '%s'", cases[i].corrected);
        assert_string_equal(fault->rule, "foreign-syntax");
        assert_string_equal(fault->hint, hint);
        assert_string_equal(fault->fix ? fault->fix : "",
                            cases[i].fixable ? cases[i].corrected : "");
    }
}

UNIT_TEST(one_check_finds_every_fault)
{
    g_autoptr(Diagnostics) diagnostics = check(
        (struct bytes)BYTES("x\n[a[2-1], b[1-]]\nbtl_tcp_bandwidth = a=10G,b=x,a=1\n[ok]\ny"));
    g_autoptr(GString) places = g_string_new(NULL);
    const struct mca_params_diagnostic *fault;
    for (size_t i = 0; (fault = mca_params_diagnostics_get(diagnostics, i)); i++)
        g_string_append_printf(places, "%u:%u ", fault->line, fault->column);
    assert_string_equal(places->str, "1:1 2:4 2:12 3:23 3:29 3:31 5:1 ");
}

/* inih holds 200 bytes at a time; try every length around that. */
UNIT_TEST(nothing_is_cut_short)
{
    for (size_t length = 150; length < 620; length++) {
        g_autofree char *word = g_strnfill(length, 'x');
        g_autofree char *gap = g_strnfill(length, ' ');
        g_autofree char *text =
            g_strdup_printf("#%s b = 2\n%s = %s\nc%s=%s3", word, word, word, gap, gap);
        g_autofree char *expected = g_strdup_printf("c=3|%s=%s", word, word);
        assert_resolves(text, "h", expected);
    }
}

UNIT_TEST(the_limits_are_exact)
{
    g_autofree char *value = g_strnfill(LINE_BYTES_MAX - 2, 'x');
    g_autofree char *longest = g_strconcat("\na=", value, "\r\n", NULL);
    g_autofree char *too_long = g_strconcat("[other]\nab=", value, "\n", NULL);
    g_autofree char *expected = g_strconcat("a=", value, NULL);
    assert_resolves(longest, "h", expected);
    assert_resolves(too_long, "h", "2:1 limit");

    g_autofree char *blank = g_strnfill(FILE_BYTES_MAX + 1, ' ');
    for (size_t i = 0; i < FILE_BYTES_MAX; i += 1000)
        blank[i] = '\n';
    assert_resolves(blank, "h", "0:1 limit");
    assert_resolves(blank + 1, "h", "");
}

UNIT_TEST(quoted_values_read_back_the_same)
{
    static const char *const pieces[] = {"a", " ", "#", ";", ",", "\"", "'", "=", "unset", "\t"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int written = 0;
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) value = g_string_new(NULL);
        for (int left = round % 6; left > 0; left--)
            g_string_append(value, PICK(random, pieces));
        g_autofree char *quoted = ini_quote_value("k", value->str);
        if (!quoted) {
            assert_true(strchr(value->str, '"') && strchr(value->str, '\''));
            continue;
        }
        g_autofree char *text = g_strconcat("k = ", quoted, NULL);
        g_autofree char *expected = g_strconcat("k=", value->str, NULL);
        assert_resolves(text, "h", expected);
        written++;
    }
    assert_true(written > 4900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_read_as_people_write_them),
        cmocka_unit_test(faults_name_their_place_and_cause),
        cmocka_unit_test(foreign_lines_show_the_corrected_line),
        cmocka_unit_test(one_check_finds_every_fault),
        cmocka_unit_test(nothing_is_cut_short),
        cmocka_unit_test(the_limits_are_exact),
        cmocka_unit_test(quoted_values_read_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
