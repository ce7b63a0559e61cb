#include "internal.h"

bool opal_var_get(const Opal *opal, int index, struct opal_var *var)
{
    void *object;
    if (index < 0 || opal->call.var_get(index, &object) != 0)
        return false;
    var->head = (struct abi_var_head *)((char *)object + opal->object_size);
    var->tail = (struct abi_var_tail *)((char *)(var->head + 1) + opal->object_size);
    return true;
}

bool opal_var_find(const Opal *opal, const char *name, struct opal_var *var)
{
    int index;
    return opal->call.var_find_by_name(name, &index) == 0 && opal_var_get(opal, index, var);
}

const struct abi_group *opal_group_get(const Opal *opal, int index)
{
    void *group;
    if (opal->call.var_group_get(index, &group) != 0)
        return NULL;
    return (const struct abi_group *)((char *)group + opal->list_item_size);
}

void opal_var_share_source(const Opal *opal, struct opal_var var)
{
    const struct abi_var_tail *tail = var.tail;
    for (size_t i = 0; i < tail->synonym_count; i++) {
        struct opal_var synonym;
        if (opal_var_get(opal, tail->synonyms[i], &synonym)) {
            synonym.tail->source = tail->source;
            synonym.tail->file_value = tail->file_value;
        }
    }
}
