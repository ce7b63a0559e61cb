/* Prints one host's settings in each format of `show HOST`. */
#include "base/text.h"
#include "cli.h"
#include "display.h"
#include "export.h"
#include "format/evaluator.h"
#include "setups.h"
#include "show.h"

#include <stdio.h>

/* --- Text: the lines of an INI file, with all else in comments --- */

static void end_with_place(GString *out, gsize line_start, const Assignment *assignment,
                           const char *remark)
{
    g_autofree char *place = place_of_assignment(assignment);
    display_comment(out, line_start);
    g_string_append(out, place);
    if (remark)
        g_string_append_printf(out, " (%s)", remark);
    g_string_append_c(out, '\n');
}

static void add_setting(GString *out, const char *lead, const struct setting *setting,
                        const char *remark)
{
    gsize start = out->len;
    display_setting(g_string_append(out, lead), setting);
    end_with_place(out, start, setting->assignment, remark);
}

static void add_losers(GString *out, const char *lead, const struct decision *decision)
{
    for (guint i = 0; i < loser_count(decision); i++)
        add_setting(out, lead, decision->losers->pdata[i], NULL);
}

/* NULL unless the setting comes from a `pick` line. */
static const GPtrArray *verdicts_on_devices(const struct setting *setting)
{
    return setting->assignment->on_host ? setting->assignment->on_host->verdicts : NULL;
}

/* NULL unless the line has given this value by `pick`, `each` or a network. */
static char *written_line_of(const struct setting *setting)
{
    const Assignment *line =
        setting->assignment->on_host ? setting->assignment->on_host->written : NULL;
    g_autofree char *text =
        line && !setting->is_open
            ? g_strconcat(prefixes_to_string(line->prefixes), line->key, " = ", line->value, NULL)
            : NULL;
    return text ? printable(text) : NULL;
}

static void add_origin(GString *out, const struct setting *setting)
{
    g_autofree char *written = written_line_of(setting);
    if (written)
        g_string_append_printf(out, "#   from %s\n", written);
    const GPtrArray *verdicts = verdicts_on_devices(setting);
    for (guint i = 0; verdicts && i < verdicts->len; i++)
        g_string_append_printf(out, "#     %s\n", (char *)verdicts->pdata[i]);
}

static void add_withdrawal(GString *out, const struct decision *decision)
{
    const Assignment *by = decision->withdrawn_by;
    gsize start = out->len;
    g_string_append_printf(out, "# %s ", EXCERPT_STR(withdrawn_key(decision)));
    if (!by->value)
        g_string_append(out, "is unset");
    else if (!link_key_parse(by->key, &(struct link_key){0}))
        g_string_append_printf(out, "gives way to %s", EXCERPT_STR(by->key));
    else
        g_string_append_printf(out, "is not in the %s list", by->other ? "higher" : "later");
    end_with_place(out, start, by, NULL);
    add_losers(out, "#   withdraws ", decision);
}

static void add_reason(GString *out, const struct reason *reason)
{
    gsize start = out->len;
    g_autofree char *text = reason_to_string(reason);
    g_string_append_printf(out, "#     %*s%s", 2 * (int)reason->depth, "", text);
    if (reason->file) {
        display_comment(out, start);
        display_place(out, reason->file, reason->line);
    }
    g_string_append_c(out, '\n');
}

/* Under a heading that says whether it matches, a header of one pattern explains itself. */
static bool explains_itself(const struct verdict *verdict)
{
    struct span rest = span_of(verdict->section.patterns);
    struct term term;
    return terms_next(&rest, &term) && term.kind == TERM_PATTERN && !term.excludes &&
           !terms_next(&rest, &term);
}

static void add_verdicts(GString *out, const GArray *verdicts, enum answer answer,
                         const char *heading)
{
    for (guint i = 0; i < verdicts->len; i++) {
        const struct verdict *verdict = &g_array_index(verdicts, struct verdict, i);
        if (verdict->answer != answer)
            continue;
        if (heading)
            g_string_append_printf(out, "# %s\n", (const char *)g_steal_pointer(&heading));
        display_section(out, &verdict->section);
        for (guint j = 0; j < verdict->reasons->len && !explains_itself(verdict); j++)
            add_reason(out, &g_array_index(verdict->reasons, struct reason, j));
    }
}

