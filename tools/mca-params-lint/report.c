#include "report.h"

#include "base/text.h"
#include "cli.h"

#include <stdio.h>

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

/* "FILE:LINE:COLUMN: severity: message" */
static void report_heading(GString *out, const Lint *lint, const struct finding *finding,
                           bool color)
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

static void report_hosts(GString *out, const char *hosts, const char *assumed)
{
    size_t length = strnlen(hosts, HOSTS_BYTES);
    g_string_append_len(out, hosts, (gssize)length);
    if (hosts[length])
        g_string_append(out, "...");
    if (assumed)
        g_string_append_printf(out, " if %s", EXCERPT_STR(assumed));
}

static GPtrArray *report_versions(const Lint *lint, const struct finding *finding)
{
    bool has_all = finding->builds == lint_builds_at(lint, AT_ALL_FILES);
    if (lint->builds->len < 2 || !finding->builds || (has_all && !lint_build(lint, 0)->registry))
        return NULL;
    GPtrArray *versions = g_ptr_array_new();
    for (guint i = 0; i < lint->builds->len; i++) {
        if (finding->builds >> i & 1)
            g_ptr_array_add(versions, (char *)lint_build(lint, i)->version);
    }
    return versions;
}

static void report_builds(GString *out, const Lint *lint, const struct finding *finding,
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
    struct span line = file_set_line(lint->file_set, finding->at.file, finding->at.line);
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
    append_start_of(out, finding->other_text ? span_of(finding->other_text)
                                             : file_set_line(lint->file_set, finding->other_file,
                                                             finding->other_line));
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

    if (!span_is_empty(file_set_line(lint->file_set, finding->at.file, finding->at.line)))
        append_caret_lines(out, lint, finding, width, color);
    else if (finding->hint)
        g_string_append_printf(out, "%*s = %s\n", width, "", finding->hint);
    if (finding->other_line || finding->other_text)
        append_other_line(out, lint, finding, width);

    g_autofree char *margin = g_strdup_printf("%*s = ", width, "");
    if (finding->classes)
        append_hosts_line(out, margin, "on ", lint_hosts(lint, finding->cluster, finding->classes),
                          finding->assumed);
    if (finding->other_classes)
        append_hosts_line(out, margin, "the other hosts: ",
                          lint_hosts(lint, finding->cluster, finding->other_classes),
                          finding->other_assumed);
    report_builds(out, lint, finding, margin, "\n");
}

static void report_on_one_line(GString *out, Lint *lint, const struct finding *finding)
{
    report_heading(out, lint, finding, false);
    if (finding->classes) {
        report_hosts(g_string_append(out, " (on "),
                     lint_hosts(lint, finding->cluster, finding->classes), finding->assumed);
        g_string_append_c(out, ')');
    }
    if (finding->other_line) {
        printable_append(g_string_append(out, "; see "), span_of(finding->other_file));
        g_string_append_printf(out, ":%u", finding->other_line);
    }
    if (finding->other_classes) {
        report_hosts(g_string_append(out, " (others: "),
                     lint_hosts(lint, finding->cluster, finding->other_classes),
                     finding->other_assumed);
        g_string_append_c(out, ')');
    }
    report_builds(out, lint, finding, " (", ")");
    if (finding->hint)
        g_string_append_printf(out, "; %s", finding->hint);
    g_string_append_printf(out, " [%s]\n", finding->rule->name);
}

/* For each of the two fields: a long list of hosts -> the index + 1 of the finding that has it. */
struct mentions {
    GHashTable *hosts;
    GHashTable *other_hosts;
};

/* Thousands of findings may name the same thousands of hosts, so a long list stands whole once. */
static void set_hosts(json_t *object, const char *field, const char *hosts, GHashTable *mentions,
                      size_t index)
{
    gsize first = hosts ? GPOINTER_TO_SIZE(g_hash_table_lookup(mentions, hosts)) : 0;
    if (hosts && !first && strnlen(hosts, HOSTS_BYTES + 1) > HOSTS_BYTES)
        g_hash_table_insert(mentions, (char *)hosts, GSIZE_TO_POINTER(index + 1));
    g_autofree char *start = first ? g_strdup_printf("%.*s...", HOSTS_BYTES, hosts) : NULL;
    g_autofree char *reference = g_strconcat(field, "_as_in", NULL);
    json_object_set_new(object, field, json_text(start ? start : hosts));
    json_object_set_new(object, reference,
                        first ? json_integer((json_int_t)first - 1) : json_null());
}

static json_t *versions_as_json(const Lint *lint, const struct finding *finding)
{
    g_autoptr(GPtrArray) versions = report_versions(lint, finding);
    json_t *array = versions ? json_array() : json_null();
    for (guint i = 0; versions && i < versions->len; i++)
        json_array_append_new(array, json_text(versions->pdata[i]));
    return array;
}

static json_t *as_json(Lint *lint, const struct finding *finding, const struct mentions *mentions,
                       size_t index)
{
    json_t *related = json_null();
    if (finding->other_line)
        related = json_pack("{so si}", "file", json_text(finding->other_file), "line",
                            finding->other_line);
    json_t *object =
        json_pack("{so si si si ss ss so so so so so so so}", "file",
                  json_text(report_file_name(lint, finding)), "line", MAX(finding->at.line, 1),
                  "column", MAX(finding->at.place.column, 1), "length", finding->at.place.length,
                  "severity", severity_name(finding->severity), "rule", finding->rule->name,
                  "message", json_text(finding->message), "hint", json_text(finding->hint), "fix",
                  json_text(finding->fix), "related", related, "assumed",
                  json_text(finding->assumed), "other_assumed", json_text(finding->other_assumed),
                  "openmpi", versions_as_json(lint, finding));
    const GArray *others = finding->other_classes;
    set_hosts(object, "hosts",
              finding->classes ? lint_hosts(lint, finding->cluster, finding->classes) : NULL,
              mentions->hosts, index);
    set_hosts(object, "other_hosts", others ? lint_hosts(lint, finding->cluster, others) : NULL,
              mentions->other_hosts, index);
    return object;
}

void report_begin(const struct report *report)
{
    if (report->format == REPORT_JSON)
        fputs("{\"findings\": [", stdout);
}

bool report_findings(struct report *report, Lint *lint)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) other_hosts = g_hash_table_new(NULL, NULL);
    struct mentions mentions = {hosts, other_hosts};
    bool failed = false;
    for (guint i = 0; i < lint->findings.all->len; i++) {
        const struct finding *finding = lint->findings.all->pdata[i];
        if (finding->suppressed)
            continue;
        failed = failed || finding->severity >= report->fail_on;
        g_string_truncate(out, 0);
        if (report->format == REPORT_JSON) {
            /* One at a time: a tree of 200,000 findings would take far more memory than they do. */
            fputs(report->printed ? ",\n" : "\n", stdout);
            json_print(as_json(lint, finding, &mentions, report->printed));
        } else if (report->format == REPORT_GCC) {
            report_on_one_line(out, lint, finding);
        } else {
            report_with_source(out, lint, finding, report->color);
        }
        fputs(out->str, stdout);
        report->printed++;
    }
    return failed;
}

void report_end(const struct report *report)
{
    if (report->format == REPORT_JSON)
        fputs("\n]}\n", stdout);
}
