#include "listener.h"

#include "cli.h"
#include "interfaces.h"
#include "wire.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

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

static int open_port(struct interface *interface)
{
    if (getentropy(interface->call_token, TOKEN_BYTES) != 0 ||
        getentropy(interface->answer_token, TOKEN_BYTES) != 0)
        die("cannot get random bytes: %s", strerror(errno));
    int fd = wire_open(interface->address);
    struct sockaddr_in local = {0};
    if (fd >= 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}) == 0) {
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

static bool send_answer(int fd, const struct interface *interface)
{
    struct sockaddr_in caller = {0};
    if (getpeername(fd, (struct sockaddr *)&caller, &(socklen_t){sizeof caller}) != 0)
        return false;
    struct welcome answer = {.takes_detour =
                                 interface_route_fault(interface, ntohl(caller.sin_addr.s_addr)) !=
                                 FAULT_NONE};
    memcpy(answer.answer_token, interface->answer_token, TOKEN_BYTES);
    return wire_write(fd, &answer, sizeof answer);
}

/* A host has one partner at a time, so a transfer keeps no other caller waiting. */
static void serve(int fd, const struct interface *interface)
{
    struct greeting greeting;
    if (!wire_read(fd, &greeting, sizeof greeting) ||
        memcmp(greeting.call_token, interface->call_token, TOKEN_BYTES) != 0 ||
        !send_answer(fd, interface) || greeting.purpose == PURPOSE_PROBE) {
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

Listener *listener_start(GArray *interfaces)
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
        port_of(listener, listener->interfaces->len)->fd = open_port(interface);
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
