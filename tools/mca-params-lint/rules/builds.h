/* Several builds of Open MPI: which lines each can get, and one finding for all that have it. */
#pragma once

#include "context.h"

/* Fills in the lint's builds. The cluster is one for which the version is not known. */
void builds_choose(Lint *lint, const Cluster *cluster);
bool headers_ask_for_version(const Cluster *cluster);

/* Takes the findings, each of which has the bit of one build, and adds each cause once. */
void builds_merge_findings(Lint *lint, GPtrArray *findings);
