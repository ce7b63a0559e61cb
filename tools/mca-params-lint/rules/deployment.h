/* What the build lacks for the file to count, and the checks that could not run. */
#pragma once

#include "context.h"

void check_deployment(Lint *lint);
