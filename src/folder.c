#include "folder.h"

#include "file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LISTING_ATTEMPTS = 3,
    SWAPS_MAX = 100,
};

/* An entry of a folder, by the path to open it with and the path to show. */
struct entry {
    int folder;
    const char *path;
    const char *shown;
};

GPtrArray *file_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)mca_params_file_free);
}

/* Returns whether there is one. */
static bool add_if_present(GPtrArray *files, const struct entry *entry)
{
    g_autoptr(File) file = file_load_at(entry->folder, entry->path, entry->shown);
    if (file->missing)
        return false;
    g_ptr_array_add(files, g_steal_pointer(&file));
    return true;
}

static int is_drop_in(const struct dirent *entry)
{
    return *entry->d_name != '.' && g_str_has_suffix(entry->d_name, ".ini");
}

static int compare_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void add_failure(GPtrArray *files, const char *folder, const char *cause)
{
    g_ptr_array_add(files, file_new_failed(folder, "cannot read the folder", cause));
}

/* Returns false if a file went away between the listing and the reading. */
static bool add_listed_files(GPtrArray *files, int folder, const char *shown)
{
    struct dirent **names;
    int count = scandirat(folder, ".", &names, is_drop_in, compare_bytes);
    if (count < 0) {
        add_failure(files, shown, strerror(errno));
        return true;
    }
    bool is_whole = true;
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(shown, names[i]->d_name, NULL);
        is_whole =
            add_if_present(files, &(struct entry){folder, names[i]->d_name, path}) && is_whole;
        free(names[i]);
    }
    free((void *)names);
    return is_whole;
}

/* A file that went away may have been renamed, so the folder is listed again. */
static void add_ini_files(GPtrArray *files, int folder, const char *shown)
{
    guint before = files->len;
    for (int attempt = 1; !add_listed_files(files, folder, shown) && attempt < LISTING_ATTEMPTS;
         attempt++)
        g_ptr_array_set_size(files, (int)before);
}

typedef void folder_reader(GPtrArray *files, int folder, const char *shown);

/* Returns false if the path leads elsewhere by the end. */
static bool read_unless_swapped(GPtrArray *files, const struct entry *entry,
                                folder_reader *add_files)
{
    struct stat opened;
    struct stat now;
    int folder = openat(entry->folder, entry->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        bool dangles = errno == ENOENT;
        const char *cause = errno == ENOTDIR ? "it is no folder" : strerror(errno);
        add_failure(files, entry->shown, dangles ? "it is a dangling link" : cause);
        return !dangles || fstatat(entry->folder, entry->path, &now, 0) != 0;
    }
    add_files(files, folder, entry->shown);
    bool is_in_place = fstat(folder, &opened) == 0 &&
                       fstatat(entry->folder, entry->path, &now, 0) == 0 &&
                       now.st_dev == opened.st_dev && now.st_ino == opened.st_ino;
    close(folder);
    return is_in_place;
}

/*
 * All files come from one open folder, so a swap of links cannot mix old and new ones. The old
 * folder may be half deleted by then, though, so after a swap the reading starts again.
 */
static void read_folder(GPtrArray *files, const struct entry *entry, folder_reader *add_files)
{
    guint before = files->len;
    for (int swaps = 0; swaps < SWAPS_MAX; swaps++) {
        if (read_unless_swapped(files, entry, add_files))
            return;
        g_ptr_array_set_size(files, (int)before);
    }
    add_failure(files, entry->shown, "it keeps being replaced");
}

/* Returns whether there is one. A dangling link counts, since it may have held settings. */
static bool add_drop_ins(GPtrArray *files, const struct entry *entry)
{
    struct stat status;
    if (fstatat(entry->folder, entry->path, &status, AT_SYMLINK_NOFOLLOW) != 0 &&
        (errno == ENOENT || errno == ENOTDIR))
        return false;
    read_folder(files, entry, add_ini_files);
    return true;
}

/* Returns whether the folder has either part. It goes by the path if the folder is AT_FDCWD. */
static bool add_parts(GPtrArray *files, int folder, const char *path)
{
    g_autofree char *ini = g_build_filename(path, INI_NAME, NULL);
    g_autofree char *drop_ins = g_build_filename(path, DROP_IN_FOLDER_NAME, NULL);
    bool by_path = folder == AT_FDCWD;
    bool has_ini = add_if_present(files, &(struct entry){folder, by_path ? ini : INI_NAME, ini});
    return add_drop_ins(files, &(struct entry){folder, by_path ? drop_ins : DROP_IN_FOLDER_NAME,
                                               drop_ins}) ||
           has_ini;
}

void file_list_add_default(GPtrArray *files, const char *folder)
{
    add_parts(files, AT_FDCWD, folder);
}

static void add_named_folder(GPtrArray *files, int folder, const char *path)
{
    if (add_parts(files, folder, path))
        return;
    g_autofree char *name = g_path_get_basename(path);
    g_ptr_array_add(
        files,
        file_new_failed(path, "the directory holds no " INI_NAME " and no " DROP_IN_FOLDER_NAME,
                        strcmp(name, DROP_IN_FOLDER_NAME) == 0 ? "name the one above it"
                                                               : "name one that does, or a file"));
}

/* Takes the file, which is the outcome of reading the path as one. */
static void add_file_or_folder(GPtrArray *files, File *file, const char *path)
{
    /* The mode holds through a swap, but a folder that may not be listed has given none. */
    if (!S_ISDIR(file->mode) && !(file->failure && g_file_test(path, G_FILE_TEST_IS_DIR))) {
        g_ptr_array_add(files, file);
        return;
    }
    mca_params_file_free(file);
    read_folder(files, &(struct entry){AT_FDCWD, path, path}, add_named_folder);
}

void file_list_add_path(GPtrArray *files, const char *path)
{
    add_file_or_folder(files, mca_params_file_load(path), path);
}

void file_list_add_argument(GPtrArray *files, const char *path)
{
    add_file_or_folder(files, file_load_stream(path), path);
}
