/* What `measure` makes of a finished survey. The caller frees each result. */
#pragma once

#include "job/survey.h"

/* A mca-params.ini. The networks are nested and safe, and the first has every host. */
char *ini_text_of(const Survey *survey);

/* Lines on the links that are left out or slow, with hosts folded. */
GPtrArray *remarks_on(const Survey *survey);
