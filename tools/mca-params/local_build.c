#include "local_build.h"

#include "built_for.h"
#include "cli.h"
#include "lasting.h"
#include "opal/build_facts.h"
#include "opal/elf_file.h"
#include "param_key.h"

char *local_ompi_info(void)
{
    char *program = g_find_program_in_path("ompi_info");
    return program ? program : g_find_program_in_path(BUILT_OMPI_INFO);
}

char *output_of(const char *const *argv, GStrv environment, char **warnings, GError **error)
{
    g_autofree char *output = NULL;
    g_autofree char *complaints = NULL;
    int status;
    /* Old versions of GLib close descriptors one by one, up to a limit that may be a billion. */
    if (!g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                      &output, &complaints, &status, error))
        return NULL;
    if (status == 0 && warnings)
        *warnings = g_steal_pointer(&complaints);
    if (status == 0)
        return g_steal_pointer(&output);
    fail(error, "%s failed: %.400s", argv[0], g_strstrip(g_strdelimit(complaints, "\n", ' ')));
    return NULL;
}

char *parsable_field(const char *output, const char *start)
{
    for (const char *at = output; (at = strstr(at, start)); at++) {
        if (at != output && at[-1] != '\n')
            continue;
        at += strlen(start);
        size_t length = strcspn(at, "\n");
        /* A value with a colon stands in quotes. */
        bool is_quoted = length > 1 && *at == '"' && memchr(at, ':', length);
        return is_quoted ? g_strndup(at + 1, length - 2) : g_strndup(at, length);
    }
    return NULL;
}

static GStrv environment_without_parameters(void)
{
    GPtrArray *kept = g_ptr_array_new();
    g_auto(GStrv) all = g_get_environ();
    for (char **entry = all; *entry; entry++) {
        if (!g_str_has_prefix(*entry, MCA_ENV_PREFIX) && !g_str_has_prefix(*entry, "PMIX_MCA_") &&
            !g_str_has_prefix(*entry, "PRTE_MCA_") && !g_str_has_prefix(*entry, "OMPI_INI_"))
            g_ptr_array_add(kept, g_strdup(*entry));
    }
    g_ptr_array_add(kept, NULL);
    return (GStrv)g_ptr_array_free(kept, FALSE);
}

/* The dynamic loader names the libraries that it would take, and starts none of them. */
static char *find_libopen_pal(const char *program)
{
    g_autoptr(ElfFile) binary = elf_file_open(program);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
    g_autofree char *listing =
        binary ? output_of((const char *[]){program, "--version", NULL}, environment, NULL, NULL)
               : NULL;
    g_autoptr(GRegex) line =
        g_regex_new("^\t\\S*open-pal\\S* => (.+) \\(0x", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return listing && g_regex_match(line, listing, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static const char *lasting_field(const char *output, const char *start)
{
    g_autofree char *field = parsable_field(output, start);
    return lasting_string(field);
}

/* The slow way, for a static build, and for a wrapper script, which may set any variable. */
static bool ask_ompi_info(struct ompi_build *build, const char *program, GError **error)
{
    g_auto(GStrv) environment = environment_without_parameters();
    environment = g_environ_setenv(environment, MCA_ENV_PREFIX INI_FILES_PARAMETER, "none", TRUE);
    environment =
        g_environ_setenv(environment, MCA_ENV_PREFIX "mca_base_param_files", "none", TRUE);
    g_autofree char *output =
        output_of((const char *[]){program, "--all", "--parsable", NULL}, environment, NULL, error);
    if (!output)
        return false;
    const char *folders =
        lasting_field(output, "mca:mca:base:param:mca_base_component_path:value:");
    *build = (struct ompi_build){
        .version = lasting_field(output, "ompi:version:full:"),
        .sysconfdir = lasting_field(output, "path:sysconfdir:"),
        .datadir = lasting_field(output, "path:pkgdatadir:"),
        .reads_home = !folders || strstr(folders, HOME_COMPONENTS_FOLDER),
    };
    return build->sysconfdir || fail(error, "%s does not answer like ompi_info", program);
}

struct ompi_build local_build_find(GError **error)
{
    struct ompi_build build;
    g_autofree char *program = local_ompi_info();
    g_autofree char *library = program ? find_libopen_pal(program) : NULL;
    if (library && build_facts_read(&build, library))
        return build;
    if (program && ask_ompi_info(&build, program, error))
        return build;
    const char *sysconfdir = g_getenv("OPAL_SYSCONFDIR");
    return (struct ompi_build){
        .version = program ? NULL : BUILT_OMPI_VERSION,
        .sysconfdir = lasting_string(sysconfdir && *sysconfdir ? sysconfdir : BUILT_SYSCONFDIR),
        .datadir = BUILT_DATADIR,
        .reads_home = true,
    };
}
