#include "transport_callbacks.h"

#include "transport_launchers.h"
#include "transport_links.h"

enum {
    /* Marks a link on which a launcher takes calls. No link has this bit, nor has THE_INTERNET. */
    TAKES_CALLS = 2,
};

struct callbacks {
    struct mutual_reach *links;
    guint lone_hosts; /* whose networks no other host has */
};

static bool can_call(const GArray *links, const GArray *other_links)
{
    for (guint i = 0; i < links->len; i++) {
        guint link = index_at(links, i);
        if (!(link & TAKES_CALLS) && index_list_contains(other_links, link | TAKES_CALLS))
            return true;
    }
    return false;
}

/* mpirun may run on either host, and the other's daemon must then call it. */
static bool one_cannot_call(const GArray *links, const GArray *other_links)
{
    return !can_call(links, other_links) || !can_call(other_links, links);
}

static const struct reach_words launcher_words = {
    RULE_NO_COMMON_NETWORK,
    "the launcher has no network in common between these hosts and others, so a job across both "
    "can fail to start",
    "the launcher uses a different network on each of these hosts, so a job across them does not "
    "start",
    "leave it a network that all of them have, or allow this rule if a router joins theirs",
    .clash = one_cannot_call,
    .needs_line = true,
};

struct callbacks *callbacks_new(void)
{
    struct callbacks *callbacks = g_new(struct callbacks, 1);
    *callbacks = (struct callbacks){.links = mutual_reach_new(&launcher_words)};
    return callbacks;
}

static struct usage usage_of_launcher(const struct hardware *hardware,
                                      struct launcher_choice choice)
{
    g_autoptr(GArray) addresses = launcher_addresses(hardware);
    struct usage usage = usage_new();
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (address->ip.is_ipv6 || !is_in_service(address->interface) ||
            !launcher_list_leaves(choice.list, value_of(choice.setting), addresses, i))
            continue;
        if (leads_nowhere(address)) {
            usage.local = address;
        } else {
            usage.outward++;
            usage_add(&usage, address);
        }
    }
    return usage;
}

/* The links from which the launcher calls, and with their mark those on which it takes calls. */
static GArray *links_of_launcher(const struct hardware *hardware, struct launcher_choice choice,
                                 const struct usage *usage)
{
    /* Open MPI 4 calls from any interface, whatever its list says. */
    bool calls_from_any = choice.list && (choice.list->launcher == TRAIT_HAS_ORTE);
    struct usage caller =
        usage_of_launcher(hardware, calls_from_any ? (struct launcher_choice){0} : choice);
    GArray *links = g_array_ref(caller.links);
    usage_clear(&caller);
    for (guint i = 0; i < usage->links->len; i++)
        g_array_append_vals(links, &(guint){index_at(usage->links, i) | TAKES_CALLS}, 1);
    index_list_sort(links);
    return links;
}

/* A list that leaves no interface at all has a finding of its own. */
void callbacks_see(struct callbacks *callbacks, const struct group_check *check)
{
    if (!may_span_hosts(check->lint) || !check->hardware->all_addresses)
        return;
    struct launcher_choice choice = launcher_choice_of(check);
    struct usage usage = usage_of_launcher(check->hardware, choice);
    if ((usage.outward || (usage.local && choice.list)) && !usage.is_routed) {
        g_autoptr(GArray) links = links_of_launcher(check->hardware, choice, &usage);
        mutual_reach_see(callbacks->links, check, links, choice.setting, SEVERITY_WARNING);
        callbacks->lone_hosts += count_if_lone(check, &usage);
    }
    usage_clear(&usage);
}

void callbacks_finish(struct callbacks *callbacks, Lint *lint)
{
    finish_links(callbacks->links, callbacks->lone_hosts, lint);
    g_free(callbacks);
}
