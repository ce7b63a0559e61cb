/* The networks that the TCP BTL would use on each host. */
#pragma once

#include "transport_group.h"

void check_tcp_networks(const struct group_check *check);
