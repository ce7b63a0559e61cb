/* What a key names, and its one canonical spelling. */
#pragma once

#include "diagnostics.h"

#define ENV_KEY_PREFIX "env."
#define MCA_ENV_PREFIX "OMPI_MCA_"

/* Returns the canonical key, or NULL after reporting why the text is none. */
char *param_key_parse(struct span text, Diagnostics *diagnostics);
/* The same for the name of an environment variable. */
char *param_key_for_variable(struct span name, Diagnostics *diagnostics);

/* NAME for "env.NAME", else NULL. */
const char *param_key_env_name(const char *key);

/* True if the value lists interfaces, devices or components, whose names hold no blanks. */
bool param_key_takes_names(const char *key);

/* A key of the shape <framework>_<component>_bandwidth[_<interface>], or the same with latency. */
struct link_key {
    enum mca_params_quantity quantity;
    struct span framework;
    struct span component;
    struct span list;      /* the key without its interface */
    const char *interface; /* or NULL */
    /* False where the shape may be chance, as in coll_x_max_latency or coll_x_latency_mode. */
    bool certain;
    bool has_project; /* before the framework; a value that is no list is then left to Open MPI */
};

bool link_key_parse(const char *key, struct link_key *link);
