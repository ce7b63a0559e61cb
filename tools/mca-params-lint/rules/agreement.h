/* Values that every rank of a job must share. */
#pragma once

#include "context.h"

void check_agreement(Lint *lint);
