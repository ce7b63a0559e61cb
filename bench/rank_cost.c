/*
 * An MPI program that prints four numbers: the seconds from the plug-in's dlopen() until it has
 * done, the heap bytes gained in between, the seconds of MPI_Init plus MPI_Finalize, and those of
 * MPI_Init alone.
 */
#include <mpi.h>

#include <dlfcn.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool measuring;
static double plugin_seconds;
static long plugin_bytes;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

/* The call to access() marks the place in a system call trace. */
static void read_meters(int sign)
{
    (void)access("/rank-cost-mark", F_OK);
    measuring = sign < 0;
    plugin_bytes += sign * heap_bytes();
    plugin_seconds += sign * now();
}

void *dlopen(const char *file, int mode)
{
    void *(*real)(const char *, int);
    *(void **)&real = dlsym(RTLD_NEXT, "dlopen");
    if (file && strstr(file, "_ini.so"))
        read_meters(-1);
    return real(file, mode);
}

/* Open MPI loads and registers a framework's components within this call. */
int mca_base_framework_components_register(void *framework, int flags);
int mca_base_framework_components_register(void *framework, int flags)
{
    int (*real)(void *, int);
    *(void **)&real = dlsym(RTLD_NEXT, "mca_base_framework_components_register");
    int result = real(framework, flags);
    if (measuring)
        read_meters(1);
    return result;
}

int main(void)
{
    double start = now();
    MPI_Init(NULL, NULL);
    double init_seconds = now() - start;
    MPI_Finalize();
    printf("%f %ld %f %f\n", plugin_seconds, plugin_bytes, now() - start, init_seconds);
    return 0;
}
