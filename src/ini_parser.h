/* Reads one line as a header or as an assignment, and reports every fault of that line. */
#pragma once

#include "format/assignment.h"
#include "format/lines.h"

/* Splits the text after '=' into the value and a comment, and returns where the value's text ends.
 * inih cannot do this: it knows no quotes, and cuts long values. */
const char *ini_split_value(struct span text, struct span *value, bool *quoted);

/* Gives the text between the outer brackets. The patterns in it are not checked. */
bool ini_parse_header(const struct ini_line *line, struct span *patterns, Diagnostics *diagnostics);

/* NULL for a comment, a blank line or a fault. */
struct assignment *ini_parse_assignment(const struct ini_line *line, Diagnostics *diagnostics);

/* The text to put after "key = " to get this value, or NULL if there is none. */
char *ini_quote_value(const char *key, const char *value);
