/* Reads bandwidth and latency values, such as "1000", "eth0=1000,ib0=100Gbps"
 * and "500, ib0=2000". */
#pragma once

#include "base/diagnostics.h"

struct link_item {
    struct span interface; /* or a network; empty for the leading bare number */
    struct span number_text;
    uint32_t number;
};

/* Returns an array of struct link_item, or NULL after reporting every fault. */
GArray *link_items_parse(enum mca_params_quantity quantity, struct span text,
                         Diagnostics *diagnostics);

/* Reads one number, with or without a unit. */
bool link_number_parse(enum mca_params_quantity quantity, struct span text, uint32_t *result,
                       Diagnostics *diagnostics);

bool is_interface_name(struct span name);

/* "Mbps" or "microseconds" */
const char *quantity_unit(enum mca_params_quantity quantity);
const char *quantity_name(enum mca_params_quantity quantity);
