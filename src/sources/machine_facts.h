/* The facts of this machine and process. Each is fetched once, when it is first asked for. */
#pragma once

#include "facts.h"

/* Copies the version, which is NULL if it is not known. A launcher has no local rank. */
Facts *machine_facts_new(const char *ompi_version, bool is_launcher);

/* What the nearest launcher says, or NULL. */
const char *machine_local_rank(void);

/* True below `srun --pty` or salloc's shell, unless a further launcher has started this process. */
bool is_in_slurms_interactive_shell(void);

/* True if the local rank is this process's own, and so that of its descendants. */
bool is_started_as_rank(void);
