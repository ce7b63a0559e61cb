#include "on_host.h"

#include "format/pick_terms.h"
#include "host/pick.h"
#include "host/probe.h"
#include "ompi/device_list.h"

GPtrArray *host_lines_new(void)
{
    return g_ptr_array_new_with_free_func(assignment_free);
}

static Assignment *with_picked_devices(const Assignment *line, const Host *host, bool traces)
{
    g_auto(Picked) picked = pick_devices(line, host, traces);
    Assignment *made = assignment_new_on_host(line, picked.value ? picked.value : line->value, 1);
    assignment_add_setting(made, made->key, made->value)->is_open = !picked.value;
    made->on_host->failure = g_steal_pointer(&picked.failure);
    made->on_host->choices = g_steal_pointer(&picked.choices);
    made->on_host->verdicts = g_steal_pointer(&picked.verdicts);
    return made;
}

static struct ip_network network_of_item(const struct setting *item)
{
    struct ip_network network;
    ip_network_parse(span_of(item->interface), &network);
    return network;
}

/* The item for the narrowest network in which the interface has an address, or NULL. */
static const struct setting *item_for_interface(const Assignment *list, const GArray *networks,
                                                const struct device *interface, const char *name)
{
    const struct setting *best = NULL;
    for (guint i = 0, next = 0, longest = 0; i < list->setting_count; i++) {
        const struct setting *item = &list->settings[i];
        if (!item->is_open && g_strcmp0(item->interface, name) == 0)
            return NULL;
        const struct ip_network *network =
            item->is_open ? &g_array_index(networks, struct ip_network, next++) : NULL;
        for (guint j = 0; network && j < interface->addresses->len; j++) {
            const struct host_address *address = interface->addresses->pdata[j];
            if ((!best || network->prefix > longest) &&
                ip_network_contains(network, &address->ip)) {
                best = item;
                longest = network->prefix;
            }
        }
    }
    return best;
}

static void add_item(Assignment *list, const struct setting *item, const char *interface)
{
    char *key = g_strconcat(list->key, interface ? "_" : NULL, interface, NULL);
    struct setting *setting = assignment_add_setting(list, key, g_strdup(item->value));
    setting->interface = interface ? key + strlen(list->key) + 1 : NULL;
    setting->place = item->place;
}

/* NULL if the host's addresses are not known. */
static Assignment *with_interfaces_for_networks(const Assignment *list, Hardware *whole)
{
    g_autoptr(GArray) networks = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    line_add_networks(list, networks);
    bool has_ipv6 = false;
    for (guint i = 0; i < networks->len; i++)
        has_ipv6 |= g_array_index(networks, struct ip_network, i).is_ipv6;
    const Hardware *hardware =
        has_ipv6 ? hardware_fetch(whole, FETCH_INTERFACES) : hardware_fetch_ipv4(whole);
    if (!hardware->all_addresses)
        return NULL;

    Assignment *made =
        assignment_new_on_host(list, list->value, list->setting_count + hardware->interfaces->len);
    for (unsigned i = 0; i < list->setting_count; i++) {
        if (!list->settings[i].is_open)
            add_item(made, &list->settings[i], list->settings[i].interface);
    }
    for (guint i = 0; i < hardware->interfaces->len; i++) {
        const struct device *interface = hardware->interfaces->pdata[i];
        const struct host_address *first = device_ipv4_address(interface);
        const char *name = first ? first->label : interface->name;
        const struct setting *item = item_for_interface(list, networks, interface, name);
        if (item)
            add_item(made, item, name);
    }
    return made;
}

const Assignment *line_on_host(const Assignment *line, const Host *host, bool traces,
                               GPtrArray *made)
{
    if (!assignment_is_open(line))
        return line;
    const char *rank = line->prefixes & PREFIX_EACH ? host_local_rank(host) : NULL;
    /* A launcher may run where the ranks' devices are missing, and has no use for them. */
    if ((rank && !*rank) || (host->is_launcher && !(pickable_traits(line->key) & LIST_OF_LAUNCHER)))
        return NULL;
    if (line->items && rank)
        line = line->items->pdata[g_ascii_strtoull(rank, NULL, 10) % line->items->len];
    if (line->items || !assignment_is_open(line) || !host->hardware)
        return line;
    Assignment *own = line->prefixes & PREFIX_PICK
                          ? with_picked_devices(line, host, traces)
                          : with_interfaces_for_networks(line, host->hardware);
    if (own)
        g_ptr_array_add(made, own);
    return own ? own : line;
}

void lines_on_host(GPtrArray *lines, const Host *host, bool traces, GPtrArray *made)
{
    guint kept = 0;
    for (guint i = 0; i < lines->len; i++) {
        const Assignment *line = line_on_host(lines->pdata[i], host, traces, made);
        if (line)
            lines->pdata[kept++] = (void *)line;
    }
    g_ptr_array_set_size(lines, (gint)kept);
}

bool line_differs_by_rank(const Assignment *line)
{
    g_autoptr(GArray) terms = line->prefixes & PREFIX_PICK ? pick_terms_of(line->value) : NULL;
    return (line->prefixes & PREFIX_EACH) || (terms && pick_terms_find(terms, PICK_NEAREST));
}

static void add_networks_of_list(const Assignment *list, GArray *networks)
{
    for (unsigned i = 0; i < list->setting_count; i++) {
        if (list->settings[i].is_open && list->settings[i].interface)
            g_array_append_vals(networks,
                                (struct ip_network[]){network_of_item(&list->settings[i])}, 1);
    }
}

void line_add_networks(const Assignment *line, GArray *networks)
{
    add_networks_of_list(line, networks);
    for (guint i = 0; line->items && i < line->items->len; i++)
        add_networks_of_list(line->items->pdata[i], networks);
    g_autoptr(GArray) terms = line->prefixes & PREFIX_PICK ? pick_terms_of(line->value) : NULL;
    for (guint i = 0; terms && i < terms->len; i++) {
        const struct pick_term *term = &g_array_index(terms, struct pick_term, i);
        if (term->kind == PICK_NETWORK)
            g_array_append_val(networks, term->condition.network);
    }
}
