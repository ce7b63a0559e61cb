/* A finished survey as a mca-params.ini. Nothing here does I/O. */
#pragma once

#include "survey.h"

/* The networks are nested, and the first has every host. The caller frees the text. */
char *ini_text_of(const Survey *survey);
