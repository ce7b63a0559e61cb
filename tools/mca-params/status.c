/* `status` checks whether this host obeys its files. */
#include "status.h"

#include "base/text.h"
#include "cli.h"
#include "cluster.h"
#include "setups.h"
#include "verbs.h"

#include <stdio.h>

static const char *const problem_names[] = {
    [PROBLEM_OPEN_MPI] = "open-mpi-fails",
    [PROBLEM_MISSING_PLUGIN] = "missing-plugin",
    [PROBLEM_OUTDATED_PLUGIN] = "outdated-plugin",
    [PROBLEM_TURNED_OFF] = "turned-off",
    [PROBLEM_BAD_FILE] = "bad-file",
    [PROBLEM_UNREADABLE] = "unreadable",
    [PROBLEM_VALUE_NOT_TAKEN] = "value-not-taken",
    [PROBLEM_MISSING_INTERFACE] = "missing-interface",
    [PROBLEM_DEAD_DEVICE] = "dead-device",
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

static OtherSources *read_ranks_sources(const GPtrArray *lines, G_GNUC_UNUSED void *unused)
{
    g_autoptr(Environment) environment = environment_capture();
    OtherSources *sources = read_other_sources(this_setup(), environment, lines);
    mpirun_variables_add(sources, &this_setup()->flat);
    return sources;
}

ProcessValues *values_here(const struct status *status, enum process_kind kind)
{
    struct query query = {kind, this_host(NULL), status->files,
                          .read_sources =
                              is_launcher(kind) ? read_launcher_sources : read_ranks_sources};
    query.host.local_rank = "0";
    return process_values(&query);
}

/* Holds the INI files alone against the hardware. Returns false after a fault. */
static bool check_rank(struct status *status, int local_rank)
{
    g_autofree char *rank = g_strdup_printf("%d", local_rank);
    struct query query = {
        .host = this_host(NULL),
        .files = status->files,
        .read_sources = no_other_sources,
        .data = (void *)&this_setup()->release,
        .with_launcher = true,
        .must_decide = true,
    };
    query.host.local_rank = rank;
    g_autoptr(ProcessValues) values = process_values(&query);
    if (values->outcome) {
        check_interfaces(status, values->outcome);
        return true;
    }
    g_autofree char *fault = diagnostic_to_string(resolution_fault(values->resolution));
    status_add_problem(status, PROBLEM_BAD_FILE, "ranks stop at %s", fault);
    return false;
}

/* Checks one of each kind of local rank that the headers tell apart. */
static void check_further_ranks(struct status *status)
{
    g_autoptr(Document) document =
        document_read((File **)status->files->pdata, status->files->len, DIAGNOSTICS_MAX);
    struct cluster_options options = {.known = this_host(NULL), .try_scenarios = true};
    options.known.local_rank = NULL;
    g_autoptr(HostSet) hosts = host_set_new();
    host_set_add(hosts, options.known.name);
    g_autoptr(Cluster) cluster = cluster_build(document, hosts, &options);
    for (guint i = 0; i < cluster->classes->len; i++) {
        if (cluster_class(cluster, i)->scenario.local_rank > 0)
            check_rank(status, cluster_class(cluster, i)->scenario.local_rank);
    }
}

static void check_launcher(struct status *status)
{
    g_autoptr(ProcessValues) values = values_here(status, PROCESS_DAEMON);
    if (values->outcome)
        check_daemon(status, values->outcome);
}

/* A user's own files need not be anyone else's to read. */
static void check_site_access(struct status *status)
{
    const Setup *site = site_setup();
    g_autofree char *drop_ins = g_build_filename(site->ini_sysconfdir, DROP_IN_FOLDER_NAME, NULL);
    if (!site->ini_files)
        check_access(status, drop_ins);
    g_autoptr(GPtrArray) files = ini_search_load(site);
    for (guint i = 0; i < files->len; i++)
        check_access(status, ((const File *)files->pdata[i])->name);
}

static void check_all(struct status *status)
{
    const char *list = this_setup()->ini_files;
    if (list && (!*list || setup_is_off(this_setup())))
        status_add_problem(status, PROBLEM_TURNED_OFF, "the INI files are turned off by %s = none",
                           *list ? INI_FILES_PARAMETER : "mca_base_param_files");
    if (check_rank(status, 0) && release_has(this_setup()->release, TRAIT_HAS_PRRTE))
        check_launcher(status);
    check_further_ranks(status);
    check_site_access(status);
    check_plugins(status);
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

GArray *problems_new(void)
{
    GArray *problems = g_array_new(FALSE, FALSE, sizeof(struct problem));
    g_array_set_clear_func(problems, clear_problem);
    return problems;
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
    g_autoptr(GArray) problems = problems_new();
    struct status status = {.files = files, .problems = problems};
    check_all(&status);
    (options->format == FORMAT_JSON ? print_json : print_text)(&status);
    g_free(status.open_mpi_plugin.version);
    g_free(status.pmix_plugin.version);
    return problems->len > 0;
}
