/* Loads the files that are read together: one file, or a folder's main file and
 * its drop-in files. */
#pragma once

#include "base/file.h"

struct file_set {
    char *name; /* as the user wrote it */
    bool is_folder;
    GPtrArray *files;       /* File, with the one that wins last */
    GHashTable *order;      /* a file's name -> its index + 1 */
    GPtrArray *line_starts; /* for each file, guint offsets */
};

/* Each takes its files, the first as from file_list_new(). */
struct file_set *file_set_new(const char *name, GPtrArray *files);
struct file_set *file_set_of_file(File *file);
/* Reads a file, a folder or "-". NULL after a complaint, but a drop-in file that cannot be read
 * beside others is kept, for a finding. */
struct file_set *file_set_load(const char *path);
/*
 * Reads the folder that the destination is a part of, with the draft's text in the destination's
 * place. NULL after a complaint.
 */
struct file_set *file_set_load_as(const char *draft, const char *destination);
void file_set_free(struct file_set *file_set);

static inline const File *file_set_file(const struct file_set *file_set, guint index)
{
    return file_set->files->pdata[index];
}

/* The file's place in the order, or -1 if it is no part of the set of files. Takes NULL. */
int file_set_index_of(const struct file_set *file_set, const char *file);
/* True if a comment of the file may speak to the linter. False for one that was refused whole. */
bool file_set_has_lint_comment(const struct file_set *file_set, const File *file);
/* The line's text from column 1, without its end. Empty if there is no such line. */
struct span file_set_line(const struct file_set *file_set, const char *file, unsigned number);

typedef struct file_set FileSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileSet, file_set_free)
