#include "copy_notes.h"

#include "model/launcher_keys.h"
#include "sources/flat_file.h"
#include "sources/launcher_flags.h"
#include "sources/mpirun_copies.h"

#include <stdlib.h>

static void note(const char *prefix, const char *key, const char *value)
{
    g_autofree char *name = g_strconcat(prefix, key, NULL);
    setenv(name, value, 1);
}

/* It is not simply removed, since the ranks of prun would then get the one that prte has left. */
void note_no_copy(const char *key)
{
    g_autofree char *name = g_strconcat(LAUNCHER_COPY_PREFIX, key, NULL);
    if (getenv(name))
        setenv(name, "not-a-copy", 1);
}

/* PRRTE puts a note on a daemon's command line, between double quotes that it does not guard. */
static bool can_travel(const struct other_assignment *other)
{
    const char *value = other->assignment->value;
    return *value && (other->origin.in_environment || !strpbrk(value, "\"$`\\!"));
}

static void note_launcher_value(const struct other_assignment *other, char *const *arguments)
{
    const Assignment *line = other->assignment;
    const char *prefix = launcher_variable_prefix(launcher_project_of(line->key));
    bool is_copy = other->origin.level == LEVEL_SYSTEM_FILE && can_travel(other);
    if (is_copy)
        note(LAUNCHER_COPY_PREFIX, line->key, line->value);
    if (!is_copy || launcher_flags_give(arguments, prefix, line->key, line->value))
        note_no_copy(line->key);
}

void note_launcher_copies(const OtherSources *launcher_sources, char *const *arguments)
{
    /* Of a file's value and a variable with one key, it is the variable that travels. */
    for (int in_environment = 0; in_environment <= 1; in_environment++) {
        for (guint i = 0; i < launcher_sources->all->len; i++) {
            const struct other_assignment *other = launcher_sources->all->pdata[i];
            if (other->origin.in_environment == in_environment)
                note_launcher_value(other, arguments);
        }
    }
}

static void note_system_line(const struct other_value *line, G_GNUC_UNUSED void *data)
{
    note(OPEN_MPI_COPY_PREFIX, line->key, line->value);
}

static void take_back_if_same(const Assignment *users)
{
    g_autofree char *name = g_strconcat(OPEN_MPI_COPY_PREFIX, users->key, NULL);
    if (mpirun_copy_equals(getenv(name), users->value))
        unsetenv(name);
}

void note_open_mpi_copies(const Setup *setup, const Environment *for_ranks)
{
    g_autofree char *path = mpirun_copied_system_file(for_ranks);
    if (!path)
        return;
    flat_file_load(path, note_system_line, NULL);
    g_autoptr(OtherSources) sources = setup_read_sources(setup, for_ranks);
    for (guint i = 0; i < sources->all->len; i++) {
        const struct other_assignment *other = sources->all->pdata[i];
        if (other->origin.level > LEVEL_EXPORTED && other->origin.level < LEVEL_OVERRIDE_FILE)
            take_back_if_same(other->assignment);
    }
    setenv(OPEN_MPI_COPIES_NOTED, "1", 1);
}
