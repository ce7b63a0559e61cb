/* `show` prints what one host gets. */
#include "show.h"

#include "base/text.h"
#include "cli.h"
#include "display.h"
#include "export.h"
#include "format/host_pattern.h"
#include "handoff/journal.h"
#include "setups.h"
#include "verbs.h"

static bool has_ini_line(const struct decision *decision)
{
    return decision_ini_line(decision) ||
           (decision->withdrawn_by && !decision->withdrawn_by->other);
}

/* A list that replaces an INI file's is shown whole. */
static void choose_decisions(struct shown *shown, const Outcome *outcome)
{
    g_autoptr(GHashTable) replacing = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) with_value = g_ptr_array_new();
    for (guint i = 0; i < outcome->decisions->len; i++) {
        struct decision *decision = outcome->decisions->pdata[i];
        if (decision->winner) {
            g_ptr_array_add(with_value, decision);
        } else if (decision->withdrawn_by && has_ini_line(decision)) {
            g_ptr_array_add(shown->withdrawn, decision);
            g_hash_table_add(replacing, (void *)decision->withdrawn_by);
        }
    }
    for (guint i = 0; i < with_value->len; i++) {
        struct decision *decision = with_value->pdata[i];
        if (has_ini_line(decision) ||
            g_hash_table_contains(replacing, decision->winner->assignment))
            g_ptr_array_add(shown->settled, decision);
    }
}

static int compare_winners(const void *left, const void *right)
{
    return strcmp((*(const struct decision *const *)left)->winner->key,
                  (*(const struct decision *const *)right)->winner->key);
}

static void show_for_people(const ProcessValues *values, const char *host,
                            const struct options *options)
{
    g_autoptr(GPtrArray) settled = g_ptr_array_new();
    g_autoptr(GPtrArray) withdrawn = g_ptr_array_new();
    struct shown shown = {host,    values->resolution, values->outcome->release, options->trace,
                          settled, withdrawn,          values->ineffective};
    choose_decisions(&shown, values->outcome);
    g_ptr_array_sort(settled, compare_winners);
    (options->format == FORMAT_JSON ? show_as_json : show_as_text)(&shown);
}

/* A plug-in keeps some of what `exec` or `eval` has exported on its host, and that then wins. */
static Environment *environment_of_a_rank(const struct options *options, const GPtrArray *files)
{
    if (options_choose_values(options))
        return own_environment();
    Environment *environment = environment_capture();
    struct descendant self = {this_setup(), files->len > 0, PROCESS_RANK};
    g_ptr_array_unref(inheritance_undo_foreign(environment, &self));
    return environment;
}

static void show_for_programs(const ProcessValues *values, const struct query *query,
                              const struct options *options)
{
    for (guint i = 0; i < values->ineffective->len; i++) {
        const Assignment *line = values->ineffective->pdata[i];
        if (line->setting_count)
            warn_of_left_out(line->settings, NO_RANK_IN_DAEMONS);
    }
    const GArray *undecided = values->resolution->undecided;
    for (guint i = 0; i < undecided->len; i++)
        complain_of_undecided(&g_array_index(undecided, struct mca_params_section, i));
    if (options->format == FORMAT_ENV) {
        g_autoptr(ProcessValues) any_rank =
            is_started_as_rank() || options->operand_count ? NULL : values_for_any_rank(*query);
        print_shell_script(values, query->host.name, options_choose_values(options), any_rank);
        return;
    }
    for (guint i = 0; i < values->outcome->winners->len; i++)
        print_conf_line(values->outcome->winners->pdata[i], values->outcome->release);
}

struct request {
    const struct options *options;
    const struct query *query;
};

/* Only a script, and a trace of this host, go by more than the INI files. */
static OtherSources *read_sources(const GPtrArray *lines, void *data)
{
    const struct request *request = data;
    const struct options *options = request->options;
    if (options->format == FORMAT_ENV) {
        g_autoptr(Environment) environment = own_environment();
        return read_other_sources(this_setup(), environment, lines);
    }
    if (!options->trace || !is_this_host(request->query->host.name))
        return empty_sources_for(lines, options->given);
    g_autoptr(Environment) environment = environment_of_a_rank(options, request->query->files);
    return predict_sources_of_rank(environment, lines);
}

static void check_arguments(const struct options *options)
{
    if (options->trace && options->format > FORMAT_JSON)
        die("--trace goes with --format text or json");
    if (options->operand_count && !is_host_name(options->operands[0]))
        die("'%s' is no host name; for several hosts use --hosts",
            EXCERPT_STR(options->operands[0]));
    if (!options->operand_count && options->inventory)
        die("--interfaces needs a HOST or --hosts; without them, show looks at this machine");
}

int verb_show(const struct options *options)
{
    if (options->operand_count > (options->hosts ? 0 : 1))
        die("show takes one HOST, or else --hosts or --hostfile");
    if (options->hosts)
        return verb_show_cluster(options);
    check_arguments(options);

    const char *name = options->operand_count ? options->operands[0] : NULL;
    g_autoptr(Hardware) listed = name ? inventory_of_host(options->inventory, name) : NULL;
    g_autoptr(GPtrArray) files = ini_inputs_load(options->files);
    struct query query = {
        .host = name ? (Host){name, options->given, .hardware = listed} : this_host(options->given),
        .files = files,
        .read_sources = read_sources,
        .data = &(struct request){options, &query},
        .with_launcher = true,
        .traces = options->trace,
        /* The reasons are a part of the trace. */
        .may_pick_nothing = options->trace,
    };
    g_autoptr(ProcessValues) values = values_or_die(&query);
    if (options->format > FORMAT_JSON)
        show_for_programs(values, &query, options);
    else
        show_for_people(values, query.host.name, options);
    return 0;
}
