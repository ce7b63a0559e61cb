#include "projects.h"

#include <glib.h>

const char *project_of(const char *framework)
{
    static const char *const ompi[] = {"bml", "coll",     "fbtl", "fcoll",     "fs",  "hook",
                                       "io",  "mpi",      "mtl",  "op",        "osc", "part",
                                       "pml", "sharedfp", "topo", "vprotocol", NULL};
    static const char *const oshmem[] = {"atomic", "memheap", "oshmem", "scoll",
                                         "spml",   "sshmem",  NULL};
    if (g_strv_contains(ompi, framework))
        return "ompi";
    return g_strv_contains(oshmem, framework) ? "oshmem" : "opal";
}
