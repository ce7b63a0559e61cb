/* A file's bytes, read once and within the limits. */
#pragma once

#include "diagnostics.h"

enum {
    FILE_BYTES_MAX = 64 << 20,
    LINE_BYTES_MAX = 1 << 20,
};

struct mca_params_file {
    char *name;
    char *bytes;
    size_t size;
    char *failure; /* why there are no bytes */
    bool too_large;
    bool missing;
    unsigned mode; /* st_mode, or 0 */
};

/* Like mca_params_file_load(), but takes pipes too, and "-" for standard input. */
struct mca_params_file *file_load_stream(const char *path);

/* Like mca_params_file_load(), for a path that starts at an open folder. */
struct mca_params_file *file_load_at(int folder, const char *path, const char *name);
/* Stands for files that could not be found out. */
struct mca_params_file *file_new_failed(const char *name, const char *failure, const char *detail);

/* Reports the faults that spoil the whole file, and makes it the file of later diagnostics. */
bool file_is_usable(const struct mca_params_file *file, Diagnostics *diagnostics);

static inline struct span file_text(const struct mca_params_file *file)
{
    return (struct span){file->bytes, file->bytes + file->size};
}

typedef struct mca_params_file File;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(File, mca_params_file_free)
