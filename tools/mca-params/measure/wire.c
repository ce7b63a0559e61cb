#include "wire.h"

#include "figures.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

enum {
    PINGS_MIN = 10,
    PINGS_MAX = 200,
    LAST_WORD_MS = 250,
};

static const double ping_seconds = 0.01;
static const double arrival_spacing_seconds = 0.001;
static const double stream_limit_seconds = 1 + SILENCE_MS / 1000.0;

/* GLib's clock counts whole microseconds, which is coarse for a fast network. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

struct sockaddr_in wire_address(guint32 address, guint16 port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(address)}};
}

int wire_open(guint32 address)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct sockaddr_in local = wire_address(address, 0);
    if (bind(fd, (struct sockaddr *)&local, sizeof local) == 0)
        return fd;
    close(fd);
    return -1;
}

void wire_close(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(fd);
}

bool wire_wait(int fd, short events, int limit_ms)
{
    int ready = (int)TEMP_FAILURE_RETRY(poll(&(struct pollfd){fd, events, 0}, 1, limit_ms));
    errno = ready ? errno : ETIMEDOUT;
    return ready > 0;
}

bool wire_write(int fd, const void *bytes, size_t size)
{
    return send(fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

bool wire_read(int fd, void *bytes, size_t size)
{
    /* With this mark, one wait covers all the bytes, however slowly they come. */
    if (size > 1)
        setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){(int)size}, sizeof(int));
    errno = 0;
    bool whole = wire_wait(fd, POLLIN, SILENCE_MS) && recv(fd, bytes, size, 0) == (ssize_t)size;
    if (whole && size > 1)
        setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int));
    return whole;
}

double wire_ping(int fd)
{
    double start = now();
    double shortest = G_MAXDOUBLE;
    for (int i = 0; i < PINGS_MIN || (i < PINGS_MAX && now() - start < ping_seconds); i++) {
        char byte = 0;
        double sent = now();
        if (!wire_write(fd, &byte, 1) || !wire_read(fd, &byte, 1))
            return 0;
        double seconds = now() - sent;
        shortest = MIN(shortest, seconds);
    }
    return 1e6 * shortest / 2;
}

void wire_echo(int fd)
{
    for (char byte; wire_read(fd, &byte, 1) && wire_write(fd, &byte, 1);)
        continue;
}

/* Sends until the receiver has seen enough, which it says by sending its figure. */
double wire_send_stream(int fd)
{
    static char filler[1 << 18];
    struct pollfd peer = {fd, POLLIN | POLLOUT, 0};
    for (double start = now(); !(peer.revents & ~POLLOUT);) {
        if (now() - start > stream_limit_seconds ||
            TEMP_FAILURE_RETRY(poll(&peer, 1, SILENCE_MS)) <= 0)
            return 0;
        if (peer.revents == POLLOUT)
            send(fd, filler, sizeof filler, MSG_NOSIGNAL);
    }
    double mbps;
    return wire_read(fd, &mbps, sizeof mbps) ? mbps : 0;
}

/* Throws away all that has arrived, without copying it. Returns how much, or 0 at the end. */
static double discard(int fd, int limit_ms)
{
    static char unused[1 << 24];
    if (!wire_wait(fd, POLLIN, limit_ms))
        return 0;
    ssize_t size = recv(fd, unused, sizeof unused, MSG_TRUNC);
    return (double)MAX(size, 0);
}

static double watch_stream(int fd)
{
    g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
    if (!discard(fd, SILENCE_MS))
        return 0;
    double start = now();
    struct arrival last = {0, 0};
    for (double bytes = 0; !arrivals_suffice(arrivals);) {
        double more = discard(fd, SILENCE_MS);
        struct arrival arrival = {now() - start, bytes += more};
        if (!more)
            return 0;
        if (arrival.seconds - last.seconds < arrival_spacing_seconds)
            continue;
        last = arrival;
        g_array_append_val(arrivals, last);
    }
    return arrivals_mbps(arrivals);
}

double wire_receive_stream(int fd)
{
    double mbps = watch_stream(fd);
    if (!mbps || !wire_write(fd, &mbps, sizeof mbps))
        return 0;
    /* The sender hangs up first. So it has the figure, and the link's queues are empty again. */
    for (double start = now(); discard(fd, LAST_WORD_MS) && now() - start < stream_limit_seconds;)
        continue;
    return mbps;
}
