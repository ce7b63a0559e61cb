#include "forwarded.h"

#include <dlfcn.h>

/* ORTE grows and releases the array with realloc() and free(), which GLib's allocator allows. */
void opal_forward_to_spawned(const Environment *environment, const char *prefix)
{
    g_autoptr(GPtrArray) endings = environment_names(environment, prefix);
    char ***forwarded = endings->len > 0 ? dlsym(RTLD_DEFAULT, "orte_forwarded_envars") : NULL;
    for (guint i = 0; forwarded && i < endings->len; i++) {
        g_autofree char *name = g_strconcat(prefix, endings->pdata[i], NULL);
        *forwarded = g_environ_setenv(*forwarded, name, environment_get(environment, name), TRUE);
    }
}
