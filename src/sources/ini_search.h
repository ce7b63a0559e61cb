/* Which INI files apply: the plug-ins and the tools must agree on that. */
#pragma once

#include "setup.h"

/* The default value of mca_base_ini_files, for display. The caller frees it. */
char *ini_search_default_list(const Setup *setup);

/*
 * Loads the files of mca_base_ini_files, or without that the default files that exist.
 * Returns them with the one that wins last. The array owns them.
 */
GPtrArray *ini_search_load(const Setup *setup);
