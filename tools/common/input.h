/* Text files that the tools take beside INI files: host lists, registries, flat files. */
#pragma once

#include "file.h"

/* False for a file that could not be read, is past a limit, or is in UTF-16. */
bool input_check(const File *file, GError **error);

/* Sets the error from the first fault, if there is one. Returns false in that case. */
bool input_passed(const Diagnostics *diagnostics, GError **error);
