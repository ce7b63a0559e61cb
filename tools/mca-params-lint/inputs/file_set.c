#include "file_set.h"

#include "cli.h"
#include "format/lines.h"
#include "indexes.h"

/* A file that is refused whole has no lines worth finding. */
static GArray *find_line_starts(const File *file)
{
    GArray *starts = index_list_new();
    if (!file_is_usable(file, &(Diagnostics){.limit = 0}))
        return starts;
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);)
        g_array_append_vals(starts, &(guint){(guint)(line.start - file->bytes)}, 1);
    return g_array_append_vals(starts, &(guint){(guint)file->size}, 1);
}

FileSet *file_set_new(const char *name, GPtrArray *files)
{
    bool is_folder = files->len != 1 || strcmp(((const File *)files->pdata[0])->name, name) != 0;
    FileSet *file_set = g_new(FileSet, 1);
    *file_set =
        (FileSet){g_strdup(name), is_folder, files, g_hash_table_new(g_str_hash, g_str_equal),
                  g_ptr_array_new_with_free_func(index_list_free)};
    for (guint i = 0; i < files->len; i++) {
        g_hash_table_insert(file_set->order, file_set_file(file_set, i)->name,
                            GUINT_TO_POINTER(i + 1));
        g_ptr_array_add(file_set->line_starts, find_line_starts(file_set_file(file_set, i)));
    }
    return file_set;
}

FileSet *file_set_load(const char *path)
{
    g_autoptr(GPtrArray) files = file_list_new();
    file_list_add_argument(files, path);
    const File *only = files->len == 1 ? files->pdata[0] : NULL;
    if (only && only->failure) {
        complain("%s: %s", only->name, only->failure);
        return NULL;
    }
    return file_set_new(only && !g_file_test(path, G_FILE_TEST_IS_DIR) ? only->name : path,
                        g_steal_pointer(&files));
}

/* The folder whose mca-params.ini or drop-in file the path is, or NULL. */
static char *folder_of_part(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *parents_name = g_path_get_basename(parent);
    if (strcmp(parents_name, DROP_IN_FOLDER_NAME) == 0)
        return *name != '.' && g_str_has_suffix(name, ".ini") ? g_path_get_dirname(parent) : NULL;
    return strcmp(name, INI_NAME) == 0 ? g_steal_pointer(&parent) : NULL;
}

static void put_in_place(GPtrArray *files, File *file)
{
    guint at = 0;
    int order = 1;
    /* The main file comes first, though its name sorts after the drop-in folder's. */
    for (; at < files->len; at++) {
        const char *other = ((const File *)files->pdata[at])->name;
        bool is_main = !strstr(file->name, DROP_IN_FOLDER_NAME "/");
        order = is_main == !strstr(other, DROP_IN_FOLDER_NAME "/") ? strcmp(file->name, other)
                : is_main                                          ? -1
                                                                   : 1;
        if (order <= 0)
            break;
    }
    if (order == 0)
        g_ptr_array_remove_index(files, at);
    g_ptr_array_insert(files, (gint)at, file);
}

FileSet *file_set_load_as(const char *draft, const char *destination)
{
    g_autofree char *folder = folder_of_part(destination);
    g_autoptr(File) text = folder ? file_load_stream(draft) : NULL;
    if (!folder)
        complain("ranks would not read %s: name FOLDER/" INI_NAME " or FOLDER/" DROP_IN_FOLDER_NAME
                 "/NAME.ini",
                 destination);
    else if (text->failure)
        complain("%s: %s", text->name, text->failure);
    if (!folder || text->failure)
        return NULL;
    g_autofree char *name = g_path_get_basename(destination);
    g_autofree char *parent = g_path_get_dirname(destination);
    g_autofree char *path = g_build_filename(
        folder, strcmp(parent, folder) != 0 ? DROP_IN_FOLDER_NAME : "", name, NULL);
    GPtrArray *files = file_list_new();
    file_list_add_default(files, folder);
    put_in_place(files, mca_params_file_from_text(path, text->bytes, text->size));
    return file_set_new(folder, files);
}

FileSet *file_set_of_file(File *file)
{
    GPtrArray *files = file_list_new();
    g_ptr_array_add(files, file);
    return file_set_new(file->name, files);
}

void file_set_free(FileSet *file_set)
{
    if (!file_set)
        return;
    g_ptr_array_unref(file_set->line_starts);
    g_hash_table_unref(file_set->order);
    g_ptr_array_unref(file_set->files);
    g_free(file_set->name);
    g_free(file_set);
}

int file_set_index_of(const FileSet *file_set, const char *file)
{
    if (file_set->files->len && file == file_set_file(file_set, 0)->name)
        return 0;
    return file ? GPOINTER_TO_INT(g_hash_table_lookup(file_set->order, file)) - 1 : -1;
}

bool file_set_has_lint_comment(const FileSet *file_set, const File *file)
{
    const GArray *starts = file_set->line_starts->pdata[file_set_index_of(file_set, file->name)];
    return starts->len > 1 && memmem(file->bytes, file->size, "lint:", strlen("lint:"));
}

struct span file_set_line(const FileSet *file_set, const char *file, unsigned number)
{
    int index = file_set_index_of(file_set, file);
    const GArray *starts = index < 0 ? NULL : file_set->line_starts->pdata[index];
    if (!starts || number == 0 || number >= starts->len)
        return span_of("");
    const char *bytes = file_set_file(file_set, (guint)index)->bytes;
    struct span line = {bytes + index_at(starts, number - 1), bytes + index_at(starts, number)};
    /* From the end, which is near; the next line's byte order mark may stand after the LF. */
    const char *newline =
        memrchr(line.end - MIN(span_length(line), 4), '\n', MIN(span_length(line), 4));
    line.end = newline ? newline : line.end;
    if (line.start < line.end && line.end[-1] == '\r')
        line.end--;
    return line;
}
