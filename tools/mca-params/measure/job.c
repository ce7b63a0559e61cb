#include "job.h"

#include "calls.h"
#include "cli.h"
#include "host_fold.h"
#include "index_list.h"
#include "interfaces.h"
#include "wire.h"

#include <limits.h>
#include <stdlib.h>

enum {
    /* Change it with anything that travels. It also reads differently in the other byte order. */
    PROTOCOL = 0x6d637001,
    START_LIMIT_SECONDS = 30,
    STEP_LIMIT_SECONDS = 3 * SILENCE_MS / 1000,
    RANKS_FOR_A_SECOND_MORE = 100,
    /* Time for a lower rank to call the roll and end the job. */
    DEFERENCE_SECONDS = 2 * SILENCE_MS / 1000,
};

struct announcement {
    guint32 protocol;
    char host_name[HOST_NAME_MAX + 4];
    struct interface interfaces[];
};

/* Calls that the routing table rules out cost nothing. */
static GArray *plan_roll_call(const struct job *job)
{
    const Survey *survey = job->survey;
    const struct host *own = survey_host(survey, job->host);
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct trial));
    for (guint from = own->first_link; from < own->end_link; from++) {
        for (guint to = 0; to < survey->links->len; to++) {
            const struct link *peer = survey_link(survey, to);
            if (!survey_link(survey, from)->fault && !peer->fault && peer->host != job->host)
                g_array_append_vals(calls, &(struct trial){.from = from, .to = to}, 1);
        }
    }
    return calls;
}

/* The folded names of the hosts that answer on no link. */
static char *call_the_roll(const struct job *job)
{
    const Survey *survey = job->survey;
    g_autoptr(GArray) calls = plan_roll_call(job);
    calls_probe(survey, calls);
    g_autofree bool *answered = g_new0(bool, survey->hosts->len);
    for (guint i = 0; i < calls->len; i++) {
        const struct trial *call = &g_array_index(calls, struct trial, i);
        answered[survey_link(survey, call->to)->host] |=
            !call->fault || call->fault == FAULT_PEER_DETOUR;
    }
    g_autoptr(GArray) missing = index_list_new();
    for (guint host = 0; host < survey->hosts->len; host++) {
        if (!answered[host] && host != job->host)
            g_array_append_val(missing, host);
    }
    return host_fold(survey->names, missing);
}

/* Rank 0 speaks. If it is the one that is lost, rank 1 does, and failing that everyone. */
static _Noreturn void give_up(const struct job *job, const char *cause)
{
    g_usleep((gulong)MIN(job->place.rank, 2) * DEFERENCE_SECONDS * G_USEC_PER_SEC);
    g_autofree char *missing = job->survey->hosts->len ? call_the_roll(job) : g_strdup("");
    complain("%s%s%s", cause, *missing ? "; no answer from " : "", missing);
    launcher_abort();
}

static guint for_job_size(const struct job *job, guint seconds)
{
    return seconds + job->place.size / RANKS_FOR_A_SECOND_MORE;
}

static GPtrArray *exchange(const struct job *job, const void *message, size_t size, guint seconds)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *messages = launcher_exchange(message, size, for_job_size(job, seconds), &error);
    if (!messages)
        give_up(job, error->message);
    return messages;
}

static GPtrArray *announce(const struct job *job, const GArray *interfaces)
{
    struct announcement head = {.protocol = PROTOCOL};
    g_strlcpy(head.host_name, g_get_host_name(), sizeof head.host_name);
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_byte_array_append(message, (const guint8 *)&head, sizeof head);
    g_byte_array_append(message, (const guint8 *)interfaces->data,
                        interfaces->len * sizeof(struct interface));
    return exchange(job, message->data, message->len, START_LIMIT_SECONDS);
}

static bool read_announcement(Survey *survey, guint rank, GBytes *message, GError **error)
{
    gsize size;
    const struct announcement *it = g_bytes_get_data(message, &size);
    if (size < sizeof *it || it->protocol != PROTOCOL)
        return fail(error, "the hosts run different versions of mca-params");
    guint count = (size - sizeof *it) / sizeof(struct interface);
    return survey_add_process(survey, rank, it->host_name, it->interfaces, count, error);
}

void job_start(struct job *job)
{
    *job = (struct job){.place = launcher_join(), .survey = survey_new()};
    g_autoptr(GArray) interfaces = interfaces_of_this_host();
    job->listener = listener_start(interfaces);

    g_autoptr(GPtrArray) messages = announce(job, interfaces);
    GError *error = NULL;
    for (guint rank = 0; rank < messages->len; rank++) {
        if (!read_announcement(job->survey, rank, messages->pdata[rank], &error))
            job_fail(job, error->message);
    }
    if (!survey_check_hosts(job->survey, &error))
        job_fail(job, error->message);
    host_set_find(job->survey->names, g_get_host_name(), &job->host);
    job->measures = survey_host(job->survey, job->host)->rank == job->place.rank;
}

void job_finish(struct job *job)
{
    GError *error = NULL;
    if (!launcher_leave(for_job_size(job, STEP_LIMIT_SECONDS), &error))
        give_up(job, error->message);
    listener_stop(g_steal_pointer(&job->listener));
}

GArray *job_share_trials(struct job *job, const GArray *own)
{
    g_autoptr(GPtrArray) messages =
        exchange(job, own->data, own->len * sizeof(struct trial), STEP_LIMIT_SECONDS);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct trial));
    for (guint rank = 0; rank < messages->len; rank++) {
        gsize size;
        const void *trials = g_bytes_get_data(messages->pdata[rank], &size);
        g_array_append_vals(all, trials, size / sizeof(struct trial));
    }
    return all;
}

/* If the others failed too, the launcher might end rank 0 before it has spoken. */
void job_fail(struct job *job, const char *message)
{
    if (job->place.rank == 0)
        complain("%s", message);
    job_finish(job);
    _Exit(job->place.rank == 0 ? EXIT_TROUBLE : EXIT_SUCCESS);
}
