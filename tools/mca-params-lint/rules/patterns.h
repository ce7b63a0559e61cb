/* Brackets in headers that match less than they seem to. */
#pragma once

#include "context.h"

void check_patterns(Lint *lint);