static void add_sections(GString *out, const struct shown *shown)
{
    const Resolution *resolution = shown->resolution;
    g_string_append_printf(out, "# %s that match %s\n",
                           resolution->sections->len ? "Sections" : "There are no sections",
                           EXCERPT_STR(shown->host));
    add_verdicts(out, resolution->verdicts, ANSWER_YES, NULL);
    add_verdicts(out, resolution->verdicts, ANSWER_NO, "Sections that do not match");
    add_verdicts(out, resolution->verdicts, ANSWER_UNKNOWN, UNDECIDED_HEADING);
}

void show_as_text(const struct shown *shown)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (shown->trace)
        add_sections(out, shown);
    for (guint i = 0; i < shown->settled->len; i++) {
        const struct decision *decision = shown->settled->pdata[i];
        g_autofree char *limit = limit_of_setting(decision->winner, shown->release);
        add_setting(out, "", decision->winner, limit);
        if (shown->trace) {
            add_origin(out, decision->winner);
            add_losers(out, "#   overrides ", decision);
        }
    }
    for (guint i = 0; shown->trace && i < shown->withdrawn->len; i++)
        add_withdrawal(out, shown->withdrawn->pdata[i]);
    display_ineffective(out, shown->ineffective);
    if (!shown->trace)
        display_undecided(out, shown->resolution->undecided);
    fputs(out->str, stdout);
}

/* --- JSON --- */

static const char *const source_names[] = {
    [LEVEL_SYSTEM_FILE] = "system-file", [LEVEL_EXPORTED] = "exported",
    [LEVEL_USER_FILE] = "user-file",     [LEVEL_TUNE_FILE] = "tune-file",
    [LEVEL_ENVIRONMENT] = "environment", [LEVEL_OVERRIDE_FILE] = "override-file",
};

static json_t *with_place(json_t *object, const char *file, unsigned line)
{
    json_object_set_new(object, "file", json_text(file));
    json_object_set_new(object, "line", file ? json_integer(line) : json_null());
    return object;
}

static json_t *with_source(json_t *object, const Assignment *assignment)
{
    with_place(object, assignment->file, assignment->line);
    if (assignment->other)
        json_object_set_new(object, "source", json_string(source_names[level_of(assignment)]));
    return object;
}

static json_t *setting_as_json(const struct setting *setting)
{
    return with_source(
        json_pack("{so so}", "key", json_text(setting->key), "value", json_text(setting->value)),
        setting->assignment);
}

static json_t *with_losers(json_t *object, const struct decision *decision)
{
    json_t *array = json_array();
    for (guint i = 0; i < loser_count(decision); i++)
        json_array_append_new(array, setting_as_json(decision->losers->pdata[i]));
    json_object_set_new(object, "overrides", array);
    return object;
}

static json_t *winner_as_json(const struct shown *shown, const struct decision *decision)
{
    const struct setting *winner = decision->winner;
    json_t *object = with_limits(setting_as_json(winner), winner, shown->release);
    if (!shown->trace)
        return object;
    g_autofree char *written = written_line_of(winner);
    if (written)
        json_object_set_new(object, "written", json_text(written));
    const GPtrArray *verdicts = verdicts_on_devices(winner);
    json_t *devices = verdicts ? json_array() : NULL;
    for (guint i = 0; verdicts && i < verdicts->len; i++)
        json_array_append_new(devices, json_text(verdicts->pdata[i]));
    if (devices)
        json_object_set_new(object, "devices", devices);
    return with_losers(object, decision);
}

static json_t *answer_as_json(enum answer answer)
{
    return answer == ANSWER_UNKNOWN ? json_null() : json_boolean(answer == ANSWER_YES);
}

static json_t *reason_as_json(const struct reason *reason)
{
    g_autofree char *term = span_dup(reason->term.text);
    g_autofree char *text = reason_to_string(reason);
    json_t *object = json_pack("{so sb so si so}", "term", json_text(term), "excludes",
                               reason->term.excludes, "holds", answer_as_json(reason->answer),
                               "depth", reason->depth, "text", json_text(text));
    return reason->file ? with_place(object, reason->file, reason->line) : object;
}

static json_t *verdict_as_json(const struct verdict *verdict)
{
    json_t *reasons = json_array();
    for (guint i = 0; i < verdict->reasons->len; i++)
        json_array_append_new(reasons,
                              reason_as_json(&g_array_index(verdict->reasons, struct reason, i)));
    json_t *object = section_as_json(&verdict->section);
    json_object_set_new(object, "applies", answer_as_json(verdict->answer));
    json_object_set_new(object, "reasons", reasons);
    return object;
}

