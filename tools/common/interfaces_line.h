/* One line that a host printed, without the "host:" that clush or pdsh puts before it. */
#pragma once

#include "ip_network.h"

enum listed_kind {
    LISTED_NAMES,      /* from ls, or typed */
    LISTED_LINK,       /* from ip -o link */
    LISTED_ADDRESS,    /* from ip -o addr */
    LISTED_NO_DEVICES, /* ls found no /sys/class/infiniband */
    LISTED_MESSAGE,    /* from ssh, a shell or a login banner */
    LISTED_OTHER_FORM, /* from ip without -o */
};

struct listed_line {
    enum listed_kind kind;
    struct span names; /* or the one interface */
    struct span label;
    struct ip_network address;
};

struct listed_line listed_line_parse(struct span text);
