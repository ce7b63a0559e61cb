/* Holds the parameters and components of one Open MPI, and from 5.0 on of its PRRTE and PMIx. */
#pragma once

#include "process/setup.h"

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
    const char *source; /* "default", "environment" or "file (PATH:LINE)"; NULL if not told */
    bool deprecated;
    bool is_informational; /* it only reports a fact */
    bool is_launchers;     /* PRRTE's or PMIx's */
};

struct registry {
    const char *version;
    Release release;
    GHashTable *parameters; /* name -> struct parameter */
    GPtrArray *names;
    GHashTable *paths;      /* "bindir" and the like -> folder */
    GHashTable *components; /* framework -> GPtrArray of names */
    /* The values of the system and override files, as far as the output shows them. */
    OtherSources *flat_values;
    const char *bindir;     /* of a build that was asked here; NULL for saved output */
    const char *saved_text; /* or NULL; ucx_info's and fi_info's output may be in it */
    GStringChunk *strings;

    /* Whether the output of these programs was there. If not, the catalog stands in for it. */
    bool has_prte_info;
    bool has_pmix_info;
    const char *plugin_version; /* these two are NULL where the output does not show a plug-in */
    const char *pmix_plugin_version;
    const char *prrte_sysconfdir; /* these two are NULL without prte_info */
    const char *pmix_sysconfdir;
    const char *pmix_version; /* or NULL */
};

/*
 * Reads the output of `ompi_info --all --parsable`. That of `prte_info --all` and of
 * `pmix_info --all`, parsable or not, may stand before or after it.
 */
struct registry *registry_read(struct span text);
void registry_free(struct registry *registry);

/* These take a NULL registry, which knows nothing. A key may have its project in front. */
const struct parameter *registry_find(const struct registry *registry, const char *key);
const GPtrArray *registry_components(const struct registry *registry, const char *framework);
bool registry_has_component(const struct registry *registry, const char *framework,
                            const char *name);
/* ANY_RELEASE for a NULL registry. */
Release registry_release(const struct registry *registry);

/* The folder that ompi_info lists under a name such as "bindir", or NULL. */
const char *registry_path(const struct registry *registry, const char *name);
/* Gives the build the folders of PRRTE's and PMIx's flat files, if prte_info has named them. */
void registry_tell_launcher_folders(const struct registry *registry, struct ompi_build *build);

/* For those who fill a registry. It owns what these return. */
struct registry *registry_new(void);
const char *registry_keep(struct registry *registry, struct span text);
/* Gives the parameter that is there already, if any. */
struct parameter *registry_add(struct registry *registry, struct span name);
/* The PMIx plug-in takes a launcher's parameter under its newest name on every release. */
void registry_add_newest_name(struct registry *registry, const struct parameter *parameter);
/* An empty name adds only the framework. */
void registry_add_component(struct registry *registry, struct span framework, struct span name);

typedef struct registry Registry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Registry, registry_free)
