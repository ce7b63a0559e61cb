/* The files and the setup that a verb works on. All of these die on a fault. */
#pragma once

#include "document.h"
#include "resolve.h"
#include "sources/setup.h"

/* What a rank of the Open MPI on PATH would find on this host. It lives until the process ends. */
const Setup *this_setup(void);
/* No values, but the names of that Open MPI: for what the INI files give by themselves. */
const OtherSources *no_other_sources(void);

/* The named files, or without any those that the plug-in would read. The last one wins. */
GPtrArray *ini_inputs_load(const GPtrArray *paths);
/* The files must outlive the result. */
Document *ini_inputs_parse(const GPtrArray *files);
Resolution *ini_inputs_resolve(const GPtrArray *paths, const char *host);
