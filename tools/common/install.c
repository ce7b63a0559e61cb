#include "install.h"

#include "base/text.h"
#include "built_for.h"
#include "cli.h"
#include "ompi/names.h"
#include "registry.h"

#include <dlfcn.h>
#include <stdlib.h>

char *output_of(const char *const *argv, GStrv environment, char **warnings, GError **error)
{
    /* A Slurm prolog has no home folder, and prte_info crashes without one. */
    g_auto(GStrv) variables = g_environ_setenv(
        environment ? g_strdupv(environment) : g_get_environ(), "HOME", "/nonexistent", FALSE);
    g_autofree char *output = NULL;
    g_autofree char *complaints = NULL;
    int status;
    /* Old versions of GLib close descriptors one by one, up to a limit that may be a billion. */
    if (!g_spawn_sync(NULL, (char **)argv, variables, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                      &output, &complaints, &status, error))
        return NULL;
    if (status == 0 && warnings)
        *warnings = g_steal_pointer(&complaints);
    if (status == 0)
        return g_steal_pointer(&output);
    const char *words = complaints + strspn(complaints, "-\n ");
    fail(error, "%s failed: %.400s", argv[0], g_strchomp(g_strdelimit((char *)words, "\n", ' ')));
    return NULL;
}

static bool is_parameter_variable(const char *name)
{
    return g_str_has_prefix(name, MCA_ENV_PREFIX) || g_str_has_prefix(name, "OMPI_INI_") ||
           g_str_has_prefix(name, launcher_variable_prefix(PROJECT_PRRTE)) ||
           g_str_has_prefix(name, launcher_variable_prefix(PROJECT_PMIX));
}

/* The environment without the user's parameters, except those that say where components are. */
static GStrv neutral_environment(const char *ini_files, const char *flat_files)
{
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (is_parameter_variable(*name) && !g_str_has_suffix(*name, "_component_path"))
            environment = g_environ_unsetenv(environment, *name);
    }
    environment =
        g_environ_setenv(environment, MCA_ENV_PREFIX INI_FILES_PARAMETER, ini_files, TRUE);
    return g_environ_setenv(environment, MCA_ENV_PREFIX "mca_base_param_files", flat_files, TRUE);
}

static char *list_all(const char *program, const char *form, const char *ini_files,
                      const char *flat_files, GError **error)
{
    g_auto(GStrv) environment = neutral_environment(ini_files, flat_files);
    return output_of((const char *[]){program, "--all", form, NULL}, environment, NULL, error);
}

