/* Implements --fix, which makes the corrections that cannot change what the author meant. */
#include "cli.h"
#include "lint.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

struct correction {
    GString *text; /* NULL until the file has one */
    const char *copied;
};

static bool correct(struct correction *correction, const File *file, struct span faulty,
                    const char *fix)
{
    if (!correction->text)
        *correction = (struct correction){g_string_new(NULL), file->bytes};
    /* One that overlaps the last waits for the next pass. */
    if (faulty.start < correction->copied)
        return false;
    g_string_append_len(correction->text, correction->copied, faulty.start - correction->copied);
    g_string_append(correction->text, fix);
    correction->copied = faulty.end;
    return true;
}

static File *corrected_file(const struct correction *correction, const File *file)
{
    if (!correction->text)
        return mca_params_file_from_text(file->name, file->bytes, file->size);
    g_autoptr(GString) text = correction->text;
    g_string_append_len(text, correction->copied, file->bytes + file->size - correction->copied);
    return mca_params_file_from_text(file->name, text->str, text->len);
}

static FileSet *fix_once(const struct target *target, const FileSet *file_set, unsigned *counts)
{
    g_autoptr(Lint) lint = lint_run(target, file_set);
    g_autofree struct correction *corrections = g_new0(struct correction, file_set->files->len);
    bool changed = false;
    for (guint i = 0; i < lint->findings.all->len; i++) {
        const struct finding *finding = lint->findings.all->pdata[i];
        if (!finding->fix || finding->suppressed)
            continue;
        guint index = (guint)file_set_index_of(file_set, finding->at.file);
        counts[index] += correct(&corrections[index], file_set_file(file_set, index),
                                 lint_text(lint, finding->at), finding->fix);
        changed = true;
    }
    if (!changed)
        return NULL;
    GPtrArray *files = file_list_new();
    for (guint i = 0; i < file_set->files->len; i++)
        g_ptr_array_add(files, corrected_file(&corrections[i], file_set_file(file_set, i)));
    return file_set_new(file_set->name, files);
}

FileSet *fix_text(const struct target *target, const FileSet *file_set, unsigned *counts)
{
    /* First the syntax, then names and values. The bound guards against a registry with a cycle. */
    enum {
        PASSES_MAX = 4
    };
    FileSet *result = NULL;
    for (int pass = 0; pass < PASSES_MAX; pass++) {
        FileSet *next = fix_once(target, result ? result : file_set, counts);
        if (!next)
            break;
        file_set_free(result);
        result = next;
    }
    return result;
}

/* If the old file has none, the new one must not keep one that it inherited from the folder. */
static bool copy_access_list(const char *path, int fd)
{
    static const char name[] = "system.posix_acl_access";
    g_autofree char *value = g_malloc(XATTR_SIZE_MAX);
    ssize_t size = getxattr(path, name, value, XATTR_SIZE_MAX);
    if (size >= 0)
        return fsetxattr(fd, name, value, (size_t)size, 0) == 0;
    fremovexattr(fd, name);
    return true;
}

static bool write_like(const char *path, int fd, const File *file)
{
    struct stat old;
    if (stat(path, &old) != 0 || fchown(fd, old.st_uid, old.st_gid) != 0 ||
        !copy_access_list(path, fd) || fchmod(fd, old.st_mode & ALLPERMS) != 0)
        return false;
    for (size_t done = 0; done < file->size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, file->bytes + done, file->size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return fsync(fd) == 0;
}

/* A new file in its place would get round the mode, and leave the other links with the old text. */
static bool may_replace(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (!(status.st_mode & S_IWUSR) || eaccess(path, W_OK) != 0)
        return fail(error, "%s is unchanged: it is read-only", path);
    if (status.st_nlink > 1)
        return fail(error,
                    "%s is unchanged: it has another hard link, which would keep the old text",
                    path);
    return true;
}

/* Not g_file_set_contents(): that drops the owner and the mode, and replaces a link. */
static bool replace_file(const File *file, GError **error)
{
    if (file->failure)
        return fail(error, "%s is unchanged: fixed, %s", file->name, file->failure);
    if (!may_replace(file->name, error))
        return false;
    g_autofree char *path = realpath(file->name, NULL);
    g_autofree char *temporary = path ? g_strconcat(path, ".XXXXXX", NULL) : NULL;
    int fd = path ? g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600) : -1;
    bool replaced = fd >= 0 && write_like(path, fd, file) && rename(temporary, path) == 0;
    if (!replaced)
        fail(error, "%s is unchanged: cannot replace it: %s", file->name, strerror(errno));
    if (fd >= 0 && !replaced)
        unlink(temporary);
    if (fd >= 0)
        close(fd);
    return replaced;
}

bool fix_is_possible(const FileSet *file_set)
{
    for (guint i = 0; i < file_set->files->len; i++) {
        const File *file = file_set_file(file_set, i);
        if (file->failure || !S_ISREG(file->mode) ||
            !g_file_test(file->name, G_FILE_TEST_IS_REGULAR)) {
            complain("%s: %s", file->name,
                     file->failure ? file->failure : "--fix needs a regular file");
            return false;
        }
    }
    return true;
}

static bool save_fixed(const File *file, unsigned count)
{
    g_autoptr(GError) error = NULL;
    if (!replace_file(file, &error)) {
        complain("%s", error->message);
        return false;
    }
    complain("%s: made %u correction%s", file->name, count, count == 1 ? "" : "s");
    return true;
}

bool fix_files(const struct target *target, const FileSet *file_set)
{
    g_autofree unsigned *counts = g_new0(unsigned, file_set->files->len);
    g_autoptr(FileSet) fixed = fix_text(target, file_set, counts);
    bool saved_all = true;
    for (guint i = 0; i < file_set->files->len; i++) {
        if (counts[i] && !save_fixed(file_set_file(fixed, i), counts[i]))
            saved_all = false;
    }
    return saved_all;
}
