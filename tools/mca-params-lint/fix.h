/* --fix: the corrections that cannot change what the author meant. */
#pragma once

#include "lint.h"

/*
 * Returns the whole with all corrections made, or NULL if there are none, and adds their number to
 * each file's count. One correction may bring another to light, as "--mca key off" does.
 */
Whole *fix_text(const struct target *target, const Whole *whole, unsigned *counts);

/*
 * Gives the path the file's bytes in one step, keeping its owner and permissions. It refuses a file
 * that is read-only or has hard links.
 */
bool replace_file(const File *file, GError **error);
