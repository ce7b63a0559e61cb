/* One host's settings, as the formats of `show` take them. */
#pragma once

#include "model/levels.h"
#include "resolve.h"

struct shown {
    const char *host;
    const Resolution *resolution;
    Release release;
    bool trace;
    /* Both hold struct decision, of the parameters in which an INI file has a say. */
    GPtrArray *settled;           /* those with a value, by its key */
    GPtrArray *withdrawn;         /* those that have lost theirs */
    const GPtrArray *ineffective; /* the lines that a rank gets, but only a daemon could use */
};

void show_as_text(const struct shown *shown);
void show_as_json(const struct shown *shown);

static inline const char *withdrawn_key(const struct decision *decision)
{
    return ((const struct setting *)decision->losers->pdata[0])->key;
}
