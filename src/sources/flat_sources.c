#include "flat_sources.h"

#include "flat_file.h"

void flat_paths_init(struct flat_paths *paths, const char *sysconfdir, const char *listed,
                     const char *tune)
{
    *paths = (struct flat_paths){
        /* These are spelt as Open MPI spells them, to compare with its file names. */
        .system = g_strconcat(sysconfdir, "/" SYSTEM_CONF_NAME, NULL),
        .override = g_strconcat(sysconfdir, "/" OVERRIDE_CONF_NAME, NULL),
        .listed = g_strdup(listed ? listed : ""),
        .tune = g_strdup(tune ? tune : ""),
    };
}

void flat_paths_clear(struct flat_paths *paths)
{
    g_free(paths->system);
    g_free(paths->override);
    g_free(paths->listed);
    g_free(paths->tune);
}

/* Higher for a path further left in the list, and 0 for one that is not in it. */
static int order_in(const char *list, const char *path)
{
    /* Open MPI puts further files in front with a colon, and so never reads those of -am. */
    for (const char *at = list; *path && (at = strstr(at, path)); at++) {
        if ((at == list || is_one_of(at[-1], ",:")) && strchr(",:", at[strlen(path)]))
            return (int)strlen(at);
    }
    return 0;
}

static struct origin origin_of_file(const struct flat_paths *paths, const char *path)
{
    int order = order_in(paths->tune, path);
    if (order)
        return (struct origin){.level = LEVEL_TUNE_FILE, .file_order = order};
    if (strcmp(path, paths->system) == 0)
        return (struct origin){.level = LEVEL_SYSTEM_FILE};
    return (struct origin){.level = LEVEL_USER_FILE, .file_order = order_in(paths->listed, path)};
}

void flat_sources_add(OtherSources *sources, const struct flat_paths *paths,
                      const struct other_value *value)
{
    struct other_value placed = *value;
    placed.origin = origin_of_file(paths, value->file);
    /* Open MPI loads this file by itself for --with-ft, as defaults that every file beats. */
    if (placed.origin.level == LEVEL_TUNE_FILE ||
        !g_str_has_suffix(value->file, "/amca-param-sets/ft-mpi"))
        other_sources_add(sources, &placed);
}

struct reading {
    OtherSources *sources;
    const struct flat_paths *paths;
};

static void add_value(const struct other_value *value, void *data)
{
    const struct reading *reading = data;
    flat_sources_add(reading->sources, reading->paths, value);
}

static void read_list(struct reading *reading, const char *list)
{
    g_auto(GStrv) files = g_strsplit(list, ",", -1);
    for (guint i = g_strv_length(files); i-- > 0;)
        flat_file_load(files[i], add_value, reading);
}

void flat_sources_read(OtherSources *sources, const struct flat_paths *paths)
{
    if (flat_paths_are_off(paths))
        return;
    struct reading reading = {sources, paths};
    read_list(&reading, paths->listed);
    read_list(&reading, paths->tune);
}

static void add_override_value(const struct other_value *value, void *data)
{
    const struct reading *reading = data;
    struct other_value placed = *value;
    placed.origin.level = LEVEL_OVERRIDE_FILE;
    placed.origin.unseen = flat_paths_are_off(reading->paths);
    other_sources_add(reading->sources, &placed);
}

void flat_sources_read_override(OtherSources *sources, const struct flat_paths *paths)
{
    flat_file_load(paths->override, add_override_value, &(struct reading){sources, paths});
}
