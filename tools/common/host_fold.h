/* Folds host names into "node[001-128],r[1-2]n[1-4]", which reads back as a list or a header. */
#pragma once

#include "host_set.h"

/* The array holds indexes (guint) of different hosts. */
char *host_fold(const HostSet *hosts, const GArray *indexes);
