#include "file.h"

#include <errno.h>
#include <fcntl.h>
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

File *file_load_at(int folder, const char *path, const char *name)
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

File *file_new_failed(const char *name, const char *failure, const char *detail)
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
