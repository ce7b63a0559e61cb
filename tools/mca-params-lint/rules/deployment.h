/* What stands between a good file and the ranks. */
#pragma once

#include "context.h"

void check_deployment(Lint *lint);
