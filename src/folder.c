#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LISTING_ATTEMPTS = 3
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

/*
 * Returns a descriptor, or -1. With these flags one call tells an absent folder from a dangling
 * link, since it opens the link itself.
 */
static int open_drop_ins(GPtrArray *files, const struct entry *entry)
{
    int probe = openat(entry->folder, entry->path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (probe < 0 && (errno == ENOENT || errno == ENOTDIR))
        return -1;
    if (probe >= 0)
        close(probe);
    int folder = openat(entry->folder, entry->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 && errno == ENOTDIR)
        add_failure(files, entry->shown, "it is no folder");
    else if (folder < 0)
        add_failure(files, entry->shown,
                    errno == ENOENT ? "it is a dangling link" : strerror(errno));
    return folder;
}

/*
 * All files come from one open folder, so a link that is swapped meanwhile gives all old ones or
 * all new ones. If the old ones are then deleted, it starts again. Returns whether there is one.
 */
static bool add_drop_ins(GPtrArray *files, const struct entry *entry)
{
    guint before = files->len;
    for (int attempt = 1;; attempt++) {
        int folder = open_drop_ins(files, entry);
        if (folder < 0)
            return files->len > before;
        bool is_whole = add_listed_files(files, folder, entry->shown);
        close(folder);
        if (is_whole || attempt == LISTING_ATTEMPTS)
            return true;
        g_ptr_array_set_size(files, (int)before);
    }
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
    int folder = file->failure ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0) {
        g_ptr_array_add(files, file);
        return;
    }
    mca_params_file_free(file);
    add_named_folder(files, folder, path);
    close(folder);
}

void file_list_add_path(GPtrArray *files, const char *path)
{
    add_file_or_folder(files, mca_params_file_load(path), path);
}

void file_list_add_argument(GPtrArray *files, const char *path)
{
    add_file_or_folder(files, file_load_stream(path), path);
}
