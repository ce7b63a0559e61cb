#include "launcher_flags.h"

#include "format/assignment.h"
#include "format/lines.h"
#include "names.h"

/* The options that take no value. An unknown one is taken to have one, so no flag is missed. */
static const char switches[] =
    " V allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot continuous d daemonize "
    "debug debug-daemons debug-daemons-file debug-devel disable-recovery display-allocation "
    "display-comm display-comm-finalize display-devel-allocation display-devel-map "
    "display-diffable-map display-map do-not-connect do-not-launch do-not-resolve "
    "enable-instant-on-support enable-recovery fwd-environment fwd-mpirun-port get-stack-traces "
    "hetero-nodes index-argv-by-rank leave-session-attached merge-stderr-to-stdout "
    "no-aggregate-help no-app-prefix no-ready-msg nolocal nooversubscribe noprefix novm "
    "oversubscribe p parsable parseable pernode preload-binary q quiet report-bindings "
    "report-child-jobs-separately report-state-on-timeout s set-cwd-to-session-dir set-sid "
    "show-progress soft stop-in-app stop-in-init stop-on-exec system-server system-server-first "
    "system-server-only tag-output timestamp-output tree-spawn tv use-hwthread-cpus use-regexp v "
    "verbose version vv vvv xml ";
static const char switches_of_4[] = " crdebug display-topo dvm output-proctable ";

struct word_scan {
    LauncherFlags *flags;
    bool is_prrte;
    bool is_in_arguments; /* of a program */
    bool is_in_app_file;
    bool has_seen_two_dashes;
};

/* The name of an option, or "" for any other word. */
static const char *option_of(const char *word)
{
    return *word == '-' ? word + strspn(word, "-") : "";
}

/* 5.0 also takes an abbreviation. But "display" and "bind-to" are options themselves. */
static bool is_switch(const struct word_scan *scan, const char *option)
{
    g_autofree char *start = g_strconcat(" ", option, NULL);
    g_autofree char *whole = g_strconcat(start, " ", NULL);
    if (!scan->is_prrte)
        return strstr(switches, whole) || strstr(switches_of_4, whole);
    const char *longer = strlen(option) > 2 ? strstr(switches, start) : NULL;
    return strstr(switches, whole) || (longer && longer[strlen(start)] != '-');
}

/* The option's whole name, where we know it. mpirun refuses an abbreviation that fits two
 * of its options. */
static struct span name_of_option(const struct word_scan *scan, const char *word)
{
    static const char *const used_by_us[] = {"app",         "daemonize", "dvm",     "gmca",
                                             "gomca",       "gpmixmca",  "mca",     "omca",
                                             "personality", "pmixmca",   "prtemca", "tune"};
    const char *option = option_of(word);
    struct span name = {option, strchrnul(option, '=')};
    if (!scan->is_prrte || span_length(name) < 2)
        return name;
    for (size_t i = 0; i < G_N_ELEMENTS(used_by_us); i++) {
        if (strncmp(used_by_us[i], option, span_length(name)) == 0)
            return span_of(used_by_us[i]);
    }
    return span_equals(name, "am") ? span_of("tune") : name;
}

static bool sets_a_parameter(const struct word_scan *scan, char *const *word)
{
    const char *name = strchr(*word, '=') ? "" : name_of_option(scan, *word).start;
    return g_str_has_suffix(name, "mca") && word[1] && word[2];
}

static size_t words_in_flag(const struct word_scan *scan, char *const *word)
{
    const char *option = option_of(*word);
    if (sets_a_parameter(scan, word) ||
        (g_str_has_suffix(option, "pend-env") && word[1] && word[2]))
        return 3;
    bool ends_here = !word[1] || *option_of(word[1]) || strcmp(word[1], "--") == 0 ||
                     strcmp(word[1], ":") == 0 || strchr(option, '=');
    return ends_here || is_switch(scan, option) ? 1 : 2;
}

