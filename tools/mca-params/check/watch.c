/*
 * Open MPI ends a job for any error, and `check` must outlive that to say why. So the run has a
 * thread of its own, which goes to sleep for good where the library would abort, exit or crash.
 */
#include "check.h"
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TICK_MS = 10,
    KEPT_BYTES = 2000,
    SHOWN_BYTES = 300,
    SLOW_STEP_SECONDS = 2,
    LAST_STEPS_MS = 1000,
    RANKS_FOR_A_SECOND_MORE = 100,
};

static struct mpi_run *watched;
static gint64 step_limit_seconds;
static gint64 init_limit_seconds;
static bool is_progress_shown;
/* Any pointer wakes the thread that waits on its queue. */
static GAsyncQueue *calls_for_watcher;
static GAsyncQueue *calls_for_run;
static _Thread_local bool is_watcher;
static int real_stderr = STDERR_FILENO;
static int terminal = -1;
static GMutex lock;
static GString *kept;

static void write_text(int fd, const char *text)
{
    ssize_t written G_GNUC_UNUSED = write(fd, text, strlen(text));
}

/* Our own messages pass, those of the plug-ins too. */
static void *read_output(void *stream)
{
    for (char line[KEPT_BYTES]; fgets(line, sizeof line, stream);) {
        if (g_str_has_prefix(line, "mca-params:")) {
            write_text(real_stderr, line);
            continue;
        }
        g_mutex_lock(&lock);
        g_strstrip(line);
        bool is_kept = kept->len < KEPT_BYTES && line[strspn(line, "-=*")];
        char *rest = line;
        for (const char *word; is_kept && (word = strtok_r(rest, " \t", &rest));)
            g_string_append_printf(kept, "%s%s", kept->len ? " " : "", word);
        g_mutex_unlock(&lock);
    }
    return NULL;
}

static void let_output_pass(void)
{
    poll(NULL, 0, 20 * TICK_MS);
}

FILE *watch_capture_output(void)
{
    int ends[2];
    FILE *output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (!output || pipe2(ends, O_CLOEXEC) != 0)
        die("cannot keep the output apart: %s", strerror(errno));
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    kept = g_string_new(NULL);
    g_thread_unref(g_thread_new("output", read_output, fdopen(ends[0], "r")));
    before_dying(let_output_pass);
    return output;
}

char *watch_captured_text(void)
{
    g_mutex_lock(&lock);
    char *text = g_strndup(kept->str, SHOWN_BYTES);
    g_mutex_unlock(&lock);
    return text;
}

/* It also serves as a signal's handler. The watcher itself has nobody to report for it. */
static void sleep_for_good(int signal_number)
{
    if (is_watcher && signal_number)
        _exit(EXIT_FAILURE);
    if (is_watcher)
        return;
    if (signal_number)
        write_text(STDERR_FILENO,
                   signal_number == SIGABRT ? "The library aborted.\n" : "The library crashed.\n");
    watched->has_ended = true;
    g_async_queue_push(calls_for_watcher, watched);
    for (;;)
        pause();
}

void watch_end_run(void)
{
    if (watched)
        sleep_for_good(0);
}

void watch_wait_for_others(void)
{
    if (!watched || watched->stage != STAGE_INIT)
        return;
    watched->waits_for_others = true;
    g_async_queue_push(calls_for_watcher, watched);
    g_async_queue_pop(calls_for_run);
}

/* Open MPI and UCX put handlers of their own in place as they start, so this is done again and
 * again. */
static void catch_crashes(void)
{
    static const int signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = sleep_for_good}, NULL);
}

static void *run_thread(void *run)
{
    mpi_run_through(run);
    /* The libraries may have left destructors for this thread, and be unloaded by now. */
    sleep_for_good(0);
    return NULL;
}

void watch_show(const char *text)
{
    if (terminal < 0)
        return;
    g_autofree char *line = g_strconcat("\r\033[K", *text ? "mca-params: " : "", text, NULL);
    write_text(terminal, line);
}

/* A rank on another host than the user's has no terminal. It says only what takes long. */
static void show_progress(const struct mpi_run *run, gint64 seconds)
{
    enum stage stage = run->stage;
    guint met = 0;
    for (guint i = 0; stage == STAGE_MESSAGES && i < run->peer_count; i++)
        met += run->peers[i].is_done;
    g_autofree char *peers = stage == STAGE_MESSAGES ? g_strdup_printf(", with %u of %u peers done",
                                                                       met, run->peer_count)
                                                     : NULL;
    g_autofree char *text = g_strdup_printf("rank 0 has been %s for %d s%s", stage_name(stage),
                                            (int)seconds, peers ? peers : "");
    watch_show(text);
    if (terminal < 0 && seconds == SLOW_STEP_SECONDS)
        complain("%s", text);
}

/* MPI_Init takes longer in a large job, and may never return to tell how large this one is. */
static gint64 job_size_by_environment(void)
{
    const char *size = g_getenv("OMPI_COMM_WORLD_SIZE");
    size = size ? size : g_getenv("SLURM_NTASKS");
    return size ? g_ascii_strtoll(size, NULL, 10) : 0;
}

void watch_start(struct mpi_run *run, guint seconds, bool shows_progress)
{
    is_watcher = true;
    watched = run;
    calls_for_watcher = g_async_queue_new();
    calls_for_run = g_async_queue_new();
    is_progress_shown = shows_progress;
    terminal = shows_progress ? open("/dev/tty", O_WRONLY | O_CLOEXEC | O_NOCTTY) : -1;
    step_limit_seconds = seconds;
    /* The plug-in changes the environment, so it is read before the run starts. */
    init_limit_seconds = seconds * 3 / 2 + job_size_by_environment() / RANKS_FOR_A_SECOND_MORE;
    atexit(watch_end_run);
    g_thread_unref(g_thread_new("mpi", run_thread, run));
}

/* The last event has left the run waiting, unless this is the first call. */
static void let_run_go_on(void)
{
    static bool has_started;
    if (has_started) {
        watched->waits_for_others = false;
        g_async_queue_push(calls_for_run, watched);
    }
    has_started = true;
}

enum watch_event watch_next_event(void)
{
    const struct mpi_run *run = watched;
    let_run_go_on();
    enum stage stage = STAGE_INIT;
    guint steps = 0;
    gint64 shown = -1;
    gint64 stage_start = g_get_monotonic_time();
    for (gint64 last_step = stage_start; !run->has_ended;) {
        catch_crashes();
        if (run->waits_for_others)
            return RUN_WAITS_FOR_OTHERS;
        gint64 now = g_get_monotonic_time();
        if (stage != run->stage || steps != run->steps)
            last_step = now;
        if (stage != run->stage) {
            stage_start = now;
            shown = -1;
        }
        stage = run->stage;
        steps = run->steps;
        if (is_progress_shown && shown != (now - stage_start) / G_USEC_PER_SEC)
            show_progress(run, shown = (now - stage_start) / G_USEC_PER_SEC);
        if (now - last_step >
            (stage == STAGE_INIT ? init_limit_seconds : step_limit_seconds) * G_USEC_PER_SEC)
            break;
        g_async_queue_timeout_pop(calls_for_watcher, TICK_MS * G_TIME_SPAN_MILLISECOND);
    }
    return RUN_IS_OVER;
}

void watch_last_steps(const struct mpi_run *run)
{
    for (int waited = 0; waited < LAST_STEPS_MS && !run->has_ended && run->stage == STAGE_FINALIZE;
         waited += TICK_MS)
        poll(NULL, 0, TICK_MS);
}
