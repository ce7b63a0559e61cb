/* Lets inih say what a line is. It never sees a header, which it would cut at the first ']'. */
#pragma once

#include "span.h"

enum line_kind {
    LINE_COMMENT, /* or blank */
    LINE_ASSIGNMENT,
    LINE_MALFORMED,
};

struct inih_reading {
    enum line_kind kind;
    /* For an assignment, as parts of the line: */
    struct span key;
    struct span after_equals;
};

/* The line is trimmed, so that inih cannot take it for the rest of another. */
struct inih_reading inih_read(struct span line);
