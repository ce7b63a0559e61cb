#include "interface_vars.h"

#include "model/levels.h"
#include "ompi/names.h"
#include "opal.h"
#include "param_key.h"
#include "param_value.h"

/* Open MPI has room for 16,384 variables. Further values still apply, but go unlisted. */
enum {
    LISTED_MAX = 1000
};

static void register_variable(const Opal *opal, const char *name, unsigned *storage)
{
    struct link_key link;
    if (!link_key_parse(name, &link) || opal_source_of(opal, name) != OPAL_UNREGISTERED)
        return;

    g_autofree char *framework = span_dup(link.framework);
    g_autofree char *component = span_dup(link.component);
    g_autofree char *help =
        g_strdup_printf("Approximate %s of interface %s, in %s (0 = auto-detect)",
                        quantity_name(link.quantity), link.interface, quantity_unit(link.quantity));
    *storage = 0;
    /* The component will swap in storage of its own, so the variable must go when it does. */
    opal->call.var_register(project_of(framework), framework, component, link.component.end + 1,
                            help, ABI_TYPE_UNSIGNED_INT, NULL, 0, ABI_FLAG_DEREGISTER_WITH_GROUP,
                            ABI_LEVEL_1, ABI_SCOPE_READONLY, storage);
}

void interface_vars_register(const Opal *opal, const GPtrArray *decisions)
{
    /* Open MPI points at these until it finalises. */
    static unsigned storage[LISTED_MAX];
    for (guint i = 0; i < MIN(decisions->len, LISTED_MAX); i++)
        register_variable(opal, ((const struct decision *)decisions->pdata[i])->name, &storage[i]);
}
