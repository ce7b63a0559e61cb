#include "pick.h"

#include "base/text.h"
#include "format/pick_terms.h"
#include "ompi/device_list.h"
#include "param_value.h"
#include "probe.h"

/* A message names no more devices than this. */
enum {
    NAMED_IN_FAILURE_MAX = 24
};

struct candidate {
    struct device *device;
    const struct pick_term *failed_term; /* a term that does not keep it, or NULL */
    const char *skip_reason;             /* any other reason to pass it over, or NULL */
    bool is_picked;
};

struct picker {
    Hardware *hardware;
    unsigned traits;
    GArray *terms;
    bool keeps_dead_slots; /* with `each`, a dead device keeps its turn, so no other rank moves */
    GArray *candidates;
    GPtrArray *fitting; /* struct candidate, live or not, in the order of the result */
};

static bool has_address_in(const struct device *interface, const struct ip_network *network)
{
    for (guint i = 0; interface && i < interface->addresses->len; i++) {
        if (ip_network_contains(network,
                                &((const struct host_address *)interface->addresses->pdata[i])->ip))
            return true;
    }
    return false;
}

static const GPtrArray *interfaces_of(Hardware *hardware, bool needs_only_ipv4)
{
    return (needs_only_ipv4 ? hardware_fetch_ipv4(hardware)
                            : hardware_fetch(hardware, FETCH_INTERFACES))
        ->interfaces;
}

static bool is_in_network(Hardware *hardware, struct device *device,
                          const struct ip_network *network)
{
    if (!device->card)
        return has_address_in(device, network);
    const GPtrArray *all = interfaces_of(hardware, !network->is_ipv6);
    const GPtrArray *own = device_fetch(hardware, device, DETAIL_INTERFACES)->interfaces;
    for (guint i = 0; i < own->len; i++) {
        if (has_address_in(device_named(all, span_of(own->pdata[i])), network))
            return true;
    }
    return false;
}

static bool has_link_layer(Hardware *hardware, const struct device *device,
                           const struct condition *layer)
{
    if (device->card)
        return condition_matches(layer, device->link_layer);
    const GPtrArray *ports = hardware_fetch(hardware, FETCH_PORTS)->ports;
    for (guint i = 0; i < ports->len; i++) {
        const struct device *port = device_fetch(hardware, ports->pdata[i], DETAIL_INTERFACES);
        if (g_ptr_array_find_with_equal_func(port->interfaces, device->name, g_str_equal, NULL) &&
            condition_matches(layer, port->link_layer))
            return true;
    }
    return false;
}

/* Without the term's '!'. */
static bool term_holds(const struct picker *picker, const struct pick_term *term,
                       struct device *device)
{
    switch (term->kind) {
    case PICK_NAME:
        return (!term->number || term->number == device->port) &&
               condition_matches(&term->condition, device->card ? device->card : device->name);
    case PICK_RDMA:
        return has_link_layer(picker->hardware, device, &term->condition);
    case PICK_NETWORK:
        return is_in_network(picker->hardware, device, &term->condition.network);
    default:
        return device_fetch(picker->hardware, device, DETAIL_RATE)->rate_mbps >= term->number;
    }
}

/* Terms of one kind are alternatives. The kinds come in the order of what they cost to ask. */
static const struct pick_term *find_failed_term(const struct picker *picker, struct device *device)
{
    /* A link that is down does not report the rate that it had. */
    enum pick_kind last = device_is_up(device) ? PICK_RATE : PICK_NETWORK;
    for (enum pick_kind kind = PICK_NAME; kind <= last; kind++) {
        bool is_kept = false;
        for (guint i = 0; i < picker->terms->len; i++) {
            const struct pick_term *term = &g_array_index(picker->terms, struct pick_term, i);
            if (term->kind != kind || !term_holds(picker, term, device))
                continue;
            if (term->excludes)
                return term;
            is_kept = true;
        }
        if (!is_kept && pick_terms_find(picker->terms, kind))
            return pick_terms_find(picker->terms, kind);
    }
    return NULL;
}

static bool has_routable_address(const struct device *interface)
{
    for (guint i = 0; i < interface->addresses->len; i++) {
        if (!is_link_local_ipv6(&((const struct host_address *)interface->addresses->pdata[i])->ip))
            return true;
    }
    return false;
}

/* NULL for a live device. */
static const char *why_dead(const struct picker *picker, const struct device *device)
{
    if (!device_is_up(device))
        return device->card                         ? "it is not active"
               : strcmp(device->state, "down") == 0 ? "it is down"
                                                    : "it has no carrier";
    if (device->card)
        return NULL;
    if (picker->traits & LIST_OF_NETWORKS)
        return device_ipv4_address(device) ? NULL : "it has no IPv4 address";
    return has_routable_address(device) ? NULL : "it has no address";
}

