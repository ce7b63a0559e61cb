/* Asks the real ompi_info and prte_info whether the plug-ins load, and what they have applied. */
#include "cli.h"
#include "local_build.h"
#include "model/launcher_keys.h"
#include "model/names.h"
#include "param_key.h"
#include "setups.h"
#include "status.h"

#include <sys/mman.h>
#include <unistd.h>

#define REFUSED "refused"

/* What one of the two programs lists. */
struct listing {
    GHashTable *sources; /* a parameter's name -> the source of its value, or REFUSED */
    char *plugin_version;
};

struct subject {
    const char *plugin;
    const char *argv[4];
    void (*read)(struct listing *listing, const char *output);
    bool is_launchers;
};

static void read_sources(struct listing *listing, const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_insert(listing->sources, g_match_info_fetch(match, 1),
                            g_match_info_fetch(match, 2));
}

static void read_ompi_info(struct listing *listing, const char *output)
{
    read_sources(listing, output, "^mca:[^:]*:[^:]*:param:(\\S+?):source:(.*)$");
    listing->plugin_version =
        parsable_field(output, "mca:mca:base:param:mca_base_ini_version:value:");
    /* The first release did not say its version. */
    if (!listing->plugin_version && g_hash_table_contains(listing->sources, INI_FILES_PARAMETER))
        listing->plugin_version = g_strdup("0.1.0");
}

static char *without_white_space(const char *text)
{
    GString *kept = g_string_new(NULL);
    for (; *text; text++) {
        if (!g_ascii_isspace(*text))
            g_string_append_c(kept, *text);
    }
    return g_string_free(kept, FALSE);
}

/* prte_info has only its form for people, with lines wrapped anywhere. */
static void read_prte_info(struct listing *listing, const char *output)
{
    static const char before_version[] = "\"mca_base_ini_version\"(currentvalue:\"";
    g_autofree char *text = without_white_space(output);
    read_sources(listing, text, "\"(\\w+)\"\\(currentvalue:\".*?\",datasource:(.*?),type:");
    const char *version = strstr(text, before_version);
    if (version) {
        version += strlen(before_version);
        listing->plugin_version = g_strndup(version, strcspn(version, "\""));
    }
}

/* A value that a parameter refuses leaves a warning, and still counts as its source. */
static void read_refusals(struct listing *listing, const char *warnings)
{
    g_autoptr(GRegex) regex =
        g_regex_new("invalid value was supplied.*\\s+Variable\\s*: (\\S+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, warnings, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1);
        g_hash_table_insert(listing->sources, parameter_name(key, this_setup()->series),
                            g_strdup(REFUSED));
    }
}

