/* Becomes the command, so that its exit status and signals are its own. */
#include "cli.h"
#include "display.h"
#include "sources.h"
#include "verbs.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* The user's flat file outranks the INI, and would lose to a variable. */
static bool is_set_by_user(const char *key, GHashTable *flat_values)
{
    g_autofree char *name = variable_name(key);
    return getenv(name) || g_hash_table_contains(flat_values, key);
}

static void export_settings(const GPtrArray *settings)
{
    g_autoptr(GHashTable) flat_values = user_flat_values();
    /* Backwards, so that a list's own key is set after its items have asked about it. */
    for (guint i = settings->len; i-- > 0;) {
        const struct setting *setting = settings->pdata[i];
        g_autofree char *name = variable_name(setting->public.key);
        if (!is_set_by_user(setting->assignment->key, flat_values) &&
            !is_set_by_user(setting->public.key, flat_values))
            setenv(name, setting->public.value, 1);
    }
}

int verb_exec(const struct options *options)
{
    if (options->operand_count == 0)
        die("exec needs a COMMAND");
    g_autoptr(Settings) settings = sources_resolve(options->files, this_host());
    export_settings(settings->settings);

    execvp(options->operands[0], options->operands);
    int cause = errno;
    complain("%s: %s", options->operands[0], strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
