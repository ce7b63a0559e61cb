/* What a host's settings leave out once they are merged. */
#pragma once

#include "context.h"

void check_merged(Lint *lint, const GroupView *view, guint group);
