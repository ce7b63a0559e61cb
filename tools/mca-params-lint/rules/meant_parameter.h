/* Which of the registry's parameters an unknown name stands for. Each gives a name, or NULL. */
#pragma once

#include "context.h"

/* The name has a slip of the hand. */
const char *misspelt_parameter(Lint *lint, struct span typo);
/* The name lacks a word, has one too many, or starts with the wrong one. */
const char *misworded_parameter(Lint *lint, struct span typo);
