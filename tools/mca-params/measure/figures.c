#include "figures.h"

#include <stdlib.h>
#include <string.h>

/* TCP's slow start and a shaper's burst are over by then. */
static const double warm_up_seconds = 0.04;
static const double window_seconds = 0.04;
static const double usual_seconds = 0.2;
/* A slow link, or a busy host, may take this long to give enough arrivals. */
static const double longest_seconds = 1;
static const guint enough_arrivals = 6;

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double *sorted_copy(const double *values, guint count)
{
    double *copy = memcpy(g_new(double, count), values, count * sizeof(double));
    qsort(copy, count, sizeof(double), compare_values);
    return copy;
}

double median(const double *values, guint count)
{
    g_autofree double *sorted = sorted_copy(values, count);
    return sorted[count / 2];
}

static const struct arrival *arrival_at(const GArray *arrivals, guint index)
{
    return &g_array_index(arrivals, struct arrival, index);
}

static guint first_after_warm_up(const GArray *arrivals)
{
    guint first = 0;
    while (first < arrivals->len && arrival_at(arrivals, first)->seconds < warm_up_seconds)
        first++;
    return first;
}

bool arrivals_suffice(const GArray *arrivals)
{
    double seconds = arrivals->len ? arrival_at(arrivals, arrivals->len - 1)->seconds : 0;
    if (seconds < usual_seconds)
        return false;
    guint first = first_after_warm_up(arrivals);
    if (seconds - arrival_at(arrivals, first)->seconds < window_seconds)
        return false;
    return seconds >= longest_seconds || arrivals->len - first >= enough_arrivals;
}

/* Windows start and end at arrivals, so data that comes in large lumps is counted exactly. */
double arrivals_mbps(const GArray *arrivals)
{
    g_autofree double *rates = g_new(double, arrivals->len);
    guint count = 0;
    guint start = first_after_warm_up(arrivals);
    for (guint end = start; end < arrivals->len;) {
        const struct arrival *from = arrival_at(arrivals, start);
        const struct arrival *to = arrival_at(arrivals, end);
        if (to->seconds - from->seconds < window_seconds) {
            end++;
            continue;
        }
        rates[count++] = 8e-6 * (to->bytes - from->bytes) / (to->seconds - from->seconds);
        start++;
    }
    if (count == 0)
        return 0;
    /* A stall lowers every window that spans it, and the burst after it raises only a few. */
    qsort(rates, count, sizeof(double), compare_values);
    return rates[(count - 1) * 7 / 10];
}

bool are_alike(double a, double b, struct likeness likeness)
{
    return MAX(a, b) <= MIN(a, b) * likeness.ratio + likeness.slack;
}

/* Noise leaves no gaps, and a real difference does. A run spans at most three steps' width. */
static guint end_of_run(const double *sorted, guint count, guint first, struct likeness step)
{
    struct likeness whole = {step.ratio * step.ratio * step.ratio, step.slack};
    guint end = first + 1;
    while (end < count && are_alike(sorted[end - 1], sorted[end], step) &&
           are_alike(sorted[first], sorted[end], whole))
        end++;
    return end;
}

void merge_alike(double *values, guint count, struct likeness likeness)
{
    g_autofree double *sorted = sorted_copy(values, count);
    for (guint first = 0, end; first < count; first = end) {
        end = end_of_run(sorted, count, first, likeness);
        for (guint i = 0; i < count; i++) {
            if (values[i] >= sorted[first] && values[i] <= sorted[end - 1])
                values[i] = sorted[(first + end) / 2];
        }
    }
}

guint round_figure(double value)
{
    value = CLAMP(value, 1, 1e9);
    guint unit = 1;
    while (value >= 1000.0 * unit)
        unit *= 10;
    return (guint)(value / unit + 0.499999) * unit;
}
