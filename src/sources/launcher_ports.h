/* The lists of ports on which mpirun and its daemons listen. */
#pragma once

#include "model/levels.h"

/*
 * Names the INI line whose list holds no port, on which PRRTE crashes, or gives NULL. The text is
 * safe to print, and the caller frees it.
 */
char *launcher_ports_fault(const Outcome *outcome);

/* The same for a list whose IPv4 ports are all in use just now, or closed to this user. */
char *launcher_ports_taken(const Outcome *outcome);
/* The same for the one port of the PMIx server, without which no rank can start. */
char *pmix_port_taken(const Outcome *outcome);
