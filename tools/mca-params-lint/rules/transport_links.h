/* The networks to which a host's addresses lead, as the TCP BTL and the launcher both see them. */
#pragma once

#include "transport_group.h"

/* A link is the first IPv4 address of a network. None starts at these numbers. */
enum {
    THE_INTERNET = 1, /* stands for all that public addresses reach */
    ITS_OWN = 2,      /* stands for any network that no other host has */
};

/* What the chosen interfaces amount to. */
struct usage {
    guint outward; /* those that lead to other hosts */
    bool is_routed;
    GArray *links;
    GArray *private_links;
    const struct host_address *local; /* the first of an interface that leads to none */
};

struct usage usage_new(void);
/* Takes an IPv4 address that leads to other hosts. */
void usage_add(struct usage *usage, const struct host_address *address);
void usage_clear(struct usage *usage);

bool is_in_service(const char *name);
bool is_bridge_of_guests(const char *name);
bool leads_nowhere(const struct host_address *address);

/* The group's hosts if no other host has any of their networks, or else 0. */
guint count_if_lone(const struct group_check *check, const struct usage *usage);
