#include "export.h"

#include "cli.h"
#include "display.h"
#include "handoff/journal.h"
#include "process/launcher_sources.h"
#include "process/on_host.h"
#include "setups.h"

/* A variable cannot remove a flat file's value. But a bandwidth or latency of 0 is as
 * good as none. */
#define AUTO_DETECT "0"

#define DIFFERS_BY_RANK "it differs by local rank; start each rank with mca-params exec"
#define REACHES_OTHER_HOSTS "mpirun would send it to every host"

struct exporter {
    Environment *environment;
    const Outcome *outcome;
    const struct export_request *request;
    bool has_changed;
    GHashTable *differing_by_rank; /* names, where the receiver goes on to start the ranks */
};

bool would_reach_other_hosts(const char *key, Release release)
{
    return release_may_have(release, TRAIT_HAS_PRRTE) && launcher_may_take(key);
}

void warn_of_launcher_line(const struct setting *line, const Setup *setup)
{
    if (!launcher_project_of(line->key))
        warn_of_left_out(line, "it is Open MPI 4's, and up to 5.0.5 " REACHES_OTHER_HOSTS);
    else if (launcher_reach_of(line->key) == REACH_TOO_EARLY)
        warn_of_left_out(line,
                         REACHES_OTHER_HOSTS ", and it is read too early for the PMIx plug-in");
    else if (plugins_read(setup, line->file))
        warn_of_left_out(line, REACHES_OTHER_HOSTS "; it is left to the PMIx plug-in");
    else
        warn_of_left_out(
            line, REACHES_OTHER_HOSTS
            ", and the PMIx plug-in does not read this file unless " INI_FILES_PARAMETER
            " names it");
}

void warn_of_left_out(const struct setting *setting, const char *cause)
{
    complain("%s:%u: left out %s: %s", setting->file, setting->line, setting->key, cause);
}

