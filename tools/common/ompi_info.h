/* Runs an ompi_info, unswayed by this user's settings or by an installed INI. */
#pragma once

#include <glib.h>

char *ompi_info_sysconfdir(const char *program, GError **error);

/* The output of `ompi_info --all --parsable`, with the system's flat files in force. */
char *ompi_info_all(const char *program, const char *sysconfdir, GError **error);

/* The folder that the program really is in, where the other programs of its build are too. */
char *ompi_info_bindir(const char *program);

/* What that folder's prte_info or pmix_info says with --all. NULL if it has none that works. */
char *launcher_info_all(const char *bindir, const char *name);
