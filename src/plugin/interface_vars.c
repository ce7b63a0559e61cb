#include "interface_vars.h"

#include "ompi/projects.h"
#include "param_key.h"
#include "param_value.h"

/* Open MPI has room for 16,384 variables. Values past this many still apply; they only go unlisted.
 */
enum {
    LISTED_MAX = 1000
};

void interface_var_register(const struct opal *opal, const struct setting *setting, GPtrArray *kept)
{
    struct link_key link;
    struct opal_var registered;
    if (kept->len >= LISTED_MAX || !link_key_parse(setting->public.key, &link) ||
        opal_var_find(opal, setting->public.key, &registered))
        return;

    g_autofree char *framework = span_dup(link.framework);
    g_autofree char *component = span_dup(link.component);
    g_autofree char *help = g_strdup_printf(
        "Approximate %s of interface %s, in %s (0 = auto-detect)", quantity_name(link.quantity),
        setting->interface, quantity_unit(link.quantity));
    unsigned *storage = g_new0(unsigned, 1);
    g_ptr_array_add(kept, storage);

    /* The component will swap in storage of its own, so the variable must go when it does. */
    opal->call.var_register(project_of(framework), framework, component, link.component.end + 1,
                            help, ABI_TYPE_UNSIGNED_INT, NULL, 0, ABI_FLAG_DEREGISTER_WITH_GROUP,
                            ABI_LEVEL_1, ABI_SCOPE_READONLY, storage);
}
