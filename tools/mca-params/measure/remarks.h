/* What an admin should know beside the file. Nothing here does I/O. */
#pragma once

#include "survey.h"

/* Returns lines on the links that are left out or slow, with hosts folded. The caller frees it. */
GPtrArray *remarks_on(const Survey *survey);
