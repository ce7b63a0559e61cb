#include "report.h"

#include "cli.h"
#include "printable.h"

#include <stdio.h>

static void report_on_one_line(GString *out, Lint *lint, const struct finding *finding)
{
    report_heading(out, lint, finding, false);
    if (finding->groups) {
        report_hosts(g_string_append(out, " (on "),
                     lint_hosts(lint, finding->cluster, finding->groups), finding->assumed);
        g_string_append_c(out, ')');
    }
    if (finding->other_line) {
        printable_append(g_string_append(out, "; see "), span_of(finding->other_file));
        g_string_append_printf(out, ":%u", finding->other_line);
    }
    if (finding->other_groups) {
        report_hosts(g_string_append(out, " (others: "),
                     lint_hosts(lint, finding->cluster, finding->other_groups),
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
    const GArray *others = finding->other_groups;
    set_hosts(object, "hosts",
              finding->groups ? lint_hosts(lint, finding->cluster, finding->groups) : NULL,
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
        failed = failed || finding->severity > SEVERITY_NOTE;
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
