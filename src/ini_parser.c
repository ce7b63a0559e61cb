#include "ini_parser.h"

#include "ini_foreign.h"
#include "ini_value.h"
#include "inih.h"
#include "param_key.h"
#include "printable.h"

struct assignment *ini_parse_assignment(const struct ini_line *line, Diagnostics *diagnostics)
{
    diagnostics_enter_line(diagnostics, line->number, line->start);
    struct inih_reading reading = inih_read(line->text);
    if (reading.kind == LINE_COMMENT) {
        ini_line_check_bytes(line, (struct span){line->start, line->start}, diagnostics);
        return NULL;
    }

    struct span code = ini_strip_comment(line->text);
    struct assignment_text text = {.key = reading.key};
    if (reading.kind == LINE_ASSIGNMENT)
        code.end = ini_split_value(reading.after_equals, &text.value, &text.quoted);

    if (!ini_line_check_bytes(line, code, diagnostics) ||
        ini_report_foreign_syntax(line->text, diagnostics))
        return NULL;
    if (reading.kind == LINE_MALFORMED) {
        diagnostics_add(diagnostics, FAULT_SYNTAX, code, "expected 'key = value' or '[hosts]'");
        diagnostics_hint(diagnostics,
                         "a value stays on its key's line, and a comment starts with '#'");
        return NULL;
    }
    if (!text.quoted && !ini_check_stray_quotes(text.value, diagnostics))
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
