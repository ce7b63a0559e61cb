/* Holds the error messages, options and JSON output that both commands share. */
#pragma once

#include "base/file.h"
#include "host/given.h"

#include <jansson.h>

enum {
    EXIT_TROUBLE = 2
};

/* Both print one line to standard error, with control characters escaped. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void die(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Makes die() call the function between its message and the exit. */
void before_dying(void (*act)(void));
/* For getopt_long()'s ':' and '?', with opterr off. */
_Noreturn void die_for_option(int code, char *const *argv);

/* The index of the value in a NULL-terminated list; dies if it is not there. */
int choose(const char *option, const char *value, const char *const *choices);

/* Returns the status, or dies if the output did not all arrive. */
int finish_output(int status);

/* JSON null for NULL. Bytes that are not UTF-8, as a file name may hold, become U+FFFD. */
json_t *json_text(const char *text);
/* Takes the value. */
void json_print(json_t *value);

/* Sets an error and returns FALSE. */
gboolean fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For --given: makes the statements on first use, and dies on a fault. */
void given_option(Given **given, const char *text);

/* --- Text files beside the INI files: host lists, registries and flat files --- */

/* False for a file that could not be read, is past a limit, or is in UTF-16. */
bool input_check(const File *file, GError **error);

/* Sets the error from the first fault, if there is one. Returns false in that case. */
bool input_passed(const Diagnostics *diagnostics, GError **error);

/* NULL for a file that cannot be read. The caller frees it. */
char *checksum_of(const File *file);
