#include "interfaces.h"

#include "inputs/network.h"
#include "lists.h"
#include "param_value.h"

#define INCLUDE "_if_include"
#define EXCLUDE "_if_exclude"

/* A list's names as a set, built once for a group however many values ask about it. */
struct name_list {
    char *key;
    struct effective source;
    GPtrArray *names;
    GHashTable *set;
    bool has_network;
};

struct group_check {
    Lint *lint;
    const GroupView *view;
    guint group;
    GHashTable *lists;        /* key -> struct name_list */
    const GPtrArray *present; /* the host's interfaces, or NULL if unknown */
};

static void name_list_free(void *data)
{
    struct name_list *list = data;
    g_hash_table_unref(list->set);
    g_ptr_array_unref(list->names);
    g_free(list->key);
    g_free(list);
}

static const struct name_list *list_for(struct group_check *check, struct span component,
                                        const char *suffix)
{
    g_autofree char *key =
        g_strdup_printf("%.*s%s", (int)span_length(component), component.start, suffix);
    struct name_list *list = g_hash_table_lookup(check->lists, key);
    if (list)
        return list;
    list = g_new(struct name_list, 1);
    *list = (struct name_list){g_strdup(key), lint_effective(check->view, key),
                               g_ptr_array_new_with_free_func(g_free),
                               g_hash_table_new(g_str_hash, g_str_equal), false};
    struct span rest = list->source.value ? span_of(list->source.value) : (struct span){0};
    for (struct span item; span_split(&rest, ',', &item);) {
        /* A bad item has its own finding, and might have meant any interface. */
        if (!span_is_empty(item) && (is_network(item) || !is_interface_name(item))) {
            list->has_network = true;
        } else if (!span_is_empty(item)) {
            g_ptr_array_add(list->names, span_dup(item));
            g_hash_table_add(list->set, list->names->pdata[list->names->len - 1]);
        }
    }
    g_hash_table_insert(check->lists, list->key, list);
    return list;
}

static struct finding *report_beside(struct group_check *check, enum rule_id rule,
                                     struct location at, const struct name_list *other)
{
    const struct effective *source = &other->source;
    unsigned line = source->setting ? source->setting->line : source->flat->line;
    struct finding *finding =
        findings_add_for_group(&check->lint->findings, rule, at, line, check->group);
    if (finding && source->flat)
        finding_cite_flat(finding, source->flat);
    return finding;
}

static void check_conflict(struct group_check *check, const struct setting *setting,
                           const struct name_list *other)
{
    /* Of two lines in this file, the later one reports. */
    const struct setting *rival = other->source.setting;
    if (!other->source.value || (rival && rival->line > setting->line))
        return;
    struct finding *finding =
        report_beside(check, RULE_INCLUDE_EXCLUDE_CONFLICT, at_key(setting->assignment), other);
    if (!finding)
        return;
    finding_say(finding, "%s conflicts with %s, and Open MPI refuses the pair",
                EXCERPT_STR(setting->key), EXCERPT_STR(other->key));
    if (rival)
        finding_hint(finding, "add '%s = unset'", EXCERPT_STR(other->key));
    else
        finding_hint(finding,
                     "move '%s' from the flat file into this one, where 'unset' can withdraw it",
                     EXCERPT_STR(other->key));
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
static bool is_excluded(const struct name_list *exclude, const char *name)
{
    g_autofree char *prefix = g_strndup(name, 64);
    bool by_prefix = strcmp(exclude->key, "btl_tcp" EXCLUDE) == 0;
    for (size_t length = strlen(prefix); length > 0; length = by_prefix ? length - 1 : 0) {
        prefix[length] = '\0';
        if (g_hash_table_contains(exclude->set, prefix))
            return true;
    }
    return false;
}

static void check_present(struct group_check *check, const char *name, struct location at)
{
    g_autofree char *device = without_link(name);
    if (!check->present ||
        g_ptr_array_find_with_equal_func((GPtrArray *)check->present, device, g_str_equal, NULL))
        return;
    struct finding *finding =
        findings_add_for_group(&check->lint->findings, RULE_MISSING_INTERFACE, at, 0, check->group);
    if (finding) {
        finding_say(finding, "the host has no interface '%s'", EXCERPT_STR(name));
        finding_suggest(finding, lint_suggest(check->lint, span_of(name), check->present));
    }
}

static void check_used(struct group_check *check, const struct setting *setting)
{
    struct link_key link;
    if (!link_key_parse(setting->key, &link) || !reads_interface_values(&link))
        return;
    struct span component = {link.framework.start, link.component.end};
    const struct name_list *include = list_for(check, component, INCLUDE);
    const struct name_list *exclude = list_for(check, component, EXCLUDE);
    const char *name = setting->interface;
    bool included = is_included(include, name);

    if (included && (include->source.value || !is_excluded(exclude, name))) {
        /* An included name is looked for once, at the include list. */
        bool named_here = include->source.setting && !include->has_network && include->names->len;
        if (span_equals(component, "btl_tcp") && !named_here)
            check_present(check, name, at_setting(setting));
        return;
    }
    const struct name_list *list = included ? exclude : include;
    struct finding *finding =
        report_beside(check, RULE_UNKNOWN_INTERFACE, at_setting(setting), list);
    if (!finding)
        return;
    finding_say(finding, "interface '%s' is %s %s", EXCERPT_STR(name),
                included ? "left out by" : "not in", EXCERPT_STR(list->key));
    if (!included)
        finding_suggest(finding, lint_suggest(check->lint, span_of(name), include->names));
}

static void check_included_are_present(struct group_check *check, const Assignment *include)
{
    const char *line_start = lint_line(check->lint, include->line).start;
    struct span rest = lint_text(check->lint, at_value(include));
    for (struct span item; span_split(&rest, ',', &item);) {
        g_autofree char *name = span_dup(item);
        if (!is_network(item) && is_interface_name(item))
            check_present(check, name, at_span(include->line, line_start, item));
    }
}

static void check_list(struct group_check *check, const struct setting *setting, bool includes)
{
    const char *key = setting->key;
    struct span component = {key, key + strlen(key) - strlen(INCLUDE)};
    if (lint_effective(check->view, key).setting != setting)
        return;
    check_conflict(check, setting, list_for(check, component, includes ? EXCLUDE : INCLUDE));
    if (includes && check->present && g_str_has_suffix(key, "_tcp" INCLUDE))
        check_included_are_present(check, setting->assignment);
}

void check_interfaces(Lint *lint, const GroupView *view, guint group)
{
    guint tag = cluster_group(lint->cluster, group)->tag;
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, name_list_free);
    const struct hardware *hardware = interfaces_hardware(lint->target->interfaces, tag);
    struct group_check check = {lint, view, group, lists,
                                hardware->all_interfaces ? hardware->names : NULL};

    for (guint i = 0; i < view->settings->len; i++) {
        const struct setting *setting = view->settings->pdata[i];
        const char *key = setting->key;
        if (setting->interface)
            check_used(&check, setting);
        else if (!param_key_env_name(key) &&
                 (g_str_has_suffix(key, INCLUDE) || g_str_has_suffix(key, EXCLUDE)))
            check_list(&check, setting, g_str_has_suffix(key, INCLUDE));
    }
}
