#include "copy_notes.h"

#include "sources/flat_file.h"
#include "sources/mpirun_copies.h"

#include <stdlib.h>

/* A NULL value takes the note back. */
static void note(const char *prefix, const char *key, const char *value)
{
    g_autofree char *name = g_strconcat(prefix, key, NULL);
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

/* PRRTE puts a note on a daemon's command line, between double quotes that it does not guard. */
static bool can_travel(const struct other_assignment *other)
{
    const char *value = other->assignment->value;
    return *value && (other->origin.in_environment || !strpbrk(value, "\"$`\\!"));
}

static void note_launcher_value(const struct other_assignment *other)
{
    const Assignment *line = other->assignment;
    bool is_copy = other->origin.level == LEVEL_SYSTEM_FILE && can_travel(other);
    note(LAUNCHER_COPY_PREFIX, line->key, is_copy ? line->value : NULL);
}

void note_launcher_copies(const OtherSources *launcher_sources)
{
    /* Of a file's value and a variable with one key, it is the variable that travels. */
    for (int in_environment = 0; in_environment <= 1; in_environment++) {
        for (guint i = 0; i < launcher_sources->all->len; i++) {
            const struct other_assignment *other = launcher_sources->all->pdata[i];
            if (other->origin.in_environment == in_environment)
                note_launcher_value(other);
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
