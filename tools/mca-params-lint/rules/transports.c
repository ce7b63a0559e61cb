#include "transports.h"

#include "inputs/network_variables.h"
#include "job_options.h"
#include "merged.h"
#include "ompi/names.h"
#include "param_key.h"
#include "placement.h"
#include "ports.h"
#include "rules/interfaces.h"
#include "session_folders.h"
#include "transport_callbacks.h"
#include "transport_devices.h"
#include "transport_launchers.h"
#include "transport_libraries.h"
#include "transport_networks.h"
#include "variables_unexpanded.h"

struct transports {
    Lint *lint;
    struct known_variables *variables;
    struct presence *presence;
    struct link_values *link_values;
    struct networks *networks;
    struct callbacks *callbacks;
    struct mutual_reach *btls;
    struct mutual_reach *ucx;
    struct mutual_reach *ofi;
    struct mutual_reach *nccl;
    GHashTable *winners; /* name -> setting, in the latest group */
    GHashTable *lists;   /* the same, for the INI lines that list devices or providers */
};

static void add_networks(GArray *networks, const Assignment *assignment, Release release)
{
    if (!assignment->value || !strchr(assignment->value, '/'))
        return;
    g_autofree char *name = parameter_name(assignment->key, release);
    struct device_list list;
    if (!device_list_open(&list, name, span_of(assignment->value)))
        return;
    for (struct device_item item; device_list_next(&list, &item);) {
        if (item.is_network && item.is_valid)
            g_array_append_val(networks, item.network);
    }
}

static void tell_hosts_apart(const Lint *lint)
{
    g_autoptr(GArray) networks = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    const OtherSources *flat = lint->flat_values;
    for (guint i = 0; i < lint->document->assignments->len; i++)
        add_networks(networks, lint->document->assignments->pdata[i], flat->release);
    for (guint i = 0; i < flat->all->len; i++)
        add_networks(networks, ((const struct other_assignment *)flat->all->pdata[i])->assignment,
                     flat->release);
    interfaces_tell_apart(lint->target->interfaces, networks);
}

struct transports *transports_new(Lint *lint)
{
    if (lint->target->interfaces)
        tell_hosts_apart(lint);
    struct transports *transports = g_new(struct transports, 1);
    *transports = (struct transports){
        .lint = lint,
        .variables = known_variables_new(lint->registry ? lint->registry->bindir : NULL),
        .presence = presence_new(),
        .link_values = link_values_new(),
        .networks = networks_new(),
        .callbacks = callbacks_new(),
        .btls = mutual_reach_new(&btl_words),
        .ucx = mutual_reach_new(&ucx_words),
        .ofi = mutual_reach_new(&ofi_words),
        .nccl = mutual_reach_new(&nccl_words),
        .winners = g_hash_table_new(g_str_hash, g_str_equal),
        .lists = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return transports;
}

static void check_spelling(struct transports *transports, const Assignment *assignment)
{
    const char *name = param_key_env_name(assignment->key);
    const char *meant = name ? known_variables_correct(transports->variables, name) : NULL;
    if (meant)
        finding_suggest(
            findings_add(&transports->lint->findings, RULE_MISSPELT_VARIABLE, at_key(assignment),
                         "'%s' is no known variable, and would be ignored", EXCERPT_STR(name)),
            meant);
}

bool transports_check_line(struct transports *transports, const Assignment *assignment)
{
    Lint *lint = transports->lint;
    check_spelling(transports, assignment);
    if (!assignment->value)
        return true;
    if (!check_leftovers(lint, assignment))
        return false;
    g_autofree char *name = parameter_name(assignment->key, lint->flat_values->release);
    check_device_list(lint, assignment, name);
    check_choice_list(lint, assignment, name);
    return true;
}

static void follow_change(struct transports *transports, const struct winner_change *change)
{
    g_hash_table_insert(transports->winners, (char *)change->name, (void *)change->after);
    link_values_change(transports->link_values, change->name, change->after);
    if (!is_ini_line(change->after))
        g_hash_table_remove(transports->lists, change->name);
    else if (is_device_list(change->name))
        g_hash_table_insert(transports->lists, (char *)change->name, (void *)change->after);
}

static void check_lists_of_group(struct transports *transports, const struct group_check *check)
{
    GHashTableIter each;
    void *name;
    void *setting;
    for (g_hash_table_iter_init(&each, transports->lists);
         g_hash_table_iter_next(&each, &name, &setting);)
        presence_check(transports->presence, check, setting, name);
}

void transports_see(struct transports *transports, const GroupView *view, guint group)
{
    Lint *lint = transports->lint;
    for (guint i = 0; i < view->changes->len; i++)
        follow_change(transports, &g_array_index(view->changes, struct winner_change, i));
    const struct group_check check = {
        lint,
        view,
        group,
        interfaces_hardware(lint->target->interfaces, view->group->tag),
        transports->winners,
        value_of(g_hash_table_lookup(transports->winners, "pml"))};
    check_lists_of_group(transports, &check);
    link_values_check(transports->link_values, &check);
    check_btls(&check, transports->btls);
    check_placement(&check);
    check_error_notices(&check);
    check_port_conflicts(&check);
    check_session_folders(&check);
    networks_see(transports->networks, &check);
    check_address_families(&check);
    callbacks_see(transports->callbacks, &check);
    check_ucx(&check, transports->ucx);
    check_ofi(&check, transports->ofi);
    check_nccl(&check, transports->nccl);
}

void transports_finish(struct transports *transports)
{
    mutual_reach_finish(transports->btls, transports->lint, SEVERITY_ERROR);
    mutual_reach_finish(transports->ucx, transports->lint, SEVERITY_ERROR);
    mutual_reach_finish(transports->ofi, transports->lint, SEVERITY_ERROR);
    mutual_reach_finish(transports->nccl, transports->lint, SEVERITY_WARNING);
    networks_finish(transports->networks, transports->lint);
    callbacks_finish(transports->callbacks, transports->lint);
    link_values_free(transports->link_values);
    presence_free(transports->presence);
    known_variables_free(transports->variables);
    g_hash_table_unref(transports->winners);
    g_hash_table_unref(transports->lists);
    g_free(transports);
}
