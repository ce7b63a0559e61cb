/* Tells by the modes whether all users can get to a file, since root can read everything. */
#pragma once

#include <glib.h>

/*
 * The real paths of the folders that keep other users from the path, as it is written and where its
 * links lead. `install` is a real path inside an Open MPI: whoever can use that one at all can pass
 * the folders down to there. Folders in the set `seen` are left out, and the others join it. The
 * caller frees the array.
 */
GPtrArray *folders_closed_to_others(const char *path, const char *install, GHashTable *seen);
