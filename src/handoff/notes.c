#include "notes.h"

#include "base/text.h"
#include "ompi/flat_file.h"
#include "ompi/names.h"
#include "precedence/levels.h"
#include "process/launcher_sources.h"

#include <stdlib.h>

/* --- Reading the notes, on any host --- */

struct mpirun_copies {
    const Environment *environment;
    GHashTable *system;      /* key -> Assignment, as this host sees the file */
    GHashTable *user;        /* likewise */
    GHashTable *before_mark; /* the keys that mpirun had before it copied any file */
};

/* A copy keeps the CR of a file's CRLF, which our reader drops. False if either is NULL. */
static bool mpirun_copy_equals(const char *copy, const char *value)
{
    g_autofree char *one = g_strdup(copy);
    g_autofree char *other = g_strdup(value);
    return copy && value && strcmp(g_strchomp(one), g_strchomp(other)) == 0;
}

/* How a note holds a value that a shell would change. The caller frees it. */
static char *mpirun_copy_escaped(const char *value)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(value));
    return g_uri_escape_string(trimmed, NULL, FALSE);
}

/* A job's ranks are numbered program by program. */
static unsigned program_of_rank(guint64 rank, const Environment *environment)
{
    const char *sizes = environment_get(environment, "OMPI_APP_CTX_NUM_PROCS");
    g_auto(GStrv) each_size = g_strsplit(sizes ? sizes : "", " ", -1);
    unsigned program = 0;
    for (guint64 ranks_so_far = 0; each_size[program]; program++) {
        ranks_so_far += g_ascii_strtoull(each_size[program], NULL, 10);
        if (rank < ranks_so_far)
            break;
    }
    return program;
}

static bool is_repeated_by_own_program(const Environment *environment, const char *key)
{
    g_autofree char *name = g_strconcat(REPEATED_BY_PREFIX, key, NULL);
    const char *programs = environment_get(environment, name);
    const char *rank = environment_get(environment, "OMPI_COMM_WORLD_RANK");
    if (!programs || !rank)
        return false;
    unsigned program = program_of_rank(g_ascii_strtoull(rank, NULL, 10), environment);
    g_autofree char *own = g_strdup_printf(" %u ", program);
    return strstr(programs, own) != NULL;
}

static bool has_note(const Environment *environment, const char *prefix, const char *key,
                     const char *value)
{
    g_autofree char *name = g_strconcat(prefix, key, NULL);
    const char *note = environment_get(environment, name);
    g_autofree char *escaped = note ? mpirun_copy_escaped(value) : NULL;
    return (mpirun_copy_equals(value, note) || mpirun_copy_equals(escaped, note)) &&
           !is_repeated_by_own_program(environment, key);
}

bool mpirun_noted_copy(const Environment *environment, const char *key, const char *value)
{
    return has_note(environment, LAUNCHER_COPY_PREFIX, key, value) ||
           has_note(environment, OPEN_MPI_COPY_PREFIX, key, value);
}

/* The system file that mpirun copies with this $OMPIHOME. NULL stays NULL. The caller frees it. */
static char *mpirun_copied_system_file(const char *prefix)
{
    return prefix ? g_build_filename(prefix, "etc", SYSTEM_CONF_NAME, NULL) : NULL;
}

static void keep_value(const struct other_value *value, void *table)
{
    Assignment *assignment =
        assignment_new_verbatim(value->key, value->value, lasting_string(value->file), value->line);
    g_hash_table_replace(table, assignment->key, assignment);
}

static bool is_parameter(const char *name)
{
    return g_str_has_prefix(name, MCA_ENV_PREFIX) || g_str_has_prefix(name, "PMIX_MCA_") ||
           g_str_has_prefix(name, "PRTE_MCA_");
}

/* Each file's values follow its mark, unless a wrapper script has shuffled the environment. */
static void find_keys_before_mark(GHashTable *keys, const Environment *environment)
{
    g_autoptr(GPtrArray) names = environment_names(environment, "");
    guint mark = 0;
    if (!g_ptr_array_find_with_equal_func(names, USER_FILE_COPIED, g_str_equal, &mark))
        return;
    guint next = mark + 1;
    while (next < names->len && is_parameter(names->pdata[next]))
        next++;
    if (next == names->len || strcmp(names->pdata[next], SYSTEM_FILE_COPIED) != 0)
        return;
    for (guint i = 0; i < mark; i++) {
        if (g_str_has_prefix(names->pdata[i], MCA_ENV_PREFIX))
            g_hash_table_add(keys, g_strdup((char *)names->pdata[i] + strlen(MCA_ENV_PREFIX)));
    }
}

/* The user's file and the environment both beat the INI files. Which of the two a value comes from
 * matters only in a report, between two spellings and in lists. */
static bool level_of_user_file_matters(const Environment *environment, Release release)
{
    if (environment_get(environment, MCA_ENV_PREFIX "mca_base_ini_report") ||
        environment_get(environment, "PMIX_MCA_mca_base_ini_report"))
        return true;
    g_autoptr(GPtrArray) keys = environment_names(environment, MCA_ENV_PREFIX);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *name = parameter_name(keys->pdata[i], release);
        if (strcmp(name, keys->pdata[i]) != 0 || link_key_parse(name, &(struct link_key){0}))
            return true;
    }
    return false;
}

