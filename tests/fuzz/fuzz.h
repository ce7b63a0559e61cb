/* Each target checks a promise as well as memory: a broken one aborts. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Up to the first NUL. */
static inline char *input_as_string(const uint8_t *data, size_t size)
{
    return size ? g_strndup((const char *)data, size) : g_strdup("");
}
