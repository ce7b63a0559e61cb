/* Reads one line as a header or as an assignment, and reports every fault of that line. */
#pragma once

#include "format/assignment.h"
#include "format/lines.h"

/* The text after '=': its quotes and its comment. inih knows no quotes, and cuts long values. */

/* Splits the text into the value and a comment. Returns where the value's text ends. */
const char *ini_split_value(struct span text, struct span *value, bool *quoted);

/* Reads one line as a header or as an assignment. Both report every fault of that line. */

/* Gives the text between the outer brackets. The patterns in it are not checked. */
bool ini_parse_header(const struct ini_line *line, struct span *patterns, Diagnostics *diagnostics);

/* NULL for a comment, a blank line or a fault. */
struct assignment *ini_parse_assignment(const struct ini_line *line, Diagnostics *diagnostics);

/* The text to put after "key = " to get this value, or NULL if there is none. */
char *ini_quote_value(const char *key, const char *value);
