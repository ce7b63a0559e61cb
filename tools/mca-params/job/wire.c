/* Both ends of the trial calls and of the streams. */
#include "cli.h"
#include "job.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/*
 * What two processes say on a connection. The caller sends a greeting and gets an answer, and then
 * both run their side of its purpose. All sockets are non-blocking, and every wait has a limit.
 */

enum purpose {
    PURPOSE_PROBE,
    PURPOSE_FULL_PROBE, /* the greeting and the answer each fill a packet */
    PURPOSE_PING,
    PURPOSE_UPLOAD,
    PURPOSE_DOWNLOAD,
};

struct greeting {
    guint8 call_token[TOKEN_BYTES];
    guint8 purpose;
};

struct welcome {
    guint8 answer_token[TOKEN_BYTES];
    guint8 takes_detour; /* the way back leaves through another interface */
};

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

static struct sockaddr_in wire_address(guint32 address, guint16 port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(address)}};
}

/* A TCP socket that is bound to the address, or -1. Port 0 stands for any. */
static int wire_open(guint32 address, guint16 port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){port != 0}, sizeof(int));
    struct sockaddr_in local = wire_address(address, port);
    if (bind(fd, (struct sockaddr *)&local, sizeof local) == 0)
        return fd;
    close(fd);
    return -1;
}

/* A reset leaves no port waiting, and drops what is still queued. */
static void wire_close(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(fd);
}

static bool wire_wait(int fd, short events, int limit_ms)
{
    int ready = (int)TEMP_FAILURE_RETRY(poll(&(struct pollfd){fd, events, 0}, 1, limit_ms));
    errno = ready ? errno : ETIMEDOUT;
    return ready > 0;
}

static bool wire_write(int fd, const void *bytes, size_t size)
{
    return send(fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* Just one segment, since a virtual link lets a batch of several pass whatever its MTU. */
static bool wire_write_full_packet(int fd, const void *bytes, size_t size)
{
    int segment = 0;
    getsockopt(fd, IPPROTO_TCP, TCP_MAXSEG, &segment, &(socklen_t){sizeof segment});
    size_t full = MAX(size, (size_t)segment);
    g_autofree char *packet = memcpy(g_malloc0(full), bytes, size);
    return send(fd, packet, full, MSG_NOSIGNAL) >= (ssize_t)size;
}

/* For a few bytes. When it fails, errno is ETIMEDOUT only for silence. */
static bool wire_read(int fd, void *bytes, size_t size)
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

/* Returns half the shortest round trip in microseconds, or 0 on failure. */
static double wire_ping(int fd)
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

static void wire_echo(int fd)
{
    for (char byte; wire_read(fd, &byte, 1) && wire_write(fd, &byte, 1);)
        continue;
}

/* Sends until the receiver has seen enough, which it says by sending its figure. */
static double wire_send_stream(int fd)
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

/* The two ends of a stream. Both return the rate that the receiver saw in Mbps, or 0 on failure. */
static double wire_receive_stream(int fd)
{
    double mbps = watch_stream(fd);
    if (!mbps || !wire_write(fd, &mbps, sizeof mbps))
        return 0;
    /* The sender hangs up first. So it has the figure, and the link's queues are empty again. */
    for (double start = now(); discard(fd, LAST_WORD_MS) && now() - start < stream_limit_seconds;)
        continue;
    return mbps;
}

enum {
    /* Callers that have yet to greet. The oldest gives way, so silent strangers block nothing. */
    WAITING_MAX = 256
};

struct listener {
    GThread *thread;
    GArray *interfaces; /* struct interface */
    /* The waiting callers, then a port for each interface, then the signal to stop. */
    struct pollfd *polled;
    guint called[WAITING_MAX]; /* the interface at which each caller waits */
    guint next_place;
};

static struct pollfd *port_of(const Listener *listener, guint interface)
{
    return &listener->polled[WAITING_MAX + interface];
}

static struct pollfd *stop_signal(const Listener *listener)
{
    return port_of(listener, listener->interfaces->len);
}

static int listen_within(guint32 address, struct port_range ports)
{
    for (long port = ports.first; port <= ports.last; port++) {
        int fd = wire_open(address, (guint16)port);
        if (fd >= 0 && listen(fd, SOMAXCONN) == 0)
            return fd;
        if (fd >= 0)
            close(fd);
    }
    return -1;
}

static int open_port(struct interface *interface, struct port_range ports)
{
    if (getentropy(interface->call_token, TOKEN_BYTES) != 0 ||
        getentropy(interface->answer_token, TOKEN_BYTES) != 0)
        die("cannot get random bytes: %s", strerror(errno));
    int fd = listen_within(interface->address, ports);
    struct sockaddr_in local = {0};
    if (fd >= 0 && getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}) == 0) {
        interface->port = ntohs(local.sin_port);
        return fd;
    }
    if (fd >= 0)
        close(fd);
    interface->fault = FAULT_CANNOT_LISTEN;
    return -1;
}

