#include "fix.h"

#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static File *fix_once(const struct target *target, const File *file, unsigned *count)
{
    g_autoptr(Whole) whole =
        whole_of_file(mca_params_file_from_text(file->name, file->bytes, file->size));
    g_autoptr(Lint) lint = lint_run(target, whole);
    unsigned mode = file->mode;
    file = whole_file(whole, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *copied = file->bytes;
    unsigned before = *count;
    for (guint i = 0; i < lint->findings.all->len; i++) {
        const struct finding *finding = lint->findings.all->pdata[i];
        if (!finding->fix || finding->suppressed)
            continue;
        struct span faulty = lint_text(lint, finding->at);
        g_string_append(g_string_append_len(text, copied, faulty.start - copied), finding->fix);
        copied = faulty.end;
        ++*count;
    }
    if (*count == before)
        return NULL;
    g_string_append_len(text, copied, file->bytes + file->size - copied);
    File *fixed = mca_params_file_from_text(file->name, text->str, text->len);
    fixed->mode = mode;
    return fixed;
}

File *fix_text(const struct target *target, const File *file, unsigned *count)
{
    /* First the syntax, then names and values. The bound guards against a registry with a cycle. */
    enum {
        PASSES_MAX = 4
    };
    File *result = NULL;
    *count = 0;
    for (int pass = 0; pass < PASSES_MAX; pass++) {
        File *next = fix_once(target, result ? result : file, count);
        if (!next)
            break;
        mca_params_file_free(result);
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

/* Not g_file_set_contents(): that drops the owner and the mode, and replaces a link. */
bool replace_file(const File *file, GError **error)
{
    if (file->failure)
        return fail(error, "%s is unchanged: fixed, %s", file->name, file->failure);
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
