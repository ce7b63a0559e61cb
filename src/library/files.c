/* The public calls on several files at once. */
#include "document.h"
#include "folder.h"

struct mca_params_files {
    GPtrArray *all;
};

struct mca_params_files *mca_params_files_load(const char *const *paths, size_t count)
{
    struct mca_params_files *files = g_new(struct mca_params_files, 1);
    files->all = file_list_new();
    for (size_t i = 0; i < count; i++)
        file_list_add_path(files->all, paths[i]);
    return files;
}

File *const *mca_params_files_get(const struct mca_params_files *files)
{
    return (File *const *)files->all->pdata;
}

size_t mca_params_files_count(const struct mca_params_files *files)
{
    return files->all->len;
}

void mca_params_files_free(struct mca_params_files *files)
{
    if (!files)
        return;
    g_ptr_array_unref(files->all);
    g_free(files);
}

Diagnostics *mca_params_check(File *const *files, size_t count)
{
    g_autoptr(Document) document = document_read(files, count, DIAGNOSTICS_MAX);
    return g_steal_pointer(&document->diagnostics);
}

Diagnostics *mca_params_file_check(const File *file)
{
    return mca_params_check((File *const *)&file, 1);
}