static void hang_up(struct pollfd *place)
{
    if (place->fd >= 0)
        close(place->fd);
    *place = (struct pollfd){-1, POLLIN, 0};
}

static void admit_caller(Listener *listener, guint interface)
{
    int fd = accept4(port_of(listener, interface)->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return;
    /* The socket is then ready only with a whole greeting, or at its end. */
    setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){sizeof(struct greeting)}, sizeof(int));
    guint place = listener->next_place++ % WAITING_MAX;
    hang_up(&listener->polled[place]);
    listener->polled[place].fd = fd;
    listener->called[place] = interface;
}

static bool send_answer(int fd, const struct interface *interface, enum purpose purpose)
{
    struct sockaddr_in caller = {0};
    if (getpeername(fd, (struct sockaddr *)&caller, &(socklen_t){sizeof caller}) != 0)
        return false;
    struct welcome answer = {.takes_detour =
                                 interface_route_fault(interface, ntohl(caller.sin_addr.s_addr)) !=
                                 FAULT_NONE};
    memcpy(answer.answer_token, interface->answer_token, TOKEN_BYTES);
    if (purpose != PURPOSE_FULL_PROBE)
        return wire_write(fd, &answer, sizeof answer);
    /* With the greeting's padding unread, closing would drop an answer that needs a second try. */
    discard(fd, 0);
    return wire_write_full_packet(fd, &answer, sizeof answer);
}

/* A host has one partner at a time, so a transfer keeps no other caller waiting. */
static void serve(int fd, const struct interface *interface)
{
    struct greeting greeting;
    if (!wire_read(fd, &greeting, sizeof greeting) ||
        memcmp(greeting.call_token, interface->call_token, TOKEN_BYTES) != 0 ||
        !send_answer(fd, interface, greeting.purpose) || greeting.purpose <= PURPOSE_FULL_PROBE) {
        close(fd);
        return;
    }
    if (greeting.purpose == PURPOSE_PING)
        wire_echo(fd);
    else if (greeting.purpose == PURPOSE_UPLOAD)
        wire_receive_stream(fd);
    else
        wire_send_stream(fd);
    wire_close(fd);
}

static void *answer_calls(void *data)
{
    Listener *listener = data;
    guint count = listener->interfaces->len;
    while (TEMP_FAILURE_RETRY(poll(listener->polled, WAITING_MAX + count + 1, -1)) > 0 &&
           !stop_signal(listener)->revents) {
        for (guint place = 0; place < WAITING_MAX; place++) {
            struct pollfd *caller = &listener->polled[place];
            if (!caller->revents)
                continue;
            serve(caller->fd,
                  &g_array_index(listener->interfaces, struct interface, listener->called[place]));
            caller->fd = -1;
        }
        for (guint interface = 0; interface < count; interface++) {
            if (port_of(listener, interface)->revents)
                admit_caller(listener, interface);
        }
    }
    return NULL;
}

Listener *listener_start(GArray *interfaces, struct port_range ports)
{
    Listener *listener = g_new0(Listener, 1);
    listener->interfaces = g_array_new(FALSE, FALSE, sizeof(struct interface));
    listener->polled = g_new(struct pollfd, WAITING_MAX + interfaces->len + 1);
    for (guint i = 0; i <= WAITING_MAX + interfaces->len; i++)
        listener->polled[i] = (struct pollfd){-1, POLLIN, 0};
    for (guint i = 0; i < interfaces->len; i++) {
        struct interface *interface = &g_array_index(interfaces, struct interface, i);
        if (interface->fault)
            continue;
        port_of(listener, listener->interfaces->len)->fd = open_port(interface, ports);
        g_array_append_vals(listener->interfaces, interface, 1);
    }
    stop_signal(listener)->fd = eventfd(0, EFD_CLOEXEC);
    if (stop_signal(listener)->fd < 0)
        die("cannot start to listen: %s", strerror(errno));
    listener->thread = g_thread_new("listener", answer_calls, listener);
    return listener;
}

void listener_stop(Listener *listener)
{
    eventfd_write(stop_signal(listener)->fd, 1);
    g_thread_join(listener->thread);
    for (struct pollfd *place = listener->polled; place <= stop_signal(listener); place++)
        hang_up(place);
    g_array_unref(listener->interfaces);
    g_free(listener->polled);
    g_free(listener);
}

