#include "ini_parser.h"

#include "ini_foreign.h"
#include "param_key.h"

#include <ini.h>

/*
 * inih cuts long lines, splits at ':' and joins indented lines, all silently. So it gets a line in
 * masked windows that it cannot misread, and only offsets come back.
 */
struct key_search {
    struct span rest;
    const char *window;
    const char *key_end;
};

static char *read_window(char *buffer, int size, void *data)
{
    struct key_search *search = data;
    if (search->key_end || span_is_empty(search->rest))
        return NULL;
    size_t length = MIN(span_length(search->rest), (size_t)size - 4);
    search->window = search->rest.start;
    search->rest.start += length;

    buffer[0] = 'k';
    for (size_t i = 0; i < length; i++) {
        char c = search->window[i];
        buffer[i + 1] = (char)(c == '=' || c == ' ' ? c : 'k');
    }
    memcpy(buffer + length + 1, "\n", 2);
    return buffer;
}

static int note_key(void *data, G_GNUC_UNUSED const char *section, const char *name,
                    const char *value)
{
    struct key_search *search = data;
    if (name && value)
        search->key_end = search->window + strlen(name) - 1;
    return 1;
}

static bool split_at_equals(struct span code, struct span *key, const char **equals)
{
    struct key_search search = {.rest = code};
    ini_parse_stream(read_window, &search, note_key, &search);
    if (!search.key_end)
        return false;
    *key = span_trim((struct span){code.start, search.key_end});
    *equals = span_trim((struct span){search.key_end, code.end}).start;
    return true;
}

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

static bool check_quotes(struct span value, Diagnostics *diagnostics)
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

struct assignment *ini_parse_assignment(const struct ini_line *line, Diagnostics *diagnostics)
{
    diagnostics_enter_line(diagnostics, line->number, line->start);
    if (ini_line_is_comment(line)) {
        ini_line_check_bytes(line, (struct span){line->start, line->start}, diagnostics);
        return NULL;
    }

    struct span code = ini_strip_comment(line->text);
    struct assignment_text text = {0};
    const char *equals = NULL;
    if (split_at_equals(code, &text.key, &equals))
        code.end =
            ini_split_value((struct span){equals + 1, line->text.end}, &text.value, &text.quoted);

    if (!ini_line_check_bytes(line, code, diagnostics) ||
        ini_report_foreign_syntax(line->text, diagnostics))
        return NULL;
    if (!equals) {
        diagnostics_add(diagnostics, FAULT_SYNTAX, code, "expected 'key = value' or '[hosts]'");
        diagnostics_hint(diagnostics,
                         "a value stays on its key's line, and a comment starts with '#'");
        return NULL;
    }
    if (!text.quoted && !check_quotes(text.value, diagnostics))
        return NULL;
    return assignment_new(&text, diagnostics);
}

bool ini_parse_header(const struct ini_line *line, struct span *patterns, Diagnostics *diagnostics)
{
    diagnostics_enter_line(diagnostics, line->number, line->start);
    struct span code = ini_strip_comment(line->text);
    if (ini_line_is_comment(line))
        code.end = code.start;
    if (!ini_line_check_bytes(line, code, diagnostics))
        return false;
    if (*code.start != '[') {
        diagnostics_add(diagnostics, FAULT_SECTION_HEADER, code, "the header has no opening '['");
        return diagnostics_hint(diagnostics, "write [HOSTS]");
    }

    int depth = 0;
    for (const char *p = code.start; p < code.end; p++) {
        if (*p == '[')
            depth++;
        if (*p != ']' || --depth > 0)
            continue;
        *patterns = (struct span){code.start + 1, p};
        struct span extra = span_trim((struct span){p + 1, code.end});
        if (span_is_empty(extra))
            return true;
        diagnostics_add(diagnostics, FAULT_SECTION_HEADER, extra,
                        "'%s' follows the header's closing ']'", EXCERPT(extra));
        return diagnostics_hint(diagnostics, "a header stands alone, with balanced brackets");
    }
    diagnostics_add(diagnostics, FAULT_SECTION_HEADER, code, "the header has no closing ']'");
    return diagnostics_hint(diagnostics, "write [HOSTS], with balanced brackets");
}

static bool reads_back_as(const char *key, const char *text, const char *value)
{
    g_autofree char *written =
        g_strconcat(param_key_env_name(key) ? "env.K = " : "k = ", text, NULL);
    struct ini_line line = {1, written, span_trim(span_of(written))};
    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    g_autoptr(Assignment) assignment = ini_parse_assignment(&line, unreported);
    return assignment && g_strcmp0(assignment->value, value) == 0;
}

char *ini_quote_value(const char *key, const char *value)
{
    static const char *const quotes[] = {"", "\"", "'"};
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        g_autofree char *text = g_strconcat(quotes[i], value, quotes[i], NULL);
        if (reads_back_as(key, text, value))
            return g_steal_pointer(&text);
    }
    return NULL;
}
