#include "layout.h"

#include <glib.h>

/* Open MPI registers a sample whose fields all differ, so two swapped fields cannot pass. */
#define SAMPLE_NAME "ini_layout"
#define SAMPLE_HELP "Shows where a variable keeps its fields"

enum {
    SAMPLE_LEVEL = 8,
    SAMPLE_SCOPE = 5,
    SAMPLE_BIND = 3,
};

static bool numbers_are_in_place(const Opal *opal, struct opal_var var, int index)
{
    const struct abi_var_head *head = var.head;
    const struct abi_var_tail *tail = var.tail;
    int source = -1;
    opal->call.var_get_value(index, NULL, &source, NULL);
    return head->index == index &&
           head->group == opal->call.var_group_find("opal", "mca", "base") &&
           head->level == SAMPLE_LEVEL && head->type == ABI_TYPE_BOOL &&
           tail->synonym_size == sizeof(int) && tail->synonym_count == 0 &&
           tail->synonym_capacity > 0 && tail->flags == (ABI_FLAG_INTERNAL | ABI_FLAG_VALID) &&
           tail->scope == SAMPLE_SCOPE && tail->source == source && tail->synonym_for == -1 &&
           tail->bind == SAMPLE_BIND;
}

static bool is_text(const char *field, const char *text)
{
    return g_strcmp0(field, text) == 0;
}

/* The numbers are where they should be, so each of these fields holds some pointer. */
static bool pointers_are_in_place(struct opal_var var, const void *storage)
{
    const struct abi_var_tail *tail = var.tail;
    return tail->storage == storage && tail->enumerator && tail->synonyms && !tail->source_file &&
           !tail->file_value && is_text(tail->description, SAMPLE_HELP) &&
           is_text(var.head->variable_name, SAMPLE_NAME) &&
           is_text(var.head->full_name, "mca_base_" SAMPLE_NAME) &&
           is_text(var.head->long_name, "opal_mca_base_" SAMPLE_NAME);
}

static bool group_is_in_place(const Opal *opal, int index)
{
    const struct abi_group *group = opal_group_get(opal, index);
    return group && group->valid && is_text(group->project, "opal") &&
           is_text(group->framework, "mca") && is_text(group->component, "base");
}

/* A variable without an enumerator tells that field from the list of synonyms. */
static bool synonyms_are_in_place(const Opal *opal)
{
    struct opal_var var;
    int synonym;
    return opal_var_find(opal, "mca_base_param_files", &var) && !var.tail->enumerator &&
           (opal->call.var_find_by_name("mca_param_files", &synonym) != 0 ||
            (var.tail->synonym_count > 0 && var.tail->synonyms[0] == synonym));
}

const char *opal_check_layout(const Opal *opal)
{
    if (opal->missing)
        return opal->missing;
    bool storage = false;
    int index = opal->call.var_register("opal", "mca", "base", SAMPLE_NAME, SAMPLE_HELP,
                                        ABI_TYPE_BOOL, NULL, SAMPLE_BIND, ABI_FLAG_INTERNAL,
                                        SAMPLE_LEVEL, SAMPLE_SCOPE, &storage);
    struct opal_var var;
    bool is_known = opal_var_get(opal, index, &var) && numbers_are_in_place(opal, var, index) &&
                    pointers_are_in_place(var, &storage) &&
                    group_is_in_place(opal, var.head->group) && synonyms_are_in_place(opal);
    opal->call.var_deregister(index);
    return is_known ? NULL : "the layout of its variables";
}
