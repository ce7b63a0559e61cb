/*
 * For the launch of daemons in PRRTE's plm_slurm_module.c and in the tree spawn of
 * plm_ssh_module.c, in every release so far. Both discard what a daemon prints.
 */
#include "process/stop.h"
#include "workarounds.h"

#include <dlfcn.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    PATIENCE_SECONDS = 30,
    /* A daemon that is still starting has a few dozen. */
    MOST_DESCRIPTORS = 256,
    EVLOOP_NONBLOCK = 2,
    PMIX_TYPE_STRING = 3,
};

/* What PRRTE, PMIx and libevent export. None of it has a layout to get wrong. */
struct daemon {
    void *(*info_create)(size_t count);
    int (*info_load)(void *info, const char *key, const void *data, uint16_t type);
    void (*relay_log)(const void *sender, const void *data, size_t data_count,
                      const void *directives, size_t directive_count, void *when_done,
                      void *its_data);
    const void *own_name; /* the first member of prte_process_info */
    int (*run_events)(void *base, int flags);
    void **event_base;
    bool *keeps_running;
    int *exit_status;
};

static bool find_daemon(struct daemon *daemon)
{
    *(void **)&daemon->info_create = dlsym(RTLD_DEFAULT, "PMIx_Info_create");
    *(void **)&daemon->info_load = dlsym(RTLD_DEFAULT, "PMIx_Info_load");
    *(void **)&daemon->relay_log = dlsym(RTLD_DEFAULT, "pmix_server_log_fn");
    daemon->own_name = dlsym(RTLD_DEFAULT, "prte_process_info");
    *(void **)&daemon->run_events = dlsym(RTLD_DEFAULT, "event_base_loop");
    daemon->event_base = dlsym(RTLD_DEFAULT, "prte_event_base");
    daemon->keeps_running = dlsym(RTLD_DEFAULT, "prte_event_base_active");
    daemon->exit_status = dlsym(RTLD_DEFAULT, "prte_exit_status");
    return daemon->info_create && daemon->info_load && daemon->relay_log && daemon->own_name &&
           daemon->run_events && daemon->event_base && daemon->keeps_running && daemon->exit_status;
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

bool send_fault_to_mpirun(const Prrte *prrte, const char *message)
{
    struct daemon daemon;
    if (!find_daemon(&daemon))
        return false;
    /* From PMIx 6 on, a daemon's own pmix_show_help() and PMIx_Log() stay on its host. */
    void *data = daemon.info_create(1);
    daemon.info_load(data, "pmix.log.stderr", message, PMIX_TYPE_STRING);
    daemon.relay_log(daemon.own_name, data, 1, NULL, 0, NULL, NULL);
    if (!run_until(&daemon, mpirun_has_answered, PATIENCE_SECONDS))
        return false;
    /* An mpirun that is ending a job drops what it has not printed yet. */
    run_until(&daemon, NULL, 1);
    if (release_has(release_of(prrte->version), TRAIT_WAITS_FOR_LOST_DAEMONS)) {
        if (g_strcmp0(command_line_value(prrte->flags, "ess"), "slurm") == 0)
            atexit(stop_other_ranks);
        return true;
    }
    /* Unlike _exit(), this lets the daemon remove its session folder. */
    *daemon.exit_status = EXIT_FAILURE;
    *daemon.keeps_running = false;
    return false;
}
