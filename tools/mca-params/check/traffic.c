/* Which devices have really carried this process's messages to other hosts. */
#include "check.h"
#include "host/probe.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

/* One peer sends over a MiB. Less than this is the talk of launchers, and of setting up. */
enum {
    BYTES_IN_ALL_MIN = 512 << 10,
    BYTES_OF_DEVICE_MIN = 16 << 10,
    PACKETS_OF_DEVICE_MIN = 32,
};

struct traffic *traffic_start(void)
{
    struct traffic *traffic = g_new0(struct traffic, 1);
    traffic->devices = g_ptr_array_new();
    traffic->hardware = hardware_fetch(hardware_of_this_machine(), FETCH_DEVICES);
    const GPtrArray *ports = traffic->hardware->ports;
    traffic->packets_before = g_new(guint64, ports->len);
    for (guint i = 0; i < ports->len; i++)
        traffic->packets_before[i] = probe_sent_packets(traffic->hardware, ports->pdata[i]);
    return traffic;
}

/* 0 unless it is a TCP connection to another host. */
static guint64 bytes_received(int fd, struct ip_network *own)
{
    struct tcp_info connection = {0};
    struct sockaddr_storage local = {0};
    struct sockaddr_storage remote = {0};
    struct ip_network peer;
    bool is_outward =
        getsockopt(fd, IPPROTO_TCP, TCP_INFO, &connection, &(socklen_t){sizeof connection}) == 0 &&
        getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}) == 0 &&
        getpeername(fd, (struct sockaddr *)&remote, &(socklen_t){sizeof remote}) == 0 &&
        ip_address_of_socket((struct sockaddr *)&local, own) &&
        ip_address_of_socket((struct sockaddr *)&remote, &peer) && !ip_network_equal(own, &peer);
    return is_outward ? connection.tcpi_bytes_received : 0;
}

/* A socket's count is this process's alone, which an interface's is not. */
static guint64 add_interfaces(struct traffic *traffic)
{
    const Hardware *hardware = traffic->hardware;
    g_autofree guint64 *by_address = g_new0(guint64, hardware->addresses->len + 1);
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        struct ip_network own;
        guint64 bytes = bytes_received((int)g_ascii_strtoll(name, NULL, 10), &own);
        for (guint i = 0; bytes && i < hardware->addresses->len; i++)
            by_address[i] +=
                ip_network_contains(&own, &host_address_at(hardware, i)->ip) ? bytes : 0;
    }
    guint64 total = 0;
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (by_address[i] < BYTES_OF_DEVICE_MIN || address->is_loopback)
            continue;
        total += by_address[i];
        g_ptr_array_add(traffic->devices, (char *)address->label);
    }
    return total;
}

void traffic_finish(struct traffic *traffic)
{
    if (add_interfaces(traffic) >= BYTES_IN_ALL_MIN) {
        traffic->protocol = "TCP";
        return;
    }
    g_ptr_array_set_size(traffic->devices, 0);
    const GPtrArray *ports = traffic->hardware->ports;
    for (guint i = 0; i < ports->len; i++) {
        const struct device *port = ports->pdata[i];
        if (probe_sent_packets(traffic->hardware, port) >=
            traffic->packets_before[i] + PACKETS_OF_DEVICE_MIN)
            g_ptr_array_add(traffic->devices, (char *)port->name);
    }
    traffic->protocol = traffic->devices->len ? "RDMA" : NULL;
}
