/* The files and the host name that a verb works on. All of these die on a fault. */
#pragma once

#include "document.h"
#include "resolve.h"

/* The named files, or without any those that the plug-in would read. The last one wins. */
GPtrArray *sources_load(const GPtrArray *paths);
/* The files must outlive the result. */
Document *sources_parse(const GPtrArray *files);
Settings *sources_resolve(const GPtrArray *paths, const char *host);

const char *this_host(void);
/* ~/.openmpi/mca-params.conf; see flat_file.h. */
GHashTable *user_flat_values(void);
