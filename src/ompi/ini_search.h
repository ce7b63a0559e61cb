/* Which INI files apply: the plug-in and the tools must agree on that. */
#pragma once

#include "text_file.h"

#define USER_CONF_NAME ".openmpi/mca-params.conf"
#define SYSTEM_CONF_NAME "openmpi-mca-params.conf"
#define OVERRIDE_CONF_NAME "openmpi-mca-params-override.conf"

/* The default value of mca_base_ini_files, for display. */
char *ini_search_default_list(const char *sysconfdir);

/*
 * Loads the files of a value of mca_base_ini_files, or for NULL the default files that exist.
 * Returns them with the one that wins last.
 */
GPtrArray *ini_search_load(const char *list, const char *sysconfdir);
