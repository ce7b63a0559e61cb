/*
 * Who measures with whom. A pair shows only the slower of its two links, so each member of a
 * network gets several partners, and one that looks slow gets a fast one. Nothing here does I/O.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    PAIRING_ROUNDS = 3
};

/* A member's partner in each round. One that sits a round out is its own partner. */
struct partners {
    guint in_round[PAIRING_ROUNDS];
};

/* The last round is needless if all members have come out equal. */
bool pairing_needs_round(const double *rates, guint count, guint round);
/* Fills in one round, given the earlier ones and each member's best rate so far, or 0. */
void pairing_plan_round(struct partners *members, const double *rates, guint count, guint round);
