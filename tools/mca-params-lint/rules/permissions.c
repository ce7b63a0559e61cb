/* Checks that every user's ranks can read the files, and that nobody else can write them. */
#include "access.h"
#include "base/text.h"
#include "checks.h"
#include "ompi/names.h"

#include <stdlib.h>
#include <sys/stat.h>

static char *identity_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strdup("");
    return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

/* The files that a build's ranks read by default or by its flat files, each with its sysconfdir. */
static void add_live_files(GHashTable *live, const struct registry *registry)
{
    const struct parameter *override = registry_find(registry, "mca_base_override_param_file");
    if (!override || !override->value)
        return;
    g_autofree char *sysconfdir = g_path_get_dirname(override->value);
    g_autoptr(Outcome) flat = outcome_without_ini(registry->flat_values);
    const struct setting *named = outcome_winner(flat, INI_FILES_PARAMETER);
    Setup setup = {.ini_files = named ? named->value : NULL, .ini_sysconfdir = sysconfdir};
    g_autoptr(GPtrArray) files = ini_search_load(&setup);
    for (guint i = 0; i < files->len; i++)
        g_hash_table_insert(live, identity_of(((const File *)files->pdata[i])->name),
                            g_strdup(sysconfdir));
}

static bool has_name(const char *path, const char *name)
{
    g_autofree char *last = g_path_get_basename(path);
    return strcmp(last, name) == 0;
}

/* The folder of the file's mca-params.ini and mca-params.d. */
static char *home_of(const char *path)
{
    g_autofree char *written = g_path_get_dirname(path);
    g_autofree char *folder = realpath(written, NULL);
    if (folder && has_name(folder, DROP_IN_FOLDER_NAME))
        return g_path_get_dirname(folder);
    return g_strdup(folder ? folder : written);
}

/* The sysconfdir of the Open MPI that reads the file, or NULL for a draft. */
static char *find_sysconfdir(GHashTable *live, const char *path, const char *home)
{
    g_autofree char *identity = identity_of(path);
    g_autofree char *flat_file = g_build_filename(home, SYSTEM_CONF_NAME, NULL);
    const char *known = *identity ? g_hash_table_lookup(live, identity) : NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    bool is_default = has_name(path, INI_NAME) || has_name(folder, DROP_IN_FOLDER_NAME);
    if (known)
        return realpath(known, NULL);
    return is_default && g_file_test(flat_file, G_FILE_TEST_EXISTS) ? g_strdup(home) : NULL;
}

const struct rule RULE_PRIVATE_FILE = {
    "private-file",
    SEVERITY_ERROR,
    0,
    "a file that other users cannot read",
    "Each rank reads the file as its own user, and stops if it cannot. The folders on the way "
    "count too. It is a note for a file that no Open MPI reads yet.",
};

static void report_closed(Lint *lint, const File *file, bool is_live, const char *folder)
{
    struct finding *finding = findings_add(
        &lint->findings, &RULE_PRIVATE_FILE, at_file(file->name), "other users cannot %s%s, %s",
        folder ? "open the folder " : "read this file", folder ? EXCERPT_STR(folder) : "",
        is_live ? "so their jobs stop" : "so their jobs would stop if it were installed so");
    finding_hint(finding, "run chmod a+r%s on it", folder ? "x" : "");
    if (!is_live)
        finding->severity = SEVERITY_NOTE;
}

static void check_readable(Lint *lint, const File *file, GHashTable *live, GHashTable *seen)
{
    g_autofree char *home = home_of(file->name);
    if (has_name(home, ".openmpi"))
        return;
    g_autofree char *sysconfdir = find_sysconfdir(live, file->name, home);
    /* A draft for a group was shared on purpose. One for its owner alone came from a umask. */
    if (!(file->mode & (sysconfdir ? S_IROTH : S_IROTH | S_IRGRP)))
        report_closed(lint, file, sysconfdir != NULL, NULL);
    if (!sysconfdir)
        return;
    g_autoptr(GPtrArray) closed = folders_closed_to_others(file->name, sysconfdir, seen);
    for (guint i = 0; i < closed->len; i++)
        report_closed(lint, file, true, closed->pdata[i]);
}

const struct rule RULE_WORLD_WRITABLE = {
    "world-writable",
    SEVERITY_WARNING,
    0,
    "a file that anyone can write",
    "Whoever can write the file sets parameters and environment variables in everyone's jobs.",
};

static void report_open(Lint *lint, struct location at, const char *what)
{
    finding_hint(findings_add(&lint->findings, &RULE_WORLD_WRITABLE, at,
                              "anyone can write %s, and so change everyone's jobs", what),
                 "run chmod o-w on it");
}

static void check_drop_in_folder(Lint *lint)
{
    g_autofree char *path = g_build_filename(lint->file_set->name, DROP_IN_FOLDER_NAME, NULL);
    struct stat status;
    if (stat(path, &status) == 0 && (status.st_mode & S_IWOTH))
        report_open(lint, AT_ALL_FILES, "to " DROP_IN_FOLDER_NAME);
}

void check_permissions(Lint *lint)
{
    g_autoptr(GHashTable) live = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < lint->builds->len; i++)
        add_live_files(live, lint_build(lint, i)->registry);
    for (guint i = 0; i < lint->file_set->files->len; i++) {
        const File *file = file_set_file(lint->file_set, i);
        if (!S_ISREG(file->mode))
            continue;
        if (file->mode & S_IWOTH)
            report_open(lint, at_file(file->name), "this file");
        if (g_file_test(file->name, G_FILE_TEST_IS_REGULAR))
            check_readable(lint, file, live, seen);
    }
    if (lint->file_set->is_folder)
        check_drop_in_folder(lint);
}
