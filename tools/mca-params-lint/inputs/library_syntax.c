/* Turns the words with which ucx_info and fi_info describe a value into a regular expression. */
#include "libraries.h"

#define REAL "[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?"
#define SWITCH "y|yes|on|1|n|no|off|0"

/*
 * The first row whose words start the syntax counts. UCX reads only two letters of a unit.
 */
static const char *const patterns[][2] = {
    {"<y|n>", SWITCH},
    {"<yes|no|try>", SWITCH "|try|maybe"},
    {"<on|off|auto>", SWITCH "|try|maybe|auto"},
    {"<", SWITCH "|try|maybe|auto|2"},
    {"unsigned long:", "[-+]?\\d+|inf|auto"},
    {"unsigned long", "[-+]?\\d+"},
    {"unsigned", "[-+]?\\d+|inf"},
    {"integer", "[-+]?(\\d+|0x[0-9a-f]+)"},
    {"floating point", REAL},
    {"positive floating point", REAL "|auto"},
    {"memory units", "\\d+(b|[kmgt](b[a-z]*)?)?|inf|auto"},
    {"time value", REAL "(?-i:m|s|[mun]s[a-z]*)?|inf|auto"},
    {"bandwidth value", REAL "(?-i:[TGMK]?[Bb](ps|/s|s))|auto"},
    {"hex representation", "0x[0-9a-f]+|auto"},
    {"numbers range", "\\d+(-\\d+)?"},
    {"Boolean", "[01]|on|off|true|false|yes|no"},
    {"Integer", "[-+]?(\\d+|0x[0-9a-f]+)"},
    {"size_t", "\\d+|0x[0-9a-f]+"},
};

static char *pattern_of_one(const char *syntax)
{
    const char *end = strchr(syntax, ']');
    if (*syntax == '[' && end) {
        g_autofree char *choices = span_dup((struct span){syntax + 1, end});
        return span_is_made_of(span_of(choices), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-|")
                   ? g_steal_pointer(&choices)
                   : NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_str_has_prefix(syntax, patterns[i][0]))
            return g_strdup(patterns[i][1]);
    }
    return NULL;
}

char *pattern_of_syntax(const char *syntax)
{
    static const char list[] = "comma-separated list of: ";
    static const char pairs[] = "and value is: ";
    const char *of_pair = strstr(syntax, pairs);
    bool is_list = of_pair || g_str_has_prefix(syntax, list);
    g_autofree char *one = pattern_of_one(of_pair   ? of_pair + strlen(pairs)
                                          : is_list ? syntax + strlen(list)
                                                    : syntax);
    if (!one)
        return NULL;
    return is_list ? g_strdup_printf("^((%s(%s))?(,|$))*$", of_pair ? "(\\w+:)?" : "", one)
                   : g_strdup_printf("^\\s*(%s)$", one);
}
