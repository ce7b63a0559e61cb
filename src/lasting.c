#include "lasting.h"

#include <glib.h>

const char *lasting_string(const char *text)
{
    static GStringChunk *strings;
    if (!strings)
        strings = g_string_chunk_new(128);
    return text ? g_string_chunk_insert_const(strings, text) : NULL;
}
