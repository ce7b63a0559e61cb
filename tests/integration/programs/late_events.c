/* Preloaded, it makes the events of Open MPI 4's PMIx component late, as a busy host can. */
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DELAY_MS = 200
};

typedef void event_callback(int fd, short what, void *data);

struct late_call {
    event_callback *callback;
    void *data;
};

static void call_late(int fd, short what, void *data)
{
    const struct late_call *call = data;
    const char *mark = getenv("LATE_EVENTS_MARK");
    if (mark)
        close(creat(mark, 0600));
    poll(NULL, 0, DELAY_MS);
    call->callback(fd, what, call->data);
}

int event_assign(void *event, void *base, int fd, short what, event_callback *callback, void *data)
{
    __typeof__(event_assign) *own;
    *(void **)&own = dlsym(RTLD_NEXT, "event_assign");
    Dl_info place;
    if (!dladdr(*(void **)&callback, &place) || !strstr(place.dli_fname, "/mca_pmix_"))
        return own(event, base, fd, what, callback, data);
    struct late_call *call = malloc(sizeof *call);
    if (!call)
        abort();
    *call = (struct late_call){callback, data};
    return own(event, base, fd, what, call_late, call);
}
