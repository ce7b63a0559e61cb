#include "target.h"

#include "cli.h"
#include "ompi_info.h"
#include "sources/launcher_sources.h"
#include "sources/mpirun_variables.h"

static struct registry *parse_or_die(const File *file)
{
    GError *error = NULL;
    struct registry *registry = registry_parse(file, &error);
    if (!registry)
        die("%s", error->message);
    return registry;
}

/* A PRRTE that stands beside Open MPI 4 is not its launcher. */
static char *describe_launcher(const char *bindir, const char *its_output)
{
    if (strstr(its_output, "\norte:version:"))
        return NULL;
    g_autofree char *prrte = launcher_info_all(bindir, "prte_info");
    g_autofree char *pmix = launcher_info_all(bindir, "pmix_info");
    return g_strconcat("\n", prrte ? prrte : "", pmix, NULL);
}

/* The files tell more than the output does: their own spelling, lists, and masked values. */
static OtherSources *read_flat_files(const struct registry *registry, const char *sysconfdir)
{
    struct flat_paths paths;
    g_autofree char *system_file = g_strconcat(sysconfdir, "/" SYSTEM_CONF_NAME, NULL);
    flat_paths_init(&paths, sysconfdir, system_file, NULL);
    OtherSources *sources = other_sources_new(registry->series);
    flat_sources_read(sources, &paths);
    flat_sources_read_override(sources, &paths);
    mpirun_variables_add(sources, &paths);
    flat_paths_clear(&paths);

    g_autoptr(Environment) environment = environment_new_empty();
    struct ompi_build build = {.version = registry->version, .sysconfdir = sysconfdir};
    return with_launcher_sources(sources, &build, environment);
}

static struct registry *ask(const char *program)
{
    GError *error = NULL;
    g_autofree char *sysconfdir = ompi_info_sysconfdir(program, &error);
    g_autofree char *output = sysconfdir ? ompi_info_all(program, sysconfdir, &error) : NULL;
    if (!output)
        die("%s", error->message);
    g_autofree char *bindir = ompi_info_bindir(program);
    g_autofree char *launcher = describe_launcher(bindir, output);
    g_autofree char *text = g_strconcat(output, launcher, NULL);
    g_autoptr(File) file = mca_params_file_from_text(program, text, strlen(text));
    struct registry *registry = parse_or_die(file);
    registry->bindir = registry_keep(registry, span_of(bindir));
    other_sources_free(registry->flat_values);
    registry->flat_values = read_flat_files(registry, sysconfdir);
    return registry;
}

struct registry *load_registry(const char *saved, const char *program)
{
    if (saved) {
        g_autoptr(File) file = file_load_stream(saved);
        return parse_or_die(file);
    }
    g_autofree char *found = program ? g_strdup(program) : g_find_program_in_path("ompi_info");
    return found ? ask(found) : NULL;
}