/* PRRTE looks for these in its command line before it tells options from a program's arguments. */
static bool is_read_first(const struct word_scan *scan, char *const *word)
{
    if (!scan->is_prrte || scan->is_in_app_file || scan->has_seen_two_dashes ||
        !sets_a_parameter(scan, word))
        return false;
    if (strcmp(*word, "--mca") == 0 || strcmp(*word, "--gmca") == 0)
        return g_str_has_prefix(word[1], "mca_base_") || launcher_project_of(word[1]);
    return g_strv_contains((const char *[]){"--prtemca", "--pmixmca", "--gpmixmca", NULL}, *word);
}

/* Whether mpirun reads the flag even among a program's arguments. 4.1 does so with each parameter,
 * up to the first ":". */
static bool is_read_anywhere(const struct word_scan *scan, char *const *word)
{
    if (scan->is_prrte)
        return is_read_first(scan, word);
    return sets_a_parameter(scan, word) && !scan->is_in_app_file && scan->flags->program_count == 1;
}

/* In spite of its name, 5.0's --gmca is for one program. */
static bool holds_for_whole_job(const struct word_scan *scan, char *const *word)
{
    return is_read_anywhere(scan, word) ||
           (scan->is_prrte && sets_a_parameter(scan, word) && *option_of(*word) != 'g');
}

/* srun starts a daemon with no shell, and so with the quotes that were meant for one. */
static char *without_quotes(const char *word)
{
    size_t length = strlen(word);
    bool is_quoted = length >= 2 && word[0] == '"' && word[length - 1] == '"';
    return is_quoted ? g_strndup(word + 1, length - 2) : g_strdup(word);
}

static void add_flag(const struct word_scan *scan, char *const *word, size_t count)
{
    const char *end = strchrnul(*word, '=');
    const char *argument = *end ? end + 1 : count > 1 ? word[1] : NULL;
    struct launcher_flag *flag = g_new(struct launcher_flag, 1);
    *flag = (struct launcher_flag){
        .option = span_dup(name_of_option(scan, *word)),
        .argument = argument ? without_quotes(argument) : NULL,
        .value = sets_a_parameter(scan, word) ? without_quotes(word[2]) : NULL,
        .program = holds_for_whole_job(scan, word) ? WHOLE_JOB : scan->flags->program_count - 1,
        .is_read_first = is_read_first(scan, word),
    };
    g_ptr_array_add(scan->flags->all, flag);
}

static void end_program(struct word_scan *scan)
{
    scan->flags->program_count += scan->is_in_arguments;
    scan->is_in_arguments = false;
}

/* Returns how many words it has taken. */
static size_t take_words(struct word_scan *scan, char *const *word)
{
    if (strcmp(*word, ":") == 0) {
        end_program(scan);
        return 1;
    }
    scan->has_seen_two_dashes |= strcmp(*word, "--") == 0;
    scan->is_in_arguments |= !*option_of(*word);
    if (scan->is_in_arguments && !is_read_anywhere(scan, word))
        return 1;
    size_t count = words_in_flag(scan, word);
    add_flag(scan, word, count);
    return count;
}

static void read_words(struct word_scan *scan, char *const *word)
{
    while (*word)
        word += take_words(scan, word);
}

const struct launcher_flag *launcher_flags_find(const LauncherFlags *flags, const char *option)
{
    for (guint i = flags->all->len; i-- > 0;) {
        const struct launcher_flag *flag = flags->all->pdata[i];
        if (strcmp(flag->option, option) == 0)
            return flag;
    }
    return NULL;
}

/* A pipe is left for mpirun to read. */
static char *load_app_file(const LauncherFlags *flags)
{
    const struct launcher_flag *app = launcher_flags_find(flags, "app");
    const char *path = app ? app->argument : NULL;
    char *text = NULL;
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* mpirun appends the file's words to its own, with a program in each line. */
static void read_app_file(struct word_scan *scan)
{
    g_autofree char *text = load_app_file(scan->flags);
    struct line_reader lines = {span_of(text ? text : ""), 0};
    scan->is_in_app_file = true;
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
        while (!ini_line_is_comment(&line))
            g_ptr_array_add(words, span_dup(span_take_word(&line.text)));
        g_ptr_array_add(words, NULL);
        if (words->len > 1)
            end_program(scan);
        read_words(scan, (char **)words->pdata);
    }
}

