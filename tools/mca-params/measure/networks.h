/* From trial calls to the networks that a job can use. Nothing here does I/O. */
#pragma once

#include "survey.h"

/* The calls (struct trial) that a host should try. Their number grows with the hosts' logarithm. */
GArray *networks_plan_probes(const Survey *survey, guint host);

/* Fills the survey's networks from all hosts' probes, and gives each other link its fault. */
void networks_find(Survey *survey, const GArray *probes);

/* Takes out the links that got no figures, or are to blame for transfers that failed. */
void networks_drop_stalled(Survey *survey, const GArray *transfers);

/*
 * Leaves each network only hosts that the one before it has too. Otherwise two hosts would each
 * have a link that the other lacks, and Open MPI 4.1 would pair those and hang.
 */
void networks_nest(Survey *survey);
