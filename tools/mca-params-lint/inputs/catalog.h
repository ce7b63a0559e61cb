/* What we know of Open MPI 4.1, 5.0 and 6.0 beyond any one build of them, from their sources. */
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
