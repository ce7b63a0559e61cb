/* Can every two hosts reach each other? It sees each group, and reports at the end. */
#pragma once

#include "context.h"

struct reachability *reachability_new(const Lint *lint);
void reachability_see(struct reachability *reachability, const Lint *lint, const GroupView *view,
                      guint group);
void reachability_finish(struct reachability *reachability, Lint *lint);
