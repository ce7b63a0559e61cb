/* From trial calls to the networks that a job can use. Nothing here does I/O. */
#pragma once

#include "survey.h"

/* The calls (struct trial) that a host should try. Their number grows with the hosts' logarithm. */
GArray *networks_plan_probes(const Survey *survey, guint host);

/* Fills the survey's networks from all hosts' probes, and gives each other link its fault. */
void networks_find(Survey *survey, const GArray *probes);

/* Takes out of the networks the links that are to blame for failed trials within one. */
void networks_drop_failing(Survey *survey, const GArray *trials, enum fault fault);

/*
 * Leaves each network only hosts that the one before it has too. Otherwise two hosts would each
 * have a link that the other lacks, and Open MPI 4.1 would pair those and hang.
 */
void networks_nest(Survey *survey);
