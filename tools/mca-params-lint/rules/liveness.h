/* Lines that take effect on no host. */
#pragma once

#include "context.h"

/* Comes after the host classes of all builds. */
void check_dead_lines(Lint *lint);
