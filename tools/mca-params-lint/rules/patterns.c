#include "patterns.h"

#include "host_pattern.h"
#include "printable.h"

static void report_lone_number(Lint *lint, struct location line, struct span pattern,
                               struct span digits)
{
    struct span before = {pattern.start, digits.start - 1};
    struct span after = {digits.end + 1, pattern.end};
    g_autoptr(GString) each = g_string_new(NULL);
    for (const char *p = digits.start; p < digits.end; p++)
        g_string_append_printf(each, "%s%c", each->len ? "," : "", *p);
    g_autofree char *plain = g_strconcat(EXCERPT(before), EXCERPT(digits), EXCERPT(after), NULL);

    struct finding *finding =
        findings_add(&lint->findings, RULE_SUSPICIOUS_RANGE, lint_at_part(lint, line, digits),
                     "'%s' matches '%s' only", EXCERPT(pattern), plain);
    finding_hint(finding, "write '%s[%s]%s' or '%s'", EXCERPT(before), each->str, EXCERPT(after),
                 plain);
}

/* As in [gpu,cpu]: a comma in a class, beside more than one letter in a row. */
static bool lists_words(struct span class)
{
    for (const char *p = class.start; p + 1 < class.end; p++) {
        if (g_ascii_isalnum(p[0]) && g_ascii_isalnum(p[1]))
            return span_find(class, ',');
    }
    return false;
}

static void check_brackets(Lint *lint, struct location line, struct span pattern)
{
    struct span rest = pattern;
    for (struct token token; pattern_next_token(&rest, &token);) {
        struct span after_digits = token.text;
        if (token.kind == TOKEN_NUMBERS && span_length(span_take_digits(&after_digits)) > 1 &&
            span_is_empty(after_digits))
            report_lone_number(lint, line, pattern, token.text);
        if (token.kind == TOKEN_CLASS && lists_words(token.text))
            finding_hint(findings_add(&lint->findings, RULE_SUSPICIOUS_RANGE,
                                      lint_at_part(lint, line, token.text),
                                      "'[%s]' matches one character, not a word",
                                      EXCERPT(token.text)),
                         "write one pattern for each word");
    }
}

/* What other INI files, ssh_config and queries mean by a word that is a host's name here. */
static const char *habit_of(struct span word, bool stands_alone)
{
    static const char *const everyone[] = {
        "default", "defaults", "global", "general",  "common", "all",         "any",       "mca",
        "mpi",     "openmpi",  "ompi",   "settings", "env",    "environment", "localhost", NULL};
    static const char *const keywords[] = {"host",      "hosts",   "match", "group",
                                           "partition", "profile", NULL};
    static const char *const operators[] = {"and", "or", "not", "except", NULL};
    g_autofree char *lower = g_ascii_strdown(word.start, (gssize)span_length(word));
    if (g_strv_contains(everyone, lower))
        return "write [*] for all hosts";
    if (!stands_alone && g_strv_contains(keywords, lower))
        return "a header holds only the names; leave this word out";
    if (!stands_alone && g_strv_contains(operators, lower))
        return "a comma adds hosts, and a '!' leaves hosts out";
    return NULL;
}

static bool is_listed(const Lint *lint, const struct term *term)
{
    return !lint->samples && cluster_term_holds(lint->cluster, term) != ANSWER_NO;
}

/* As in [gpu] for [@gpu], unless the group spells out a host of its own name. */
static bool lacks_its_mark(const Groups *groups, struct span word)
{
    const struct group *group = groups_find(groups, word);
    for (const struct group_line *line = group ? groups_line(groups, group->first_line) : NULL;
         line; line = groups_next_line(groups, line)) {
        struct span rest = line->terms;
        for (struct term term; group_line_counts(line) && terms_next(&rest, &term);) {
            if (term.kind == TERM_PATTERN && groups_find(groups, term.text) == group)
                return false;
        }
    }
    return group != NULL;
}

static bool check_word(Lint *lint, struct location line, const struct term *term, bool stands_alone)
{
    const char *habit = habit_of(term->text, stands_alone);
    bool is_group =
        lint_section_at(lint, line)->line && lacks_its_mark(lint->document->groups, term->text);
    if ((!habit && !is_group) || is_listed(lint, term))
        return false;
    struct finding *finding =
        findings_add(&lint->findings, RULE_NOT_A_HOST, lint_at_part(lint, line, term->text),
                     "'%s' is a host name here, and has no other meaning", EXCERPT(term->text));
    if (is_group)
        finding_hint(finding, "write '@%s' for the group", EXCERPT(term->text));
    else
        finding_hint(finding, "%s", habit);
    return true;
}

/* As in 10.77.0.1, 10.77.* and 10.77.0.[1-9]. */
static bool looks_like_address(struct span pattern)
{
    const char *p = pattern.start;
    while (p < pattern.end && is_one_of(*p, "0123456789.*?[],- "))
        p++;
    struct span rest = pattern;
    return p == pattern.end && !span_is_empty(span_take_digits(&rest)) &&
           span_skip_nocase(&rest, ".");
}

/* The network of the numbers before the first wildcard or bracket. */
static char *network_around(struct span pattern)
{
    GString *network = g_string_new(NULL);
    unsigned bits = 0;
    for (unsigned i = 0; i < 4; i++) {
        struct span part;
        bool is_plain = bits == 8 * i && span_split(&pattern, '.', &part) && !span_is_empty(part) &&
                        span_length(part) <= 3 &&
                        span_same(span_take_digits((struct span[]){part}), part);
        bits += is_plain ? 8 : 0;
        g_string_append_printf(network, "%s%s", i ? "." : "", is_plain ? EXCERPT(part) : "0");
    }
    g_string_append_printf(network, "/%u", bits);
    return g_string_free(network, FALSE);
}

static bool check_address(Lint *lint, struct location line, struct span pattern, bool stands_alone)
{
    if (!looks_like_address(pattern))
        return false;
    g_autofree char *network = network_around(pattern);
    struct finding *finding =
        findings_add(&lint->findings, RULE_NOT_A_HOST, lint_at_part(lint, line, pattern),
                     "sections match host names, never addresses such as '%s'", EXCERPT(pattern));
    /* Any one name of a header is enough, but all of its conditions must hold. */
    if (stands_alone)
        finding_hint(finding, "write 'network=%s'", network);
    else
        finding_hint(finding, "name a group here, and give it the line '@NAME = network=%s'",
                     network);
    return true;
}

bool check_pattern(Lint *lint, struct location line, const struct term *term, bool stands_alone)
{
    check_brackets(lint, line, term->text);
    return !check_address(lint, line, term->text, stands_alone || term->excludes) &&
           !check_word(lint, line, term, stands_alone);
}
