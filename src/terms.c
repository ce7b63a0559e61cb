#include "terms.h"

#include "host_pattern.h"

/* Where the text goes on after any blanks, or its end. */
static const char *skip_blanks(struct span text)
{
    while (text.start < text.end && is_blank(*text.start))
        text.start++;
    return text.start;
}

/* Blanks beside a condition's '=' do not end it. */
static void take_rest_of_condition(struct span *rest, struct span *text)
{
    const char *next = skip_blanks(*rest);
    if (next == rest->end || *next == ',')
        return;
    struct span word;
    bool excludes;
    header_next_pattern(rest, &word, &excludes);
    text->end = word.end;
}

bool terms_next(struct span *rest, struct term *term)
{
    if (!header_next_pattern(rest, &term->text, &term->excludes))
        return false;
    const char *equals = span_find(term->text, '=');
    const char *next = skip_blanks(*rest);
    if (!equals && next < rest->end && *next == '=') {
        equals = next;
        take_rest_of_condition(rest, &term->text);
    }
    if (equals && equals + 1 == term->text.end)
        take_rest_of_condition(rest, &term->text);

    bool names_group = !span_is_empty(term->text) && *term->text.start == '@';
    term->kind = names_group ? TERM_GROUP : TERM_PATTERN;
    if (equals && !names_group)
        term->kind = TERM_CONDITION;
    return true;
}

bool group_name_check(struct span name, Diagnostics *diagnostics)
{
    const char *p = skip_host_characters(name.start, name.end);
    if (span_is_empty(name)) {
        diagnostics_add(diagnostics, FAULT_GROUP, name, "no name follows '@'");
        return diagnostics_hint(diagnostics, "write '@name' with no space");
    }
    if (p == name.end)
        return true;
    struct span at = {p, p + MIN(g_utf8_next_char(p) - p, name.end - p)};
    diagnostics_add(diagnostics, FAULT_GROUP, at, "'%s' cannot stand in a group's name",
                    EXCERPT(at));
    if (span_find(name, '='))
        return diagnostics_hint(diagnostics, "define the group on a line of its own, no brackets");
    if (*p == '*' && at.end == name.end)
        return diagnostics_hint(diagnostics, "write the name out; with sinfo, use %%R for %%P");
    return diagnostics_hint(diagnostics, "a name holds letters, digits, '_', '.' and '-'");
}

static bool check_pattern(struct span text, Diagnostics *diagnostics)
{
    struct ip_network network;
    bool is_address = span_find(text, ':') && ip_address_parse(text, &network);
    if (!is_address && !ip_network_parse(text, &network))
        return pattern_check(text, diagnostics);
    diagnostics_add(diagnostics, FAULT_HOST_PATTERN, text, "'%s' is %s, not a host's name",
                    EXCERPT(text), is_address ? "an address" : "a network");
    return diagnostics_hint(diagnostics, "write network=%s%s", EXCERPT(text),
                            is_address ? "/128" : "");
}

bool term_check(const struct term *term, Diagnostics *diagnostics)
{
    if (term->kind == TERM_GROUP)
        return group_name_check(term_group_name(term), diagnostics);
    if (term->kind == TERM_CONDITION)
        return condition_check(term->text, diagnostics);
    return check_pattern(term->text, diagnostics);
}

bool terms_are_empty(struct span terms)
{
    while (terms.start < terms.end && (is_blank(*terms.start) || *terms.start == ','))
        terms.start++;
    return span_is_empty(terms);
}
