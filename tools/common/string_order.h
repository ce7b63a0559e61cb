/* Sorts an array of strings, with qsort() or g_ptr_array_sort(). */
#pragma once

#include <string.h>

static inline int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}
