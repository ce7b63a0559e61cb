/* Who streams to whom in each round, and the arithmetic of the results. */
#include "survey.h"

#include <stdlib.h>

/* A member is fast if it has reached this share of the best rate. */
static const double fast_share = 0.85;
/* Members are equal if all have reached this share. */
static const double equal_share = 0.97;

struct plan {
    struct partners *members;
    const double *rates;
    guint count;
    guint round;
    double fast_rate;
};

typedef bool (*member_test)(const struct plan *plan, guint member);

static bool have_met(const struct plan *plan, guint member, guint other)
{
    for (guint round = 0; round < plan->round; round++) {
        if (plan->members[member].in_round[round] == other)
            return true;
    }
    return false;
}

static bool is_free(const struct plan *plan, guint member)
{
    return plan->members[member].in_round[plan->round] == member;
}

static bool is_anyone(const struct plan *plan G_GNUC_UNUSED, guint member G_GNUC_UNUSED)
{
    return true;
}

static bool has_sat_out(const struct plan *plan, guint member)
{
    return have_met(plan, member, member);
}

static bool is_fast(const struct plan *plan, guint member)
{
    return plan->rates[member] >= plan->fast_rate;
}

/* It looks slow, but that may be the doing of its partners. */
static bool is_in_doubt(const struct plan *plan, guint member)
{
    for (guint round = 0; round < plan->round; round++) {
        if (is_fast(plan, plan->members[member].in_round[round]))
            return false;
    }
    return !is_fast(plan, member);
}

/* In order, each of these pairs the members that are still free. */
static const struct pass {
    member_test seeks;
    member_test suits;
    bool may_repeat;
} passes[] = {
    {has_sat_out, is_fast, false},
    {is_fast, is_in_doubt, false},
    {is_anyone, is_anyone, false},
    {is_anyone, is_anyone, true},
};

static bool can_pair(const struct plan *plan, const struct pass *pass, guint seeker, guint other)
{
    return other < plan->count && is_free(plan, other) && pass->suits(plan, other) &&
           (pass->may_repeat || !have_met(plan, seeker, other));
}

/* Neighbours in rank are most often on one switch, where pairs do not slow each other. */
static guint nearest_partner(const struct plan *plan, const struct pass *pass, guint seeker)
{
    for (guint distance = 1; distance < plan->count; distance++) {
        if (can_pair(plan, pass, seeker, seeker + distance))
            return seeker + distance;
        if (distance <= seeker && can_pair(plan, pass, seeker, seeker - distance))
            return seeker - distance;
    }
    return seeker;
}

static void run_pass(const struct plan *plan, const struct pass *pass)
{
    /* Counted, so that thousands of members do not each search in vain. */
    guint suitable = 0;
    for (guint member = 0; member < plan->count; member++)
        suitable += is_free(plan, member) && pass->suits(plan, member);

    for (guint seeker = 0; seeker < plan->count && suitable > 0; seeker++) {
        if (!is_free(plan, seeker) || !pass->seeks(plan, seeker))
            continue;
        guint partner = nearest_partner(plan, pass, seeker);
        plan->members[seeker].in_round[plan->round] = partner;
        plan->members[partner].in_round[plan->round] = seeker;
        suitable -= partner != seeker;
    }
}

bool pairing_needs_round(const double *rates, guint count, guint round)
{
    /* Of three members, one has been in every pair so far, and may be why all look equal. */
    if (round != PAIRING_ROUNDS - 1 || count == 3)
        return round < PAIRING_ROUNDS;
    double least = rates[0];
    double most = rates[0];
    for (guint member = 1; member < count; member++) {
        least = MIN(least, rates[member]);
        most = MAX(most, rates[member]);
    }
    return least < equal_share * most;
}

void pairing_plan_round(struct partners *members, const double *rates, guint count, guint round)
{
    struct plan plan = {members, rates, count, round, 0};
    for (guint member = 0; member < count; member++) {
        members[member].in_round[round] = member;
        plan.fast_rate = MAX(plan.fast_rate, fast_share * rates[member]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        run_pass(&plan, &passes[i]);
}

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