/* A job across hosts hangs on loopback, so a wildcard or a '!' never lets it in. */
static bool is_unasked_loopback(const struct picker *picker, const struct device *device)
{
    bool is_loopback = !device->card && strcmp(device->name, loopback_address.interface) == 0;
    for (guint i = 0; is_loopback && i < picker->terms->len; i++)
        is_loopback =
            !span_equals(g_array_index(picker->terms, struct pick_term, i).text, device->name);
    return is_loopback;
}

static int compare_pci_addresses(const void *left, const void *right)
{
    const struct device *a = (*(const struct candidate *const *)left)->device;
    const struct device *b = (*(const struct candidate *const *)right)->device;
    return a->pci && b->pci ? strcmp(a->pci, b->pci) : !a->pci - !b->pci;
}

static int compare_networks(const void *left, const void *right)
{
    const struct host_address *a =
        device_ipv4_address((*(const struct candidate *const *)left)->device);
    const struct host_address *b =
        device_ipv4_address((*(const struct candidate *const *)right)->device);
    return a && b ? memcmp(a->ip.bytes, b->ip.bytes, sizeof a->ip.bytes) : !a - !b;
}

/*
 * Interfaces stay in the kernel's order, which is safe for any two hosts on the same networks.
 * Where only the first counts, it is the one on the lowest network, so that all hosts take the
 * same.
 */
static void sort_fitting(const struct picker *picker, bool are_ports)
{
    if (are_ports || picker->keeps_dead_slots) {
        for (guint i = 0; picker->fitting->len > 1 && i < picker->fitting->len; i++)
            device_fetch(picker->hardware, ((struct candidate *)picker->fitting->pdata[i])->device,
                         DETAIL_PLACE);
        g_ptr_array_sort(picker->fitting, compare_pci_addresses);
    } else if (picker->traits & (LIST_OF_ONE | LIST_WAS_OF_ONE)) {
        g_ptr_array_sort(picker->fitting, compare_networks);
    }
}

/* Whether a dead device keeps its turn among the ranks. One that was never meant to carry traffic,
 * such as a bond's member, has none. */
static bool keeps_its_slot(const struct picker *picker, struct device *device)
{
    return picker->keeps_dead_slots && !device_is_up(device) &&
           (device->card || has_routable_address(device) ||
            device_fetch(picker->hardware, device, DETAIL_PLACE)->pci);
}

/* Makes these the devices to choose from. Returns whether a live one fits. */
static bool consider(struct picker *picker, const GPtrArray *devices, bool are_ports)
{
    guint first = picker->candidates->len;
    g_array_set_size(picker->candidates, first + devices->len);
    g_ptr_array_set_size(picker->fitting, 0);
    bool has_live_one = false;
    for (guint i = 0; i < devices->len; i++) {
        struct candidate *candidate =
            &g_array_index(picker->candidates, struct candidate, first + i);
        struct device *device = candidate->device = devices->pdata[i];
        if (is_unasked_loopback(picker, device)) {
            candidate->skip_reason = "it reaches no other host";
        } else if (!(candidate->failed_term = find_failed_term(picker, device))) {
            candidate->skip_reason = why_dead(picker, device);
            has_live_one |= !candidate->skip_reason;
            if (!candidate->skip_reason || keeps_its_slot(picker, device))
                g_ptr_array_add(picker->fitting, candidate);
        }
    }
    sort_fitting(picker, are_ports);
    return has_live_one;
}

/* Whether no interface without an IPv4 address could be picked, or hold a place. */
static bool needs_only_ipv4(const struct picker *picker)
{
    bool has_ipv4_network = false;
    for (guint i = 0; i < picker->terms->len; i++) {
        const struct pick_term *term = &g_array_index(picker->terms, struct pick_term, i);
        if (term->kind == PICK_NETWORK && term->condition.network.is_ipv6)
            return false;
        has_ipv4_network |= term->kind == PICK_NETWORK && !term->excludes;
    }
    return has_ipv4_network || ((picker->traits & LIST_OF_NETWORKS) && !picker->keeps_dead_slots);
}

static struct picker picker_start(const Assignment *line, Hardware *hardware, bool explains)
{
    struct picker picker = {hardware,
                            pickable_traits(line->key),
                            pick_terms_of(line->value),
                            line->prefixes & PREFIX_EACH,
                            g_array_new(FALSE, TRUE, sizeof(struct candidate)),
                            g_ptr_array_new()};
    bool takes_ports = picker.traits & LIST_OF_DEVICES;
    if (takes_ports && consider(&picker, hardware_fetch(hardware, FETCH_PORTS)->ports, true))
        return picker;
    /* Whoever asks UCX for RDMA does not want TCP in its place. */
    bool takes_interfaces = (picker.traits & LIST_OF_INTERFACES) &&
                            !(takes_ports && pick_terms_find(picker.terms, PICK_RDMA));
    if (!takes_interfaces ||
        !consider(&picker, interfaces_of(hardware, !explains && needs_only_ipv4(&picker)), false))
        g_ptr_array_set_size(picker.fitting, 0);
    return picker;
}

