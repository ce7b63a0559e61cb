/* Values that every rank of a job must share. It sees each group, and reports at the end. */
#pragma once

#include "context.h"

struct agreement *agreement_new(void);
void agreement_see(struct agreement *agreement, const Lint *lint, const GroupView *view,
                   guint group);
void agreement_finish(struct agreement *agreement, Lint *lint);