static void read_system_file(struct mpirun_copies *copies, const Environment *environment,
                             const struct flat_paths *paths)
{
    g_autofree char *path = mpirun_copied_system_file(environment_get(environment, "OMPIHOME"));
    flat_file_load(path ? path : paths->system, keep_value, copies->system);
    if (!environment_get(environment, OPEN_MPI_COPIES_NOTED))
        find_keys_before_mark(copies->before_mark, environment);
}

struct mpirun_copies *mpirun_copies_new(const Environment *environment,
                                        const struct flat_paths *paths, Release release)
{
    struct mpirun_copies *copies = g_new(struct mpirun_copies, 1);
    *copies = (struct mpirun_copies){
        environment,
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, assignment_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, assignment_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    bool has_system = environment_get(environment, SYSTEM_FILE_COPIED);
    if (has_system)
        read_system_file(copies, environment, paths);

    const char *home = environment_get(environment, "HOME");
    if (home && environment_get(environment, USER_FILE_COPIED) &&
        (has_system || level_of_user_file_matters(environment, release))) {
        g_autofree char *path = g_build_filename(home, USER_CONF_NAME, NULL);
        flat_file_load(path, keep_value, copies->user);
    }
    return copies;
}

void mpirun_copies_free(struct mpirun_copies *copies)
{
    g_hash_table_unref(copies->system);
    g_hash_table_unref(copies->user);
    g_hash_table_unref(copies->before_mark);
    g_free(copies);
}

static void credit_to(struct other_value *value, const Assignment *line, enum level level)
{
    value->origin.level = level;
    value->origin.unseen = !mpirun_copy_equals(value->value, line->value);
    value->value = line->value;
    value->file = line->file;
    value->line = line->line;
}

/* An mpirun without the PMIx plug-in leaves no notes. A copy is then known by its value alone. */
static bool is_copy_of_system_file(const struct mpirun_copies *copies,
                                   const struct other_value *value, bool is_in_system_file)
{
    if (!environment_get(copies->environment, OPEN_MPI_COPIES_NOTED))
        return is_in_system_file;
    return has_note(copies->environment, OPEN_MPI_COPY_PREFIX, value->key, value->value);
}

void mpirun_copies_set_origin(struct mpirun_copies *copies, struct other_value *value)
{
    if (g_hash_table_contains(copies->before_mark, value->key))
        return;
    const Assignment *system = g_hash_table_lookup(copies->system, value->key);
    const Assignment *user = g_hash_table_lookup(copies->user, value->key);
    bool is_in_system_file = system && mpirun_copy_equals(value->value, system->value);
    bool is_systems = is_copy_of_system_file(copies, value, is_in_system_file);
    /* mpirun writes the system file's value over the user's. */
    if (user && (is_systems || mpirun_copy_equals(value->value, user->value)))
        credit_to(value, user, LEVEL_USER_FILE);
    else if (is_systems && is_in_system_file)
        credit_to(value, system, LEVEL_SYSTEM_FILE);
    else if (is_systems) /* of mpirun's host, whose file differs from this one's */
        value->origin.level = LEVEL_SYSTEM_FILE;
}

void mpirun_copies_add_own_parameters(OtherSources *sources, const Environment *environment)
{
    static const char prefix[] = "PMIX_MCA_" OWN_PARAMETER_PREFIX;
    if (!environment_get(environment, USER_FILE_COPIED))
        return;
    g_autoptr(GPtrArray) endings = environment_names(environment, prefix);
    for (guint i = 0; i < endings->len; i++) {
        g_autofree char *name = g_strconcat(prefix, endings->pdata[i], NULL);
        other_sources_add(
            sources,
            &(struct other_value){name + strlen("PMIX_MCA_"), environment_get(environment, name),
                                  .origin = {.level = LEVEL_USER_FILE, .in_environment = true}});
    }
}

/* --- Writing the notes, in the launcher --- */

static void note(const char *prefix, const char *key, const char *value)
{
    g_autofree char *name = g_strconcat(prefix, key, NULL);
    setenv(name, value, 1);
}

/* The note is overwritten and not removed, since the ranks of prun would otherwise get the one that
 * prte has left. */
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

/* A line such as "-x OMPI_MCA_key=1" has the key "env.OMPI_MCA_key", and sets
 * the parameter "key". */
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
                          const LauncherFlags *flags, Release pmix)
{
    g_autofree char *path = mpirun_copied_system_file(getenv("OMPIHOME"));
    if (!note_lines_of_pmix_files(in_pmix_files, flags) && !path)
        return;
    if (path)
        flat_file_load(path, note_system_line, (void *)flags);
    /* Where both files have a key, the note must hold the value that reaches the ranks. */
    if (path && release_has(pmix, TRAIT_WRITES_OWN_FILES_LAST))
        note_lines_of_pmix_files(in_pmix_files, flags);
    for (int program = WHOLE_JOB; program < programs_with_own_flags(flags); program++)
        yield_to_user(build, flags, program);
    setenv(OPEN_MPI_COPIES_NOTED, "1", 1);
}
