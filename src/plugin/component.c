/* The plug-in's entry: its own parameters, this host's settings, then the bridge. */
#include "env_journal.h"
#include "mca_bridge.h"
#include "ompi/ini_search.h"
#include "param_key.h"
#include "process_role.h"
#include "stop.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Open MPI points at these until it finalises. It frees the strings; the next start frees `kept`.
 */
static char *ini_files;
static char *ini_hostname;
static char *ini_sections;
static GPtrArray *kept;

/* Returns what the user set, or NULL. */
static const char *register_parameter(const struct opal *opal, const char *name, const char *help,
                                      int flags, const char *default_value, char **storage)
{
    *storage = (char *)default_value;
    int index = opal->call.var_register("opal", "mca", "base", name, help, ABI_TYPE_STRING, NULL, 0,
                                        flags, ABI_LEVEL_2, ABI_SCOPE_READONLY, storage);
    struct opal_var var;
    if (!opal_var_get(opal, index, &var))
        stop_unsupported("a way to register parameters");

    /* 5.0's mpirun takes mca_base_* in flat files for PMIx's, and ranks get it under that name. */
    g_autofree char *pmix_name = g_strconcat("PMIX_MCA_mca_base_", name, NULL);
    const char *from_mpirun = getenv("OPAL_USER_PARAMS_GIVEN") ? getenv(pmix_name) : NULL;
    if (from_mpirun && !flags &&
        (var.tail->source == ABI_SOURCE_DEFAULT || var.tail->source == ABI_SOURCE_FILE)) {
        free(*storage);
        *storage = g_strdup(from_mpirun);
        var.tail->source = ABI_SOURCE_ENV;
    }
    return var.tail->source == ABI_SOURCE_DEFAULT ? NULL : opal_var_string(var);
}

static const char *choose_host(const struct opal *opal)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    register_parameter(opal, "ini_hostname",
                       "Host name to match against the sections of mca-params.ini; set it to "
                       "preview another host",
                       0, name, &ini_hostname);
    if (!ini_hostname || !*ini_hostname) {
        free(ini_hostname);
        ini_hostname = g_strdup(name);
    }
    return ini_hostname;
}

static GPtrArray *load_files(const struct opal *opal, const char *override_path,
                             bool off_by_default)
{
    g_autofree char *sysconfdir = g_path_get_dirname(override_path);
    g_autofree char *defaults =
        off_by_default ? g_strdup("none") : ini_search_default_list(sysconfdir);
    const char *list = register_parameter(
        opal, "ini_files",
        "Comma-delimited list of mca-params.ini files with per-host values; the leftmost wins, and "
        "\"none\" turns them off",
        0, defaults, &ini_files);
    return ini_search_load(!list && off_by_default ? "none" : list, sysconfdir);
}

static void publish_sections(const struct opal *opal, const Settings *settings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct mca_params_section *section;
    for (size_t i = 0; (section = mca_params_settings_section(settings, i)); i++)
        g_string_append_printf(text, "%s[%s] (%s:%u)", i ? ", " : "", section->patterns,
                               section->file, section->line);
    register_parameter(opal, "ini_sections", "The sections of mca-params.ini that match this host",
                       ABI_FLAG_DEFAULT_ONLY, text->str, &ini_sections);
}

static void apply(const struct opal *opal, enum process_role role)
{
    struct opal_var override_file;
    struct opal_var flat_files;
    if (!opal_var_find(opal, "mca_base_override_param_file", &override_file) ||
        !opal_var_find(opal, "mca_base_param_files", &flat_files) ||
        !g_str_has_suffix(opal_var_string(override_file), OVERRIDE_CONF_NAME))
        stop_unsupported("its parameter files");

    g_clear_pointer(&kept, g_ptr_array_unref);
    kept = g_ptr_array_new_with_free_func(g_free);
    struct bridge_request request = {
        .opal = opal,
        .override_path = opal_var_string(override_file),
        .flat_files_are_off = strcmp(opal_var_string(flat_files), "none") == 0,
        .is_launcher = role == ROLE_LAUNCHER,
        .kept = kept,
    };
    /* Under OMPIHOME "none" is Open MPI's own default, not the user's wish. */
    bool off_by_default =
        request.flat_files_are_off && flat_files.tail->source != ABI_SOURCE_DEFAULT;

    env_journal_undo();
    g_autoptr(GPtrArray) files = load_files(opal, request.override_path, off_by_default);
    g_autoptr(Settings) settings =
        mca_params_resolve((TextFile **)files->pdata, files->len, choose_host(opal));
    if (mca_params_settings_error(settings))
        stop_for_ini("%s", diagnostic_to_string(mca_params_settings_error(settings)));
    publish_sections(opal, settings);
    request.settings = settings;
    bridge_apply(&request);
}

static void start(const void *caller, enum process_role role)
{
    struct opal opal;
    const char *missing = opal_attach(&opal, caller);
    if (missing && g_strcmp0(getenv(MCA_ENV_PREFIX "mca_base_ini_files"), "none") != 0)
        stop_unsupported(missing);

    /* Once for each life of Open MPI's variables: a process may finalise and start again. */
    struct opal_var applied;
    if (!missing && !opal_var_find(&opal, "mca_base_ini_sections", &applied))
        apply(&opal, role);
}

static int register_component(void)
{
    enum process_role role = process_role();
    if (role != ROLE_COMPILER)
        start(__builtin_return_address(0), role);
    /* We are no real component of either framework. This drops us without a message. */
    return ABI_ERR_NOT_AVAILABLE;
}

#define COMPONENT_FIELDS                                                                           \
    .mca_version = {2, 1, 0}, .project = "opal", .name = "ini",                                    \
    .register_params = register_component

/*
 * `if` is the first framework to load plug-ins in a rank. But 5.0's ompi_info and MPI_T register it
 * after `btl`, and a second MPI session does not register it again. `backtrace` is early in those.
 */
const struct abi_component mca_if_ini_component = {
    COMPONENT_FIELDS,
    .framework = "if",
    .framework_version = {2, 0, 0},
};
const struct abi_component mca_backtrace_ini_component = {
    COMPONENT_FIELDS,
    .framework = "backtrace",
    .framework_version = {2, 0, 0},
};
