/* Which of a host's interfaces the launcher's include list or exclude list leaves. */
#pragma once

#include "host/hardware.h"
#include "model/levels.h"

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
