/*
 * Preloaded into a job's processes, it appends to $COST_LOG the seconds from each dlopen() of the
 * PMIx plug-in until that framework has registered. PMIx's own components register in that time
 * too, so the sum is an upper bound.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double started;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void *dlopen(const char *file, int mode)
{
    void *(*real)(const char *, int);
    *(void **)&real = dlsym(RTLD_NEXT, "dlopen");
    if (file && strstr(file, "/pmix_mca_") && strstr(file, "_ini.so"))
        started = now();
    return real(file, mode);
}

static void record(double seconds)
{
    const char *path = getenv("COST_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%f\n", seconds);
        fclose(log);
    }
}

int pmix_mca_base_framework_components_register(void *framework, int flags);
int pmix_mca_base_framework_components_register(void *framework, int flags)
{
    int (*real)(void *, int);
    *(void **)&real = dlsym(RTLD_NEXT, "pmix_mca_base_framework_components_register");
    int result = real(framework, flags);
    if (started > 0)
        record(now() - started);
    started = 0;
    return result;
}
