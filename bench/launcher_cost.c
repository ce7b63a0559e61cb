/*
 * Preloaded into a job's processes, it times the opening of each framework that loads or calls the
 * PMIx plug-in. It appends the program, its process and the seconds to $COST_LOG.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct framework {
    const char *project;
    const char *name;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool runs_the_plugin(const struct framework *framework)
{
    static const char *const names[] = {"pif", "state", "pmdl", "prtereachable", "filem"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(framework->name, names[i]) == 0)
            return true;
    }
    return false;
}

static void record(double seconds)
{
    const char *path = getenv("COST_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s %d %f\n", program_invocation_short_name, (int)getpid(), seconds);
        fclose(log);
    }
}

int pmix_mca_base_framework_open(struct framework *framework, int flags);
int pmix_mca_base_framework_open(struct framework *framework, int flags)
{
    int (*real)(struct framework *, int);
    *(void **)&real = dlsym(RTLD_NEXT, "pmix_mca_base_framework_open");
    double started = now();
    int result = real(framework, flags);
    if (runs_the_plugin(framework))
        record(now() - started);
    return result;
}
