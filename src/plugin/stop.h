/* Ends the process: Open MPI ignores a component's errors, and half a configuration hangs jobs. */
#pragma once

#include <glib.h>

/* For a fault in an INI file, or in applying one. Says how to turn the files off. */
_Noreturn void stop_for_ini(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void stop(const char *cause, const char *remedy);
_Noreturn void stop_unsupported(const char *missing);
