/* Reads a file, or a folder's files, once and within the limits. */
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

/* Reports the faults that spoil the whole file, and makes it the file of later diagnostics. */
bool file_is_usable(const struct mca_params_file *file, Diagnostics *diagnostics);

static inline struct span file_text(const struct mca_params_file *file)
{
    return (struct span){file->bytes, file->bytes + file->size};
}

typedef struct mca_params_file File;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(File, mca_params_file_free)

/* --- Lists of files --- */

#define INI_NAME "mca-params.ini"
#define DROP_IN_FOLDER_NAME "mca-params.d"

/* An array that owns its files. Whatever cannot be read is added as a file with that failure. */
GPtrArray *file_list_new(void);

/* Adds the file. A folder stands for its mca-params.ini and then the *.ini files of its
 * mca-params.d, and it is a failure if it has neither part. */
void file_list_add_path(GPtrArray *files, const char *path);
/* The same for the tools, which take pipes too, and "-" for standard input. */
void file_list_add_argument(GPtrArray *files, const char *path);
/* Adds what there is of a folder that need not exist, with one look-up for each missing part. */
void file_list_add_default(GPtrArray *files, const char *folder);
