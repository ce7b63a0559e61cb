/* The INI files that a verb works on. The caller frees each result. */
#pragma once

#include "process/process.h"

/* The named files and folders, or without any those that the plug-in would read. The last wins. */
GPtrArray *ini_inputs_load(const GPtrArray *paths);
/* Dies on a fault. The files must outlive the result. */
Document *ini_inputs_parse(const GPtrArray *files);

/* Takes NULL, and then returns. */
void die_on_fault(const struct mca_params_diagnostic *fault);

/* Dies on a fault. */
ProcessValues *values_or_die(const struct query *query);
