#include "lines.h"

bool line_reader_next(struct line_reader *reader, struct ini_line *line)
{
    if (span_is_empty(reader->rest))
        return false;
    const char *newline = span_find(reader->rest, '\n');
    struct span text = {reader->rest.start, newline ? newline : reader->rest.end};
    reader->rest.start = newline ? newline + 1 : text.end;

    /* Joining files leaves a byte order mark at the start of any line. */
    if (span_length(text) >= 3 && memcmp(text.start, "\xef\xbb\xbf", 3) == 0)
        text.start += 3;
    /* Some editors mark a page break with a form feed on a line of its own. */
    while (text.start < text.end && (text.end[-1] == '\r' || text.end[-1] == '\f'))
        text.end--;
    *line = (struct ini_line){++reader->number, text.start, span_trim(text)};
    return true;
}

static bool is_comment(struct span text)
{
    return span_is_empty(text) || *text.start == '#' || *text.start == ';' ||
           (span_length(text) >= 2 && memcmp(text.start, "//", 2) == 0);
}

bool ini_line_is_comment(const struct ini_line *line)
{
    return is_comment(line->text);
}

struct span ini_strip_comment(struct span text)
{
    if (!span_find(text, '#') && !span_find(text, ';'))
        return span_trim(text);
    for (const char *p = text.start; p + 1 < text.end; p++) {
        if (is_blank(*p) && (p[1] == '#' || p[1] == ';'))
            return span_trim((struct span){text.start, p});
    }
    return span_trim(text);
}

/* Finds a bare CR that is followed by a header or, if asked, by an assignment. */
static const char *find_hidden_line(struct span text, bool assignments)
{
    const char *first = span_find(text, '\r');
    struct span rest = {first, text.end};
    for (struct span piece; span_split(&rest, '\r', &piece);) {
        if (!is_comment(piece) && (*piece.start == '[' || (assignments && span_find(piece, '='))))
            return first;
    }
    return NULL;
}

/* "gpu01]" and "gpu[1-4]" are headers that lost a bracket; "key[0] = 1" and "key: a[0]" are not. */
static bool lost_opening_bracket(struct span code)
{
    int depth = 0;
    for (const char *p = code.start; p < code.end; p++) {
        if (*p == '=' || *p == ':')
            return false;
        depth += (*p == '[') - (*p == ']');
        if (depth < 0)
            return true;
    }
    return code.end[-1] == ']' && *code.start != '-';
}

bool ini_line_is_header(const struct ini_line *line)
{
    struct span text = line->text;
    if (span_is_empty(text))
        return false;
    if (*text.start == '[')
        return true;
    if (!span_find(text, ']'))
        return false;
    return find_hidden_line(text, false) ||
           (!is_comment(text) && lost_opening_bracket(ini_strip_comment(text)));
}

static bool report_bare_cr(const char *at, Diagnostics *diagnostics)
{
    diagnostics_add(diagnostics, FAULT_ENCODING, (struct span){at, at + 1},
                    "a bare CR (carriage return) ends a line here");
    return diagnostics_hint(diagnostics, "save the file with LF or CRLF line ends");
}

static bool check_character(gunichar c, struct span at, Diagnostics *diagnostics)
{
    if (c == 0xa0 || c == 0x202f || c == 0x2007) {
        diagnostics_add(diagnostics, FAULT_ENCODING, at, "no-break space (U+%04X)", c);
        return diagnostics_hint(diagnostics, "type a plain space");
    }
    if (g_unichar_iscntrl(c))
        return diagnostics_add(diagnostics, FAULT_ENCODING, at, "control character (U+%04X)", c);
    if (g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT)
        return diagnostics_add(diagnostics, FAULT_ENCODING, at, "invisible character (U+%04X)", c);
    return true;
}

bool ini_line_check_bytes(const struct ini_line *line, struct span code, Diagnostics *diagnostics)
{
    for (const char *p = code.start; p < code.end; p++) {
        if (g_ascii_isprint(*p) || *p == '\t')
            continue;
        struct span at = {p, p + 1};
        if (*p == '\0')
            return diagnostics_add(diagnostics, FAULT_ENCODING, at, "NUL byte");
        if (*p == '\r')
            return report_bare_cr(p, diagnostics);
        gunichar c = g_utf8_get_char_validated(p, code.end - p);
        if (!g_unichar_validate(c)) {
            diagnostics_add(diagnostics, FAULT_ENCODING, at, "byte 0x%02X%s is not UTF-8",
                            (unsigned char)*p, *p == '\xa0' ? " (a no-break space)" : "");
            return diagnostics_hint(diagnostics, "save the file as UTF-8");
        }
        at.end = g_utf8_next_char(p);
        /* Emoji and several scripts need the zero-width joiners. After ASCII they are strays. */
        bool joins = (c == 0x200c || c == 0x200d) && p > code.start && (p[-1] & 0x80);
        if (!joins && !check_character(c, at, diagnostics))
            return false;
        p = at.end - 1;
    }
    const char *hidden = find_hidden_line((struct span){code.end, line->text.end}, true);
    return !hidden || report_bare_cr(hidden, diagnostics);
}
