#include "transport_callbacks.h"

#include "index_list.h"
#include "ompi/names.h"
#include "transport_links.h"
#include "transport_reach.h"

enum {
    /* Marks a link on which a launcher takes calls. No link has this bit, nor has THE_INTERNET. */
    TAKES_CALLS = 2,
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
    .may_be_routed = true,
};

/* The list by which the launchers of different hosts find each other. */
struct launcher_choice {
    struct device_list list;
    const struct setting *setting; /* NULL if no list is set */
};

static struct launcher_choice every_interface(void)
{
    struct launcher_choice choice = {0};
    device_list_open(&choice.list, PRRTE_EXCLUDE_LIST, span_of(""));
    return choice;
}

static struct launcher_choice launcher_choice_of(const struct group_check *check)
{
    static const char *const names[] = {PRRTE_INCLUDE_LIST, PRRTE_EXCLUDE_LIST, ORTE_INCLUDE_LIST,
                                        ORTE_EXCLUDE_LIST};
    struct launcher_choice choice = every_interface();
    bool has_orte = release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE);
    for (size_t i = has_orte ? 2 : 0; !choice.setting && i < G_N_ELEMENTS(names); i++) {
        const struct setting *setting = group_setting(check, names[i]);
        if (setting && *setting->value &&
            device_list_open(&choice.list, names[i], span_of(setting->value)))
            choice.setting = setting;
    }
    return choice;
}

static struct usage usage_of_launcher(const struct hardware *hardware,
                                      struct launcher_choice choice)
{
    struct usage usage = usage_new();
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (address->ip.is_ipv6 || !is_in_service(address->interface) ||
            !device_list_keeps(choice.list, hardware, address))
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
    bool calls_from_any = g_str_has_prefix(choice.list.name, "oob_");
    struct usage caller = usage_of_launcher(hardware, calls_from_any ? every_interface() : choice);
    GArray *links = g_array_ref(caller.links);
    usage_clear(&caller);
    for (guint i = 0; i < usage->links->len; i++)
        g_array_append_vals(links, &(guint){index_at(usage->links, i) | TAKES_CALLS}, 1);
    index_list_sort(links);
    return links;
}

/* A list that leaves no interface at all has a finding of its own. */
void check_callbacks(const struct group_check *check)
{
    if (!may_span_hosts(check->lint) || !check->hardware->all_addresses)
        return;
    struct launcher_choice choice = launcher_choice_of(check);
    struct usage usage = usage_of_launcher(check->hardware, choice);
    if ((usage.outward || (usage.local && choice.setting)) && !usage.is_routed) {
        g_autoptr(GArray) links = links_of_launcher(check->hardware, choice, &usage);
        mutual_reach_see(check, &launcher_words, links, choice.setting, SEVERITY_WARNING);
        group_reach(check, &launcher_words)->lone_hosts += count_if_lone(check, &usage);
    }
    usage_clear(&usage);
}
