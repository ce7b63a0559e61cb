#include "variables.h"

#include "ompi/names.h"
#include "param_value.h"
#include "precedence/levels.h"

#include <stdlib.h>

static bool find_original(const Opal *opal, const char *name, struct opal_var *var)
{
    return opal_var_find(opal, name, var) &&
           (var->tail->synonym_for < 0 || opal_var_get(opal, var->tail->synonym_for, var));
}

static int register_again(const Opal *opal, struct opal_var var, const struct abi_group *group)
{
    struct abi_var_tail *tail = var.tail;
    /* 4.1 would free the enumerator that it finds, even a static one. */
    void *enumerator = g_steal_pointer(&tail->enumerator);
    /* A boolean gets Open MPI's own enumerator back, and a debug build aborts if it
     * is given one. */
    if (var.head->type == ABI_TYPE_BOOL)
        enumerator = NULL;

    /* Registration copies the string that it finds, taking it for a default. */
    char *old_string = var.head->type == ABI_TYPE_STRING ? *(char **)tail->storage : NULL;
    int result = opal->call.var_register(group->project, group->framework, group->component,
                                         var.head->variable_name, tail->description, var.head->type,
                                         enumerator, tail->bind, tail->flags, var.head->level,
                                         tail->scope, tail->storage);
    free(old_string);
    return result;
}

static bool refresh(const Opal *opal, struct opal_var var)
{
    const struct abi_group *group = opal_group_get(opal, var.head->group);
    if (!group)
        return false;
    var.tail->file_value = NULL;
    int result = register_again(opal, var, group);
    opal_var_share_source(opal, var);
    return result >= 0;
}

bool registered_var_refresh(const Opal *opal, const char *name)
{
    struct opal_var var;
    return !find_original(opal, name, &var) || refresh(opal, var);
}

void registered_synonym_refresh(const Opal *opal, const char *name)
{
    struct opal_var synonym;
    struct opal_var original;
    if (!opal_var_find(opal, name, &synonym) ||
        !opal_var_get(opal, synonym.tail->synonym_for, &original))
        return;
    const struct abi_group *group = opal_group_get(opal, synonym.head->group);
    size_t synonym_count = original.tail->synonym_count;
    synonym.tail->enumerator = NULL;
    opal->call.var_register_synonym(original.head->index, group->project, group->framework,
                                    group->component, synonym.head->variable_name, 0);
    /* Otherwise ompi_info would list the synonym twice. */
    original.tail->synonym_count = synonym_count;
    opal_var_share_source(opal, original);
}

bool registered_var_is_fixed(const Opal *opal, const char *name)
{
    struct opal_var var;
    return find_original(opal, name, &var) &&
           var.tail->flags & (ABI_FLAG_DEFAULT_ONLY | ABI_FLAG_ENVIRONMENT_ONLY);
}

bool registered_var_took_file_value(const Opal *opal, const char *name)
{
    struct opal_var var;
    return !find_original(opal, name, &var) || var.tail->source == ABI_SOURCE_FILE;
}

void registered_var_reset(const Opal *opal, struct file_values *values, const char *name,
                          const char *default_value)
{
    struct opal_var var;
    if (!find_original(opal, name, &var) || var.tail->source != ABI_SOURCE_ENV)
        return;
    const char *nothing = var.head->type == ABI_TYPE_STRING ? "" : "0";
    file_values_set(values, var.head->full_name, default_value ? default_value : nothing, "", 0);
    refresh(opal, var);
    /* The value stays in the storage, where the next look takes it for the default. */
    file_values_remove(values, var.head->full_name);
    refresh(opal, var);
}

static void *storage_of(const Opal *opal, const char *name)
{
    struct opal_var var;
    return opal_var_find(opal, name, &var) ? var.tail->storage : NULL;
}

static void force(const Opal *opal, const char *name, bool value, GHashTable *changed)
{
    bool *storage = storage_of(opal, name);
    if (storage && *storage != value) {
        *storage = value;
        g_hash_table_add(changed, (char *)name);
    }
}

void registered_vars_enforce_rules(const Opal *opal, GHashTable *changed)
{
    const int *leave_pinned = storage_of(opal, "mpi_leave_pinned");
    if (leave_pinned && *leave_pinned > 0)
        force(opal, "mpi_leave_pinned_pipeline", false, changed);

    const bool *no_free_handles = storage_of(opal, "mpi_no_free_handles");
    if (no_free_handles && *no_free_handles)
        force(opal, "mpi_param_check", true, changed);
}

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
