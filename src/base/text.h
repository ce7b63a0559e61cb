/* Helps with users' text: makes it safe to print, finds what a typo meant, keeps and sorts it. */
#pragma once

#include "span.h"

/* --- Printing --- */

/* Makes the text safe for a terminal: controls other than tabs, and broken UTF-8, become \xNN. */
void printable_append(GString *out, struct span text);
char *printable(const char *text);

struct excerpt {
    char text[384];
};

/* The printable start of the text, short enough for a message. */
struct excerpt excerpt_of(struct span text);

/* For arguments of printf-like calls: the result lives to the end of the statement. */
#define EXCERPT(span) (excerpt_of(span).text)
#define EXCERPT_STR(string) EXCERPT(span_of(string))

/* Prints to standard error in one write, so that a launcher cannot put other text into it. */
void print_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* --- Typos --- */

/* The name (char *) that the typo most likely meant, or NULL if none is close. Each name tried is
 * taken from the budget, so that a file full of nonsense cannot take long. */
const char *suggest(const char *typo, const GPtrArray *names, gssize *budget);

/* A swap of neighbours is one edit. Gives limit + 1 once there are more than the limit. */
size_t edit_distance(const char *a, const char *b, size_t limit);
/* How many edits still make a text of this length a typo. */
size_t edits_allowed(size_t length);

/* True for "btl_tcp_if_include" and "btl_if_include". The extra word may be the first, but
 * not the last. */
bool has_one_more_word(const char *longer, const char *shorter);

/* --- Keeping and sorting --- */

/* Returns a copy that lives as long as the process, or NULL for NULL. The first call of
 * g_intern_string() would take 4 KB in every rank. */
const char *lasting_string(const char *text);

/* Sorts an array of strings, with qsort() or g_ptr_array_sort(). */
static inline int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}
