/* Writes RDMA cards into the folder "sys", laid out as the kernel does it. */
#pragma once

#include "host/probe.h"

/* A field that is left out gives an active InfiniBand port 1 of 200 Gb/s. */
struct port_files {
    const char *card;
    const char *slot; /* the path below the PCI bridge, or NULL for a device of software */
    unsigned number;
    const char *state;
    const char *link_layer;
    const char *rate;
    int numa_node;
    const char *cpus;
};

void write_port(struct port_files port);

/* The ports and the product come from "sys". */
Hardware *probe_tree(void);
