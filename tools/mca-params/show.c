/* What one host gets. */
#include "display.h"
#include "host_pattern.h"
#include "ini_inputs.h"
#include "setups.h"
#include "show_script.h"
#include "shown.h"
#include "sources/inheritance.h"
#include "sources/mpirun_variables.h"
#include "verbs.h"

static bool has_ini_line(const struct decision *decision)
{
    return decision_ini_line(decision) ||
           (decision->withdrawn_by && !decision->withdrawn_by->other);
}

static bool is_launchers(const char *name, enum ompi_series series)
{
    return series_within(series, OMPI_FROM_5) && launcher_project_of(name);
}

/* A list that replaces an INI file's is shown whole. */
static void choose_decisions(struct shown *shown, const Outcome *outcome, bool of_launcher)
{
    g_autoptr(GHashTable) replacing = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) with_value = g_ptr_array_new();
    for (guint i = 0; i < outcome->decisions->len; i++) {
        struct decision *decision = outcome->decisions->pdata[i];
        if (is_launchers(decision->name, outcome->series) != of_launcher)
            continue;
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

/* Open MPI and its launcher each have other sources of their own. */
static void show_against(const Resolution *resolution, const char *host,
                         const struct options *options, const OtherSources *for_ranks,
                         const OtherSources *for_launcher)
{
    g_autoptr(Outcome) in_ranks = outcome_decide(resolution->assignments, for_ranks);
    g_autoptr(Outcome) in_launcher =
        for_launcher ? outcome_decide(resolution->assignments, for_launcher) : NULL;
    g_autoptr(GPtrArray) settled = g_ptr_array_new();
    g_autoptr(GPtrArray) withdrawn = g_ptr_array_new();
    struct shown shown = {host, resolution, for_ranks->series, options->trace, settled, withdrawn};
    choose_decisions(&shown, in_ranks, false);
    choose_decisions(&shown, in_launcher ? in_launcher : in_ranks, true);
    g_ptr_array_sort(settled, compare_winners);
    (options->format == FORMAT_JSON ? show_as_json : show_as_text)(&shown);
}

/* A plug-in keeps some of what `exec` or `eval` has exported on its host, and that then wins. */
static Environment *environment_of_a_rank(const struct options *options, const GPtrArray *files)
{
    if (options_choose_values(options))
        return own_environment();
    Environment *environment = environment_capture();
    struct heir heir = {this_setup(), files->len > 0, false};
    g_ptr_array_unref(inheritance_settle(environment, &heir));
    return environment;
}

static void show_for_people(const Resolution *resolution, const char *host,
                            const struct options *options, const GPtrArray *files)
{
    if (!options->trace || !is_this_host(host)) {
        g_autoptr(OtherSources) names = names_only(resolution->assignments, options->known.given);
        show_against(resolution, host, options, names, NULL);
        return;
    }
    g_autoptr(Environment) environment = environment_of_a_rank(options, files);
    g_autoptr(OtherSources) for_ranks = read_other_sources(this_setup(), environment, resolution);
    mpirun_variables_add(for_ranks, &this_setup()->flat);
    g_autoptr(OtherSources) for_launcher = read_launcher_sources(environment);
    for_ranks->early_lines_lose = for_launcher->early_lines_lose = true;
    show_against(resolution, host, options, for_ranks, for_launcher);
}

static void show_for_programs(const Resolution *resolution, const char *host,
                              const struct options *options)
{
    for (guint i = 0; i < resolution->undecided->len; i++)
        complain_of_undecided(&g_array_index(resolution->undecided, struct mca_params_section, i));
    if (options->format == FORMAT_ENV) {
        print_shell_script(resolution, host, options_choose_values(options));
        return;
    }
    g_autoptr(OtherSources) names = names_only(resolution->assignments, options->known.given);
    g_autoptr(Outcome) outcome = outcome_decide(resolution->assignments, names);
    for (guint i = 0; i < outcome->winners->len; i++)
        print_conf_line(outcome->winners->pdata[i], outcome->series);
}

static void check_arguments(const struct options *options)
{
    if (options->trace && options->format > FORMAT_JSON)
        die("--trace goes with --format text or json");
    if (options->operand_count && !is_host_name(options->operands[0]))
        die("'%s' is no host name; for several hosts use --hosts",
            EXCERPT_STR(options->operands[0]));
    if (!options->operand_count && options->known.interfaces)
        die("--interfaces needs a HOST or --hosts; without them, show looks at this machine");
}

int verb_show(const struct options *options)
{
    if (options->operand_count > (options->hosts ? 0 : 1))
        die("show takes one HOST, or else --hosts or --hostfile");
    if (options->hosts)
        return verb_show_cluster(options);
    check_arguments(options);

    const char *host = options->operand_count ? options->operands[0] : this_setup()->host;
    g_autoptr(Facts) facts = options->operand_count ? host_facts_new(&options->known, host)
                                                    : this_machine(options->known.given);
    g_autoptr(GPtrArray) files = ini_inputs_load(options->files);
    g_autoptr(Resolution) resolution = (options->trace ? resolve_traced : resolve_with_facts)(
        (File **)files->pdata, files->len, host, facts);
    die_on_fault(resolution_fault(resolution));
    if (options->format > FORMAT_JSON)
        show_for_programs(resolution, host, options);
    else
        show_for_people(resolution, host, options, files);
    return 0;
}
