/* Open MPI's code base is several projects, and each framework belongs to one. */
#pragma once

#include <stdbool.h>

/* True for a framework of Open MPI, PRRTE or PMIx. Its name is the key that lists its components.
 */
bool is_framework(const char *name);

/* True if the key's first word is one that parameters start with, such as "btl" or "mpi". */
bool starts_like_parameter(const char *key);

/* "ompi", "orte", "oshmem", or for all others "opal". */
const char *project_of(const char *framework);

/* "btl_tcp_links" for "opal_btl_tcp_links". A key without its own project in front comes back
 * whole. */
const char *key_without_project(const char *key);