/* The dynamic loader names the libraries that it would take, and starts none of them. */
static char *find_libopen_pal(const char *program)
{
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
    g_autofree char *listing =
        is_native_program(program)
            ? output_of((const char *[]){program, "--version", NULL}, environment, NULL, NULL)
            : NULL;
    g_autoptr(GRegex) line =
        g_regex_new("^\t\\S*open-pal\\S* => (.+) \\(0x", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return listing && g_regex_match(line, listing, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* The slow way, for a static build, and for a wrapper script, which may set any variable. */
static void ask_ompi_info(Install *install)
{
    g_autofree char *output =
        list_all(install->ompi_info, "--parsable", "none", "none", &install->error);
    if (!output)
        return;
    g_autoptr(Registry) registry = registry_read(span_of(output));
    if (!registry->version || !registry_path(registry, "sysconfdir")) {
        fail(&install->error, "%s does not answer like ompi_info", install->ompi_info);
        return;
    }
    const struct parameter *folders = registry_find(registry, "mca_base_component_path");
    install->build = (struct ompi_build){
        .version = lasting_string(registry->version),
        .sysconfdir = lasting_string(registry_path(registry, "sysconfdir")),
        .datadir = lasting_string(registry_path(registry, "pkgdatadir")),
        .reads_home = !folders || !folders->value ||
                      strstr(folders->value, HOME_COMPONENTS_FOLDER) ||
                      strstr(folders->value, "USER_DEFAULT"),
    };
    install->bindir = lasting_string(registry_path(registry, "bindir"));
    install->libdir = lasting_string(registry_path(registry, "libdir"));
    install->pkglibdir = lasting_string(registry_path(registry, "pkglibdir"));
}

/* The program's whole path if it can be run, or else NULL. A NULL folder stands for PATH. */
static const char *find_program(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder ? folder : "", name, NULL);
    g_autofree char *found = g_find_program_in_path(path);
    return lasting_string(found);
}

Install install_find(const char *ompi_info)
{
    Install install = {.ompi_info = find_program(NULL, ompi_info ? ompi_info : "ompi_info")};
    if (!install.ompi_info && !ompi_info)
        install.ompi_info = find_program(NULL, BUILT_OMPI_INFO);
    if (!install.ompi_info && ompi_info)
        fail(&install.error, "cannot run %s: there is no such program", ompi_info);

    g_autofree char *library = install.ompi_info ? find_libopen_pal(install.ompi_info) : NULL;
    if (install.ompi_info && !(library && build_facts_read(&install, library)))
        ask_ompi_info(&install);
    if (install.build.sysconfdir)
        return install;

    const char *sysconfdir = g_getenv("OPAL_SYSCONFDIR");
    install.build = (struct ompi_build){
        .version = install.error ? NULL : BUILT_OMPI_VERSION,
        .sysconfdir = lasting_string(sysconfdir && *sysconfdir ? sysconfdir : BUILT_SYSCONFDIR),
        .datadir = BUILT_DATADIR,
        .reads_home = true,
    };
    return install;
}

/* On Debian, the plain name may lead to MPICH. */
const char *install_mpirun(const Install *install)
{
    const char *own = find_program(install->bindir, "mpirun.openmpi");
    return own ? own : find_program(install->bindir, "mpirun");
}

/* Only the development packages have libmpi.so without a number. */
char *install_libmpi(const Install *install)
{
    g_autofree char *path = g_build_filename(install->libdir, "libmpi.so.40", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&path)
               : g_build_filename(install->libdir, "libmpi.so", NULL);
}

const char *install_prte_info(const Install *install)
{
    if (!release_has(release_of(install->build.version), TRAIT_HAS_PRRTE))
        return NULL;
    const char *chosen = g_getenv("OMPI_PRTERUN");
    g_autofree char *beside_chosen = chosen ? g_path_get_dirname(chosen) : NULL;
    const char *folders[] = {chosen ? beside_chosen : install->bindir, install->bindir, NULL};
    const char *found = NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(folders); i++) {
        for (const struct fact *name = facts_prte_info_names; !found && name->name; name++)
            found = find_program(folders[i], name->name);
    }
    return found;
}

/* An empty list of files has the PMIx plug-in show itself, and read none. */
static char *describe_launcher(const char *program)
{
    g_autoptr(GError) error = NULL;
    char *output = program ? list_all(program, NULL, "", "none", &error) : NULL;
    if (error)
        complain("%s", error->message);
    return output ? output : g_strdup("");
}

void install_ask_launcher_folders(Install *install)
{
    /* Only the folders count, so neither the user's own files nor a failure need be heard of. */
    const char *argv[] = {install_prte_info(install), "--all", NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(neutral_environment("none", "none"), "HOME");
    g_autofree char *output = argv[0] ? output_of(argv, environment, NULL, NULL) : NULL;
    g_autoptr(Registry) registry = registry_read(span_of(output ? output : ""));
    registry_tell_launcher_folders(registry, &install->build);
}

char *install_describe(const Install *install, GError **error)
{
    g_autofree char *system_file =
        g_build_filename(install->build.sysconfdir, SYSTEM_CONF_NAME, NULL);
    g_autofree char *open_mpi =
        list_all(install->ompi_info, "--parsable", "none", system_file, error);
    if (!open_mpi)
        return NULL;
    const char *prte_info = install_prte_info(install);
    g_autofree char *folder = prte_info ? g_path_get_dirname(prte_info) : NULL;
    g_autofree char *prrte = describe_launcher(prte_info);
    g_autofree char *pmix = describe_launcher(folder ? find_program(folder, "pmix_info") : NULL);
    return g_strjoin("\n", open_mpi, prrte, pmix, NULL);
}

void *mpi_symbol(void *library, const char *symbol)
{
    void *address = dlsym(library, symbol);
    if (!address)
        die("this MPI library has no %s", symbol);
    return address;
}
