/* The value of a framework's own parameter, such as "tcp,self" or "^ucx". */
#pragma once

#include "ompi/process_kind.h"

#include <glib.h>

/* Whether it lets this component in. An empty or NULL one lets all in. */
bool selection_allows(const char *selection, const char *component);

/* True if a '^' stands anywhere but in front, which no framework accepts. */
bool selection_is_malformed(const char *selection);

/*
 * For a framework of PRRTE or PMIx: what the selection takes from such a process, so that it
 * cannot work. That is a component's name, or "" for all that are built. Else it gives NULL.
 * `built` holds names, and is NULL if they are not known.
 */
const char *component_lacking_in_process(const char *framework, const char *selection,
                                         const GPtrArray *built, enum process_kind kind);

/* True if any such process cannot work without a component of this framework. */
bool launcher_needs_framework(const char *framework);
