#include "class_walk.h"

#include "inputs/catalog.h"
#include "ompi/values.h"
#include "rules/checks.h"

bool class_turns_on(const struct class_check *check, const char *name)
{
    const struct setting *setting = class_setting(check, name);
    const struct parameter *parameter = setting ? registry_find(check->lint->registry, name) : NULL;
    long long is_on;
    return parameter && read_choice(parameter, setting->value, &is_on) && is_on;
}

const struct setting *later_ini_line(const Lint *lint, const struct setting *a,
                                     const struct setting *b)
{
    if (is_from_ini(a) && is_from_ini(b))
        return lint_is_before(lint, a, b) ? b : a;
    if (is_from_ini(a))
        return a;
    return is_from_ini(b) ? b : NULL;
}

const char *const main_pmls[] = {"ob1", "ucx", "cm", NULL};

bool may_select(const Lint *lint, const char *framework, const char *selection,
                const char *component)
{
    return selection_allows(selection, component) &&
           (!lint->registry || registry_has_component(lint->registry, framework, component));
}

bool selects_only(const Lint *lint, const char *framework, const char *selection,
                  const char *component)
{
    static const char *const mtls[] = {"ofi", "psm", "psm2", "portals4", NULL};
    for (const char *const *name = strcmp(framework, "pml") == 0 ? main_pmls : mtls; *name;
         name++) {
        if (may_select(lint, framework, selection, *name) != (strcmp(*name, component) == 0))
            return false;
    }
    return true;
}

/* Open MPI has no fall-back: of several PMLs, only the first counts. */
const char *class_pml(const struct class_check *check)
{
    const char *list = value_of(class_setting(check, "pml"));
    for (const char *const *pml = main_pmls; list && *pml; pml++) {
        if (g_str_has_prefix(list, *pml) && list[strlen(*pml)] == ',')
            return *pml;
    }
    return list;
}

const char *default_value(const Lint *lint, const char *key, const char *usual)
{
    const struct parameter *parameter = registry_find(lint->registry, key);
    return parameter && parameter->value ? parameter->value : usual;
}

bool class_assumes_interface(const struct class_check *check, struct span name)
{
    const GArray *holding = check->view->class->scenario.holding;
    g_autofree char *text = holding ? span_dup(name) : NULL;
    for (guint i = 0; holding && i < holding->len; i++) {
        struct condition condition =
            condition_of(span_of(check->lint->cluster->conditions->pdata[index_at(holding, i)]));
        if (condition.kind == CONDITION_INTERFACE &&
            (condition_matches(&condition, text) || span_has_prefix_nocase(condition.value, text)))
            return true;
    }
    return false;
}

struct finding *class_report(const struct class_check *check, const struct rule *rule,
                             const struct setting *setting, const struct setting *other)
{
    return findings_add_on(&check->lint->findings, rule, at_setting(setting),
                           other == setting ? NULL : other, check->class);
}

struct finding *class_report_pair(const struct class_check *check, const struct rule *rule,
                                  const struct setting *a, const struct setting *b)
{
    const struct setting *line = later_ini_line(check->lint, a, b);
    return line ? class_report(check, rule, line, line == a ? b : a) : NULL;
}

bool class_may_use_tcp_btl(const struct class_check *check)
{
    return selection_allows(class_pml(check), "ob1") &&
           selection_allows(value_of(class_setting(check, "btl")), "tcp");
}

bool class_has_only_ethernet(const struct class_check *check)
{
    const Hardware *hardware = check->hardware;
    /* Slingshot's adapters are no RDMA devices to the kernel. */
    return hardware->all_devices && hardware->devices->len == 0 &&
           !hardware_has_name(hardware, "hsn0");
}

