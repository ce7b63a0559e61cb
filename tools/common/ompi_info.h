/* Runs an ompi_info, unswayed by this user's settings or by an installed INI. */
#pragma once

#include <glib.h>

char *ompi_info_sysconfdir(const char *program, GError **error);

/* The output of `ompi_info --all --parsable`, with the system's flat files in force. */
char *ompi_info_all(const char *program, const char *sysconfdir, GError **error);

/* What the prte_info or pmix_info beside an ompi_info says with --all. NULL if there is none that
 * works. */
char *launcher_info_all(const char *ompi_info, const char *name);
