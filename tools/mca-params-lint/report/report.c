#include "report.h"

#include "cli.h"

static void report_on_one_line(GString *out, Lint *lint, const struct finding *finding)
{
    report_heading(out, lint, finding, false);
    if (finding->groups) {
        report_hosts(g_string_append(out, " (on "), lint, finding->groups);
        g_string_append_c(out, ')');
    }
    if (finding->other_line) {
        printable_append(g_string_append(out, "; see "), span_of(finding->other_file));
        g_string_append_printf(out, ":%u", finding->other_line);
    }
    if (finding->other_groups) {
        report_hosts(g_string_append(out, " (others: "), lint, finding->other_groups);
        g_string_append_c(out, ')');
    }
    if (finding->hint)
        g_string_append_printf(out, "; %s", finding->hint);
    g_string_append_printf(out, " [%s]\n", finding->rule->name);
}

static json_t *hosts_as_json(Lint *lint, const GArray *groups)
{
    return json_text(groups ? lint_hosts(lint, groups) : NULL);
}

static json_t *as_json(Lint *lint, const struct finding *finding)
{
    json_t *related = json_null();
    if (finding->other_line)
        related = json_pack("{so si}", "file", json_text(finding->other_file), "line",
                            finding->other_line);
    return json_pack("{so si si si ss ss so so so so so so}", "file",
                     json_text(report_file_name(lint, finding)), "line", MAX(finding->at.line, 1),
                     "column", MAX(finding->at.place.column, 1), "length", finding->at.place.length,
                     "severity", severity_name(finding->severity), "rule", finding->rule->name,
                     "message", json_text(finding->message), "hint", json_text(finding->hint),
                     "fix", json_text(finding->fix), "hosts", hosts_as_json(lint, finding->groups),
                     "other_hosts", hosts_as_json(lint, finding->other_groups), "related", related);
}

void report_begin(const struct report *report)
{
    if (report->format == REPORT_JSON)
        fputs("{\"findings\": [", stdout);
}

bool report_findings(struct report *report, Lint *lint)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool failed = false;
    for (guint i = 0; i < lint->findings.all->len; i++) {
        const struct finding *finding = lint->findings.all->pdata[i];
        if (finding->suppressed)
            continue;
        failed = failed || finding->severity > SEVERITY_NOTE;
        g_string_truncate(out, 0);
        if (report->format == REPORT_JSON) {
            /* One at a time: a tree of 200,000 findings would take far more memory than they do. */
            fputs(report->printed ? ",\n" : "\n", stdout);
            json_print(as_json(lint, finding));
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
