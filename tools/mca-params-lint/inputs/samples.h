/* Hosts made up from a file's own patterns, for when nobody lists the real ones. */
#pragma once

#include "document.h"
#include "host_set.h"

/* Wildcards stay in the names; see pattern_names.h. */
HostSet *sample_hosts(const Document *document);
/* From the patterns and groups that checked terms take in, as if they excluded nothing. */
HostSet *sample_hosts_of_terms(const Groups *groups, struct span terms);

/* Shortens the runs of '*' in folded sample names, in place. */
char *samples_tidy(char *folded);
