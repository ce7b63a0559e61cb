/* The text after '=': its quotes and its comment. inih knows no quotes, and cuts long values. */
#pragma once

#include "diagnostics.h"

/* Splits the text into the value and a comment. Returns where the value's text ends. */
const char *ini_split_value(struct span text, struct span *value, bool *quoted);

/* For a value without quotes around it: reports a quote that was meant to be one. */
bool ini_check_stray_quotes(struct span value, Diagnostics *diagnostics);
