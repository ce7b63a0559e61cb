/* Lines that take effect on no host. It sees each group of each build, and reports at the end. */
#pragma once

#include "context.h"

struct liveness *liveness_new(Lint *lint);
void liveness_see(struct liveness *liveness, const GroupView *view);
/* Frees it too. */
void liveness_finish(struct liveness *liveness);
