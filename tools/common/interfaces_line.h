/* One line that a host printed, without the "host:" that clush or pdsh puts before it. */
#pragma once

#include "ip_network.h"

enum answer_kind {
    ANSWER_NAMES,      /* from ls, or typed */
    ANSWER_LINK,       /* from ip -o link */
    ANSWER_ADDRESS,    /* from ip -o addr */
    ANSWER_NO_DEVICES, /* ls found no /sys/class/infiniband */
    ANSWER_MESSAGE,    /* from ssh, a shell or a login banner */
    ANSWER_OTHER_FORM, /* from ip without -o */
};

struct answer {
    enum answer_kind kind;
    struct span names; /* or the one interface */
    struct span label;
    struct ip_network address;
};

struct answer answer_parse(struct span text);
