/* A launcher's keys in sections that only ranks can get. */
#pragma once

#include "context.h"

void check_daemon_lines(Lint *lint, guint build);