static void picker_clear(struct picker *picker)
{
    g_array_unref(picker->terms);
    g_array_unref(picker->candidates);
    g_ptr_array_unref(picker->fitting);
}

static struct candidate *fitting_at(const struct picker *picker, guint64 place)
{
    return picker->fitting->pdata[place % picker->fitting->len];
}

static char *item_for(const struct picker *picker, const struct device *device)
{
    if (device->card)
        return g_strdup(picker->traits & LIST_WITHOUT_PORTS ? device->card : device->name);
    if (!(picker->traits & LIST_OF_NETWORKS))
        return g_strdup(device->name);
    /* Open MPI reads a name such as 25gbe as a network, so it gets the real one. */
    const struct host_address *address = device_ipv4_address(device);
    struct ip_network network = ip_network_of(&address->ip, address->ip.prefix);
    return g_ascii_isalpha(*address->label) && is_interface_name(span_of(address->label))
               ? g_strdup(address->label)
               : ip_network_to_string(&network);
}

/* The picked devices as the key's value. */
static char *write_list(const struct picker *picker)
{
    GString *list = g_string_new(picker->traits & LIST_TAKES_EQUALS ? "=" : "");
    for (guint i = 0, count = 0; i < picker->fitting->len; i++) {
        struct candidate *candidate = fitting_at(picker, i);
        if (candidate->is_picked && count > 0 &&
            (picker->traits & (LIST_OF_ONE | LIST_WAS_OF_ONE))) {
            candidate->is_picked = false;
            candidate->skip_reason = "the key takes only one";
        }
        g_autofree char *item = candidate->is_picked ? item_for(picker, candidate->device) : NULL;
        if (item)
            g_string_append_printf(list, "%s%s", count++ ? "," : "", item);
    }
    return g_string_free(list, FALSE);
}

static void pick_all(const struct picker *picker, bool is_picked)
{
    for (guint i = 0; i < picker->fitting->len; i++)
        fitting_at(picker, i)->is_picked = is_picked;
}

static char *pick_for_rank(const struct picker *picker, guint64 local_rank)
{
    pick_all(picker, false);
    while (fitting_at(picker, local_rank)->skip_reason)
        local_rank++;
    fitting_at(picker, local_rank)->is_picked = true;
    return write_list(picker);
}

static char *list_for_each_rank(const struct picker *picker)
{
    GString *text = g_string_new("by local rank: ");
    for (guint i = 0; i < picker->fitting->len; i++) {
        g_autofree char *value = pick_for_rank(picker, i);
        g_string_append_printf(text, "%s%s", i ? " | " : "", value);
    }
    for (guint i = 0; i < picker->fitting->len; i++)
        fitting_at(picker, i)->is_picked = !fitting_at(picker, i)->skip_reason;
    return g_string_free(text, FALSE);
}

static void keep_nearest(const struct picker *picker)
{
    bool has_near_one = false;
    for (guint i = 0; i < picker->fitting->len; i++) {
        struct candidate *candidate = fitting_at(picker, i);
        candidate->is_picked = probe_is_near(picker->hardware, candidate->device);
        has_near_one |= candidate->is_picked;
    }
    for (guint i = 0; i < picker->fitting->len; i++) {
        struct candidate *candidate = fitting_at(picker, i);
        candidate->is_picked |= !has_near_one;
        candidate->skip_reason = candidate->is_picked ? NULL : "another is nearer";
    }
}

/* What `nearest` gives on each NUMA node of another host. NULL if all devices are on one. */
static char *list_for_each_node(const struct picker *picker)
{
    g_autoptr(GString) text = g_string_new("by the rank's NUMA node: ");
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < picker->fitting->len; i++) {
        int node = fitting_at(picker, i)->device->numa_node;
        if (!g_hash_table_add(nodes, GINT_TO_POINTER(node)))
            continue;
        for (guint j = 0; j < picker->fitting->len; j++)
            fitting_at(picker, j)->is_picked = fitting_at(picker, j)->device->numa_node == node;
        g_autofree char *value = write_list(picker);
        g_string_append_printf(text, "%s%s", i ? " | " : "", value);
        if (node >= 0)
            g_string_append_printf(text, " on %d", node);
    }
    pick_all(picker, true);
    return g_hash_table_size(nodes) > 1 ? g_strdup(text->str) : NULL;
}

