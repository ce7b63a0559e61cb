/* What `ompi_info --all --parsable` says about one Open MPI. */
#pragma once

#include "file.h"
#include "model/other_sources.h"

struct choice {
    const char *name;
    long long number;
};

struct parameter {
    const char *name;
    const char *framework;
    const char *type;
    const char *value; /* what a host gets without the INI; NULL if the output does not tell */
    GArray *choices;   /* struct choice, or NULL */
    const char *synonym_of;
    GPtrArray *synonyms; /* their names, or NULL */
    bool deprecated;
};

struct registry {
    const char *version;
    enum ompi_series series;
    GHashTable *parameters; /* name -> struct parameter */
    GPtrArray *names;
    GHashTable *components; /* framework -> GPtrArray of names */
    OtherSources
        *flat_values; /* of the system and override files, as far as the output shows them */
    GStringChunk *strings;
};

struct registry *registry_parse(const File *file, GError **error);
void registry_free(struct registry *registry);

/* These take a NULL registry, which knows nothing. Also finds "opal_btl_tcp_links". */
const struct parameter *registry_find(const struct registry *registry, const char *key);
const GPtrArray *registry_components(const struct registry *registry, const char *framework);
bool registry_has_component(const struct registry *registry, const char *framework,
                            const char *name);
