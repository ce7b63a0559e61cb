/* Which INI files apply: the plug-ins and the tools must agree on that. */
#pragma once

#include "file.h"
#include "setup.h"

/* The default value of mca_base_ini_files, for display. The caller frees it. */
char *ini_search_default_list(const struct ompi_build *build);

/*
 * Loads the files of a value of mca_base_ini_files, or for NULL the default files that exist.
 * Returns them with the one that wins last. The array owns them.
 */
GPtrArray *ini_search_load(const char *list, const struct ompi_build *build);
