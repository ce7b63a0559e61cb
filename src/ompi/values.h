/* How Open MPI, PRRTE and PMIx read the text of a value. */
#pragma once

#include "base/span.h"
#include "names.h"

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

/* --- Selections of components, such as "tcp,self" or "^ucx" --- */

/* Whether the selection lets this component in. An empty or NULL one lets all in. */
bool selection_allows(const char *selection, const char *component);

/* True if a '^' stands anywhere but in front, which no framework accepts. */
bool selection_is_malformed(const char *selection);

/* For a framework of PRRTE or PMIx: the component that such a process needs and the selection
 * leaves out, or "" if it leaves out all that are built. NULL if the process can work. `built`
 * holds the components' names, and is NULL if they are not known. */
const char *component_lacking_in_process(const char *framework, const char *selection,
                                         const GPtrArray *built, enum process_kind kind);

/* True if any such process cannot work without a component of this framework. */
bool launcher_needs_framework(const char *framework);
