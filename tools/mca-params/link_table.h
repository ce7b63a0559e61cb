/* A table of one group's interfaces, with their bandwidth and latency. */
#pragma once

#include "model/levels.h"

/* Prints nothing if the settings name no interface. */
void link_table_print(const Outcome *outcome);
