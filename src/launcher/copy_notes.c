#include "copy_notes.h"

#include "model/levels.h"
#include "ompi/names.h"
#include "param_key.h"
#include "sources/flat_file.h"
#include "sources/launcher_flags.h"
#include "sources/launcher_sources.h"
#include "sources/mpirun_copies.h"
#include "sources/mpirun_variables.h"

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
static char *value_for_note(const struct other_assignment *other)
{
    const char *value = other->assignment->value;
    bool is_fit = other->origin.in_environment || !strpbrk(value, "\"$`\\!");
    return is_fit ? g_strdup(value) : mpirun_copy_escaped(value);
}

static void note_repeated_by(int program, const char *key)
{
    g_autofree char *name = g_strconcat(REPEATED_BY_PREFIX, key, NULL);
    g_autofree char *list = g_strdup_printf("%s %d ", getenv(name) ? getenv(name) : "", program);
    setenv(name, list, 1);
}

/* A lone program has no flags but the whole job's. */
static int programs_with_own_flags(const LauncherFlags *flags)
{
    return flags->program_count > 1 ? flags->program_count : 0;
}

/* Any such flag will do: if another one beats it, the value no longer fits the note. */
static bool flags_repeat(const LauncherFlags *flags, int program, const char *key,
                         const char *value)
{
    enum launcher_project project = launcher_project_of(key);
    g_autofree char *name =
        g_strconcat(project ? launcher_variable_prefix(project) : MCA_ENV_PREFIX, key, NULL);
    /* A -x reaches only the ranks, and they read none of PRRTE's keys. */
    return launcher_flags_have_value(flags, program, key, value) ||
           (project != PROJECT_PRRTE && launcher_flags_have_export(flags, program, name, value));
}

static bool is_system_value(const struct other_assignment *other)
{
    return other->origin.level == LEVEL_SYSTEM_FILE && *other->assignment->value;
}

static void note_launcher_value(const struct other_assignment *other, const LauncherFlags *flags)
{
    const Assignment *line = other->assignment;
    /* The override file's value never travels in place of the system's. */
    if (other->origin.level == LEVEL_OVERRIDE_FILE)
        return;
    if (!is_system_value(other)) {
        note_no_copy(line->key);
        return;
    }
    g_autofree char *value = value_for_note(other);
    note(LAUNCHER_COPY_PREFIX, line->key, value);
    if (flags_repeat(flags, WHOLE_JOB, line->key, line->value))
        note_no_copy(line->key);
    for (int program = 0; program < programs_with_own_flags(flags); program++) {
        if (flags_repeat(flags, program, line->key, line->value))
            note_repeated_by(program, line->key);
    }
}

static OtherSources *read_users_values_for_ranks(void)
{
    g_autoptr(Environment) environment = environment_capture();
    OtherSources *sources = other_sources_new(releases_with(TRAIT_HAS_PRRTE));
    launcher_sources_add_for_ranks(sources, environment);
    return sources;
}

/* The daemons may have only the system's value, so their note must stay. */
static void note_repeated_for_ranks(const OtherSources *launcher_sources,
                                    const LauncherFlags *flags)
{
    g_autoptr(OtherSources) sources = NULL;
    g_autoptr(Outcome) outcome = NULL;
    for (guint i = 0; i < launcher_sources->all->len; i++) {
        const struct other_assignment *other = launcher_sources->all->pdata[i];
        const Assignment *line = other->assignment;
        if (!is_system_value(other) || launcher_project_of(line->key) != PROJECT_PMIX)
            continue;
        if (!sources) {
            sources = read_users_values_for_ranks();
            outcome = outcome_without_ini(sources);
        }
        const struct setting *users = outcome_winner(outcome, line->key);
        bool repeats = users && mpirun_copy_equals(line->value, users->value);
        for (int program = 0; repeats && program < flags->program_count; program++)
            note_repeated_by(program, line->key);
    }
}

void note_launcher_copies(const OtherSources *launcher_sources, const LauncherFlags *flags)
{
    /* Of a file's value and a variable with one key, it is the variable that travels. */
    for (int in_environment = 0; in_environment <= 1; in_environment++) {
        for (guint i = 0; i < launcher_sources->all->len; i++) {
            const struct other_assignment *other = launcher_sources->all->pdata[i];
            if (other->origin.in_environment == in_environment)
                note_launcher_value(other, flags);
        }
    }
    note_repeated_for_ranks(launcher_sources, flags);
}

static void yield_if_same(const char *key, const char *users_value, int program)
{
    g_autofree char *name = g_strconcat(OPEN_MPI_COPY_PREFIX, key, NULL);
    if (!mpirun_copy_equals(getenv(name), users_value))
        return;
    if (program == WHOLE_JOB)
        unsetenv(name);
    else
        note_repeated_by(program, key);
}

static void note_system_line(const struct other_value *line, void *flags)
{
    note(OPEN_MPI_COPY_PREFIX, line->key, line->value);
    for (int program = WHOLE_JOB; program < programs_with_own_flags(flags); program++) {
        if (flags_repeat(flags, program, line->key, line->value))
            yield_if_same(line->key, line->value, program);
    }
}

/* A line such as "-x OMPI_MCA_key=1" has the key "env.OMPI_MCA_key", and sets the parameter "key".
 */
static const char *parameter_of(const Assignment *users)
{
    static const char variable[] = ENV_KEY_PREFIX MCA_ENV_PREFIX;
    return users->key + (g_str_has_prefix(users->key, variable) ? strlen(variable) : 0);
}

static void yield_to_user(const struct ompi_build *build, const LauncherFlags *flags, int program)
{
    g_autoptr(Environment) for_ranks = environment_capture();
    launcher_flags_set_for_ranks(flags, program, for_ranks);
    g_auto(Setup) setup = {0};
    setup_predict(&setup, build, for_ranks);
    g_autoptr(OtherSources) sources = setup_read_sources(&setup, for_ranks);
    mpirun_variables_add(sources, &setup.flat);
    for (guint i = 0; i < sources->all->len; i++) {
        const struct other_assignment *other = sources->all->pdata[i];
        if (other->origin.level > LEVEL_EXPORTED && other->origin.level < LEVEL_OVERRIDE_FILE)
            yield_if_same(parameter_of(other->assignment), other->assignment->value, program);
    }
}

/* The lines come lowest first. Returns whether the system's file has one. */
static bool note_lines_of_pmix_files(const OtherSources *lines, const LauncherFlags *flags)
{
    bool has_noted = false;
    for (guint i = 0; i < lines->all->len; i++) {
        const struct other_assignment *line = lines->all->pdata[i];
        if (line->origin.level == LEVEL_SYSTEM_FILE) {
            note_system_line(&(struct other_value){.key = line->assignment->key,
                                                   .value = line->assignment->value},
                             (void *)flags);
            has_noted = true;
        } else {
            yield_if_same(line->assignment->key, line->assignment->value, WHOLE_JOB);
        }
    }
    return has_noted;
}

void note_open_mpi_copies(const struct ompi_build *build, const OtherSources *in_pmix_files,
                          const LauncherFlags *flags)
{
    g_autofree char *path = mpirun_copied_system_file(getenv("OMPIHOME"));
    if (!note_lines_of_pmix_files(in_pmix_files, flags) && !path)
        return;
    if (path)
        flat_file_load(path, note_system_line, (void *)flags);
    for (int program = WHOLE_JOB; program < programs_with_own_flags(flags); program++)
        yield_to_user(build, flags, program);
    setenv(OPEN_MPI_COPIES_NOTED, "1", 1);
}
