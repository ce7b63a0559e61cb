/* Does this host obey its files? */
#include "status.h"

#include "cli.h"
#include "folder.h"
#include "setups.h"
#include "sources/host_lines.h"
#include "sources/ini_search.h"
#include "sources/machine_facts.h"
#include "verbs.h"

static const char *const problem_names[] = {
    [PROBLEM_OPEN_MPI] = "open-mpi-fails",
    [PROBLEM_MISSING_PLUGIN] = "missing-plugin",
    [PROBLEM_OUTDATED_PLUGIN] = "outdated-plugin",
    [PROBLEM_TURNED_OFF] = "turned-off",
    [PROBLEM_BAD_FILE] = "bad-file",
    [PROBLEM_UNREADABLE] = "unreadable",
    [PROBLEM_VALUE_NOT_TAKEN] = "value-not-taken",
    [PROBLEM_MISSING_INTERFACE] = "missing-interface",
};

void status_add_problem(struct status *status, enum problem_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = printable(raw);
    for (guint i = 0; i < status->problems->len; i++) {
        if (strcmp(message, g_array_index(status->problems, struct problem, i).message) == 0)
            return;
    }
    struct problem problem = {kind, g_steal_pointer(&message)};
    g_array_append_val(status->problems, problem);
}

/* This machine, as the rank with one number finds it. */
struct rank_facts {
    Facts facts;
    Facts *machine;
    const char *rank;
    GArray *questions; /* the conditions on the rank that have been asked */
};

static enum answer ask_as_rank(Facts *facts, const struct condition *condition)
{
    const struct rank_facts *own = (const struct rank_facts *)facts;
    if (condition->kind != CONDITION_LOCAL_RANK)
        return facts_ask(own->machine, condition);
    if (own->rank)
        return answer_of(condition_matches(condition, own->rank));
    g_array_append_val(own->questions, *condition);
    return ANSWER_UNKNOWN;
}

static Resolution *resolve_here(const struct status *status, Facts *facts)
{
    return resolve_with_facts((File **)status->files->pdata, status->files->len, this_setup()->host,
                              facts);
}

/* Returns NULL after a fault. */
static Resolution *check_process(struct status *status, Facts *facts)
{
    g_autoptr(HostLines) lines =
        host_lines_resolve(status->files, this_setup()->host, facts, false);
    Resolution *resolution = lines->of_rank;
    resolution_require_decided(resolution);
    if (resolution_fault(resolution)) {
        g_autofree char *fault = diagnostic_to_string(resolution_fault(resolution));
        status_add_problem(status, PROBLEM_BAD_FILE, "ranks stop at %s", fault);
        return NULL;
    }
    if (lines->of_daemon)
        host_lines_merge(lines, this_setup()->release);
    g_autoptr(OtherSources) names = other_sources_new(this_setup()->release);
    g_autoptr(Outcome) outcome = outcome_decide(lines->in_force.assignments, names);
    check_interfaces(status, outcome);
    return g_steal_pointer(&lines->of_rank);
}

static void check_launchers(struct status *status)
{
    g_autoptr(Facts) facts = machine_facts_new(this_setup()->build.version, true);
    g_autoptr(Resolution) resolution = resolve_here(status, facts);
    g_autoptr(Environment) environment = environment_capture();
    g_autoptr(OtherSources) others = read_launcher_sources(environment);
    g_autoptr(Outcome) outcome = outcome_decide(resolution->assignments, others);
    check_daemon(status, outcome);
}

static char *answers_for(const GArray *questions, const char *rank)
{
    char *answers = g_malloc0(questions->len + 1);
    for (guint i = 0; i < questions->len; i++)
        answers[i] = "ny"[condition_matches(&g_array_index(questions, struct condition, i), rank)];
    return answers;
}

/* Checks one of each kind of local rank that the headers tell apart. */
static void check_local_ranks(struct status *status, Facts *machine)
{
    g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(struct condition));
    struct rank_facts facts = {{.ask = ask_as_rank}, machine, NULL, questions};
    resolution_free(resolve_here(status, &facts.facts));

    g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    condition_add_likely_values(CONDITION_LOCAL_RANK, ranks);
    for (guint i = 0; i < ranks->len && questions->len > 0; i++) {
        facts.rank = ranks->pdata[i];
        if (g_hash_table_add(seen, answers_for(questions, facts.rank)))
            resolution_free(check_process(status, &facts.facts));
    }
}

