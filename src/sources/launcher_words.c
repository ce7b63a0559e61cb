#include "launcher_words.h"

#include "ini_lines.h"
#include "model/launcher_keys.h"

/* The options of 4.1 and 5.0 that take no value. An unknown one is taken to have one. */
static const char switches[] =
    " V allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot continuous d daemonize "
    "debug debug-daemons debug-daemons-file debug-devel disable-recovery display-allocation "
    "display-comm display-comm-finalize display-devel-allocation display-devel-map "
    "display-diffable-map display-map display-topo do-not-connect do-not-launch do-not-resolve "
    "enable-instant-on-support enable-recovery fwd-environment fwd-mpirun-port get-stack-traces "
    "hetero-nodes index-argv-by-rank leave-session-attached merge-stderr-to-stdout "
    "no-aggregate-help no-app-prefix no-ready-msg nolocal nooversubscribe noprefix novm "
    "output-proctable oversubscribe pernode preload-binary q quiet report-bindings "
    "report-child-jobs-separately report-state-on-timeout s set-cwd-to-session-dir set-sid "
    "show-progress soft stop-in-app stop-in-init stop-on-exec system-server system-server-first "
    "system-server-only tag-output timestamp-output tree-spawn tv use-hwthread-cpus use-regexp v "
    "verbose version xml ";

const char *launcher_option_name(const char *word)
{
    return *word == '-' ? word + strspn(word, "-") : "";
}

static bool sets_a_parameter(const char *word)
{
    return g_str_has_suffix(launcher_option_name(word), "mca");
}

static bool is_separator(const char *word)
{
    return strcmp(word, ":") == 0;
}

/* The number of words in the flag that starts here, as far as they are there. */
static size_t flag_length(char *const *word)
{
    const char *name = launcher_option_name(*word);
    if (!word[1] || is_separator(*word) || strchr(name, '='))
        return 1;
    if (sets_a_parameter(*word) || g_str_has_suffix(name, "pend-env"))
        return word[2] ? 3 : 2;
    g_autofree char *listed = g_strconcat(" ", name, " ", NULL);
    return *word[1] == '-' || is_separator(word[1]) || strstr(switches, listed) ? 1 : 2;
}

/* PRRTE looks for these in the whole line, before it tells options from arguments. */
static bool is_read_first(char *const *flag)
{
    if (strcmp(*flag, "--mca") == 0 || strcmp(*flag, "--gmca") == 0)
        return g_str_has_prefix(flag[1], "mca_base_") || launcher_project_of(flag[1]);
    return g_strv_contains((const char *[]){"--prtemca", "--pmixmca", "--gpmixmca", NULL}, *flag);
}

struct reading {
    enum ompi_series series;
    GPtrArray *flags;
    bool is_in_arguments;
    bool has_seen_two_dashes;
};

/* Stock mpirun takes some of a program's arguments for its own. */
static bool is_taken_from_arguments(const struct reading *reading, char *const *word)
{
    if (!sets_a_parameter(*word) || flag_length(word) < 3)
        return false;
    return !series_within(reading->series, OMPI_FROM_5) ||
           (!reading->has_seen_two_dashes && is_read_first(word));
}

/* Returns how many of the next words are a flag, or 0. */
static size_t take_flag(struct reading *reading, char *const *word)
{
    if (is_separator(*word)) {
        bool ends_a_program = reading->is_in_arguments;
        reading->is_in_arguments = false;
        return ends_a_program;
    }
    reading->has_seen_two_dashes |= strcmp(*word, "--") == 0;
    reading->is_in_arguments |= !*launcher_option_name(*word);
    if (reading->is_in_arguments && !is_taken_from_arguments(reading, word))
        return 0;
    return flag_length(word);
}

static char **finish(GPtrArray *words)
{
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

static void add_copies(GPtrArray *words, char *const *first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(words, g_strdup(first[i]));
}

char **launcher_words_among(char *const *arguments, enum ompi_series series)
{
    struct reading reading = {series, g_ptr_array_new(), false, false};
    for (char *const *word = arguments; *word;) {
        size_t length = take_flag(&reading, word);
        add_copies(reading.flags, word, length);
        word += MAX(length, 1);
    }
    return finish(reading.flags);
}

/* srun starts a daemon with no shell, and so with the quotes that were meant for one. */
static char *without_quotes(const char *word)
{
    size_t length = strlen(word);
    bool is_quoted = length >= 2 && word[0] == '"' && word[length - 1] == '"';
    return is_quoted ? g_strndup(word + 1, length - 2) : g_strdup(word);
}

static char **arguments_of_process;

/* glibc gives each constructor the arguments of main(), also in a file that is loaded later. */
__attribute__((constructor)) static void keep_arguments(int count, char **arguments)
{
    arguments_of_process = count > 0 ? arguments + 1 : arguments;
}

static char **own_arguments(void)
{
    GPtrArray *words = g_ptr_array_new();
    for (char **argument = arguments_of_process; *argument; argument++)
        g_ptr_array_add(words, without_quotes(*argument));
    return finish(words);
}

/* A pipe is left for mpirun to read. */
static char *read_app_file(char *const *flags)
{
    const char *path = NULL;
    for (char *const *flag = flags; *flag; flag++) {
        const char *name = launcher_option_name(*flag);
        if (strcmp(name, "app") == 0 || g_str_has_prefix(name, "app="))
            path = strchr(name, '=') ? strchr(name, '=') + 1 : flag[1];
    }
    char *text = NULL;
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* mpirun appends the file's words to its own, with a program in each line. */
static char **with_app_file(char **arguments, const char *text)
{
    GPtrArray *words = g_ptr_array_new();
    add_copies(words, arguments, g_strv_length(arguments));
    struct line_reader lines = {span_of(text), 0};
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        while (!ini_line_is_comment(&line))
            g_ptr_array_add(words, span_dup(span_take_word(&line.text)));
        g_ptr_array_add(words, g_strdup(":"));
    }
    return finish(words);
}

char **launcher_words_read_own(enum ompi_series series)
{
    g_auto(GStrv) arguments = own_arguments();
    g_auto(GStrv) flags = launcher_words_among(arguments, series);
    g_autofree char *app_file = read_app_file(flags);
    if (!app_file)
        return g_steal_pointer(&flags);
    g_auto(GStrv) all = with_app_file(arguments, app_file);
    return launcher_words_among(all, series);
}

unsigned launcher_words_count_programs(char *const *words)
{
    unsigned count = 1;
    for (char *const *word = words; *word; word += flag_length(word))
        count += is_separator(*word) && word[1];
    return count;
}

/* In spite of its name, --gmca is among those that do not. */
static bool holds_for_whole_job(char *const *flag)
{
    const char *name = launcher_option_name(*flag);
    return flag_length(flag) == 3 && sets_a_parameter(*flag) &&
           (*name != 'g' || is_read_first(flag));
}

char **launcher_words_for_program(char *const *words, int program)
{
    GPtrArray *chosen = g_ptr_array_new();
    int current = 0;
    for (char *const *word = words; *word; word += flag_length(word)) {
        if (is_separator(*word))
            current++;
        else if (current == program || holds_for_whole_job(word))
            add_copies(chosen, word, flag_length(word));
    }
    return finish(chosen);
}
