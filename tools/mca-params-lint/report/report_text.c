/* Findings as a person reads them. */
#include "printable.h"
#include "report.h"

/* Of a long line, this much shows before and after the caret. */
enum {
    CONTEXT_BYTES = 100
};

#define BOLD "\033[1m"
#define GREEN "\033[1;32m"
#define PLAIN "\033[0m"

static void paint(GString *out, bool color, const char *code)
{
    if (color)
        g_string_append(out, code);
}

void report_heading(GString *out, const Lint *lint, const struct finding *finding, bool color)
{
    static const char *const colors[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};
    paint(out, color, BOLD);
    printable_append(out, span_of(report_file_name(lint, finding)));
    g_string_append_printf(out, ":%u:%u: ", MAX(finding->at.line, 1),
                           MAX(finding->at.place.column, 1));
    paint(out, color, colors[finding->severity]);
    g_string_append_printf(out, "%s:", severity_name(finding->severity));
    paint(out, color, PLAIN);
    g_string_append_printf(out, " %s", finding->message);
}

void report_hosts(GString *out, const char *hosts, const char *assumed)
{
    size_t length = strnlen(hosts, HOSTS_BYTES);
    g_string_append_len(out, hosts, (gssize)length);
    if (hosts[length])
        g_string_append(out, "...");
    if (assumed)
        g_string_append_printf(out, " if %s", EXCERPT_STR(assumed));
}

GPtrArray *report_versions(const Lint *lint, const struct finding *finding)
{
    bool has_all = finding->builds == lint_builds_at(lint, AT_WHOLE);
    if (lint->builds->len < 2 || !finding->builds || (has_all && !lint_build(lint, 0)->registry))
        return NULL;
    GPtrArray *versions = g_ptr_array_new();
    for (guint i = 0; i < lint->builds->len; i++) {
        if (finding->builds >> i & 1)
            g_ptr_array_add(versions, (char *)lint_build(lint, i)->version);
    }
    return versions;
}

void report_builds(GString *out, const Lint *lint, const struct finding *finding,
                   const char *before, const char *after)
{
    g_autoptr(GPtrArray) versions = report_versions(lint, finding);
    if (!versions)
        return;
    g_string_append_printf(out, "%swith Open MPI ", before);
    for (guint i = 0; i < versions->len; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", (const char *)versions->pdata[i]);
    g_string_append(out, after);
}

/* Returns the columns that the text takes. A tab takes one, so that the caret stays in step. */
static size_t append_source(GString *out, struct span text)
{
    size_t from = out->len;
    size_t columns = 0;
    printable_append(out, text);
    for (char *p = out->str + from; *p; p = g_utf8_next_char(p)) {
        if (*p == '\t')
            *p = ' ';
        gunichar c = g_utf8_get_char(p);
        columns += g_unichar_iszerowidth(c) ? 0 : 1 + (size_t)g_unichar_iswide(c);
    }
    return columns;
}

static size_t append_start_of(GString *out, struct span text)
{
    if (span_length(text) <= CONTEXT_BYTES)
        return append_source(out, text);
    return append_source(out, (struct span){text.start, text.start + CONTEXT_BYTES}) +
           append_source(out, span_of("..."));
}

static void append_caret_lines(GString *out, const Lint *lint, const struct finding *finding,
                               int width, bool color)
{
    struct span line = whole_line(lint->whole, finding->at.file, finding->at.line);
    struct span marked = lint_text(lint, finding->at);
    struct span before = {line.start, marked.start};

    g_string_append_printf(out, "%*u | ", width, finding->at.line);
    size_t indent = 0;
    if (span_length(before) > CONTEXT_BYTES) {
        before.start = before.end - CONTEXT_BYTES;
        indent = append_source(out, span_of("..."));
    }
    indent += append_source(out, before);
    size_t columns = append_start_of(out, marked);
    append_start_of(out, (struct span){MIN(marked.end, line.end), line.end});

    g_string_append_printf(out, "\n%*s | %*s", width, "", (int)indent, "");
    paint(out, color, GREEN);
    for (size_t i = 0; i < MAX(columns, 1); i++)
        g_string_append_c(out, i ? '~' : '^');
    if (finding->hint)
        g_string_append_printf(out, " %s", finding->hint);
    paint(out, color, PLAIN);
    g_string_append_c(out, '\n');
}

static void append_other_line(GString *out, const Lint *lint, const struct finding *finding,
                              int width)
{
    if (finding->other_file != finding->at.file) {
        g_string_append_printf(out, "%*s = ", width, "");
        printable_append(out, span_of(finding->other_file));
        if (finding->other_line)
            g_string_append_printf(out, ":%u", finding->other_line);
        g_string_append(out, ": ");
    } else {
        g_string_append_printf(out, "%*u | ", width, finding->other_line);
    }
    append_start_of(out, finding->other_text
                             ? span_of(finding->other_text)
                             : whole_line(lint->whole, finding->other_file, finding->other_line));
    g_string_append_c(out, '\n');
}

static void append_hosts_line(GString *out, const char *margin, const char *label,
                              const char *hosts, const char *assumed)
{
    report_hosts(g_string_append(g_string_append(out, margin), label), hosts, assumed);
    g_string_append_c(out, '\n');
}

void report_with_source(GString *out, Lint *lint, const struct finding *finding, bool color)
{
    int width = MAX(5, g_snprintf(NULL, 0, "%u", MAX(finding->at.line, finding->other_line)));
    report_heading(out, lint, finding, color);
    g_string_append_printf(out, " [%s]\n", finding->rule->name);

    if (!span_is_empty(whole_line(lint->whole, finding->at.file, finding->at.line)))
        append_caret_lines(out, lint, finding, width, color);
    else if (finding->hint)
        g_string_append_printf(out, "%*s = %s\n", width, "", finding->hint);
    if (finding->other_line || finding->other_text)
        append_other_line(out, lint, finding, width);

    g_autofree char *margin = g_strdup_printf("%*s = ", width, "");
    if (finding->groups)
        append_hosts_line(out, margin, "on ", lint_hosts(lint, finding->cluster, finding->groups),
                          finding->assumed);
    if (finding->other_groups)
        append_hosts_line(out, margin, "the other hosts: ",
                          lint_hosts(lint, finding->cluster, finding->other_groups),
                          finding->other_assumed);
    report_builds(out, lint, finding, margin, "\n");
}
