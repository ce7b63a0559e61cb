/* Lines pasted from a shell, an mpirun command or YAML. */
#pragma once

#include "diagnostics.h"

/* Returns true if the line is one, after reporting it with the corrected line. */
bool ini_report_foreign_syntax(struct span line, Diagnostics *diagnostics);
