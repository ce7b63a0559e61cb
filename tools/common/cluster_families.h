/*
 * Sorts parameters into families. The model decides each family without a look at any other, so
 * a change to one line needs only its family decided again.
 */
#pragma once

#include "document.h"
#include "model/levels.h"

struct view_parameter {
    char *name;
    /* It leads to the head of the family, which points at itself and holds the family. */
    struct view_parameter *relative;
    struct family *family; /* NULL until it is needed */

    GTree *lines; /* the indexes of the assignments to it that apply, last first; or NULL */
    const struct setting *winner;
};

struct family {
    GPtrArray *others; /* its struct other_assignment */
    GHashTable
        *assigned;    /* its parameters that have a line which applies -> the last one's index */
    Outcome *outcome; /* NULL until it is decided */
    bool is_stale;
};

struct families {
    Release release;
    GHashTable *by_name; /* owns the struct view_parameter */
    GHashTable *by_key;
    GPtrArray *of_assignment; /* the parameter of each of the document's assignments */
    GPtrArray *all;           /* struct family; at first those that other sources set */
};

/* Borrows both. */
struct families *families_new(const Document *document, const OtherSources *others);
void families_free(struct families *families);

struct family *family_of(struct families *families, struct view_parameter *parameter);