bool is_shell_name(const char *name)
{
    return *name && !g_ascii_isdigit(*name) &&
           !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

/* A rank hands its variables to no other host, so there a key of PMIx's can become one. */
static bool is_for_pmix_of_rank(const struct exporter *exporter, const char *key)
{
    Release release = exporter->outcome->release;
    return exporter->request->receiver == RECEIVER_RANK && is_launcher_key(key, release) &&
           (!only_daemons_read(key, release) ||
            strcmp(launcher_parameter_name(key), PMIX_SECURITY) == 0);
}

static char *variable_name(const struct exporter *exporter, const char *key)
{
    if (is_for_pmix_of_rank(exporter, key))
        return g_strconcat(launcher_variable_prefix(PROJECT_PMIX), launcher_parameter_name(key),
                           NULL);
    const char *name = param_key_env_name(key);
    return name ? g_strdup(name) : g_strconcat(MCA_ENV_PREFIX, key, NULL);
}

static bool is_left_to_launcher(const struct exporter *exporter, const char *key)
{
    return would_reach_other_hosts(key, exporter->outcome->release) &&
           !is_for_pmix_of_rank(exporter, key);
}

/* NULL if the key can be exported. */
static const char *obstacle(const struct exporter *exporter, const char *key)
{
    if (is_left_to_launcher(exporter, key))
        return REACHES_OTHER_HOSTS;
    if (strcmp(key_without_project(key), INI_FILES_PARAMETER) == 0 ||
        strcmp(key_without_project(key), INI_HOSTNAME_PARAMETER) == 0 ||
        strcmp(key_without_project(key), INI_SYSCONFDIR_PARAMETER) == 0)
        return "it chooses the lines, and so cannot be one of them";
    g_autofree char *name = variable_name(exporter, key);
    bool is_for_shell = exporter->request->receiver == RECEIVER_SHELL;
    return is_for_shell && !is_shell_name(name) ? "a shell takes no variable of that name" : NULL;
}

static void change(struct exporter *exporter, const char *key, const char *value)
{
    if (obstacle(exporter, key))
        return;
    g_autofree char *name = variable_name(exporter, key);
    journal_change(exporter->environment, JOURNAL_TOOLS, name, value);
    exporter->has_changed = true;
}

static bool is_ini_line(const Assignment *assignment)
{
    return assignment && !assignment->other;
}

/* Open MPI would find some values of the system's file in spite of the winner's variable. */
static void hide_system_value(struct exporter *exporter, const struct other_assignment *other)
{
    const char *key = other->assignment->key;
    const struct decision *decision = outcome_decision(exporter->outcome, key);
    const struct setting *winner = decision->winner;
    if (!is_ini_line(winner ? winner->assignment : decision->assigned_by))
        return;
    if (other->origin.in_environment)
        change(exporter, key, NULL);
    else if (!winner)
        change(exporter, key_without_project(key), AUTO_DETECT);
    else if (other->is_synonym)
        change(exporter, key_without_project(key), winner->value);
}

static bool depends_on_host(const Assignment *line)
{
    return line->on_host || (line->prefixes & PREFIX_EACH);
}

static enum export_mark mark_of(const struct exporter *exporter, const struct setting *winner)
{
    bool is_early = is_too_early(winner->key, exporter->outcome->release);
    if (!is_early && !param_key_env_name(winner->key))
        return strcmp(winner->key, winner->assignment->key) != 0 ? MARK_LIST_ITEM : MARK_NONE;
    if (!depends_on_host(winner->assignment) &&
        resolution_is_for_every_host(exporter->request->values->resolution, winner->assignment))
        return MARK_EVERY_HOST;
    return is_early ? MARK_HOST_ONLY : MARK_NONE;
}

static void export_as(struct exporter *exporter, const char *key, const char *value,
                      enum export_mark mark)
{
    change(exporter, key, value);
    g_autofree char *name = variable_name(exporter, key);
    if (journal_value(exporter->environment, JOURNAL_TOOLS, name))
        journal_mark(exporter->environment, name, mark);
}

/* `exec` speaks only of a line that nothing else will apply, and once on each host. */
static bool is_loss_to_name(const struct export_request *request,
                            const struct setting *launcher_line)
{
    const char *rank = own_local_rank();
    bool is_first = request->receiver == RECEIVER_LAUNCHER || !*rank || strcmp(rank, "0") == 0;
    return is_first && request->from_named_files &&
           !plugins_read(request->setup, launcher_line->file);
}

static void export_winner(struct exporter *exporter, const struct decision *decision)
{
    enum receiver receiver = exporter->request->receiver;
    const struct setting *winner = decision->winner;
    if (is_left_to_launcher(exporter, winner->key)) {
        if (receiver == RECEIVER_SHELL || is_loss_to_name(exporter->request, winner))
            warn_of_launcher_line(winner, exporter->request->setup);
        return;
    }
    g_autofree char *open = why_open(winner);
    const char *cause = open ? open : obstacle(exporter, winner->key);
    if (cause) {
        if (receiver == RECEIVER_SHELL)
            warn_of_left_out(winner, cause);
        return;
    }
    if (g_hash_table_contains(exporter->differing_by_rank, decision->name)) {
        warn_of_left_out(winner, DIFFERS_BY_RANK);
        return;
    }
    enum export_mark mark = mark_of(exporter, winner);
    if (mark == MARK_HOST_ONLY && receiver >= RECEIVER_LAUNCHER) {
        warn_of_left_out(winner,
                         "other hosts would act on it too; start each rank with mca-params exec");
        return;
    }
    /*
     * A synonym exists only where its component is loaded, and builds differ in their names.
     * A long name would beat what the user may set later under a short one.
     */
    export_as(exporter, key_without_project(winner->key), winner->value, mark);
    export_as(exporter, decision->name, winner->value, mark);
}

static void add_names_of_line(GHashTable *names, const Assignment *line, Release release)
{
    g_hash_table_add(names, parameter_name(line->key, release));
    for (unsigned i = 0; i < line->setting_count; i++)
        g_hash_table_add(names, parameter_name(line->settings[i].key, release));
}

/* A launcher would hand this host's devices to other hosts, and under MPICH no plug-in
 * takes them back. */
static void leave_out_open_lines(GHashTable *names, const struct export_request *request)
{
    const Outcome *outcome = request->any_rank->outcome;
    const GPtrArray *lines = request->any_rank->resolution->assignments;
    Release release = request->values->outcome->release;
    for (guint i = 0; i < lines->len; i++) {
        const Assignment *line = lines->pdata[i];
        const Assignment *last = outcome_decision(outcome, line->key)->assigned_by;
        if (!assignment_is_open(line) || !last || last->line != line->line ||
            last->file != line->file ||
            !(request->receiver == RECEIVER_LAUNCHER || line_differs_by_rank(line)))
            continue;
        add_names_of_line(names, line, release);
        if (!outcome_winner(request->values->outcome, line->key))
            warn_of_left_out(&(struct setting){line->key, .file = line->file, .line = line->line},
                             line_differs_by_rank(line)
                                 ? DIFFERS_BY_RANK
                                 : "it differs by host; start each rank with mca-params exec");
    }
}

/* The names of what must not be exported, since the receiver goes on to start the ranks. */
static GHashTable *find_differing_by_rank(const struct export_request *request)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!request->any_rank || !request->any_rank->outcome)
        return names;
    const GPtrArray *lines = request->any_rank->resolution->undecided_lines;
    for (guint i = 0; i < lines->len; i++)
        add_names_of_line(names, lines->pdata[i], request->values->outcome->release);
    leave_out_open_lines(names, request);
    return names;
}

void export_winners(Environment *environment, const struct export_request *request)
{
    g_autoptr(GHashTable) by_rank = find_differing_by_rank(request);
    const Outcome *outcome = request->values->outcome;
    const OtherSources *others = request->values->sources;
    struct exporter exporter = {environment, outcome, request, false, by_rank};
    for (guint i = 0; i < others->all->len; i++) {
        const struct other_assignment *other = others->all->pdata[i];
        if (other->origin.level < LEVEL_INI)
            hide_system_value(&exporter, other);
    }
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (decision->winner && is_ini_line(decision->winner->assignment))
            export_winner(&exporter, decision);
    }
    if (exporter.has_changed)
        journal_sign_export(environment, request->hosts, request->from_named_files);
}
