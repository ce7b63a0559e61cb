/* The faults that the reader found, with those corrections that are safe where they stand. */
#pragma once

#include "context.h"

void report_faults(Lint *lint);
