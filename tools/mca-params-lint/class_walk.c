/* Takes the checks from host class to host class, and spares them what has not changed. */
#include "rules/interfaces.h"
#include "rules/job_options.h"
#include "rules/merged.h"
#include "rules/placement.h"
#include "rules/ports.h"
#include "rules/session_folders.h"
#include "rules/transport_callbacks.h"
#include "rules/transport_devices.h"
#include "rules/transport_launchers.h"
#include "rules/transport_libraries.h"
#include "rules/transport_networks.h"
#include "rules/transport_reach.h"

static void (*const class_checks[])(const struct group_check *check) = {
    check_btls,
    check_placement,
    check_error_notices,
    check_port_conflicts,
    check_session_folders,
    check_tcp_networks,
    check_address_families,
    check_callbacks,
    check_ucx,
    check_ofi,
    check_nccl,
};

struct class_walk {
    /*
     * A file may hold thousands of lists and per-interface values. One that has passed is checked
     * again only when the hardware, the scenario or a setting that such a check has read changes.
     */
    GHashTable *device_lines; /* a parameter's name -> its winner */
    GHashTable *unsettled;    /* the names among those to check in the next class */
    GHashTable *inputs;       /* a key -> its winner when it was read */
    bool notes_inputs;
    const Hardware *hardware;
    const GArray *holding;

    GHashTable *device_indexes; /* a list's setting -> DeviceIndex */
    GHashTable *is_anywhere;    /* an item's start in its line -> 1 + whether any host has it */
    GPtrArray *reaches;         /* struct mutual_reach */
};

const struct setting *group_setting(const struct group_check *check, const char *key)
{
    const struct setting *winner = group_view_winner(check->view, key);
    if (check->walk->notes_inputs)
        g_hash_table_insert(check->walk->inputs, (char *)key, (void *)winner);
    return winner;
}

const DeviceIndex *group_device_index(const struct group_check *check, const char *name,
                                      const struct setting *list)
{
    DeviceIndex *index = g_hash_table_lookup(check->walk->device_indexes, list);
    struct device_list items;
    if (!index && device_list_open(&items, name, span_of(list->value))) {
        index = device_index_new(items);
        g_hash_table_insert(check->walk->device_indexes, (void *)list, index);
    }
    return index;
}

bool group_check_is_anywhere(const struct group_check *check, const struct device_list *list,
                             const struct device_item *item)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(check->walk->is_anywhere, item->text.start));
    if (!known) {
        known = 1 + device_item_names_any(list, item,
                                          interfaces_all_names(check->lint->target->interfaces));
        g_hash_table_insert(check->walk->is_anywhere, (void *)item->text.start,
                            GUINT_TO_POINTER(known));
    }
    return known > 1;
}

struct mutual_reach *group_reach(const struct group_check *check, const struct reach_words *words)
{
    GPtrArray *reaches = check->walk->reaches;
    for (guint i = 0; i < reaches->len; i++) {
        if (((struct mutual_reach *)reaches->pdata[i])->words == words)
            return reaches->pdata[i];
    }
    g_ptr_array_add(reaches, mutual_reach_new(words));
    return reaches->pdata[reaches->len - 1];
}

static void follow_change(const struct group_check *check, char *name)
{
    struct class_walk *walk = check->walk;
    const struct setting *winner = group_view_winner(check->view, name);
    if (is_from_ini(winner) && (winner->interface || is_device_list(name))) {
        g_hash_table_insert(walk->device_lines, name, (void *)winner);
        g_hash_table_add(walk->unsettled, name);
    } else if (g_hash_table_remove(walk->device_lines, name)) {
        g_hash_table_remove(walk->unsettled, name);
    }
}

static bool inputs_have_changed(const struct group_check *check)
{
    struct class_walk *walk = check->walk;
    bool has_changed =
        walk->hardware != check->hardware || walk->holding != check->view->group->assumed.holding;
    walk->hardware = check->hardware;
    walk->holding = check->view->group->assumed.holding;

    GHashTableIter each;
    g_hash_table_iter_init(&each, walk->inputs);
    for (void *key, *before; !has_changed && g_hash_table_iter_next(&each, &key, &before);) {
        const struct setting *now = group_view_winner(check->view, key);
        has_changed = g_strcmp0(value_of(now), value_of(before)) != 0 ||
                      is_from_ini(now) != is_from_ini(before);
    }
    return has_changed;
}

static void unsettle(void *name, G_GNUC_UNUSED void *winner, void *unsettled)
{
    g_hash_table_add(unsettled, name);
}

/* Returns whether the line has passed. */
static gboolean check_device_line(void *name, G_GNUC_UNUSED void *same, void *data)
{
    const struct group_check *check = data;
    const struct setting *winner = g_hash_table_lookup(check->walk->device_lines, name);
    check->lint->findings.latest = NULL;
    (winner->interface ? check_link_value : check_listed_devices)(check, winner, name);
    return !check->lint->findings.latest;
}

static void check_device_lines(const struct group_check *check)
{
    struct class_walk *walk = check->walk;
    for (guint i = 0; i < check->view->changed->len; i++)
        follow_change(check, check->view->changed->pdata[i]);
    if (inputs_have_changed(check)) {
        g_hash_table_remove_all(walk->inputs);
        g_hash_table_foreach(walk->device_lines, unsettle, walk->unsettled);
    }
    walk->notes_inputs = true;
    g_hash_table_foreach_remove(walk->unsettled, check_device_line, (void *)check);
    walk->notes_inputs = false;
}

void check_host_classes(Lint *lint)
{
    g_autoptr(GHashTable) device_lines = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) unsettled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) indexes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)device_index_free);
    g_autoptr(GHashTable) is_anywhere = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reaches = g_ptr_array_new();
    struct class_walk walk = {device_lines, unsettled, inputs, .device_indexes = indexes,
                              is_anywhere,  reaches};

    g_autoptr(GroupView) view = group_view_new(lint->cluster, lint->flat_values);
    view->takes_effect = lint->takes_effect;
    while (group_view_next(view)) {
        struct group_check check = {lint, view, view->index,
                                    interfaces_hardware(lint->target->interfaces, view->group->tag),
                                    &walk};
        check_device_lines(&check);
        for (size_t i = 0; i < G_N_ELEMENTS(class_checks); i++)
            class_checks[i](&check);
    }
    for (guint i = 0; i < reaches->len; i++)
        mutual_reach_finish(reaches->pdata[i], lint);
    lint->has_sampled |= lint->cluster->lacks_cases;
}
