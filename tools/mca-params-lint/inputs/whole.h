/* The files that are read together: one file, or a folder's main file and its fragments. */
#pragma once

#include "file.h"

struct whole {
    char *name; /* as the user wrote it */
    bool is_folder;
    GPtrArray *files;       /* File, with the one that wins last */
    GHashTable *order;      /* a file's name -> its index + 1 */
    GPtrArray *line_starts; /* for each file, guint offsets */
};

/* Each takes its files, the first as from file_list_new(). */
struct whole *whole_new(const char *name, GPtrArray *files);
struct whole *whole_of_file(File *file);
/*
 * Reads a file, a folder or "-". NULL after a complaint; but a fragment that cannot be read beside
 * others is kept, for a finding.
 */
struct whole *whole_load(const char *path);
void whole_free(struct whole *whole);

static inline const File *whole_file(const struct whole *whole, guint index)
{
    return whole->files->pdata[index];
}

/* The file's place in the order, or -1 if it is no part of the whole. Takes NULL. */
int whole_index_of(const struct whole *whole, const char *file);
/* False for a file that was refused whole. */
bool whole_has_lines(const struct whole *whole, const char *file);
/* The line's text from column 1, without its end. Empty if there is no such line. */
struct span whole_line(const struct whole *whole, const char *file, unsigned number);

typedef struct whole Whole;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Whole, whole_free)
