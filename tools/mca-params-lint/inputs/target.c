#include "target.h"

#include "catalog.h"
#include "cli.h"
#include "install.h"
#include "patterns.h"
#include "process/launcher_sources.h"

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
    if (install.error)
        die("%s", install.error->message);
    GError *error = NULL;
    g_autofree char *text = install_describe(&install, &error);
    if (!text)
        die("%s", error->message);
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
        struct registry *registry = parse_or_die(file);
        /* Old releases of fi_info print NULs. */
        for (size_t i = 0; i < file->size; i++)
            file->bytes[i] = (char)(file->bytes[i] ? file->bytes[i] : ' ');
        registry->saved_text = registry_keep(registry, file_text(file));
        return registry;
    }
    g_autofree char *found = program ? g_strdup(program) : g_find_program_in_path("ompi_info");
    return found ? ask(found) : NULL;
}

/* --- Sample hosts --- */

/* A pattern with more names than its share gives its first, its last and an even spread. */
enum {
    SAMPLES_WANTED = 200000,
    SHARE_MIN = 8,
    SHARE_MAX = 16384
};

struct sampling {
    const Groups *groups;
    bool takes_exclusions;
    GArray *patterns; /* struct span */
    GHashTable *seen_groups;
    bool takes_any_name;
};

static void add_terms(struct sampling *sampling, struct span terms, GPtrArray *new_groups)
{
    bool has_includes = false;
    for (struct term term; terms_next(&terms, &term);) {
        has_includes = has_includes || term_includes(&term);
        if (term.kind == TERM_CONDITION || (term.excludes && !sampling->takes_exclusions))
            continue;
        if (term.kind == TERM_PATTERN) {
            g_array_append_val(sampling->patterns, term.text);
            continue;
        }
        struct group *group = groups_find(sampling->groups, term_group_name(&term));
        if (g_hash_table_add(sampling->seen_groups, group))
            g_ptr_array_add(new_groups, group);
    }
    if (!has_includes && !sampling->takes_any_name)
        g_array_append_vals(sampling->patterns, (struct span[]){span_of("*")}, 1);
    sampling->takes_any_name = sampling->takes_any_name || !has_includes;
}

static void add_header(struct sampling *sampling, struct span terms)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    add_terms(sampling, terms, groups);
    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = groups->pdata[i];
        for (const struct group_line *line = groups_line(sampling->groups, group->first_line); line;
             line = groups_next_line(sampling->groups, line)) {
            if (group_line_counts(line))
                add_terms(sampling, line->terms, groups);
        }
    }
}

static void add_names(HostSet *hosts, struct span pattern, guint64 share)
{
    g_autoptr(PatternNames) names = pattern_names_new(pattern);
    guint64 count = pattern_names_count(names);
    guint64 taken = MIN(count, share);
    for (guint64 i = 0; i < taken; i++) {
        const GString *name =
            pattern_names_get(names, i + 1 == taken ? count - 1 : i * (count / taken));
        if (name->len <= HOST_NAME_BYTES_MAX)
            host_set_add(hosts, name->str);
    }
}

static HostSet *hosts_of(const GArray *patterns)
{
    HostSet *hosts = host_set_new();
    guint64 share = CLAMP(SAMPLES_WANTED / MAX(patterns->len, 1), SHARE_MIN, SHARE_MAX);
    for (guint i = 0; i < patterns->len && hosts->names->len < HOSTS_MAX; i++)
        add_names(hosts, g_array_index(patterns, struct span, i), share);
    return hosts;
}

HostSet *sample_hosts(const Document *document)
{
    g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct sampling sampling = {document->groups, true, patterns, seen, false};
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (!section->broken && (section->line || section->end > section->first))
            add_header(&sampling, section->patterns);
    }
    return hosts_of(patterns);
}

HostSet *sample_hosts_of_terms(const Groups *groups, struct span terms)
{
    g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_header(&(struct sampling){groups, false, patterns, seen, false}, terms);
    return hosts_of(patterns);
}

bool sample_is_any_other_host(const char *name)
{
    return name[strspn(name, "*")] == '\0';
}

char *samples_tidy(char *folded)
{
    char *out = folded;
    for (const char *p = folded; *p; p++) {
        if (*p != '*' || p[1] != '*')
            *out++ = *p;
    }
    *out = '\0';
    return folded;
}