/* A user's own files need not be anyone else's to read. */
static void check_site_access(struct status *status)
{
    const Setup *site = site_setup();
    g_autofree char *drop_ins = g_build_filename(site->ini_sysconfdir, DROP_IN_FOLDER_NAME, NULL);
    if (!site->ini_files)
        check_access(status, drop_ins);
    g_autoptr(GPtrArray) files = ini_search_load(site);
    for (guint i = 0; i < files->len; i++) {
        const File *file = files->pdata[i];
        g_autofree char *folder = g_path_get_dirname(file->name);
        if (g_str_has_suffix(folder, "/" DROP_IN_FOLDER_NAME))
            check_access(status, folder);
        check_access(status, file->name);
    }
}

static void check_all(struct status *status)
{
    const char *list = this_setup()->ini_files;
    if (list && (!*list || setup_is_off(this_setup())))
        status_add_problem(status, PROBLEM_TURNED_OFF, "the INI files are turned off by %s = none",
                           *list ? INI_FILES_PARAMETER : "mca_base_param_files");
    g_autoptr(Facts) machine = this_machine(NULL);
    struct rank_facts first_rank = {{.ask = ask_as_rank}, machine, "0", NULL};
    g_autoptr(Resolution) resolution = check_process(status, &first_rank.facts);
    if (resolution && release_has(this_setup()->release, TRAIT_HAS_PRRTE))
        check_launchers(status);
    check_local_ranks(status, machine);
    check_site_access(status);
    check_plugins(status, resolution);
}

/* NULL for a file that cannot be read. */
static char *checksum_of(const File *file)
{
    return file->failure ? NULL
                         : g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                                       (const guchar *)file->bytes, file->size);
}

static void print_plugin(const char *name, const struct plugin_state *state)
{
    if (state->is_checked)
        printf("%s plug-in %s\n", name, state->version ? EXCERPT_STR(state->version) : "missing");
}

static void print_text(const struct status *status)
{
    const char *version = this_build()->version;
    printf("Open MPI %s\n", version ? EXCERPT_STR(version) : "unknown");
    print_plugin("Open MPI", &status->open_mpi_plugin);
    print_plugin("PMIx", &status->pmix_plugin);
    for (guint i = 0; i < status->files->len; i++) {
        const File *file = status->files->pdata[i];
        g_autofree char *checksum = checksum_of(file);
        g_autofree char *name = printable(file->name);
        printf("%s  %s\n", checksum ? checksum : "unreadable", name);
    }
    if (status->files->len == 0)
        puts("no INI files");
    for (guint i = 0; i < status->problems->len; i++)
        printf("problem: %s\n", g_array_index(status->problems, struct problem, i).message);
    if (status->problems->len == 0)
        puts("ok");
}

static void add_plugin(json_t *plugins, const char *name, const struct plugin_state *state)
{
    if (state->is_checked)
        json_object_set_new(plugins, name, json_text(state->version));
}

static void print_json(const struct status *status)
{
    json_t *plugins = json_object();
    add_plugin(plugins, "open_mpi", &status->open_mpi_plugin);
    add_plugin(plugins, "pmix", &status->pmix_plugin);
    json_t *files = json_array();
    for (guint i = 0; i < status->files->len; i++) {
        const File *file = status->files->pdata[i];
        g_autofree char *checksum = checksum_of(file);
        json_array_append_new(files, json_pack("{so so}", "file", json_text(file->name), "sha256",
                                               json_text(checksum)));
    }
    json_t *problems = json_array();
    for (guint i = 0; i < status->problems->len; i++) {
        const struct problem *problem = &g_array_index(status->problems, struct problem, i);
        json_array_append_new(problems, json_pack("{ss so}", "kind", problem_names[problem->kind],
                                                  "message", json_text(problem->message)));
    }
    json_print(json_pack("{sb so so so so}", "ok", status->problems->len == 0, "open_mpi",
                         json_text(this_build()->version), "plugins", plugins, "files", files,
                         "problems", problems));
    putchar('\n');
}

static void clear_problem(void *problem)
{
    g_free(((struct problem *)problem)->message);
}

int verb_status(const struct options *options)
{
    if (options->operand_count > 0)
        die("status takes no operand; it speaks of the host that it runs on");
    if (options->format > FORMAT_JSON)
        die("status has --format text and json");
    /* What an earlier `eval` has exported would hide whether the plug-in sets it. */
    g_autoptr(Environment) environment = own_environment();
    environment_commit(environment);

    g_autoptr(GPtrArray) files = ini_search_load(this_setup());
    g_autoptr(GArray) problems = g_array_new(FALSE, FALSE, sizeof(struct problem));
    g_array_set_clear_func(problems, clear_problem);
    struct status status = {.files = files, .problems = problems};
    check_all(&status);
    (options->format == FORMAT_JSON ? print_json : print_text)(&status);
    g_free(status.open_mpi_plugin.version);
    g_free(status.pmix_plugin.version);
    return problems->len > 0;
}
