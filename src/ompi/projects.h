/* Open MPI's code base is three projects, and each framework belongs to one. */
#pragma once

/* "ompi", "oshmem", or for all others "opal". */
const char *project_of(const char *framework);
