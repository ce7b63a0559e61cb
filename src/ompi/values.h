/* How Open MPI, PRRTE and PMIx read the text of a value. */
#pragma once

#include "release.h"
#include "span.h"

struct integer_reading {
    guint64 bits; /* what Open MPI ends up with, before it cuts that to the type */
    bool has_digits;
    bool is_negative;
    bool overflows;
    bool is_octal;       /* and so not what the digits say */
    const char *ignored; /* the text that Open MPI drops */
};

/* PRRTE and PMIx read an integer as Open MPI does. */
struct integer_reading read_integer(const char *text);

/* One item of a launcher's list of ports, such as "5000,7000-7100". */
struct port_range {
    struct span text;
    long first; /* the launcher makes numbers of any text */
    long last;
    bool is_well_formed;
};

bool is_list_of_launcher_ports(const char *name);

/* Passes over empty items. */
bool port_list_next(struct span *rest, struct port_range *range);

/* A boolean as Open MPI reads it: 1 or 0, or -1 for text that it refuses. */
int switch_of(const char *value);

/* A boolean as PRRTE and PMIx read it: 1 or 0, or -1 for text that they pass over. */
int launcher_switch_of(const char *value);

/* Whether mpirun deletes all that it can in TMPDIR, once this switch is on in such a PMIx. */
bool launcher_key_empties_tmpdir(const char *key, Release pmix);

/* The launchers compare text, so a list with "/tmp" forbids "/tmp2" too. */
bool session_folder_is_forbidden(const char *folder, const char *list);
