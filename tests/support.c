#include "support.h"

#include "base/environment.h"
#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *resolve_to_string(struct bytes text, const char *host)
{
    struct mca_params_file *file = mca_params_file_from_text("test.ini", text.data, text.size);
    struct mca_params_settings *settings = mca_params_resolve(&file, 1, host);
    mca_params_file_free(file);

    GString *out = g_string_new(NULL);
    const struct mca_params_diagnostic *error = mca_params_settings_error(settings);
    if (error)
        g_string_printf(out, "%u:%u %s", error->line, error->column, error->rule);
    const struct mca_params_setting *setting;
    for (size_t i = 0; (setting = mca_params_settings_get(settings, i)); i++)
        g_string_append_printf(out, "%s%s=%s", out->len ? "|" : "", setting->key, setting->value);
    mca_params_settings_free(settings);
    return g_string_free(out, FALSE);
}

void assert_resolves(const char *text, const char *host, const char *expected)
{
    g_autofree char *actual = resolve_to_string((struct bytes){text, strlen(text)}, host);
    if (strcmp(actual, expected) != 0)
        fail_msg("%.200s\non %s gives: %.200s\nexpected: %.200s", text, host, actual, expected);
}

const char *pick(GRand *random, const char *const *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (gint32)count)];
}

static char *join_random(GRand *random, const char *const *pieces, size_t count, int most)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 1, most + 1); left > 0; left--)
        g_string_append(text, pick(random, pieces, count));
    return g_string_free(text, FALSE);
}

char *random_host(GRand *random)
{
    static const char *const pieces[] = {"a", "B",  "n",  "0",   "1", "5",
                                         "9", "10", "08", "150", "-", "."};
    return join_random(random, pieces, G_N_ELEMENTS(pieces), 5);
}

char *random_pattern(GRand *random)
{
    static const char *const pieces[] = {"a",
                                         "b",
                                         "N",
                                         "0",
                                         "1",
                                         "-",
                                         ".",
                                         "*",
                                         "*",
                                         "*",
                                         "?",
                                         "[a-b]",
                                         "[!a]",
                                         "[0-9a]",
                                         "[1]",
                                         "[0-9]",
                                         "[8-11]",
                                         "[08-11]",
                                         "[5,100-200]",
                                         "[1-1000]",
                                         "[001-150,1,10-15]",
                                         "[0-1,1-5,00-09]"};
    return join_random(random, pieces, G_N_ELEMENTS(pieces), 4);
}

void set_variables(Environment *environment, const char *variables)
{
    g_auto(GStrv) entries = g_strsplit(variables, " ", -1);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        if (parts[0])
            environment_set(environment, parts[0], parts[1]);
    }
}

Environment *environment_of(const char *variables)
{
    Environment *environment = environment_new_empty();
    set_variables(environment, variables);
    return environment;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static char *sorted_variables(const Environment *environment)
{
    g_autoptr(GPtrArray) names = environment_names(environment, "");
    g_ptr_array_sort(names, compare_names);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_string_append_printf(text, "%s=%s ", name, environment_get(environment, name));
    }
    return g_string_free(text, FALSE);
}

void assert_environment(const Environment *environment, const char *expected)
{
    g_autoptr(Environment) other = environment_of(expected);
    g_autofree char *found = sorted_variables(environment);
    g_autofree char *wanted = sorted_variables(other);
    assert_string_equal(found, wanted);
}

int enter_new_folder(void **state)
{
    *state = g_dir_make_tmp("mca-params-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

int remove_folder(void **state)
{
    g_autofree char *folder = *state;
    return chdir("/") || nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *text, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    g_autofree char *path = g_strdup_vprintf(path_format, arguments);
    va_end(arguments);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}
