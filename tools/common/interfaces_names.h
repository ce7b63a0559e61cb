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
