/* The files and the setup that a verb works on. All of these die on a fault. */
#pragma once

#include "document.h"
#include "resolve.h"
#include "sources/setup.h"

/* The Open MPI on PATH, and what its ranks would find here. Both live until the process ends. */
const struct ompi_build *this_build(void);
const Setup *this_setup(void);
/* The name may lack the domain. */
bool is_this_host(const char *name);

/* The environment as it was before any plug-in or tool changed it. The caller frees it. */
Environment *own_environment(void);
/* What competes with a host's lines in a rank that starts here. The caller frees it. */
OtherSources *read_other_sources(const Environment *environment, const Resolution *resolution);
/* No values, but the names of that Open MPI: for what the INI files give by themselves. */
const OtherSources *no_other_sources(void);

/* The files that a plug-in would read in that setup. The last one wins. */
GPtrArray *ini_inputs_search(const Setup *setup);
/* The named files, or without any those that the plug-in would read. The last one wins. */
GPtrArray *ini_inputs_load(const GPtrArray *paths);
/* The files must outlive the result. */
Document *ini_inputs_parse(const GPtrArray *files);
Resolution *ini_inputs_resolve(const GPtrArray *paths, const char *host);
