#include "file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LINK_ATTEMPTS = 3
};

static File *file_new(const char *name)
{
    File *file = g_new0(File, 1);
    file->name = g_strdup(name);
    file->bytes = g_strdup("");
    return file;
}

static void fail(File *file, const char *cause)
{
    file->failure = g_strconcat("cannot read the file: ", cause, NULL);
    file->size = 0;
}

static void refuse_size(File *file)
{
    file->failure = g_strdup("the file is larger than the limit of 64 MiB");
    file->too_large = true;
    file->size = 0;
}

/* Not g_file_get_contents(): that has no limit, and blocks on a FIFO. */
static void read_to_end(File *file, int fd, size_t expected)
{
    size_t capacity = 0;
    for (;;) {
        if (file->size == capacity) {
            capacity = MIN(MAX(expected + 1, 2 * capacity), FILE_BYTES_MAX + 1);
            file->bytes = g_realloc(file->bytes, capacity);
        }
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, file->bytes + file->size, capacity - file->size));
        if (got < 0)
            fail(file, strerror(errno));
        if (got <= 0)
            return;
        file->size += (size_t)got;
        if (file->size > FILE_BYTES_MAX) {
            refuse_size(file);
            return;
        }
    }
}

static void read_descriptor(File *file, int fd, bool pipes)
{
    struct stat status;
    if (fstat(fd, &status) != 0) {
        fail(file, strerror(errno));
        return;
    }
    file->mode = status.st_mode;
    if (S_ISDIR(status.st_mode))
        fail(file, "it is a directory");
    else if (!S_ISREG(status.st_mode) && !pipes)
        fail(file, "it is not a regular file");
    else if (status.st_size > FILE_BYTES_MAX)
        refuse_size(file);
    else
        read_to_end(file, fd, (size_t)status.st_size);
}

/* O_NOFOLLOW first: one call then tells an absent file from a dangling link. */
static int open_file(File *file, int folder, const char *path)
{
    const int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY;
    int fd = openat(folder, path, flags | O_NOFOLLOW);
    bool is_link = fd < 0 && errno == ELOOP;
    /* A link seems to dangle if it is swapped, and its old target deleted, within the one call. */
    for (int attempt = 0; is_link && fd < 0 && attempt < LINK_ATTEMPTS; attempt++)
        fd = openat(folder, path, flags);
    if (fd < 0) {
        bool absent = errno == ENOENT || errno == ENOTDIR;
        file->missing = absent && !is_link;
        fail(file, absent && is_link ? "it is a dangling link" : strerror(errno));
    }
    return fd;
}

/* Like mca_params_file_load(), for a path that starts at an open folder. */
static File *file_load_at(int folder, const char *path, const char *name)
{
    File *file = file_new(name);
    int fd = open_file(file, folder, path);
    if (fd >= 0) {
        read_descriptor(file, fd, false);
        close(fd);
    }
    return file;
}

File *mca_params_file_load(const char *path)
{
    return file_load_at(AT_FDCWD, path, path);
}

/* A file without bytes, which reports the failure when it is checked or resolved. */
static File *file_new_failed(const char *name, const char *failure, const char *detail)
{
    File *file = file_new(name);
    file->failure = g_strconcat(failure, ": ", detail, NULL);
    return file;
}

File *file_load_stream(const char *path)
{
    if (strcmp(path, "-") == 0) {
        File *input = file_new("<stdin>");
        read_descriptor(input, STDIN_FILENO, true);
        input->mode = 0;
        return input;
    }
    File *file = file_new(path);
    int fd = open_file(file, AT_FDCWD, path);
    if (fd < 0)
        return file;
    fcntl(fd, F_SETFL, 0);
    read_descriptor(file, fd, true);
    close(fd);
    if (S_ISFIFO(file->mode) && file->size == 0 && !file->failure)
        fail(file, "it is a pipe, and nothing was written to it");
    return file;
}

File *mca_params_file_from_text(const char *name, const char *text, size_t size)
{
    File *file = file_new(name);
    if (size > FILE_BYTES_MAX) {
        refuse_size(file);
    } else if (size > 0) {
        file->bytes = memcpy(g_realloc(file->bytes, size), text, size);
        file->size = size;
    }
    return file;
}

bool mca_params_file_is_missing(const File *file)
{
    return file->missing;
}

void mca_params_file_free(File *file)
{
    if (!file)
        return;
    g_free(file->name);
    g_free(file->bytes);
    g_free(file->failure);
    g_free(file);
}

/* A byte order mark, or two ASCII characters that each come with a NUL. */
static bool is_utf16(const File *file)
{
    const char *b = file->bytes;
    if (file->size >= 2 && (memcmp(b, "\xff\xfe", 2) == 0 || memcmp(b, "\xfe\xff", 2) == 0))
        return true;
    return file->size >= 4 && !b[0] == !b[2] && !b[1] == !b[3] && !b[0] != !b[1];
}

/* Jumps a whole limit at a time, so the usual file costs nothing. */
static const char *find_long_line(struct span text)
{
    while (span_length(text) > LINE_BYTES_MAX) {
        const char *edge = text.start + LINE_BYTES_MAX;
        size_t window = LINE_BYTES_MAX + (*edge == '\r' && edge + 1 < text.end ? 2 : 1);
        const char *newline = memrchr(text.start, '\n', window);
        if (!newline)
            return text.start;
        text.start = newline + 1;
    }
    return NULL;
}

bool file_is_usable(const File *file, Diagnostics *diagnostics)
{
    const struct span start = {file->bytes, file->bytes};
    diagnostics->file = file->name;
    diagnostics_enter_line(diagnostics, 0, file->bytes);
    if (file->failure)
        return diagnostics_add(diagnostics, file->too_large ? FAULT_LIMIT : FAULT_UNREADABLE_FILE,
                               start, "%s", file->failure);

    unsigned line = 1;
    if (is_utf16(file)) {
        diagnostics_enter_line(diagnostics, line, file->bytes);
        diagnostics_add(diagnostics, FAULT_ENCODING, start, "the file is in UTF-16");
        return diagnostics_hint(diagnostics, "save it as UTF-8");
    }
    const char *long_line = find_long_line(file_text(file));
    if (!long_line)
        return true;
    for (const char *p = file->bytes; p < long_line; p++)
        line += *p == '\n';
    diagnostics_enter_line(diagnostics, line, long_line);
    return diagnostics_add(diagnostics, FAULT_LIMIT, (struct span){long_line, long_line},
                           "the line is longer than the limit of 1 MiB");
}

/* --- Lists of files, and folders --- */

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

/* `file` is the result of loading the path as a file. This takes it over. */
static void add_file_or_folder(GPtrArray *files, File *file, const char *path)
{
    /* The mode is reliable even if the path is swapped meanwhile. But a folder that may not be
     * listed could not be opened, and so has no mode. */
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
