#include "whole.h"

#include "cli.h"
#include "folder.h"
#include "index_list.h"
#include "ini_lines.h"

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

Whole *whole_new(const char *name, GPtrArray *files)
{
    bool is_folder = files->len != 1 || strcmp(((const File *)files->pdata[0])->name, name) != 0;
    Whole *whole = g_new(Whole, 1);
    *whole = (Whole){g_strdup(name), is_folder, files, g_hash_table_new(g_str_hash, g_str_equal),
                     g_ptr_array_new_with_free_func(index_list_free)};
    for (guint i = 0; i < files->len; i++) {
        g_hash_table_insert(whole->order, whole_file(whole, i)->name, GUINT_TO_POINTER(i + 1));
        g_ptr_array_add(whole->line_starts, find_line_starts(whole_file(whole, i)));
    }
    return whole;
}

Whole *whole_load(const char *path)
{
    g_autoptr(GPtrArray) files = file_list_new();
    file_list_add_argument(files, path);
    const File *only = files->len == 1 ? files->pdata[0] : NULL;
    if (only && only->failure) {
        complain("%s: %s", only->name, only->failure);
        return NULL;
    }
    return whole_new(only && !g_file_test(path, G_FILE_TEST_IS_DIR) ? only->name : path,
                     g_steal_pointer(&files));
}

Whole *whole_of_file(File *file)
{
    GPtrArray *files = file_list_new();
    g_ptr_array_add(files, file);
    return whole_new(file->name, files);
}

void whole_free(Whole *whole)
{
    if (!whole)
        return;
    g_ptr_array_unref(whole->line_starts);
    g_hash_table_unref(whole->order);
    g_ptr_array_unref(whole->files);
    g_free(whole->name);
    g_free(whole);
}

int whole_index_of(const Whole *whole, const char *file)
{
    if (whole->files->len && file == whole_file(whole, 0)->name)
        return 0;
    return file ? GPOINTER_TO_INT(g_hash_table_lookup(whole->order, file)) - 1 : -1;
}

bool whole_has_lines(const Whole *whole, const char *file)
{
    const GArray *starts = whole->line_starts->pdata[whole_index_of(whole, file)];
    return starts->len > 1;
}

struct span whole_line(const Whole *whole, const char *file, unsigned number)
{
    int index = whole_index_of(whole, file);
    const GArray *starts = index < 0 ? NULL : whole->line_starts->pdata[index];
    if (!starts || number == 0 || number >= starts->len)
        return span_of("");
    const char *bytes = whole_file(whole, (guint)index)->bytes;
    struct span line = {bytes + index_at(starts, number - 1), bytes + index_at(starts, number)};
    /* From the end, which is near; the next line's byte order mark may stand after the LF. */
    const char *newline =
        memrchr(line.end - MIN(span_length(line), 4), '\n', MIN(span_length(line), 4));
    line.end = newline ? newline : line.end;
    if (line.start < line.end && line.end[-1] == '\r')
        line.end--;
    return line;
}
