#include "last_words.h"

#include <dlfcn.h>
#include <glib.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    PATIENCE_SECONDS = 30,
    /* A daemon that is still starting has a few dozen. */
    MOST_DESCRIPTORS = 256,
    EVLOOP_NONBLOCK = 2,
};

/* What PRRTE, PMIx and libevent export. None of it has a layout to get wrong. */
struct daemon {
    int (*show_help)(const char *file, const char *topic, const char *text);
    int (*run_events)(void *base, int flags);
    void **event_base;
    bool *keeps_running;
    int *exit_status;
};

static bool find_daemon(struct daemon *daemon)
{
    *(void **)&daemon->show_help = dlsym(RTLD_DEFAULT, "pmix_show_help_norender");
    *(void **)&daemon->run_events = dlsym(RTLD_DEFAULT, "event_base_loop");
    daemon->event_base = dlsym(RTLD_DEFAULT, "prte_event_base");
    daemon->keeps_running = dlsym(RTLD_DEFAULT, "prte_event_base_active");
    daemon->exit_status = dlsym(RTLD_DEFAULT, "prte_exit_status");
    return daemon->show_help && daemon->run_events && daemon->event_base && daemon->keeps_running &&
           daemon->exit_status;
}

/* PRRTE gives no receipt. But it calls nobody else yet, and sends once it has been greeted. */
static bool mpirun_has_answered(void)
{
    for (int descriptor = 3; descriptor < MOST_DESCRIPTORS; descriptor++) {
        struct tcp_info connection = {0};
        socklen_t size = sizeof connection;
        if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &connection, &size) == 0 &&
            connection.tcpi_bytes_received > 0)
            return true;
    }
    return false;
}

/* Returns whether the condition, which may be NULL, has ended the wait. */
static bool run_until(const struct daemon *daemon, bool (*condition)(void), int seconds)
{
    for (int step = 0; step < 100 * seconds; step++) {
        daemon->run_events(*daemon->event_base, EVLOOP_NONBLOCK);
        if (condition && condition())
            return true;
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
    return false;
}

void last_words_to_mpirun(const char *message)
{
    struct daemon daemon;
    if (!find_daemon(&daemon))
        return;
    /* mpirun prints one message of a topic, however many daemons send it. */
    daemon.show_help("mca-params", "fault", message);
    if (!run_until(&daemon, mpirun_has_answered, PATIENCE_SECONDS))
        return;
    /* An mpirun that is ending a job drops what it has not printed yet. */
    run_until(&daemon, NULL, 1);
    /* Unlike _exit(), this lets the daemon remove its session folder. */
    *daemon.exit_status = EXIT_FAILURE;
    *daemon.keeps_running = false;
}
