/* How mpirun reads a default for mapping, ranking or binding, which ompi_info calls a string. */
#pragma once

#include "registry.h"

struct policy_fault {
    struct span word;    /* the part of the text that mpirun refuses */
    const char *choices; /* what may stand there, with blanks between */
    bool is_an_option;   /* mpirun takes the word on its command line, but not as a default */
};

/* False if the key sets no policy, or if mpirun takes the text. */
bool find_policy_fault(const struct registry *registry, const char *key, const char *text,
                       struct policy_fault *fault);

/* Whether the word is one of the choices, which have blanks between them, or short for one. */
bool prrte_takes_word_for(struct span word, const char *choices);

/* These four take a mapping of 5.0. The first takes the modifier's whole name. */
bool mapping_has_modifier(const char *mapping, const char *modifier);
/* Two modifiers that rule each other out, or NULL. They are static. */
const char *const *contradiction_in_mapping(const char *mapping);
/* An older mpirun reads only the first modifier after a policy. Gives the rest, which may be empty.
 */
struct span ignored_modifiers(const struct registry *registry, const char *mapping);
guint64 cpus_per_rank(const struct registry *registry, const char *mapping);

/* A default of 5.0, in whole words. Each is empty if the text has none, or one that is refused. */
struct placement {
    struct span policy;
    struct span object; /* of the hardware, such as "core" */
};

/* For "mapby", "rankby" or "bindto". The text may be NULL, and a small job then maps by core. */
struct placement placement_of(const char *name, const char *text);

/* False if either is empty. */
bool object_is_larger(struct span object, struct span other);

/* The component of rmaps that carries out this mapping policy. */
const char *mapper_for(struct span policy);
