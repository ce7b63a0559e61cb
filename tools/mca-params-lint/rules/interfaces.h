/* A host's interface lists, held against each other, its bandwidths and its hardware. */
#pragma once

#include "context.h"

void check_interfaces(Lint *lint, const GroupView *view, guint group);
