/* Tells RDMA devices from network interfaces, which `ls` prints alike, by their drivers' names. */
#pragma once

#include "span.h"

enum name_kind {
    NAME_OF_INTERFACE,
    NAME_OF_DEVICE,
    NAME_OF_EITHER,
};

/* Takes a name, or a pattern with wildcards or brackets. */
enum name_kind name_kind_of(struct span name);
/* True for a name that only network interfaces get, such as eth0, enp1s0 or ib0. */
bool is_usual_interface(struct span name);
