/* One host's settings, as the formats of `show` take them. */
#pragma once

#include "model/launcher_keys.h"
#include "model/levels.h"
#include "resolve.h"

struct shown {
    const char *host;
    const Resolution *resolution;
    enum ompi_series series;
    bool trace;
    /* Both hold struct decision, of the parameters in which an INI file has a say. */
    GPtrArray *settled;   /* those with a value, by its key */
    GPtrArray *withdrawn; /* those that have lost theirs */
};

void show_as_text(const struct shown *shown);
void show_as_json(const struct shown *shown);

static inline const char *withdrawn_key(const struct decision *decision)
{
    return ((const struct setting *)decision->losers->pdata[0])->key;
}

static inline bool counts_on_mpirun_host_only(const char *key, enum ompi_series series)
{
    return series_within(series, OMPI_FROM_5) && launcher_project_of(key) &&
           launcher_reach_of(key) == REACH_MPIRUN_HOST;
}
