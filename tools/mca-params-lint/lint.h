/* One run of all checks over one whole. */
#pragma once

#include "rules/context.h"

/* The whole must outlive the result. */
Lint *lint_run(const struct target *target, const Whole *whole);
void lint_free(Lint *lint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lint, lint_free)