enum {
    /* Kernels connect without their processes, so load hardly matters. One lost packet may. */
    PROBE_CONNECT_MS = 1200,
    PROBES_AT_ONCE = 256,
};

static enum fault connect_to(int fd, const struct interface *to, int limit_ms)
{
    struct sockaddr_in peer = wire_address(to->address, to->port);
    int cause = connect(fd, (struct sockaddr *)&peer, sizeof peer) == 0 ? 0 : errno;
    if (cause == EINPROGRESS && wire_wait(fd, POLLOUT, limit_ms))
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    if (cause == ECONNREFUSED)
        return FAULT_REFUSED;
    return cause ? FAULT_NO_ANSWER : FAULT_NONE;
}

static enum fault greet(int fd, const struct interface *to, enum purpose purpose)
{
    struct greeting greeting = {.purpose = purpose};
    memcpy(greeting.call_token, to->call_token, TOKEN_BYTES);
    struct welcome answer;
    bool is_sent = (purpose == PURPOSE_FULL_PROBE ? wire_write_full_packet
                                                  : wire_write)(fd, &greeting, sizeof greeting);
    if (!is_sent || !wire_read(fd, &answer, sizeof answer))
        return errno == ETIMEDOUT ? FAULT_SILENT : FAULT_STRANGER;
    if (memcmp(answer.answer_token, to->answer_token, TOKEN_BYTES) != 0)
        return FAULT_STRANGER;
    return answer.takes_detour ? FAULT_PEER_DETOUR : FAULT_NONE;
}

/* Returns a connection to the proven peer, or -1 with the trial's fault set. */
static int call(const Survey *survey, struct trial *trial, enum purpose purpose)
{
    const struct interface *from = &survey_link(survey, trial->from)->interface;
    const struct interface *to = &survey_link(survey, trial->to)->interface;
    trial->fault = interface_route_fault(from, to->address);
    if (trial->fault)
        return -1;
    /* Like Open MPI, this binds to the address and leaves the rest to the routing table. */
    int fd = wire_open(from->address, 0);
    if (fd < 0)
        die("%s: cannot open a socket on %s: %s", g_get_host_name(), from->name, strerror(errno));
    trial->fault =
        connect_to(fd, to, purpose <= PURPOSE_FULL_PROBE ? PROBE_CONNECT_MS : SILENCE_MS);
    if (!trial->fault)
        trial->fault = greet(fd, to, purpose);
    if (!trial->fault)
        return fd;
    wire_close(fd);
    return -1;
}

static void probe_with(const Survey *survey, struct trial *trial, enum purpose purpose)
{
    int fd = call(survey, trial, purpose);
    if (fd >= 0)
        wire_close(fd);
}

static void probe_small(void *trial, void *survey)
{
    probe_with(survey, trial, PURPOSE_PROBE);
}

static void probe_full(void *data, void *survey)
{
    struct trial *trial = data;
    probe_with(survey, trial, PURPOSE_FULL_PROBE);
    if (trial->fault != FAULT_SILENT)
        return;
    probe_with(survey, trial, PURPOSE_PROBE);
    trial->fault = trial->fault ? trial->fault : FAULT_PACKETS_TOO_LARGE;
}

void calls_probe(const Survey *survey, GArray *probes, enum packet_size size)
{
    GThreadPool *pool = g_thread_pool_new(size == FULL_PACKETS ? probe_full : probe_small,
                                          (void *)survey, PROBES_AT_ONCE, FALSE, NULL);
    for (guint i = 0; i < probes->len; i++)
        g_thread_pool_push(pool, &g_array_index(probes, struct trial, i), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

static float measure(const Survey *survey, struct trial *trial, enum purpose purpose,
                     double (*run)(int fd))
{
    int fd = trial->fault ? -1 : call(survey, trial, purpose);
    if (fd < 0)
        return 0;
    double figure = run(fd);
    wire_close(fd);
    trial->fault = figure > 0 ? FAULT_NONE : FAULT_STALLED;
    return (float)figure;
}

struct trial calls_measure(const Survey *survey, guint from, guint to)
{
    struct trial trial = {.from = from, .to = to};
    trial.latency_us = measure(survey, &trial, PURPOSE_PING, wire_ping);
    trial.sent_mbps = measure(survey, &trial, PURPOSE_UPLOAD, wire_send_stream);
    trial.received_mbps = measure(survey, &trial, PURPOSE_DOWNLOAD, wire_receive_stream);
    return trial;
}
