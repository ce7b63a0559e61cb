/* The facts of this machine and process. Each is fetched once, when it is first asked for. */
#pragma once

#include "facts.h"

/* Copies the version, which is NULL if it is not known. A launcher has no local rank. */
Facts *machine_facts_new(const char *ompi_version, bool is_launcher);

/* What the nearest launcher says, or NULL. */
const char *machine_local_rank(void);
