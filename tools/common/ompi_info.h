/* Runs an ompi_info, unswayed by this user's settings or by an installed INI. */
#pragma once

#include <glib.h>

char *ompi_info_sysconfdir(const char *program, GError **error);

/* The output of `ompi_info --all --parsable`, with the system's flat files in force. */
char *ompi_info_all(const char *program, const char *sysconfdir, GError **error);
