/* --fix: the corrections that cannot change what the author meant. */
#pragma once

#include "lint.h"

/*
 * Returns the file with all corrections made, or NULL if there are none. One correction may bring
 * another to light, as "--mca key off" does.
 */
File *fix_text(const struct target *target, const File *file, unsigned *count);

/* Gives the path the file's bytes in one step, keeping its owner and permissions. */
bool replace_file(const File *file, GError **error);
