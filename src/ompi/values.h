/* How Open MPI, PRRTE and PMIx read the text of a value. */
#pragma once

#include "release.h"

/* A boolean as PRRTE and PMIx read it: 1 or 0, or -1 for text that they pass over. */
int launcher_switch_of(const char *value);

/* Whether mpirun deletes all that it can in TMPDIR, once this switch is on in such a PMIx. */
bool launcher_key_empties_tmpdir(const char *key, Release pmix);

/* The launchers compare text, so a list with "/tmp" forbids "/tmp2" too. */
bool session_folder_is_forbidden(const char *folder, const char *list);