static void add_trace(json_t *root, const struct shown *shown)
{
    const GArray *all = shown->resolution->verdicts;
    json_t *verdicts = json_array();
    for (guint i = 0; i < all->len; i++)
        json_array_append_new(verdicts, verdict_as_json(&g_array_index(all, struct verdict, i)));

    json_t *withdrawn = json_array();
    for (guint i = 0; i < shown->withdrawn->len; i++) {
        const struct decision *decision = shown->withdrawn->pdata[i];
        json_t *object = json_pack("{so}", "key", json_text(withdrawn_key(decision)));
        json_array_append_new(withdrawn,
                              with_losers(with_source(object, decision->withdrawn_by), decision));
    }
    json_object_set_new(root, "sections", sections_as_json(shown->resolution->sections));
    json_object_set_new(root, "verdicts", verdicts);
    json_object_set_new(root, "withdrawn", withdrawn);
}

void show_as_json(const struct shown *shown)
{
    json_t *settings = json_array();
    for (guint i = 0; i < shown->settled->len; i++)
        json_array_append_new(settings, winner_as_json(shown, shown->settled->pdata[i]));
    json_t *root = json_pack("{so so}", "host", json_text(shown->host), "settings", settings);
    if (shown->resolution->undecided->len)
        json_object_set_new(root, "undecided", sections_as_json(shown->resolution->undecided));
    if (shown->ineffective->len)
        json_object_set_new(root, "ineffective", ineffective_as_json(shown->ineffective));
    if (shown->trace)
        add_trace(root, shown);
    json_print(root);
    putchar('\n');
}

/* --- A flat file, and a shell script --- */

void print_conf_line(const struct setting *setting, Release release)
{
    struct span value = span_of(setting->value);
    g_autofree char *open = why_open(setting);
    if (open)
        warn_of_left_out(setting, open);
    else if (param_key_env_name(setting->key))
        warn_of_left_out(setting, "a flat file holds no environment variables");
    else if (strchr(setting->key, ':'))
        warn_of_left_out(setting, "a flat file holds no key with a ':'");
    else if (!span_same(span_trim(value), value))
        warn_of_left_out(setting, "a flat file holds no value with white space at an end");
    else if (would_reach_other_hosts(setting->key, release))
        warn_of_launcher_line(setting, this_setup());
    else
        printf("%s =%s%s\n", setting->key, *setting->value ? " " : "", setting->value);
}

/* A script for another host may be saved, and its reader cannot see what outranked a line here. */
static void name_outranked_lines(const Outcome *outcome)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const Assignment *by =
            decision->winner ? decision->winner->assignment : decision->withdrawn_by;
        for (guint j = 0; by && level_of(by) > LEVEL_INI && j < loser_count(decision); j++) {
            const struct setting *loser = decision->losers->pdata[j];
            if (loser->assignment->other)
                continue;
            g_autofree char *place = place_of_assignment(by);
            g_autofree char *cause = g_strconcat("it is overridden by ", place, NULL);
            warn_of_left_out(loser, cause);
            break;
        }
    }
}

static void print_removals(const Environment *present, const Environment *wanted)
{
    g_autoptr(GPtrArray) names = environment_names(present, "");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!environment_get(wanted, name) && is_shell_name(name))
            printf("unset %s\n", name);
    }
}

/* What an earlier script has exported is printed again, so that each script is complete. */
static void print_exports(const Environment *present, const Environment *wanted)
{
    g_autoptr(Environment) own = own_environment();
    g_autoptr(GPtrArray) names = environment_names(wanted, "");
    g_ptr_array_sort(names, compare_strings);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *value = environment_get(wanted, name);
        bool is_untouched = g_strcmp0(value, environment_get(present, name)) == 0 &&
                            g_strcmp0(value, environment_get(own, name)) == 0;
        g_autofree char *quoted = g_shell_quote(value);
        if (!is_untouched && is_shell_name(name))
            printf("export %s=%s\n", name, quoted);
    }
}

void print_shell_script(const ProcessValues *values, const char *host, bool from_named_files,
                        const ProcessValues *any_rank)
{
    g_autoptr(Environment) present = environment_capture();
    g_autoptr(Environment) wanted = own_environment();

    /* Whoever asks for another host's values means them there, or here as a preview. */
    bool is_elsewhere = !is_this_host(host);
    g_autofree char *hosts = g_strjoin(",", host, is_elsewhere ? this_setup()->host : NULL, NULL);
    export_winners(wanted, &(struct export_request){values, hosts, from_named_files || is_elsewhere,
                                                    RECEIVER_SHELL, this_setup(), any_rank});
    if (is_elsewhere)
        name_outranked_lines(values->outcome);
    print_removals(present, wanted);
    print_exports(present, wanted);
}
