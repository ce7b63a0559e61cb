/* What became of the parameters that an older Open MPI had, or read. */
#pragma once

#include "registry.h"

enum fate {
    FATE_UNKNOWN,
    FATE_GONE_BEFORE_4_1,
    FATE_GONE_IN_5,
    FATE_LEFT_WITH_ORTE, /* 4.1's launcher, which PRRTE replaced */
};

/* For a key that the registry lacks. */
enum fate fate_of(const struct registry *registry, const char *key);

/*
 * Words that say what has the effect of such a line on 5.0, or NULL. The value may be NULL. The
 * caller frees the result. tests/integration/test_lint_hints.py follows every one in a real job.
 */
char *successor_advice(const struct registry *registry, const char *key, const char *value);

/* The registry's name for a launcher parameter that was only renamed, or NULL. */
const char *renamed_parameter(const struct registry *registry, const char *key);
