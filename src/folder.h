/* A folder stands for its mca-params.ini and the *.ini files of its mca-params.d, in that order. */
#pragma once

#include <glib.h>

#define INI_NAME "mca-params.ini"
#define DROP_IN_FOLDER_NAME "mca-params.d"

/* An array that owns its files. Whatever cannot be read is added as a file with that failure. */
GPtrArray *file_list_new(void);

/* Adds the file, or the files of the folder. It is a failure if a folder has neither part. */
void file_list_add_path(GPtrArray *files, const char *path);
/* The same for the tools, which take pipes too, and "-" for standard input. */
void file_list_add_argument(GPtrArray *files, const char *path);
/* Adds what there is of a folder that need not exist, with one look-up for each missing part. */
void file_list_add_default(GPtrArray *files, const char *folder);
