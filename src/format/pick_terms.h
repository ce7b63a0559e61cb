/* The value of a `pick` line, such as "rdma=infiniband, !mlx5_2, nearest". */
#pragma once

#include "condition.h"

enum pick_kind {
    PICK_NAME,
    PICK_RDMA,
    PICK_NETWORK,
    PICK_RATE,
    PICK_NEAREST,
};

struct pick_term {
    enum pick_kind kind;
    bool excludes;
    struct span text;           /* without the '!' */
    struct condition condition; /* holds the pattern or the network */
    guint32 number;             /* a rate in Mbps, or the port that follows a name; else 0 */
};

/* Returns an array of struct pick_term that borrows the text, or NULL after
 * reporting every fault. */
GArray *pick_terms_parse(struct span text, Diagnostics *diagnostics);
/* The same for a text that pick_terms_parse() has already accepted. */
GArray *pick_terms_of(const char *text);

/* The first term of that kind without a '!', or NULL. */
const struct pick_term *pick_terms_find(const GArray *terms, enum pick_kind kind);