static void (*const class_checks[])(const struct class_check *check) = {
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
    check_rdma,
    check_two_proc,
    check_port_range,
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

const struct setting *class_setting(const struct class_check *check, const char *key)
{
    const struct setting *winner = class_view_winner(check->view, key);
    if (check->walk->notes_inputs)
        g_hash_table_insert(check->walk->inputs, (char *)key, (void *)winner);
    return winner;
}

const DeviceIndex *class_device_index(const struct class_check *check, const char *name,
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

bool class_device_is_anywhere(const struct class_check *check, const struct device_list *list,
                              const struct device_item *item)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(check->walk->is_anywhere, item->text.start));
    if (!known) {
        known = 1 + device_item_names_any(list, item,
                                          inventory_all_names(check->lint->target->inventory));
        g_hash_table_insert(check->walk->is_anywhere, (void *)item->text.start,
                            GUINT_TO_POINTER(known));
    }
    return known > 1;
}

struct mutual_reach *class_reach(const struct class_check *check, const struct reach_words *words,
                                 guint island)
{
    GPtrArray *reaches = check->walk->reaches;
    for (guint i = 0; i < reaches->len; i++) {
        struct mutual_reach *reach = reaches->pdata[i];
        if (reach->words == words && reach->island == island)
            return reach;
    }
    g_ptr_array_add(reaches, mutual_reach_new(words, island));
    return reaches->pdata[reaches->len - 1];
}

void class_skip(const struct class_check *check, enum skipped checks)
{
    GArray *classes = check->lint->classes_without_facts;
    check->lint->skipped |= checks;
    if (classes->len == 0 || index_at(classes, classes->len - 1) != check->class)
        index_list_add(classes, check->class);
}

static void follow_change(const struct class_check *check, char *name)
{
    struct class_walk *walk = check->walk;
    const struct setting *winner = class_view_winner(check->view, name);
    if (is_from_ini(winner) && (winner->interface || is_device_list(name))) {
        g_hash_table_insert(walk->device_lines, name, (void *)winner);
        g_hash_table_add(walk->unsettled, name);
    } else if (g_hash_table_remove(walk->device_lines, name)) {
        g_hash_table_remove(walk->unsettled, name);
    }
}

static bool inputs_have_changed(const struct class_check *check)
{
    struct class_walk *walk = check->walk;
    bool has_changed =
        walk->hardware != check->hardware || walk->holding != check->view->class->scenario.holding;
    walk->hardware = check->hardware;
    walk->holding = check->view->class->scenario.holding;

    GHashTableIter each;
    g_hash_table_iter_init(&each, walk->inputs);
    for (void *key, *before; !has_changed && g_hash_table_iter_next(&each, &key, &before);) {
        const struct setting *now = class_view_winner(check->view, key);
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
    const struct class_check *check = data;
    const struct setting *winner = g_hash_table_lookup(check->walk->device_lines, name);
    check->lint->findings.latest = NULL;
    if (winner->interface && !winner->is_open)
        check_link_value(check, winner, name);
    else if (winner->assignment->on_host || winner->is_open)
        check_pick(check, winner, name);
    else
        check_listed_devices(check, winner, name);
    return !check->lint->findings.latest;
}

static void check_device_lines(const struct class_check *check)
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

enum {
    /* A class shares its lists mostly with its neighbours, so older indexes only cost memory. */
    DEVICE_INDEXES_MAX = 64
};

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

    g_autoptr(ClassView) view = class_view_new(lint->cluster, lint->flat_values);
    view->takes_effect = lint->takes_effect;
    while (class_view_next(view)) {
        struct class_check check = {
            lint,        view,
            view->index, view->class->hardware,
            &walk,       site_islands_of(lint->site, lint->cluster, view->class)};
        if (g_hash_table_size(indexes) > DEVICE_INDEXES_MAX)
            g_hash_table_remove_all(indexes);
        check_device_lines(&check);
        if (!check.hardware->all_addresses && g_hash_table_size(device_lines))
            class_skip(&check, SKIPPED_ADDRESSES);
        for (size_t i = 0; i < G_N_ELEMENTS(class_checks); i++)
            class_checks[i](&check);
    }
    for (guint i = 0; i < reaches->len; i++)
        mutual_reach_finish(reaches->pdata[i], lint);
    lint->has_sampled |= lint->cluster->is_sampled;
}