static void choose(const struct picker *picker, const Host *host, Picked *picked)
{
    if (picker->keeps_dead_slots) {
        const char *rank = host_local_rank(host);
        if (rank)
            picked->value =
                pick_for_rank(picker, g_ascii_strtoull(rank, NULL, 10) % picker->fitting->len);
        else
            picked->choices = list_for_each_rank(picker);
        return;
    }
    pick_all(picker, true);
    if (pick_terms_find(picker->terms, PICK_NEAREST) && !host->is_unbound) {
        if (picker->hardware->probe)
            keep_nearest(picker);
        else
            picked->choices = list_for_each_node(picker);
    }
    picked->value = picked->choices ? NULL : write_list(picker);
}

static char *describe_failed_term(const struct pick_term *term, const struct device *device)
{
    if (term->excludes)
        return g_strdup_printf("!%s leaves it out", EXCERPT(term->text));
    if (term->kind == PICK_RATE)
        return device->rate_mbps ? g_strdup_printf("it reports %g Gbps", device->rate_mbps / 1000.0)
                                 : g_strdup("it reports no rate");
    if (term->kind == PICK_RDMA && device->card)
        return g_strconcat("its link layer is ", device->link_layer, NULL);
    return g_strdup(term->kind == PICK_NAME   ? "its name does not match"
                    : term->kind == PICK_RDMA ? "it belongs to no such RDMA port"
                                              : "it has no address in the network");
}

static char *verdict_on(const struct candidate *candidate)
{
    const struct device *device = candidate->device;
    g_autofree char *failed_term =
        candidate->failed_term ? describe_failed_term(candidate->failed_term, device) : NULL;
    const char *reason = failed_term ? failed_term : candidate->skip_reason;
    reason = candidate->is_picked ? "picked" : reason ? reason : "it is another rank's";
    bool shows_state = device->card && !failed_term && !device_is_up(device);
    g_autofree char *text =
        g_strconcat(device->name, ": ", reason, shows_state ? " but " : NULL, device->state, NULL);
    return printable(text);
}

/* The devices that came closest stand first. */
static char *describe_failure(const struct picker *picker)
{
    if (picker->candidates->len == 0)
        return g_strdup("the host has no RDMA device");
    GString *text = g_string_new(NULL);
    guint count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < picker->candidates->len && count < NAMED_IN_FAILURE_MAX; i++) {
            const struct candidate *candidate =
                &g_array_index(picker->candidates, struct candidate, i);
            if (pass != (candidate->failed_term || is_unasked_loopback(picker, candidate->device)))
                continue;
            g_autofree char *verdict = verdict_on(candidate);
            g_string_append_printf(text, "%s%s", count++ ? "; " : "", verdict);
        }
    }
    if (count < picker->candidates->len)
        g_string_append_printf(text, "; and %u more", picker->candidates->len - count);
    return g_string_free(text, FALSE);
}

Picked pick_devices(const Assignment *line, const Host *host, bool explains)
{
    Picked picked = {0};
    if (!host->hardware || !host->hardware->has_facts)
        return picked;
    struct picker picker = picker_start(line, host->hardware, explains);
    if (picker.fitting->len == 0 && !explains) {
        /* Start again with the full list, since the failure's message names every interface. */
        picker_clear(&picker);
        picker = picker_start(line, host->hardware, true);
    }
    if (picker.fitting->len > 0)
        choose(&picker, host, &picked);
    else
        picked.failure = describe_failure(&picker);
    picked.verdicts = explains ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (guint i = 0; explains && i < picker.candidates->len; i++)
        g_ptr_array_add(picked.verdicts,
                        verdict_on(&g_array_index(picker.candidates, struct candidate, i)));
    picker_clear(&picker);
    return picked;
}

void picked_clear(Picked *picked)
{
    g_free(picked->value);
    g_free(picked->failure);
    g_free(picked->choices);
    g_clear_pointer(&picked->verdicts, g_ptr_array_unref);
}

guint pick_count_places(const Assignment *line, Hardware *hardware)
{
    if (!hardware || !hardware->has_facts)
        return 0;
    struct picker picker = picker_start(line, hardware, false);
    guint count = picker.fitting->len;
    picker_clear(&picker);
    return count;
}

GPtrArray *pick_unplugged_interfaces(const Assignment *line, Hardware *hardware)
{
    GPtrArray *unplugged = g_ptr_array_new();
    struct picker picker = picker_start(line, hardware, true);
    for (guint i = 0; i < picker.candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(picker.candidates, struct candidate, i);
        struct device *device = candidate->device;
        if (!candidate->failed_term && !device->card && strcmp(device->state, "no-carrier") == 0 &&
            device_ipv4_address(device))
            g_ptr_array_add(unplugged, device);
    }
    picker_clear(&picker);
    return unplugged;
}
