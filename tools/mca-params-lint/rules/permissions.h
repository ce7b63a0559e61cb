/* Every user's ranks must be able to read the files, and nobody else to write them. */
#pragma once

#include "context.h"

void check_permissions(Lint *lint);
