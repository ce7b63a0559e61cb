#include "calls.h"

#include "cli.h"
#include "interfaces.h"
#include "wire.h"

#include <errno.h>
#include <poll.h>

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
    if (!wire_write(fd, &greeting, sizeof greeting) || !wire_read(fd, &answer, sizeof answer))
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
    int fd = wire_open(from->address);
    if (fd < 0)
        die("%s: cannot open a socket on %s: %s", g_get_host_name(), from->name, strerror(errno));
    trial->fault = connect_to(fd, to, purpose == PURPOSE_PROBE ? PROBE_CONNECT_MS : SILENCE_MS);
    if (!trial->fault)
        trial->fault = greet(fd, to, purpose);
    if (!trial->fault)
        return fd;
    wire_close(fd);
    return -1;
}

static void probe(void *trial, void *survey)
{
    int fd = call(survey, trial, PURPOSE_PROBE);
    if (fd >= 0)
        wire_close(fd);
}

void calls_probe(const Survey *survey, GArray *probes)
{
    GThreadPool *pool = g_thread_pool_new(probe, (void *)survey, PROBES_AT_ONCE, FALSE, NULL);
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
