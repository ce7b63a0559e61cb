/* One host's settings, in each format. */
#include "cli.h"
#include "display.h"
#include "host_pattern.h"
#include "ini_inputs.h"
#include "model/levels.h"
#include "model/names.h"
#include "show_script.h"
#include "verbs.h"

enum {
    SOURCE_COLUMN = 44
};

static void print_with_source(GString *line, const char *file, unsigned number, const char *remark)
{
    do
        g_string_append_c(line, ' ');
    while (line->len < SOURCE_COLUMN);
    printable_append(g_string_append(line, "# "), span_of(file));
    printf("%s:%u%s\n", line->str, number, remark);
}

static const char *remark_on(const char *key)
{
    if (is_too_early(key, OMPI_ANY))
        return " (not applied by the plug-in)";
    if (is_too_early(key, OMPI_4))
        return " (not applied by the plug-in in Open MPI 4.1)";
    return is_too_early(key, OMPI_FROM_5) ? " (not applied by the plug-in in Open MPI 5.0)" : "";
}

static void print_setting(const char *lead, const struct setting *setting)
{
    g_autoptr(GString) line = g_string_new(lead);
    display_assignment(line, setting->key, setting->value);
    print_with_source(line, setting->file, setting->line, *lead ? "" : remark_on(setting->key));
}

static void print_losers(const struct decision *decision, const char *lead)
{
    for (guint i = 0; decision->losers && i < decision->losers->len; i++)
        print_setting(lead, decision->losers->pdata[i]);
}

static const char *withdrawn_key(const struct decision *decision)
{
    return ((const struct setting *)decision->losers->pdata[0])->key;
}

static void print_trace(const Resolution *resolution, const Outcome *outcome, const char *host)
{
    const struct mca_params_section *section;
    printf("# %s that match %s\n", resolution->sections->len ? "Sections" : "There are no sections",
           EXCERPT_STR(host));
    for (size_t i = 0; (section = resolution_section(resolution, i)); i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "#   [%s]", section->patterns);
        print_with_source(line, section->file, section->line, "");
    }
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *setting = outcome->winners->pdata[i];
        print_setting("", setting);
        print_losers(outcome_decision(outcome, setting->key), "#   overrides ");
    }
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const Assignment *by = decision->withdrawn_by;
        if (!by)
            continue;
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "# %s is %s", withdrawn_key(decision),
                        by->value ? "not in the later list" : "unset");
        print_with_source(line, by->file, by->line, "");
        print_losers(decision, "#   withdraws ");
    }
}

static json_t *setting_as_json(const struct setting *setting)
{
    return json_pack("{ss ss so si}", "key", setting->key, "value", setting->value, "file",
                     json_text(setting->file), "line", setting->line);
}

static json_t *losers_as_json(const struct decision *decision)
{
    json_t *array = json_array();
    for (guint i = 0; decision->losers && i < decision->losers->len; i++)
        json_array_append_new(array, setting_as_json(decision->losers->pdata[i]));
    return array;
}

static void add_trace_to_json(json_t *root, const Resolution *resolution, const Outcome *outcome)
{
    json_t *sections = json_array();
    const struct mca_params_section *section;
    for (size_t i = 0; (section = resolution_section(resolution, i)); i++)
        json_array_append_new(sections,
                              json_pack("{ss so si}", "patterns", section->patterns, "file",
                                        json_text(section->file), "line", section->line));
    json_object_set_new(root, "sections", sections);

    json_t *withdrawn = json_array();
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const Assignment *by = decision->withdrawn_by;
        if (by)
            json_array_append_new(withdrawn,
                                  json_pack("{ss so si so}", "key", withdrawn_key(decision), "file",
                                            json_text(by->file), "line", by->line, "overrides",
                                            losers_as_json(decision)));
    }
    json_object_set_new(root, "withdrawn", withdrawn);
}

static void print_json(const Resolution *resolution, const Outcome *outcome, const char *host,
                       bool trace)
{
    json_t *array = json_array();
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *setting = outcome->winners->pdata[i];
        json_t *object = setting_as_json(setting);
        if (*remark_on(setting->key))
            json_object_set_new(object, "too_early", json_true());
        if (trace)
            json_object_set_new(object, "overrides",
                                losers_as_json(outcome_decision(outcome, setting->key)));
        json_array_append_new(array, object);
    }
    json_t *root = json_pack("{so so}", "host", json_text(host), "settings", array);
    if (trace)
        add_trace_to_json(root, resolution, outcome);
    json_print(root);
    putchar('\n');
}

int verb_show(const struct options *options)
{
    if (options->operand_count > (options->hosts ? 0 : 1))
        die("show takes one HOST, or else --hosts or --hostfile");
    if (options->hosts)
        return verb_show_cluster(options);
    if (options->trace && options->format > FORMAT_JSON)
        die("--trace goes with --format text or json");

    const char *host = options->operand_count ? options->operands[0] : this_setup()->host;
    if (options->operand_count && !is_host_name(host))
        die("'%s' is no host name; for several hosts use --hosts", EXCERPT_STR(host));
    g_autoptr(Resolution) resolution = ini_inputs_resolve(options->files, host);
    if (options->format == FORMAT_ENV) {
        print_shell_script(resolution, host, options->files->len > 0);
        return 0;
    }
    g_autoptr(Outcome) outcome = outcome_decide(resolution->assignments, no_other_sources());
    if (options->format == FORMAT_JSON) {
        print_json(resolution, outcome, host, options->trace);
        return 0;
    }
    if (options->trace) {
        print_trace(resolution, outcome, host);
        return 0;
    }
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *setting = outcome->winners->pdata[i];
        if (options->format == FORMAT_CONF)
            print_conf_line(setting, outcome->series);
        else
            print_setting("", setting);
    }
    return 0;
}
