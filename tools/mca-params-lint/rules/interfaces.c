#include "interfaces.h"

#include "ompi/names.h"
#include "param_key.h"

/* A list's names as a set, built once however many values and groups ask about it. */
struct name_list {
    GPtrArray *names;
    GHashTable *set;
    bool has_network;
};

/* The components that read a value for each interface. */
enum reader {
    READER_TCP,
    READER_OPENIB,
    READERS
};

static const char *const list_keys[READERS][2] = {
    {"btl_tcp_if_include", "btl_tcp_if_exclude"},
    {"btl_openib_if_include", "btl_openib_if_exclude"},
};

struct link_values {
    GHashTable *winners; /* name -> setting */
    /* The names to look at in the next group: those with a new winner or with a finding. */
    GHashTable *unsettled;
    GHashTable *name_lists; /* a list's value -> struct name_list */
    /* While these stay as they are, a value that passed in one group passes in the next. */
    const struct setting *lists[READERS][2];
    const struct hardware *hardware;
    const GArray *assumed;
};

static void name_list_free(void *data)
{
    struct name_list *list = data;
    g_hash_table_unref(list->set);
    g_ptr_array_unref(list->names);
    g_free(list);
}

struct link_values *link_values_new(void)
{
    struct link_values *values = g_new0(struct link_values, 1);
    values->winners = g_hash_table_new(g_str_hash, g_str_equal);
    values->unsettled = g_hash_table_new(g_str_hash, g_str_equal);
    values->name_lists = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, name_list_free);
    return values;
}

void link_values_free(struct link_values *values)
{
    g_hash_table_unref(values->winners);
    g_hash_table_unref(values->unsettled);
    g_hash_table_unref(values->name_lists);
    g_free(values);
}

void link_values_change(struct link_values *values, const char *name, const struct setting *winner)
{
    if (is_ini_line(winner) && winner->interface) {
        g_hash_table_insert(values->winners, (char *)name, (void *)winner);
        g_hash_table_add(values->unsettled, (char *)name);
    } else if (g_hash_table_remove(values->winners, name)) {
        g_hash_table_remove(values->unsettled, name);
    }
}

static const struct name_list *names_of(struct link_values *values, const struct setting *setting)
{
    const char *value = setting ? setting->value : "";
    struct name_list *names = g_hash_table_lookup(values->name_lists, value);
    if (names)
        return names;
    names = g_new(struct name_list, 1);
    *names = (struct name_list){g_ptr_array_new_with_free_func(g_free),
                                g_hash_table_new(g_str_hash, g_str_equal), false};
    struct device_list list;
    device_list_open(&list, list_keys[READER_TCP][0], span_of(value));
    for (struct device_item item; device_list_next(&list, &item);) {
        /* A bad item has its own finding, and might have meant any interface. */
        if (item.is_network || !item.is_valid) {
            names->has_network = true;
        } else {
            g_ptr_array_add(names->names, span_dup(item.text));
            g_hash_table_add(names->set, names->names->pdata[names->names->len - 1]);
        }
    }
    g_hash_table_insert(values->name_lists, (char *)value, names);
    return names;
}

/* "eth0:1" may be link 1 of eth0. */
static char *without_link(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? g_strndup(name, (gsize)(colon - name)) : g_strdup(name);
}

static bool is_included(const struct name_list *include, const char *name)
{
    g_autofree char *device = without_link(name);
    if (include->names->len == 0 || include->has_network ||
        g_hash_table_contains(include->set, name) || g_hash_table_contains(include->set, device))
        return true;
    /* openib includes a port, "mlx5_0:1", and takes a value for its whole device too. */
    for (int port = 1; port <= 4; port++) {
        g_autofree char *with_port = g_strdup_printf("%s:%d", name, port);
        if (g_hash_table_contains(include->set, with_port))
            return true;
    }
    return false;
}

