/* The arithmetic of measuring. Nothing here does I/O. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* How much of a stream had arrived at a time, counted from its first bytes. */
struct arrival {
    double seconds;
    double bytes;
};

/* Whether a stream with these arrivals has run long enough. */
bool arrivals_suffice(const GArray *arrivals);
/* The steady rate, which neither a burst at the start nor a few stalls move. 0 if too short. */
double arrivals_mbps(const GArray *arrivals);

/* Two values are alike if the larger is at most `ratio` times the smaller, plus `slack`. */
struct likeness {
    double ratio;
    double slack;
};

bool are_alike(double a, double b, struct likeness likeness);
/* Replaces each value by the median of the run of alike values that it is in. */
void merge_alike(double *values, guint count, struct likeness likeness);

/* Of two middle values, the larger. The count is not 0. */
double median(const double *values, guint count);
/* To three digits, at least 1, and within what Open MPI's parameters hold. */
guint round_figure(double value);
