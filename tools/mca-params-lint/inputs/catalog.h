/* Holds what the linter knows of Open MPI 4.1, 5.0 and 6.0 from their sources, beyond any one
 * build's output. The tables are in releases.txt. */
#pragma once

#include "registry.h"

bool catalog_has_framework(const char *framework);
bool catalog_has_component(const char *framework, const char *component);
/* The length of "btl_usnic" in "btl_usnic_if_include", or 0 if the key is of no known component. */
size_t catalog_component_prefix(const char *key);

/* Whether the name is one of the words, which have blanks between them. */
bool is_among(const char *name, const char *words);

/* Marks the parameters that only report a fact. ompi_info does not say which do. */
void catalog_mark_informational(struct registry *registry);

/* True if PRRTE or PMIx lists the parameter, and never looks at its value. */
bool catalog_is_never_read(const char *name, Release release);

/* What a build lacks if the parameter is real and yet not listed, such as "CUDA support". */
const char *catalog_missing_feature(const struct registry *registry, const char *name);

/* True if only mpirun reads the parameter, so that its host's value holds for the whole job. */
bool catalog_is_launcher_only(const char *name, Release release);

/* Adds the real parameters that the programs' output leaves out. */
void catalog_add_unlisted(struct registry *registry);
/* True for a parameter of any PRRTE or PMIx that Open MPI 5.0 came with. */
bool catalog_has_launcher_parameter(const char *name);

/* --- choices.c: how Open MPI reads a parameter's text --- */

/* False if Open MPI refuses the text. For booleans and parameters with choices. */
bool read_choice(const struct parameter *parameter, const char *text, long long *number);
bool has_choices(const struct parameter *parameter);
/* Booleans, and the choice of false, true and auto. */
bool is_switch(const struct parameter *parameter);

/* A text that is equal for two values when Open MPI reads them alike. The registry may be NULL. */
char *normalise_value(const struct registry *registry, const char *name, const char *text);

/* --- launcher_values.c: the launcher's strings that take only some texts --- */

/* What the parameter takes, in words, or NULL if a job runs with this value. The text is static. */
const char *form_that_value_misses(const struct registry *registry, const char *name,
                                   const char *value);

/* A fault in a default for mapping, ranking or binding, which ompi_info calls a string. */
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
/* An older mpirun reads only the first modifier after a policy. Gives the rest, which
 * may be empty. */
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

/* --- successors.c: what became of the parameters that an older Open MPI had, or read --- */

enum fate {
    FATE_UNKNOWN,
    FATE_GONE_BEFORE_4_1,
    FATE_GONE_IN_5,
    FATE_LEFT_WITH_ORTE, /* 4.1's launcher, which PRRTE replaced */
};

/* For a key that the registry lacks. */
enum fate fate_of(const struct registry *registry, const char *key);

/*
 * Words that say what has the effect of such a line on 5.0, or NULL. The value may be NULL. The
 * caller frees the result. tests/integration/test_lint_hints.py follows every one in a real job.
 */
char *successor_advice(const struct registry *registry, const char *key, const char *value);

/* The registry's name for a launcher parameter that was only renamed, or NULL. */
const char *renamed_parameter(const struct registry *registry, const char *key);