/* The TCP BTL excludes by prefix: "eth1" also takes out eth10. */
static bool is_excluded(const struct name_list *exclude, const char *name, bool by_prefix)
{
    g_autofree char *prefix = g_strndup(name, 64);
    for (size_t length = strlen(prefix); length > 0; length = by_prefix ? length - 1 : 0) {
        prefix[length] = '\0';
        if (g_hash_table_contains(exclude->set, prefix))
            return true;
    }
    return false;
}

static bool check_present(const struct group_check *check, const struct setting *setting)
{
    const struct hardware *hardware = check->hardware;
    g_autofree char *device = without_link(setting->interface);
    if (!(hardware->all_interfaces || hardware->all_addresses) ||
        hardware_has_name(hardware, device) || group_assumes_interface(check, span_of(device)))
        return true;
    struct finding *finding = group_report(check, RULE_MISSING_INTERFACE, setting, NULL);
    if (finding) {
        finding_say(finding, "the host has no interface '%s'%s", EXCERPT_STR(setting->interface),
                    hardware->all_interfaces ? "" : " among those with an address");
        finding_suggest(finding,
                        lint_suggest(check->lint, span_of(setting->interface), hardware->names));
    }
    return false;
}

static void report_unused(const struct group_check *check, const struct setting *setting,
                          const struct setting *list, const struct name_list *include)
{
    struct finding *finding = group_report(check, RULE_UNKNOWN_INTERFACE, setting, list);
    if (!finding)
        return;
    finding_say(finding, "interface '%s' is %s %s", EXCERPT_STR(setting->interface),
                include ? "not in" : "left out by", EXCERPT_STR(list->key));
    if (include)
        finding_suggest(finding,
                        lint_suggest(check->lint, span_of(setting->interface), include->names));
}

/* Returns whether the value passed. */
static bool check_used(struct link_values *values, const struct group_check *check,
                       const char *name)
{
    bool is_tcp = g_str_has_prefix(name, "btl_tcp_");
    if (!is_tcp && !g_str_has_prefix(name, "btl_openib_"))
        return true;
    const struct setting *setting = g_hash_table_lookup(values->winners, name);
    const struct setting *const *lists = values->lists[is_tcp ? READER_TCP : READER_OPENIB];
    const struct name_list *include = names_of(values, lists[0]);
    if (!is_included(include, setting->interface)) {
        report_unused(check, setting, lists[0], include);
        return false;
    }
    if (!lists[0] && is_excluded(names_of(values, lists[1]), setting->interface, is_tcp)) {
        report_unused(check, setting, lists[1], NULL);
        return false;
    }
    /* An included name is looked for once, at the include list. */
    bool is_named = is_ini_line(lists[0]) && !include->has_network && include->names->len;
    return !is_tcp || is_named || check_present(check, setting);
}

/* Returns whether anything changed that a value's verdict rests on. */
static bool follow_lists(struct link_values *values, const struct group_check *check)
{
    bool has_changed = values->hardware != check->hardware ||
                       values->assumed != check->view->group->assumed.holding;
    values->assumed = check->view->group->assumed.holding;
    values->hardware = check->hardware;
    for (int reader = 0; reader < READERS; reader++) {
        for (int i = 0; i < 2; i++) {
            const struct setting *list = group_setting(check, list_keys[reader][i]);
            const struct setting *before = values->lists[reader][i];
            has_changed |= g_strcmp0(value_of(list), value_of(before)) != 0 ||
                           is_ini_line(list) != is_ini_line(before);
            values->lists[reader][i] = list;
        }
    }
    return has_changed;
}

void link_values_check(struct link_values *values, const struct group_check *check)
{
    if (g_hash_table_size(values->winners) == 0)
        return;
    GHashTableIter each;
    void *name;
    if (follow_lists(values, check)) {
        for (g_hash_table_iter_init(&each, values->winners);
             g_hash_table_iter_next(&each, &name, NULL);)
            g_hash_table_add(values->unsettled, name);
    }
    for (g_hash_table_iter_init(&each, values->unsettled);
         g_hash_table_iter_next(&each, &name, NULL);) {
        if (check_used(values, check, name))
            g_hash_table_iter_remove(&each);
    }
}
