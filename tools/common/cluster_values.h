/* The versions and local ranks that a document's conditions tell apart. */
#pragma once

#include "cluster_graph.h"
#include "host/given.h"

enum {
    VALUE_CONDITIONS_MAX = 1024
};

/*
 * The likeliest of each class of values that the statements allow; they may be NULL. Sets is_whole
 * to false if there are too many conditions to look at all. The caller frees the array.
 */
GPtrArray *distinct_values(const struct graph *graph, enum condition_kind kind, const Given *given,
                           bool *is_whole);
