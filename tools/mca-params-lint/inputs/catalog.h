/* What we know of Open MPI 4.1 and 5.0 beyond any one build of them. */
#pragma once

#include "span.h"

bool catalog_has_framework(const char *framework);
bool catalog_has_component(const char *framework, const char *component);
/* The length of "btl_usnic" in "btl_usnic_if_include", or 0 if the key is of no known component. */
size_t catalog_component_prefix(const char *key);

/* True for a real parameter that ompi_info does not list. */
bool catalog_is_unlisted(const char *key);

enum destination {
    MOVED_NOWHERE,
    MOVED_WITHIN_OMPI,
    MOVED_TO_PRRTE,
    MOVED_TO_PMIX,
};

/* Where a key went in 5.0. The successor is what to write there, or NULL if the name stayed. */
enum destination catalog_destination(const char *key, const char **successor);
