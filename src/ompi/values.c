#include "values.h"

#include "names.h"

#include <stdlib.h>
#include <string.h>

/* They take a number, or the start of "true" or "false" in any letter case. */
int launcher_switch_of(const char *value)
{
    char *end;
    bool is_on = strtoull(value, &end, 0) != 0;
    if (!*end)
        return is_on;
    if (g_ascii_strncasecmp(value, "true", strlen(value)) == 0)
        return 1;
    return g_ascii_strncasecmp(value, "false", strlen(value)) == 0 ? 0 : -1;
}

bool launcher_key_empties_tmpdir(const char *key, Release pmix)
{
    const char *name = launcher_parameter_name(key);
    return release_has(pmix, TRAIT_SYSTEM_SERVER_EMPTIES_TMPDIR) &&
           (strcmp(name, "pmix_system_server") == 0 || strcmp(name, "pmix_system_controller") == 0);
}

bool session_folder_is_forbidden(const char *folder, const char *list)
{
    g_auto(GStrv) starts = g_strsplit(list, ",", -1);
    for (char **start = starts; *start; start++) {
        if (**start && g_str_has_prefix(folder, *start))
            return true;
    }
    return false;
}
