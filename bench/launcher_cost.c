/*
 * Preloaded into a job's processes, it appends to $COST_LOG the seconds in which they open each
 * framework that loads or calls the PMIx plug-in.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

static void record(const char *framework, double seconds)
{
    const char *path = getenv("COST_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s %f\n", framework, seconds);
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
        record(framework->name, now() - started);
    return result;
}