static void flag_free(void *data)
{
    struct launcher_flag *flag = data;
    g_free(flag->option);
    g_free(flag->argument);
    g_free(flag->value);
    g_free(flag);
}

LauncherFlags *launcher_flags_among(char *const *arguments, Release release)
{
    LauncherFlags *flags = g_new(LauncherFlags, 1);
    *flags = (LauncherFlags){g_ptr_array_new_with_free_func(flag_free), 1};
    struct word_scan scan = {flags, .is_prrte = release_has(release, TRAIT_HAS_PRRTE)};
    read_words(&scan, arguments);
    read_app_file(&scan);
    for (guint i = 0; flags->program_count == 1 && i < flags->all->len; i++)
        ((struct launcher_flag *)flags->all->pdata[i])->program = WHOLE_JOB;
    return flags;
}

static char **arguments_of_process;

/* glibc gives each constructor the arguments of main(), also in a file that is loaded later. */
__attribute__((constructor)) static void keep_arguments(int count, char **arguments)
{
    arguments_of_process = count > 0 ? arguments + 1 : arguments;
}

LauncherFlags *launcher_flags_of_process(Release release)
{
    return launcher_flags_among(arguments_of_process, release);
}

void launcher_flags_free(LauncherFlags *flags)
{
    g_ptr_array_unref(flags->all);
    g_free(flags);
}

void launcher_flags_follow_release(LauncherFlags *flags, const char *prrte_version)
{
    for (guint i = 0; i < flags->all->len; i++) {
        struct launcher_flag *flag = flags->all->pdata[i];
        if (flag->program == 0 && strcmp(flag->option, "x") == 0 &&
            release_has(release_of(prrte_version), TRAIT_FIRST_EXPORT_IS_FOR_ALL_PROGRAMS))
            flag->program = WHOLE_JOB;
    }
}

static void set_parameter(Environment *environment, const char *key, const char *value)
{
    g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, key, NULL);
    environment_set(environment, name, value);
}

static void set_exported(Environment *environment, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_str_has_prefix(assignment, MCA_ENV_PREFIX) && parts[1])
        environment_set(environment, parts[0], parts[1]);
}

static void add_tune_files(Environment *environment, const char *files)
{
    static const char name[] = MCA_ENV_PREFIX "mca_base_envar_file_prefix";
    g_autofree char *list = g_strjoin(",", files, environment_get(environment, name), NULL);
    environment_set(environment, name, list);
}

/* NULL if the flag is for another program, or has no argument. */
static const struct launcher_flag *flag_for(const LauncherFlags *flags, guint index, int program)
{
    const struct launcher_flag *flag = flags->all->pdata[index];
    bool holds = program == ANY_PROGRAM || flag->program == program || flag->program == WHOLE_JOB;
    return holds && flag->argument ? flag : NULL;
}

static void set_for_ranks(const struct launcher_flag *flag, Environment *environment)
{
    static const char *const mca_options[] = {"mca", "gmca", "omca", "gomca", NULL};
    if (flag->value && g_strv_contains(mca_options, flag->option))
        set_parameter(environment, flag->argument, flag->value);
    else if (strcmp(flag->option, "x") == 0)
        set_exported(environment, flag->argument);
    else if (strcmp(flag->option, "tune") == 0)
        add_tune_files(environment, flag->argument);
}

void launcher_flags_set_for_ranks(const LauncherFlags *flags, int program, Environment *environment)
{
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flag_for(flags, i, program);
        if (flag)
            set_for_ranks(flag, environment);
    }
}

bool launcher_flags_have_value(const LauncherFlags *flags, int program, const char *key,
                               const char *value)
{
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flag_for(flags, i, program);
        if (flag && strcmp(flag->argument, key) == 0 && g_strcmp0(flag->value, value) == 0)
            return true;
    }
    return false;
}

bool launcher_flags_have_export(const LauncherFlags *flags, int program, const char *name,
                                const char *value)
{
    g_autofree char *assignment = g_strconcat(name, "=", value, NULL);
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flag_for(flags, i, program);
        if (flag && strcmp(flag->option, "x") == 0 && strcmp(flag->argument, assignment) == 0)
            return true;
    }
    return false;
}
