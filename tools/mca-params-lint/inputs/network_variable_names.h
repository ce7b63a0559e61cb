/* The variables that we know of where a library is not installed to ask. */
#pragma once

/* Pairs, up to a NULL: the start of some names, then their ends with blanks between them. */
extern const char *const ucx_names[];
extern const char *const nccl_names[];
extern const char *const libfabric_names[];
