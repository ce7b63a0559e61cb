/* Finds the INI lines that leave a launcher no interface or no port on a host. */
#pragma once

#include "host/hardware.h"
#include "precedence/levels.h"

/* --- Interfaces --- */

/* The INI line that leaves a launcher or a daemon none of these addresses, or NULL. */
const struct setting *launcher_line_without_address(const Outcome *outcome,
                                                    const Hardware *hardware, bool spans_hosts);
/* Names that line, or gives NULL. The text is safe to print, and the caller frees it. */
char *launcher_interfaces_fault(const Outcome *outcome, const Hardware *hardware, bool spans_hosts);
/*
 * Likewise names the first item of an INI's exclude list that can fit no host. The job may hang on
 * the link that was meant, but it may run as well, so this is no fault.
 */
char *launcher_interfaces_warning(const Outcome *outcome);

/* --- The ports on which mpirun and its daemons listen --- */

/* True if the winner is an INI line whose list holds no port. PRRTE crashes as it reads one. */
bool leaves_launcher_no_port(const struct decision *decision);
/* Names such a line, or gives NULL. The text is safe to print, and the caller frees it. */
char *launcher_ports_fault(const Outcome *outcome);

/* The same for a list whose IPv4 ports are all in use just now, or closed to this user. */
char *launcher_ports_taken(const Outcome *outcome);
/* The same for the port of the PMIx server, without which no rank can start. */
char *pmix_port_taken(const Outcome *outcome, Release pmix);
