/* Probes this machine. A rank asks for little, so each part is fetched when it is first needed. */
#pragma once

#include "hardware.h"

Hardware *hardware_of_this_machine(void);
/* The same with another folder in the place of /sys. */
Hardware *hardware_probe(const char *sysfs);
void probe_free(struct probe *probe);

enum hardware_part {
    FETCH_ADDRESSES = 1 << 0, /* and the interfaces' names */
    FETCH_INTERFACES = 1 << 1,
    FETCH_RDMA_DEVICES = 1 << 2, /* their names */
    FETCH_PORTS = 1 << 3,
    FETCH_MACHINE = 1 << 4, /* and the memlock limit */
    FETCH_CPU = 1 << 5,
    FETCH_PRODUCT = 1 << 6,
    FETCH_DEVICES = FETCH_INTERFACES | FETCH_PORTS,
    FETCH_ALL = (1 << 7) - 1,
};

enum device_detail {
    DETAIL_RATE = 1 << 0,
    DETAIL_MTU = 1 << 1,
    DETAIL_PLACE = 1 << 2, /* the PCI address, the NUMA node and the CPUs */
    DETAIL_INTERFACES = 1 << 3,
    DETAIL_GIDS = 1 << 4,
    DETAIL_ALL = (1 << 5) - 1,
};

/* These two return the object that they fill in, and leave another host's as it is. */
Hardware *hardware_fetch(Hardware *hardware, unsigned parts);
struct device *device_fetch(Hardware *hardware, struct device *device, unsigned details);

/* Fetches the addresses and interfaces, but may leave out all except those of IPv4. With hundreds
 * of interfaces, the kernel lists these ten times as fast. The result belongs to the argument. */
Hardware *hardware_fetch_ipv4(Hardware *hardware);

enum answer probe_path(Hardware *hardware, const char *path);

/* Whether this process may run on a CPU that is near the device. */
bool probe_is_near(Hardware *hardware, struct device *device);

/* How many packets an RDMA port has sent for the whole host, or 0 if it has no counter. */
guint64 probe_sent_packets(const Hardware *hardware, const struct device *port);
