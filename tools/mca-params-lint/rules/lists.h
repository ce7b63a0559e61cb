/* Values that list components or interfaces. */
#pragma once

#include "context.h"
#include "param_key.h"

void check_lists(Lint *lint, const Assignment *assignment);
bool reads_interface_values(const struct link_key *link);