/* A plug-in may show itself only beside an INI file, and only if none of the files stops it. */
static char *output_with_empty_ini(const struct subject *subject, GError **error)
{
    int empty = memfd_create("empty.ini", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", empty);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), MCA_ENV_PREFIX "opal_" INI_FILES_PARAMETER, path, TRUE);
    char *output = output_of(subject->argv, environment, NULL, error);
    close(empty);
    return output;
}

static OtherSources *read_competitors(const struct subject *subject, const Resolution *resolution)
{
    g_autoptr(Environment) environment = environment_capture();
    return subject->is_launchers ? read_launcher_sources(environment)
                                 : read_other_sources(this_setup(), environment, resolution);
}

static bool is_applied_by(const struct subject *subject, const struct decision *decision)
{
    enum ompi_series series = this_setup()->series;
    bool is_launchers = is_launcher_key(decision->name, series);
    return decision->winner && !decision->winner->assignment->other &&
           is_launchers == subject->is_launchers && !is_too_early(decision->name, series);
}

/* A name that the build does not list is for the linter to judge. */
static void check_value(struct status *status, const struct subject *subject,
                        const struct listing *listing, const struct decision *decision)
{
    const struct setting *winner = decision->winner;
    const char *source = g_hash_table_lookup(listing->sources, decision->name);
    g_autofree char *place = g_strdup_printf("(%s:%u)", winner->file, winner->line);
    g_autofree char *expected = without_white_space(place);
    g_autofree char *found = without_white_space(source ? source : place);
    if (g_str_has_suffix(found, expected))
        return;
    bool is_refused = g_strcmp0(source, REFUSED) == 0;
    status_add_problem(status, PROBLEM_VALUE_NOT_TAKEN, "%s:%u: %s did not take %s = %s: %s%s",
                       winner->file, winner->line, subject->argv[0], winner->key,
                       EXCERPT_STR(winner->value),
                       is_refused ? "it calls the value invalid" : "it gives the source as ",
                       is_refused ? "" : source);
}

static void check_values(struct status *status, const struct subject *subject,
                         const struct listing *listing, const Resolution *resolution)
{
    g_autoptr(OtherSources) others = read_competitors(subject, resolution);
    g_autoptr(Outcome) outcome = outcome_decide(resolution->assignments, others);
    for (guint i = 0; i < outcome->decisions->len; i++) {
        if (is_applied_by(subject, outcome->decisions->pdata[i]))
            check_value(status, subject, listing, outcome->decisions->pdata[i]);
    }
}

/* Returns whether a plug-in of our own version, or a later one, has loaded. */
static bool check_version(struct status *status, const struct subject *subject, const char *version)
{
    if (!version)
        status_add_problem(status, PROBLEM_MISSING_PLUGIN,
                           "the %s plug-in is missing: %s does not load it", subject->plugin,
                           subject->argv[0]);
    else if (strverscmp(version, MCA_PARAMS_VERSION) < 0)
        status_add_problem(status, PROBLEM_OUTDATED_PLUGIN,
                           "the %s plug-in is outdated: it is %s, and mca-params is %s",
                           subject->plugin, version, MCA_PARAMS_VERSION);
    else
        return true;
    return false;
}

/* Returns the output from which it took the version, or NULL. */
static char *check_loading(struct status *status, const struct subject *subject,
                           struct plugin_state *state)
{
    g_autoptr(GError) error = NULL;
    char *output = output_with_empty_ini(subject, &error);
    if (!output) {
        status_add_problem(status, PROBLEM_OPEN_MPI, "%s", error->message);
        return NULL;
    }
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct listing listing = {sources, NULL};
    subject->read(&listing, output);
    *state = (struct plugin_state){true, listing.plugin_version};
    return output;
}

/* Only the plug-in knows which components the launcher has. */
static void pass_on_daemons_fault(struct status *status, const char *warnings)
{
    const char *fault = strstr(warnings, DAEMONS_STOP_AT);
    if (fault)
        status_add_problem(status, PROBLEM_BAD_FILE, "%.*s", (int)strcspn(fault, "\n"), fault);
}

static void check_with_files(struct status *status, const struct subject *subject,
                             const Resolution *resolution)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *warnings = NULL;
    g_autofree char *output = output_of(subject->argv, NULL, &warnings, &error);
    if (!output) {
        status_add_problem(status, PROBLEM_OPEN_MPI, "%s", error->message);
        return;
    }
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct listing listing = {sources, NULL};
    subject->read(&listing, output);
    read_refusals(&listing, warnings);
    pass_on_daemons_fault(status, warnings);
    check_values(status, subject, &listing, resolution);
    g_free(listing.plugin_version);
}

/* Returns an output of the program, or NULL. */
static char *check_plugin(struct status *status, const struct subject *subject,
                          struct plugin_state *state, const Resolution *resolution)
{
    char *output = check_loading(status, subject, state);
    if (output && check_version(status, subject, state->version) && resolution &&
        resolution->assignments->len > 0)
        check_with_files(status, subject, resolution);
    return output;
}

/* NULL for a build without a launcher of its own. */
static char *find_prte_info(const char *about_open_mpi)
{
    g_autofree char *folder = parsable_field(about_open_mpi, "path:bindir:");
    g_autofree char *own = g_build_filename(folder ? folder : "/", "prte_info", NULL);
    char *program = g_find_program_in_path(own);
    return program ? program : g_find_program_in_path("prte_info");
}

/* Open MPI passes over a plug-in that a user cannot read, and the job runs without its values. */
static void check_plugin_access(struct status *status, const char *about_open_mpi)
{
    g_autofree char *folder = parsable_field(about_open_mpi, "path:pkglibdir:");
    g_autofree char *path = g_build_filename(folder ? folder : "/", "mca_if_ini.so", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        check_access(status, path);
}

void check_plugins(struct status *status, const Resolution *resolution)
{
    g_autofree char *ompi_info = local_ompi_info();
    if (!ompi_info) {
        status_add_problem(status, PROBLEM_OPEN_MPI, "there is no ompi_info on PATH");
        return;
    }
    struct subject open_mpi = {
        "Open MPI", {ompi_info, "--all", "--parsable"}, read_ompi_info, false};
    g_autofree char *about = check_plugin(status, &open_mpi, &status->open_mpi_plugin, resolution);
    if (!about)
        return;
    check_plugin_access(status, about);

    bool has_prrte = series_within(this_setup()->series, OMPI_FROM_5);
    g_autofree char *prte_info = has_prrte ? find_prte_info(about) : NULL;
    struct subject pmix = {"PMIx", {prte_info, "--all"}, read_prte_info, true};
    if (prte_info)
        g_free(check_plugin(status, &pmix, &status->pmix_plugin, resolution));
}
