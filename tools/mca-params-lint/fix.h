/* --fix: the corrections that cannot change what the author meant. */
#pragma once

#include "inputs/target.h"
#include "inputs/whole.h"

/*
 * Returns the whole with all corrections made, or NULL if there are none, and adds their number to
 * each file's count. One correction may bring another to light, as "--mca key off" does.
 */
Whole *fix_text(const struct target *target, const Whole *whole, unsigned *counts);

/* False, after a complaint, unless all the files are regular ones and were read. */
bool fix_is_possible(const Whole *whole);
/*
 * Replaces each file that has corrections in one step, keeping its owner and permissions. False,
 * after a complaint, if one had to stay: a file that is read-only or has hard links does.
 */
bool fix_files(const struct target *target, const Whole *whole);
