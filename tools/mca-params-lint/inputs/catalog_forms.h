/* The launcher's parameters that prte_info calls strings, and that take only some texts. */
#pragma once

#include "registry.h"

/* What the parameter takes, in words, or NULL if a job runs with this value. The text is static. */
const char *form_that_value_misses(const struct registry *registry, const char *name,
                                   const char *value);
