/* The work at each start of PMIx: find the lines and the other sources, then give the winners. */
#pragma once

/* `caller` is an address in the libpmix that has loaded the plug-in. */
void launcher_start(const void *caller);
