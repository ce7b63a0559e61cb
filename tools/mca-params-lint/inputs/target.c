#include "target.h"

#include "catalog.h"
#include "cli.h"
#include "input.h"
#include "install.h"
#include "sources/launcher_sources.h"
#include "sources/mpirun_variables.h"

struct registry *registry_parse(const File *file, GError **error)
{
    if (!input_check(file, error))
        return NULL;
    g_autoptr(Registry) registry = registry_read(file_text(file));
    if (registry->version && registry->names->len > 0) {
        catalog_add_unlisted(registry);
        catalog_mark_informational(registry);
        return g_steal_pointer(&registry);
    }
    fail(error, "%s is not the output of 'ompi_info --all --parsable'%s", file->name,
         registry->has_prte_info || registry->has_pmix_info ? "; put that into the same file" : "");
    return NULL;
}

static struct registry *parse_or_die(const File *file)
{
    GError *error = NULL;
    struct registry *registry = registry_parse(file, &error);
    if (!registry)
        die("%s", error->message);
    return registry;
}

/* The files tell more than the output does: their own spelling, lists, and masked values. */
static OtherSources *read_flat_files(const struct registry *registry, const char *sysconfdir)
{
    struct flat_paths paths;
    g_autofree char *system_file = g_strconcat(sysconfdir, "/" SYSTEM_CONF_NAME, NULL);
    flat_paths_init(&paths, sysconfdir, system_file, NULL);
    OtherSources *sources = other_sources_new(registry->release);
    flat_sources_read(sources, &paths);
    flat_sources_read_override(sources, &paths);
    mpirun_variables_add(sources, &paths);
    flat_paths_clear(&paths);

    g_autoptr(Environment) environment = environment_new_empty();
    struct ompi_build build = {.version = registry->version, .sysconfdir = sysconfdir};
    registry_tell_launcher_folders(registry, &build);
    return with_launcher_sources(sources, &build, environment);
}

static struct registry *ask(const char *program)
{
    Install install = install_find(program);
    g_autofree char *text = install.error ? NULL : install_describe(&install, &install.error);
    if (!text)
        die("%s", install.error->message);
    g_autoptr(File) file = mca_params_file_from_text(program, text, strlen(text));
    struct registry *registry = parse_or_die(file);
    registry->bindir = install.bindir;
    other_sources_free(registry->flat_values);
    registry->flat_values = read_flat_files(registry, install.build.sysconfdir);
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
