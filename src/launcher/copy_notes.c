#include "copy_notes.h"

#include "model/launcher_keys.h"
#include "sources/flat_file.h"
#include "sources/launcher_flags.h"
#include "sources/launcher_words.h"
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

static void note_repeated_by(int program, const char *key)
{
    g_autofree char *name = g_strconcat(REPEATED_BY_PREFIX, key, NULL);
    g_autofree char *list = g_strdup_printf("%s %d ", getenv(name) ? getenv(name) : "", program);
    setenv(name, list, 1);
}

typedef void FlagVisitor(char *const *flags, int program, const void *data);

/* Visits the whole job's flags, as NO_PROGRAM's, and then those of each of several programs. */
static void visit_programs(char *const *arguments, FlagVisitor *visit, const void *data)
{
    int count = (int)launcher_words_count_programs(arguments);
    if (count == 1)
        visit(arguments, NO_PROGRAM, data);
    for (int program = NO_PROGRAM; count > 1 && program < count; program++) {
        g_auto(GStrv) flags = launcher_words_for_program(arguments, program);
        visit(flags, program, data);
    }
}

static void yield_launcher_note(char *const *flags, int program, const void *data)
{
    const Assignment *line = data;
    const char *prefix = launcher_variable_prefix(launcher_project_of(line->key));
    if (!launcher_flags_give(flags, prefix, line->key, line->value))
        return;
    if (program == NO_PROGRAM)
        note_no_copy(line->key);
    else
        note_repeated_by(program, line->key);
}

static void note_launcher_value(const struct other_assignment *other, char *const *arguments)
{
    const Assignment *line = other->assignment;
    if (other->origin.level != LEVEL_SYSTEM_FILE || !can_travel(other)) {
        note_no_copy(line->key);
        return;
    }
    note(LAUNCHER_COPY_PREFIX, line->key, line->value);
    visit_programs(arguments, yield_launcher_note, line);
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

static void yield_if_same(const Assignment *users, int program)
{
    g_autofree char *name = g_strconcat(OPEN_MPI_COPY_PREFIX, users->key, NULL);
    if (!mpirun_copy_equals(getenv(name), users->value))
        return;
    if (program == NO_PROGRAM)
        unsetenv(name);
    else
        note_repeated_by(program, users->key);
}

static void yield_open_mpi_notes(char *const *flags, int program, const void *build)
{
    g_autoptr(Environment) for_ranks = environment_capture();
    launcher_flags_set_for_ranks(flags, for_ranks);
    g_auto(Setup) setup = {0};
    setup_predict(&setup, build, for_ranks);
    g_autoptr(OtherSources) sources = setup_read_sources(&setup, for_ranks);
    for (guint i = 0; i < sources->all->len; i++) {
        const struct other_assignment *other = sources->all->pdata[i];
        if (other->origin.level > LEVEL_EXPORTED && other->origin.level < LEVEL_OVERRIDE_FILE)
            yield_if_same(other->assignment, program);
    }
}

/* The lines come lowest first. Returns whether the system's file has one. */
static bool note_lines_of_pmix_files(const OtherSources *lines)
{
    bool has_noted = false;
    for (guint i = 0; i < lines->all->len; i++) {
        const struct other_assignment *line = lines->all->pdata[i];
        if (line->origin.level == LEVEL_SYSTEM_FILE) {
            note(OPEN_MPI_COPY_PREFIX, line->assignment->key, line->assignment->value);
            has_noted = true;
        } else {
            yield_if_same(line->assignment, NO_PROGRAM);
        }
    }
    return has_noted;
}

void note_open_mpi_copies(const struct ompi_build *build, const OtherSources *in_pmix_files,
                          char *const *arguments)
{
    g_autofree char *path = mpirun_copied_system_file(getenv("OMPIHOME"));
    if (!note_lines_of_pmix_files(in_pmix_files) && !path)
        return;
    if (path)
        flat_file_load(path, note_system_line, NULL);
    visit_programs(arguments, yield_open_mpi_notes, build);
    setenv(OPEN_MPI_COPIES_NOTED, "1", 1);
}
