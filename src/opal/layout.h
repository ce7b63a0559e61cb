/* Proves that Open MPI's structs are the ones that we declare, before anything writes to them. */
#pragma once

#include "internal.h"

/* Returns NULL, or what was not as expected. The other files of this folder need a NULL first. */
const char *opal_check_layout(const Opal *opal);
