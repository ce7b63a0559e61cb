#include "ini_value.h"

#include "ini_lines.h"

/* The first quote like the opening one that ends a word. */
static const char *find_closing_quote(struct span text)
{
    for (const char *p = text.start + 1; p < text.end; p++) {
        if (*p == *text.start && (p + 1 == text.end || is_blank(p[1]) || p[1] == ','))
            return p;
    }
    return NULL;
}

static bool starts_with_quote(struct span text)
{
    return !span_is_empty(text) && is_one_of(*text.start, "\"'");
}

const char *ini_split_value(struct span text, struct span *value, bool *quoted)
{
    struct span trimmed = span_trim(text);
    const char *closing = starts_with_quote(trimmed) ? find_closing_quote(trimmed) : NULL;
    *quoted = closing && ini_strip_comment((struct span){closing, text.end}).end == closing + 1;
    if (*quoted) {
        *value = (struct span){trimmed.start + 1, closing};
        return closing + 1;
    }
    *value = ini_strip_comment(text);
    return value->end;
}

bool ini_check_stray_quotes(struct span value, Diagnostics *diagnostics)
{
    static const char *const curly[] = {"\u201c", "\u201d", "\u201e", "\u2018", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(curly); i++) {
        if (span_has_prefix_nocase(value, curly[i])) {
            diagnostics_add(diagnostics, FAULT_SYNTAX, value,
                            "the value starts with a curly quote");
            return diagnostics_hint(diagnostics, "type plain quotes, or none");
        }
    }
    if (starts_with_quote(value) &&
        !span_find((struct span){value.start + 1, value.end}, *value.start))
        return diagnostics_add(diagnostics, FAULT_SYNTAX, value, "the quote is never closed");
    return true;
}
