/* What one host gets. */
#include "display.h"
#include "export.h"
#include "host_pattern.h"
#include "ini_inputs.h"
#include "pmix_override.h"
#include "setups.h"
#include "show_script.h"
#include "shown.h"
#include "sources/inheritance.h"
#include "sources/machine_facts.h"
#include "sources/mpirun_variables.h"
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
            yield_pmix_override(decision, outcome->release);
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

static void show_against(const HostLines *lines, const char *host, const struct options *options,
                         const OtherSources *others)
{
    g_autoptr(Outcome) outcome = outcome_decide(lines->in_force.assignments, others);
    g_autoptr(GPtrArray) settled = g_ptr_array_new();
    g_autoptr(GPtrArray) withdrawn = g_ptr_array_new();
    struct shown shown = {host,    &lines->in_force, others->release,   options->trace,
                          settled, withdrawn,        lines->ineffective};
    choose_decisions(&shown, outcome);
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

static void show_for_people(const HostLines *lines, const char *host, const struct options *options,
                            const GPtrArray *files)
{
    const Resolution *resolution = &lines->in_force;
    if (!options->trace || !is_this_host(host)) {
        g_autoptr(OtherSources) names = names_only(resolution->assignments, options->known.given);
        show_against(lines, host, options, names);
        return;
    }
    g_autoptr(Environment) environment = environment_of_a_rank(options, files);
    g_autoptr(OtherSources) others =
        read_other_sources(this_setup(), environment, resolution, true);
    mpirun_variables_add(others, &this_setup()->flat);
    others->early_lines_lose = true;
    show_against(lines, host, options, others);
}

static void show_for_programs(const HostLines *lines, const char *host,
                              const struct options *options, const GPtrArray *files, Facts *facts)
{
    const Resolution *resolution = &lines->in_force;
    for (guint i = 0; i < lines->ineffective->len; i++) {
        const Assignment *line = lines->ineffective->pdata[i];
        if (line->setting_count)
            name_left_out(line->settings, NO_RANK_IN_DAEMONS);
    }
    for (guint i = 0; i < resolution->undecided->len; i++)
        complain_of_undecided(&g_array_index(resolution->undecided, struct mca_params_section, i));
    if (options->format == FORMAT_ENV) {
        g_autoptr(Resolution) any_rank =
            is_started_as_rank() || options->operand_count
                ? NULL
                : resolve_for_any_rank(files, host, options->known.given, facts);
        print_shell_script(resolution, host, options_choose_values(options),
                           any_rank ? any_rank->undecided_lines : NULL);
        return;
    }
    g_autoptr(OtherSources) names = names_only(resolution->assignments, options->known.given);
    g_autoptr(Outcome) outcome = outcome_decide(resolution->assignments, names);
    for (guint i = 0; i < outcome->winners->len; i++)
        print_conf_line(outcome->winners->pdata[i], outcome->release);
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
    g_autoptr(HostLines) lines = host_lines_resolve(files, host, facts, options->trace);
    die_on_fault(resolution_fault(lines->of_rank));
    if (lines->of_daemon)
        host_lines_merge(lines, chosen_release(options->known.given));
    if (options->format > FORMAT_JSON)
        show_for_programs(lines, host, options, files, facts);
    else
        show_for_people(lines, host, options, files);
    return 0;
}
