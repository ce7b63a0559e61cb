/* Text that does nothing on any host. It sees each group, and reports at the end. */
#pragma once

#include "context.h"

struct liveness *liveness_new(const Lint *lint);
void liveness_see(struct liveness *liveness, Lint *lint, const GroupView *view, guint group);
void liveness_finish(struct liveness *liveness, Lint *lint);
