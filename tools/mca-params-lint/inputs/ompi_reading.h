/* How Open MPI reads a parameter's text. */
#pragma once

#include "registry.h"

/* False if Open MPI refuses the text. For booleans and parameters with choices. */
bool read_choice(const struct parameter *parameter, const char *text, long long *number);
bool has_choices(const struct parameter *parameter);
/* Booleans, and the choice of false, true and auto. */
bool is_switch(const struct parameter *parameter);

/* A text that is equal for two values when Open MPI reads them alike. The registry may be NULL. */
char *normalise_value(const struct registry *registry, const char *name, const char *text);
