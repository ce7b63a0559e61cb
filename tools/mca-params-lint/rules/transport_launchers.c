#include "transport_launchers.h"

#include "model/launcher_keys.h"

struct launcher_choice launcher_choice_of(const struct group_check *check)
{
    static const char *const names[] = {PRRTE_INCLUDE_LIST, PRRTE_EXCLUDE_LIST, ORTE_INCLUDE_LIST,
                                        ORTE_EXCLUDE_LIST};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct launcher_choice choice = {launcher_list_named(names[i]),
                                         group_setting(check, names[i])};
        if (choice.setting && *choice.setting->value &&
            (choice.list->series == OMPI_4 || check->lint->flat_values->series != OMPI_4))
            return choice;
    }
    return (struct launcher_choice){0};
}

GArray *launcher_addresses(const struct hardware *hardware)
{
    const struct interface_address loopback = {"lo", {{127, 0, 0, 1}, 8, false}, true};
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof loopback);
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *own = host_address_at(hardware, i);
        struct interface_address address = {own->label, own->ip, strcmp(own->interface, "lo") == 0};
        /* PMIx does not listen on ::1 in place of 127.0.0.1. */
        g_array_append_vals(addresses,
                            address.is_loopback && own->ip.is_ipv6 ? &loopback : &address, 1);
    }
    return g_array_append_val(addresses, loopback);
}
