/* How this daemon reaches mpirun. */
#pragma once

/*
 * This host's addresses on the routes to those in a URI such as "job@0.0;tcp://10.0.0.1:4711:24",
 * as a comma list of networks. NULL if there are none. The caller frees it.
 */
char *route_sources_for(const char *uri);
