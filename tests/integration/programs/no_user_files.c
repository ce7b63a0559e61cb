/*
 * Preloaded into a program of Open MPI, this leaves the pointer to the user's components NULL, as
 * --disable-per-user-config-files does. Open MPI sets it before it opens its first plug-in.
 */
#include <dlfcn.h>
#include <string.h>

void *dlopen(const char *file, int mode)
{
    void *(*real_dlopen)(const char *, int);
    *(void **)&real_dlopen = dlsym(RTLD_NEXT, "dlopen");
    if (file && strstr(file, "_ini.so"))
        *(char **)dlsym(RTLD_DEFAULT, "mca_base_user_default_path") = NULL;
    return real_dlopen(file, mode);
}
