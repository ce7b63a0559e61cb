/* The parameters that Open MPI acts on before it loads any plug-in. They cannot be set per host. */
#pragma once

#include <stdbool.h>

enum ompi_series {
    OMPI_4 = 1 << 0,
    OMPI_5 = 1 << 1, /* and later */
    OMPI_ANY = OMPI_4 | OMPI_5,
};

struct too_early {
    const char *key;
    enum ompi_series series;
};

/* Synonyms are listed too. Ends with a NULL key. */
extern const struct too_early too_early_parameters[];

/* With OMPI_ANY: true only if it holds for every series. */
bool is_too_early(const char *key, enum ompi_series series);
