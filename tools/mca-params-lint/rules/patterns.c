#include "patterns.h"

#include "host_pattern.h"

static void report_lone_number(Lint *lint, const struct section *section, struct span pattern,
                               struct span digits)
{
    struct span before = {pattern.start, digits.start - 1};
    struct span after = {digits.end + 1, pattern.end};
    g_autoptr(GString) each = g_string_new(NULL);
    for (const char *p = digits.start; p < digits.end; p++)
        g_string_append_printf(each, "%s%c", each->len ? "," : "", *p);
    g_autofree char *plain = g_strconcat(EXCERPT(before), EXCERPT(digits), EXCERPT(after), NULL);

    struct finding *finding =
        findings_add(&lint->findings, RULE_SUSPICIOUS_RANGE, lint_at_header(lint, section, digits),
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

static void check_pattern(Lint *lint, const struct section *section, struct span pattern)
{
    struct span rest = pattern;
    for (struct token token; pattern_next_token(&rest, &token);) {
        struct span after_digits = token.text;
        if (token.kind == TOKEN_NUMBERS && span_length(span_take_digits(&after_digits)) > 1 &&
            span_is_empty(after_digits))
            report_lone_number(lint, section, pattern, token.text);
        if (token.kind == TOKEN_CLASS && lists_words(token.text))
            finding_hint(findings_add(&lint->findings, RULE_SUSPICIOUS_RANGE,
                                      lint_at_header(lint, section, token.text),
                                      "'[%s]' matches one character, not a word",
                                      EXCERPT(token.text)),
                         "write one pattern for each word");
    }
}

void check_patterns(Lint *lint)
{
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        bool excludes;
        for (struct span rest = section->patterns, pattern;
             header_next_pattern(&rest, &pattern, &excludes);)
            check_pattern(lint, section, pattern);
    }
}
