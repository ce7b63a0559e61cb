#include "opal.h"

#include "stop.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Notes the first symbol that is not there. */
struct lookup {
    void *library;
    const char *missing;
};

static void *require(struct lookup *lookup, const char *symbol)
{
    void *address = dlsym(lookup->library, symbol);
    if (!address && !lookup->missing)
        lookup->missing = symbol;
    return address;
}

static size_t class_size(struct lookup *lookup, const char *symbol)
{
    const struct abi_class *class = require(lookup, symbol);
    return class ? class->size : 0;
}

static bool measure_classes(struct opal *opal, struct lookup *lookup)
{
    size_t object = opal->object_size = class_size(lookup, "opal_object_t_class");
    size_t item = opal->list_item_size = class_size(lookup, "opal_list_item_t_class");
    return class_size(lookup, "mca_base_var_t_class") ==
               2 * object + sizeof(struct abi_var_head) + sizeof(struct abi_var_tail) &&
           class_size(lookup, "mca_base_var_file_value_t_class") ==
               item + sizeof(struct abi_file_value) &&
           class_size(lookup, "opal_list_t_class") == object + item + sizeof(size_t);
}

/* Not linked: the soname differs between versions, and RTLD_LOCAL hides the symbols from us. */
const char *opal_attach(struct opal *opal, const void *address)
{
    Dl_info info;
    void *library = dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return "a shared libopen-pal";

    struct lookup lookup = {library, NULL};
    struct abi_functions *call = &opal->call;
    *(void **)&call->var_register = require(&lookup, "mca_base_var_register");
    *(void **)&call->var_register_synonym = require(&lookup, "mca_base_var_register_synonym");
    *(void **)&call->var_deregister = require(&lookup, "mca_base_var_deregister");
    *(void **)&call->var_find_by_name = require(&lookup, "mca_base_var_find_by_name");
    *(void **)&call->var_get = require(&lookup, "mca_base_var_get");
    *(void **)&call->var_group_get = require(&lookup, "mca_base_var_group_get");
    *(void **)&call->var_cache_files = require(&lookup, "mca_base_var_cache_files");
    *(void **)&call->keyval_parse = require(&lookup, "opal_util_keyval_parse");
    opal->keyval_line = require(&lookup, "opal_util_keyval_parse_lineno");
    /* The clean-up domains came with 5.0. */
    opal->series = dlsym(library, "opal_finalize_set_domain") ? OMPI_5 : OMPI_4;
    if (!measure_classes(opal, &lookup) && !lookup.missing)
        lookup.missing = "the layout of its variables";
    dlclose(library);
    return lookup.missing;
}

bool opal_var_get(const struct opal *opal, int index, struct opal_var *var)
{
    void *object;
    if (index < 0 || opal->call.var_get(index, &object) != 0)
        return false;
    var->head = (struct abi_var_head *)((char *)object + opal->object_size);
    var->tail = (struct abi_var_tail *)((char *)(var->head + 1) + opal->object_size);
    if (var->head->index != index)
        stop_unsupported("the layout of its variables");
    return true;
}

bool opal_var_find(const struct opal *opal, const char *name, struct opal_var *var)
{
    int index;
    return opal->call.var_find_by_name(name, &index) == 0 && opal_var_get(opal, index, var);
}

struct opal_var opal_var_original(const struct opal *opal, struct opal_var var)
{
    struct opal_var original;
    return opal_var_get(opal, var.tail->synonym_for, &original) ? original : var;
}

const char *opal_var_string(struct opal_var var)
{
    const char *value = *(char **)var.tail->storage;
    return value ? value : "";
}

void opal_var_share_source(const struct opal *opal, struct opal_var var)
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

static int register_again(const struct opal *opal, struct opal_var var,
                          const struct abi_group *group)
{
    struct abi_var_tail *tail = var.tail;
    /* 4.1 would free the enumerator that it finds, even a static one. */
    void *enumerator = g_steal_pointer(&tail->enumerator);
    if (tail->synonym_for >= 0)
        return opal->call.var_register_synonym(tail->synonym_for, group->project, group->framework,
                                               group->component, var.head->variable_name, 0);

    /* Registration copies the string that it finds, taking it for a default. */
    char *old_string = var.head->type == ABI_TYPE_STRING ? *(char **)tail->storage : NULL;
    int result = opal->call.var_register(group->project, group->framework, group->component,
                                         var.head->variable_name, tail->description, var.head->type,
                                         enumerator, tail->bind, tail->flags, var.head->level,
                                         tail->scope, tail->storage);
    free(old_string);
    return result;
}

bool opal_var_reread(const struct opal *opal, struct opal_var var)
{
    void *group;
    if (opal->call.var_group_get(var.head->group, &group) != 0)
        return false;
    struct opal_var original = opal_var_original(opal, var);
    size_t synonym_count = original.tail->synonym_count;
    int result =
        register_again(opal, var, (struct abi_group *)((char *)group + opal->list_item_size));
    original.tail->synonym_count = synonym_count;
    opal_var_share_source(opal, original);
    return result >= 0;
}
