#include "terms.h"

#include "base/text.h"
#include "host_pattern.h"

static const char *skip_blanks(const char *p, const char *end)
{
    while (p < end && is_blank(*p))
        p++;
    return p;
}

static const char *skip_separators(const char *p, const char *end)
{
    while (p < end && (is_blank(*p) || *p == ','))
        p++;
    return p;
}

/* Blanks beside a condition's '=' do not end it. */
static const char *find_value_end(const char *equals, const char *end)
{
    const char *value = skip_blanks(equals + 1, end);
    const char *value_end = find_word_end((struct span){value, end}, '\0');
    return value_end > value ? value_end : equals + 1;
}

bool terms_next(struct span *rest, struct term *term)
{
    const char *start = skip_separators(rest->start, rest->end);
    if (start == rest->end)
        return false;
    term->excludes = *start == '!';
    start += term->excludes;
    const char *end = find_word_end((struct span){start, rest->end}, '=');
    const char *next = skip_blanks(end, rest->end);
    bool has_value = next < rest->end && *next == '=';
    rest->start = has_value ? find_value_end(next, rest->end) : end;

    term->text = (struct span){start, rest->start};
    if (start < end && *start == '@')
        term->kind = TERM_GROUP;
    else
        term->kind = has_value ? TERM_CONDITION : TERM_PATTERN;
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
    if (is_one_glob(text) || pattern_check(text, &(Diagnostics){.limit = 0}))
        return true;
    struct ip_network network;
    bool is_address = ip_address_parse(text, &network);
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
    return skip_separators(terms.start, terms.end) == terms.end;
}
