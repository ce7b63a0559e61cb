/* The parameters and components of one Open MPI, and from 5.0 on of its PRRTE and PMIx. */
#pragma once

#include "file.h"
#include "model/other_sources.h"

struct choice {
    const char *name;
    long long number;
};

struct parameter {
    const char *name;
    const char *type;
    const char *value; /* what a host gets without the INI; NULL if the output does not tell */
    GArray *choices;   /* struct choice, or NULL */
    const char *synonym_of;
    bool deprecated;
    bool is_informational; /* it only reports a fact */
    bool is_launchers;     /* PRRTE's or PMIx's */
};

struct registry {
    const char *version;
    enum ompi_series series;
    GHashTable *parameters; /* name -> struct parameter */
    GPtrArray *names;
    GHashTable *components; /* framework -> GPtrArray of names */
    /* The values of the system and override files, as far as the output shows them. */
    OtherSources *flat_values;
    const char *bindir; /* of a build that was asked here; NULL for saved output */
    GStringChunk *strings;

    /* Whether the output of these programs was there. If not, the catalog stands in for it. */
    bool has_prte_info;
    bool has_pmix_info;
    bool has_launcher_plugin; /* saved output may not show it */
    const char *pmix_version; /* or NULL */
};

/*
 * Reads the output of `ompi_info --all --parsable`. That of `prte_info --all` and of
 * `pmix_info --all`, parsable or not, may stand before or after it.
 */
struct registry *registry_parse(const File *file, GError **error);
void registry_free(struct registry *registry);

/* These take a NULL registry, which knows nothing. A key may have its project in front. */
const struct parameter *registry_find(const struct registry *registry, const char *key);
const GPtrArray *registry_components(const struct registry *registry, const char *framework);
bool registry_has_component(const struct registry *registry, const char *framework,
                            const char *name);
/* OMPI_ANY for a NULL registry. */
enum ompi_series registry_series(const struct registry *registry);
/* Takes a release such as "5.0.10". NULL stands for the first. */
bool registry_is_at_least(const struct registry *registry, const char *release);

/* For those who fill a registry. It owns what these return. */
struct registry *registry_new(void);
const char *registry_keep(struct registry *registry, struct span text);
/* Gives the parameter that is there already, if any. */
struct parameter *registry_add(struct registry *registry, struct span name);
/* An empty name adds only the framework. */
void registry_add_component(struct registry *registry, struct span framework, struct span name);
