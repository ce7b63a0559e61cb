/* Which of a host's interfaces the launcher's include list or exclude list leaves. */
#pragma once

#include "ip_network.h"
#include "model/levels.h"

/* One address of an interface that is up. */
struct interface_address {
    const char *interface;
    struct ip_network address;
    bool is_loopback;
};

struct interface_choice {
    const char *list;
    bool is_include;
    bool needs_exact_name; /* else "eth0:1" stands for eth0, though the host has no such alias */
};

bool interface_is_chosen(const struct interface_address *address,
                         const struct interface_choice *choice);

/* Open MPI 4's lists. From 5.0 on these are other names of PRRTE's. */
#define ORTE_INCLUDE_LIST "oob_tcp_if_include"
#define ORTE_EXCLUDE_LIST "oob_tcp_if_exclude"

struct launcher_list {
    const char *name;
    enum trait launcher; /* TRAIT_HAS_ORTE or TRAIT_HAS_PRRTE */
    bool is_include;
    bool needs_exact_name;
    bool serves_own_host;         /* as PMIx does, so that the loopback interface is enough */
    bool warns_of_absent_network; /* in each job, even if the list excludes it */
};

/* Takes a parameter's one name. NULL if that is no list of the launcher's. */
const struct launcher_list *launcher_list_named(const char *name);

/* Whether the launcher uses that one of a host's addresses. The list is NULL if none is set. */
bool launcher_list_leaves(const struct launcher_list *list, const char *value,
                          const GArray *addresses, guint index);
/* Whether any is left that serves a job on this host alone, or one that spans hosts. */
bool launcher_list_leaves_one(const struct launcher_list *list, const char *value,
                              const GArray *addresses, bool spans_hosts);

/* The INI line that leaves a launcher or a daemon none of these addresses, or NULL. */
const struct setting *launcher_line_without_address(const Outcome *outcome, const GArray *addresses,
                                                    bool spans_hosts);
/* Names that line, or gives NULL. The text is safe to print, and the caller frees it. */
char *launcher_interfaces_fault(const Outcome *outcome, const GArray *addresses, bool spans_hosts);
/*
 * Likewise names the first item of an INI's exclude list that can fit no host. The job may hang on
 * the link that was meant, but it may run as well, so this is no fault.
 */
char *launcher_interfaces_warning(const Outcome *outcome);
