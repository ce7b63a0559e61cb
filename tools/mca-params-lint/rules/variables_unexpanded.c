#include "variables_unexpanded.h"

#include "param_key.h"
#include "printable.h"

enum leftover {
    OF_SHELL = 1,
    OF_TEMPLATE,
    OF_HOME,
    OF_SCRIPT,
};

/* Each kind is the group of its number. */
static const char leftover_pattern[] =
    "(\\$(?!\\{?(?:ORIGIN|LIB|PLATFORM)\\b)(?:\\{[^}]*\\}|\\(.*\\)|[A-Za-z_]\\w*)|`[^`]*`)|"
    "(\\{\\{.*?\\}\\}|\\{%.*?%\\}|<%.*?%>|%\\(\\w+\\)s|%\\{[\\w:.]+\\}|@[A-Z][A-Z0-9_]+@|"
    "(?<![\\w>])<[A-Za-z][\\w -]*>(?!\\w))|"
    "((?<![^:])~\\w*(?=/|$))|"
    "(; *export\\b.*|(?<!\\\\)\\\\$)";

/* A shell or a formatter gets these values as they are, and does the expanding. */
static bool is_expanded_later(const char *key)
{
    static const char *const endings[] = {"_agent",   "_args", "_debugger", "_FORMAT",
                                          "_COMMAND", "PS1",   "PS4"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(key, endings[i]))
            return true;
    }
    return false;
}

static bool is_meant(const Assignment *assignment, struct span value, enum leftover kind)
{
    bool in_single_quotes = assignment->quoted && value.start[-1] == '\'';
    /* Open MPI itself expands "~/" in its parameters. */
    if (kind == OF_HOME && !param_key_env_name(assignment->key))
        return true;
    return kind != OF_TEMPLATE && in_single_quotes;
}

static bool mentions(struct span text, const char *pattern)
{
    g_autofree char *copy = span_dup(text);
    return g_regex_match_simple(pattern, copy, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void hint_at_leftover(struct finding *finding, const Assignment *assignment,
                             struct span value, struct span text, enum leftover kind)
{
    if (kind == OF_SCRIPT)
        finding_hint(finding, "write one 'key = value' on one line");
    else if (kind == OF_HOME)
        finding_hint(finding, "write the whole path");
    else if (mentions(text, "local_?(id|rank)|node_?rank"))
        finding_hint(
            finding, "give each rank a section: '[local_rank=0]' with '%s = %s0%s', and so on",
            EXCERPT_STR(assignment->key), EXCERPT(((struct span){value.start, text.start})),
            EXCERPT(((struct span){text.end, value.end})));
    else if (kind == OF_TEMPLATE)
        finding_hint(finding, "fill in the template, and lint what it gives");
    else
        finding_hint(finding, "write the value itself; where it differs, use a section for each "
                              "host or local_rank=");
}

static const GRegex *leftover_regex(void)
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new(leftover_pattern, G_REGEX_RAW, 0, NULL);
    return regex;
}

bool check_leftovers(Lint *lint, const Assignment *assignment)
{
    if (!strpbrk(assignment->value, "$`{<%@~;\\") || is_expanded_later(assignment->key))
        return true;
    struct span value = lint_text(lint, at_value(assignment));
    /* A leftover further on is no reason to search a line of a megabyte over and over. */
    const gssize searched = (gssize)MIN(span_length(value), 4096);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(leftover_regex(), value.start, searched, 0, 0, &match, NULL))
        return true;
    enum leftover kind = (enum leftover)(g_match_info_get_match_count(match) - 1);
    if (is_meant(assignment, value, kind))
        return true;
    int start;
    int end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    struct span text = {value.start + start, value.start + end};
    hint_at_leftover(findings_add(&lint->findings, RULE_UNEXPANDED_VALUE,
                                  lint_at_part(lint, at_value(assignment), text),
                                  "nothing is expanded, so ranks get the text '%s'", EXCERPT(text)),
                     assignment, value, text, kind);
    return false;
}
