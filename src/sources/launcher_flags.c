#include "launcher_flags.h"

#include "ini_lines.h"
#include "param_key.h"

/* srun starts a daemon with no shell, and so with the quotes that were meant for one. */
static char *without_quotes(const char *word)
{
    size_t length = strlen(word);
    bool is_quoted = length >= 2 && word[0] == '"' && word[length - 1] == '"';
    return is_quoted ? g_strndup(word + 1, length - 2) : g_strdup(word);
}

/* mpirun appends the words of an --app file to its own. A pipe is left for it to read. */
static void add_app_file(GPtrArray *words)
{
    const char *path = NULL;
    for (guint i = 1; i < words->len; i++) {
        if (strcmp(words->pdata[i - 1], "--app") == 0 || strcmp(words->pdata[i - 1], "-app") == 0)
            path = words->pdata[i];
    }
    g_autofree char *text = NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return;
    struct line_reader lines = {span_of(text), 0};
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        while (!ini_line_is_comment(&line))
            g_ptr_array_add(words, span_dup(span_take_word(&line.text)));
    }
}

char **launcher_flags_read_own(void)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_file_get_contents("/proc/self/cmdline", &text, &size, NULL);

    GPtrArray *words = g_ptr_array_new();
    for (gsize at = size ? strlen(text) + 1 : 0; at < size && strcmp(text + at, "--") != 0;
         at += strlen(text + at) + 1)
        g_ptr_array_add(words, without_quotes(text + at));
    add_app_file(words);
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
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

void launcher_flags_set_for_ranks(char *const *arguments, Environment *environment)
{
    static const char *const mca_options[] = {"mca", "gmca", "omca", "gomca", NULL};
    for (char *const *word = arguments; word[0] && word[1]; word++) {
        /* mpirun takes its long options with one dash too. */
        const char *option = **word == '-' ? *word + strspn(*word, "-") : "";
        if (g_strv_contains(mca_options, option) && word[2])
            set_parameter(environment, word[1], word[2]);
        else if (strcmp(option, "x") == 0)
            set_exported(environment, word[1]);
        else if (strcmp(option, "tune") == 0)
            add_tune_files(environment, word[1]);
        else if (g_str_has_prefix(option, "tune="))
            add_tune_files(environment, strchr(option, '=') + 1);
    }
}

bool launcher_flags_give(char *const *arguments, const char *prefix, const char *key,
                         const char *value)
{
    g_autofree char *assignment = g_strconcat(prefix, key, "=", value, NULL);
    for (char *const *word = arguments; *word; word++) {
        if (strcmp(*word, assignment) == 0 ||
            (*prefix && strcmp(*word, key) == 0 && g_strcmp0(word[1], value) == 0))
            return true;
    }
    return false;
}
