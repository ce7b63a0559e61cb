/* The read-only parameters through which prte_info shows the plug-in. */
#pragma once

#include "pmix/libpmix.h"
#include "resolve.h"

void own_parameters_show(const struct libpmix *pmix, const Resolution *resolution);
