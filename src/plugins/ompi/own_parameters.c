#include "own_parameters.h"

#include "base/text.h"
#include "handoff/notes.h"
#include "ompi/names.h"

#include <stdlib.h>

static const struct opal_parameter files_parameter = {
    .name = INI_FILES_PARAMETER,
    .help = "Comma-delimited list of mca-params.ini files with per-host values; the leftmost wins, "
            "and \"none\" turns the plug-in off",
};
static const struct opal_parameter hostname_parameter = {
    .name = INI_HOSTNAME_PARAMETER,
    .help = "Host name to match against the sections of mca-params.ini; "
            "set it to preview another host",
};
static const struct opal_parameter sysconfdir_parameter = {
    .name = INI_SYSCONFDIR_PARAMETER,
    .help = "Folder of the site's mca-params.ini and mca-params.d",
};
static const struct opal_parameter sections_parameter = {
    .name = "mca_base_ini_sections",
    .help = "The sections of mca-params.ini that match this host",
    .is_read_only = true,
};
static const struct opal_parameter report_parameter = {
    .name = INI_REPORT_PARAMETER,
    .help = "Whether each host prints to standard error what its ranks got from mca-params.ini",
};
static const struct opal_parameter version_parameter = {
    .name = "mca_base_ini_version",
    .help = "Version of the mca-params plug-in",
    .is_read_only = true,
};

bool own_parameters_are_registered(const Opal *opal)
{
    return opal_source_of(opal, INI_FILES_PARAMETER) != OPAL_UNREGISTERED;
}

static void show_value(char **storage, const char *value)
{
    free(*storage);
    *storage = g_strdup(value);
}

/* Adds what Open MPI finds for the parameter to the sources. */
static void register_choice(const Opal *opal, const struct opal_parameter *parameter,
                            char **storage, OtherSources *sources)
{
    *storage = NULL;
    opal_register_string(opal, parameter, storage);
    enum opal_source source = opal_source_of(opal, parameter->name);
    struct origin origin = {.level =
                                source == OPAL_FROM_FILE ? LEVEL_SYSTEM_FILE : LEVEL_ENVIRONMENT};
    if (source > OPAL_FROM_DEFAULT)
        other_sources_add(sources, &(struct other_value){parameter->name, *storage ? *storage : "",
                                                         .origin = origin});
}

static void choose_files_and_host(Setup *setup, const Opal *opal, const Environment *environment)
{
    /* Open MPI points at these until it finalises, and then frees the strings. */
    static char *files;
    static char *host;
    static char *sysconfdir;

    g_autoptr(OtherSources) sources = other_sources_new(setup->release);
    mpirun_copies_add_own_parameters(sources, environment);
    register_choice(opal, &sysconfdir_parameter, &sysconfdir, sources);
    register_choice(opal, &files_parameter, &files, sources);
    register_choice(opal, &hostname_parameter, &host, sources);
    setup_choose(setup, sources, environment,
                 opal_source_of(opal, "mca_base_param_files") != OPAL_FROM_DEFAULT);

    g_autofree char *default_files = ini_search_default_list(setup);
    show_value(&sysconfdir, setup->ini_sysconfdir);
    show_value(&files, setup->ini_files ? setup->ini_files : default_files);
    show_value(&host, setup->host);
}

static void publish_version(const Opal *opal)
{
    static char *version;
    version = MCA_PARAMS_VERSION;
    opal_register_string(opal, &version_parameter, &version);
}

bool own_parameters_set_up(Setup *setup, const Opal *opal, const Environment *environment)
{
    const char *override = opal_string(opal, "mca_base_override_param_file");
    if (!override || !g_str_has_suffix(override, "/" OVERRIDE_CONF_NAME))
        return false;
    g_autofree char *sysconfdir =
        g_strndup(override, strlen(override) - strlen("/" OVERRIDE_CONF_NAME));
    *setup = (Setup){
        .build = {opal_version(opal), lasting_string(sysconfdir),
                  .reads_home = opal_reads_home(opal)},
        .release = release_of(opal_version(opal)),
    };
    flat_paths_init(&setup->flat, sysconfdir, opal_string(opal, "mca_base_param_files"),
                    opal_string(opal, "mca_base_envar_file_prefix"));
    choose_files_and_host(setup, opal, environment);
    publish_version(opal);
    return true;
}

void own_parameters_list_report(const Opal *opal)
{
    static bool is_asked;
    is_asked = false;
    opal_register_switch(opal, &report_parameter, &is_asked);
}

void own_parameters_publish_sections(const Opal *opal, const Resolution *resolution)
{
    static char *sections;
    g_autofree char *text = resolution_describe_sections(resolution);
    sections = text;
    opal_register_string(opal, &sections_parameter, &sections);
}
