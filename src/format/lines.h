/* Splits text into lines and tells headers from the rest, without parsing either. */
#pragma once

#include "base/diagnostics.h"

struct ini_line {
    unsigned number;
    const char *start; /* column 1 */
    struct span text;  /* without the line end and the white space around it */
};

struct line_reader {
    struct span rest;
    unsigned number;
};

bool line_reader_next(struct line_reader *reader, struct ini_line *line);

/* True for a header, and for a line that was meant to be one or hides one. */
bool ini_line_is_header(const struct ini_line *line);
bool ini_line_is_comment(const struct ini_line *line);

/* The text before a trailing comment, trimmed. The first byte never starts one. */
struct span ini_strip_comment(struct span text);

/* Reports bytes that may not stand in the code part of a line, and line ends hidden in the rest. */
bool ini_line_check_bytes(const struct ini_line *line, struct span code, Diagnostics *diagnostics);
