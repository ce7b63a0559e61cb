#include "host_output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    /* Launchers read their ranks' pipes in blocks of a few thousand bytes. */
    BATCH_BYTES = 1024,
    DRAIN_MILLISECONDS = 5000,
};

/* The launcher removes its folder when the job ends, so the mark outlasts a rank that is quick. */
static gboolean claim_with_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    return fd >= 0 || errno != EEXIST;
}

/* The socket never listens. Its name is taken while this process, or what it becomes, lives. */
static gboolean claim_with_socket(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(fd, (const struct sockaddr *)&address, sizeof address) == 0)
        return TRUE;
    gboolean is_taken = errno == EADDRINUSE;
    close(fd);
    return !is_taken;
}

/* Something that the ranks of one job on this host share, even behind wrapper scripts. */
static char *job_without_pmix(void)
{
    const char *descriptor = getenv("PMI_FD");
    struct ucred daemon;
    socklen_t size = sizeof daemon;
    if (descriptor &&
        getsockopt((int)strtol(descriptor, NULL, 10), SOL_SOCKET, SO_PEERCRED, &daemon, &size) == 0)
        return g_strdup_printf("%d", (int)daemon.pid);
    if (getenv("SLURM_STEP_ID"))
        return g_strjoin(".", getenv("SLURM_STEP_ID"), getenv("SLURM_JOB_ID"), NULL);
    return g_strdup_printf("%d", (int)getppid());
}

gboolean host_output_claim(const char *text)
{
    const char *folder = getenv("PMIX_NAMESPACE") ? getenv("PMIX_SERVER_TMPDIR") : NULL;
    g_autofree char *job = folder ? g_strdup(getenv("PMIX_NAMESPACE")) : job_without_pmix();
    g_autofree char *subject = g_strconcat(job, "\n", text, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject, -1);
    g_autofree char *name = g_strconcat("mca-params-", digest, NULL);
    return folder ? claim_with_file(folder, name) : claim_with_socket(name);
}

/* Returns false if the reader takes too long. Anything but a pipe needs no waiting. */
static gboolean wait_until_read(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode))
        return FALSE;
    for (int waited = 0; waited < DRAIN_MILLISECONDS; waited++) {
        int unread = 0;
        if (ioctl(STDERR_FILENO, FIONREAD, &unread) != 0 || unread == 0)
            return TRUE;
        g_usleep(1000);
    }
    return FALSE;
}

void host_output_print(const char *lines)
{
    gboolean keeps_up = TRUE;
    for (size_t left = strlen(lines); left > 0;) {
        const char *end = memrchr(lines, '\n', MIN(left, BATCH_BYTES));
        size_t length = end ? (size_t)(end + 1 - lines) : left;
        if (TEMP_FAILURE_RETRY(write(STDERR_FILENO, lines, length)) < 0)
            return;
        lines += length;
        left -= length;
        keeps_up = keeps_up && left > 0 && wait_until_read();
    }
}
