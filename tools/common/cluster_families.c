#include "cluster_families.h"

#include "ompi/names.h"

static void parameter_free(void *data)
{
    struct view_parameter *parameter = data;
    g_clear_pointer(&parameter->lines, g_tree_unref);
    g_free(parameter->name);
    g_free(parameter);
}

static void family_free(void *data)
{
    struct family *family = data;
    g_ptr_array_unref(family->others);
    g_hash_table_unref(family->assigned);
    outcome_free(family->outcome);
    g_free(family);
}

static struct view_parameter *head_of(struct view_parameter *parameter)
{
    while (parameter->relative != parameter) {
        parameter->relative = parameter->relative->relative;
        parameter = parameter->relative;
    }
    return parameter;
}

static void relate(struct view_parameter *a, struct view_parameter *b)
{
    struct view_parameter *head = head_of(a);
    head_of(b)->relative = head;
}

static struct view_parameter *parameter_for(struct families *families, const char *key)
{
    struct view_parameter *parameter = g_hash_table_lookup(families->by_key, key);
    if (parameter)
        return parameter;
    g_autofree char *name = parameter_name(key, families->release);
    parameter = g_hash_table_lookup(families->by_name, name);
    if (!parameter) {
        parameter = g_new(struct view_parameter, 1);
        *parameter = (struct view_parameter){.name = g_steal_pointer(&name), .relative = parameter};
        g_hash_table_insert(families->by_name, parameter->name, parameter);
    }
    g_hash_table_insert(families->by_key, (char *)key, parameter);
    return parameter;
}

/* A list is related to the keys of its items. Returns the parameter of the assignment's own key. */
static struct view_parameter *add_assignment(struct families *families,
                                             const Assignment *assignment)
{
    struct view_parameter *own = parameter_for(families, assignment->key);
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        if (assignment->settings[i].key != assignment->key)
            relate(own, parameter_for(families, assignment->settings[i].key));
    }
    return own;
}

static void relate_opposites(void *name, void *parameter, void *data)
{
    const struct families *families = data;
    struct opposites opposites = opposites_of(name, families->release);
    for (const char *const *other = opposites.names; *other; other++) {
        struct view_parameter *opposite = g_hash_table_lookup(families->by_name, *other);
        if (opposite)
            relate(parameter, opposite);
    }
}

struct family *family_of(struct families *families, struct view_parameter *parameter)
{
    struct view_parameter *head = head_of(parameter);
    if (!head->family) {
        head->family = g_new(struct family, 1);
        *head->family =
            (struct family){.others = g_ptr_array_new(), .assigned = g_hash_table_new(NULL, NULL)};
        g_ptr_array_add(families->all, head->family);
    }
    return head->family;
}

struct families *families_new(const Document *document, const OtherSources *others)
{
    struct families *families = g_new(struct families, 1);
    *families = (struct families){
        .release = others->release,
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, parameter_free),
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .of_assignment = g_ptr_array_sized_new(document->assignments->len),
        .all = g_ptr_array_new_with_free_func(family_free),
    };
    for (guint i = 0; i < document->assignments->len; i++)
        g_ptr_array_add(families->of_assignment,
                        add_assignment(families, document->assignments->pdata[i]));
    for (guint i = 0; i < others->all->len; i++)
        add_assignment(families, ((struct other_assignment *)others->all->pdata[i])->assignment);
    g_hash_table_foreach(families->by_name, relate_opposites, families);

    for (guint i = 0; i < others->all->len; i++) {
        struct other_assignment *other = others->all->pdata[i];
        struct family *family =
            family_of(families, parameter_for(families, other->assignment->key));
        g_ptr_array_add(family->others, other);
    }
    return families;
}

void families_free(struct families *families)
{
    g_ptr_array_unref(families->all);
    g_ptr_array_unref(families->of_assignment);
    g_hash_table_unref(families->by_key);
    g_hash_table_unref(families->by_name);
    g_free(families);
}
