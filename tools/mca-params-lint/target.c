#include "target.h"

#include "cli.h"
#include "ompi/ini_search.h"
#include "ompi_info.h"

static struct registry *parse_or_die(const TextFile *file)
{
    GError *error = NULL;
    struct registry *registry = registry_parse(file, &error);
    if (!registry)
        die("%s", error->message);
    return registry;
}

static struct registry *ask(const char *program)
{
    GError *error = NULL;
    g_autofree char *sysconfdir = ompi_info_sysconfdir(program, &error);
    g_autofree char *output = sysconfdir ? ompi_info_all(program, sysconfdir, &error) : NULL;
    if (!output)
        die("%s", error->message);
    g_autoptr(TextFile) file = mca_params_file_from_text(program, output, strlen(output));
    struct registry *registry = parse_or_die(file);

    /* The files tell more than the output does: their own spelling, lists, and masked values. */
    g_hash_table_remove_all(registry->system_values);
    g_hash_table_remove_all(registry->override_values);
    flat_values_load(registry->system_values, sysconfdir, SYSTEM_CONF_NAME);
    flat_values_load(registry->override_values, sysconfdir, OVERRIDE_CONF_NAME);
    return registry;
}

struct registry *load_registry(const char *saved, const char *program)
{
    if (saved) {
        g_autoptr(TextFile) file = text_file_load_stream(saved);
        return parse_or_die(file);
    }
    g_autofree char *found = program ? g_strdup(program) : g_find_program_in_path("ompi_info");
    return found ? ask(found) : NULL;
}

struct interfaces *load_interfaces(const char *path)
{
    GError *error = NULL;
    g_autoptr(TextFile) file = text_file_load_stream(path);
    struct interfaces *interfaces = interfaces_parse(file, &error);
    if (!interfaces)
        die("%s", error->message);
    return interfaces;
}
