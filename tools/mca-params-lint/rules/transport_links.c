#include "transport_links.h"

#include "index_list.h"

enum {
    POINT_TO_POINT_PREFIX = 30
};

/* Kubernetes gives these every service's address, and leaves them down. */
static bool is_never_up(const char *name)
{
    return strcmp(name, "kube-ipvs0") == 0 || strcmp(name, "nodelocaldns") == 0;
}

bool is_bridge_of_guests(const char *name)
{
    static const char *const prefixes[] = {"docker", "virbr",      "lxcbr",   "lxdbr", "incusbr",
                                           "podman", "cni-podman", "vboxnet", "vmnet"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    }
    /* Docker names the bridge of each further network after the start of its id. */
    const size_t digits = 12;
    return g_str_has_prefix(name, "br-") && strspn(name + 3, "0123456789abcdef") == digits;
}

static bool is_private(const struct ip_network *address)
{
    static const struct ip_network private[] = {
        {{10}, 8, false}, {{172, 16}, 12, false}, {{192, 168}, 16, false}, {{169, 254}, 16, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++) {
        if (ip_network_contains(&private[i], address))
            return true;
    }
    return false;
}

struct usage usage_new(void)
{
    return (struct usage){.links = index_list_new(), .private_links = index_list_new()};
}

void usage_clear(struct usage *usage)
{
    g_array_unref(usage->links);
    g_array_unref(usage->private_links);
}

bool leads_nowhere(const struct host_address *address)
{
    return address->is_repeated || is_bridge_of_guests(address->label);
}

bool is_in_service(const char *name)
{
    return strcmp(name, "lo") != 0 && !is_never_up(name);
}

void usage_add(struct usage *usage, const struct host_address *address)
{
    const guint8 *b = address->link.bytes;
    guint link = (guint)b[0] << 24 | (guint)b[1] << 16 | (guint)b[2] << 8 | b[3];
    usage->is_routed |= address->ip.prefix >= POINT_TO_POINT_PREFIX;
    if (!address->is_alone && address->link.prefix < POINT_TO_POINT_PREFIX)
        g_array_append_val(usage->links, link);
    if (!is_private(&address->ip))
        g_array_append_vals(usage->links, &(guint){THE_INTERNET}, 1);
    else
        g_array_append_vals(usage->private_links, &(guint){address->is_alone ? ITS_OWN : link}, 1);
}

/* Counts the same hosts once, whatever is assumed of them. */
guint count_if_lone(const struct group_check *check, const struct usage *usage)
{
    const struct host_group *group = check->view->group;
    bool is_lone = usage->outward && usage->links->len == 0;
    return is_lone && check->group == group->first_case ? group->hosts->len : 0;
}
