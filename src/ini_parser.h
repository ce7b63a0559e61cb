/* Reads one line as a header or as an assignment. Both report every fault of that line. */
#pragma once

#include "assignment.h"
#include "ini_lines.h"

/* Gives the text between the outer brackets. The patterns in it are not checked. */
bool ini_parse_header(const struct ini_line *line, struct span *patterns, Diagnostics *diagnostics);

/* NULL for a comment, a blank line or a fault. */
struct assignment *ini_parse_assignment(const struct ini_line *line, Diagnostics *diagnostics);

/* The text to put after "key = " to get this value, or NULL if there is none. */
char *ini_quote_value(const char *key, const char *value);
