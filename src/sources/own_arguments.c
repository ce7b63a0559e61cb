#include "own_arguments.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* srun starts a daemon with no shell, and so with the quotes that were meant for one. */
static char *without_quotes(const char *word)
{
    size_t length = strlen(word);
    bool is_quoted = length >= 2 && word[0] == '"' && word[length - 1] == '"';
    return is_quoted ? g_strndup(word + 1, length - 2) : g_strdup(word);
}

char **own_arguments_read(void)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_file_get_contents("/proc/self/cmdline", &text, &size, NULL);

    GPtrArray *words = g_ptr_array_new();
    for (gsize at = size ? strlen(text) + 1 : 0; at < size && strcmp(text + at, "--") != 0;
         at += strlen(text + at) + 1)
        g_ptr_array_add(words, without_quotes(text + at));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}
