/* Calls from this host's links to those that other processes announced. */
#pragma once

#include "survey.h"

/* Tries all the calls (struct trial) side by side, and fills in their faults. */
void calls_probe(const Survey *survey, GArray *probes);

/* Measures latency, and then bandwidth each way in turn. */
struct trial calls_measure(const Survey *survey, guint from, guint to);
