/* What differs between the series of Open MPI. */
#pragma once

#include <stdbool.h>

/* A set of series. A fact holds for a set only if it holds for each series in it. */
enum ompi_series {
    OMPI_4 = 1 << 0, /* and earlier */
    OMPI_5 = 1 << 1,
    OMPI_6 = 1 << 2, /* and later */
    OMPI_FROM_5 = OMPI_5 | OMPI_6,
    OMPI_ANY = OMPI_4 | OMPI_FROM_5,
};

/* For a version such as "5.0.11". NULL gives OMPI_ANY. */
enum ompi_series series_of_version(const char *version);

static inline bool series_within(enum ompi_series series, enum ompi_series set)
{
    return (series & set) == series;
}

/* A second name of a parameter, or of each parameter in a family. */
struct synonym {
    const char *name; /* ends with '_' for a family, as the main name then does */
    const char *main_name;
    enum ompi_series series;
    const char *const *endings; /* that make a family's names, up to a NULL; NULL for any ending */
};

/* In order of name. Ends with a NULL name. */
extern const struct synonym synonyms[];

/* A parameter that Open MPI acts on before it loads any plug-in, so that no INI file can set it. */
struct too_early {
    const char *name;
    enum ompi_series series;
};

/* Holds main names only. Ends with a NULL name. */
extern const struct too_early too_early_parameters[];

/*
 * The default of a parameter that registers before the plug-in loads, as a flat file would say it.
 * NULL stands for zero, false or no text.
 */
const char *default_before_plugin(const char *name);
