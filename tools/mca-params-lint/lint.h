/* One run of all checks over one file. */
#pragma once

#include "rules/context.h"

/* The file must outlive the result. */
Lint *lint_run(const struct target *target, const File *file);
void lint_free(Lint *lint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lint, lint_free)
