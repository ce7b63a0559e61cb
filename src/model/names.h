/* A parameter has several spellings: its synonyms, and each of those with its project in front. */
#pragma once

#include "versions.h"

#include <glib.h>

/* The one name of the parameter that the key sets. The caller frees it. An "env." key is its own.
 */
char *parameter_name(const char *key, enum ompi_series series);

/* True from 5.0 on for a key of PRRTE or PMIx, which have a variable system of their own. */
bool is_launcher_key(const char *key, enum ompi_series series);

bool is_synonym(const char *key, enum ompi_series series);

/* True if Open MPI acts on the key's parameter before it loads any plug-in. */
bool is_too_early(const char *key, enum ompi_series series);
