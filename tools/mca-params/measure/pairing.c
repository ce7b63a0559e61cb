#include "pairing.h"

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
