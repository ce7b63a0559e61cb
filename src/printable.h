/* Makes users' text safe for a terminal: controls and broken UTF-8 become \xNN. */
#pragma once

#include "span.h"

/* Tabs stay. */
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
