/* The steps that all processes of `measure` or `check` take together. */
#include "job.h"

#include "cli.h"
#include "host/host.h"
#include "indexes.h"

#include <limits.h>
#include <netinet/in.h>

enum {
    /* Change it with anything that travels. It also reads differently in the other byte order. */
    PROTOCOL = 0x6d637002,
    START_LIMIT_SECONDS = 30,
    STEP_LIMIT_SECONDS = 3 * SILENCE_MS / 1000,
    RANKS_FOR_A_SECOND_MORE = 100,
    RANKS_FOR_A_SECOND_OF_PROBES = 25,
    /* Time for a lower rank to call the roll and end the job. */
    DEFERENCE_SECONDS = 2 * SILENCE_MS / 1000,
};

struct announcement {
    guint32 protocol;
    guint8 acts_for_host;
    guint8 has_failed;
    char host_name[HOST_NAME_MAX + 4];
    struct interface interfaces[];
};

/* Calls that the routing table rules out cost nothing. */
static GArray *plan_roll_call(const struct job *job)
{
    const Survey *survey = job->survey;
    const struct host *own = survey_host(survey, job->host);
    GArray *calls = trials_new();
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
    calls_probe(survey, calls, SMALL_PACKETS);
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

static GPtrArray *announce(const struct job *job, const GArray *interfaces, bool has_failed)
{
    struct announcement head = {
        .protocol = PROTOCOL, .acts_for_host = job->acts_for_host, .has_failed = has_failed};
    g_strlcpy(head.host_name, g_get_host_name(), sizeof head.host_name);
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_byte_array_append(message, (const guint8 *)&head, sizeof head);
    g_byte_array_append(message, (const guint8 *)interfaces->data,
                        interfaces->len * sizeof(struct interface));
    return exchange(job, message->data, message->len, START_LIMIT_SECONDS);
}

static bool read_announcement(struct job *job, guint rank, GBytes *message, GError **error)
{
    gsize size;
    const struct announcement *it = g_bytes_get_data(message, &size);
    if (size < sizeof *it || it->protocol != PROTOCOL)
        return fail(error, "the hosts run different versions of mca-params");
    guint count = (size - sizeof *it) / sizeof(struct interface);
    job->has_failed_rank |= it->has_failed;
    return !it->acts_for_host ||
           survey_add_process(job->survey, rank, it->host_name, it->interfaces, count, error);
}

void job_finish(struct job *job)
{
    GError *error = NULL;
    if (!launcher_leave(for_job_size(job, STEP_LIMIT_SECONDS), &error))
        give_up(job, error->message);
    listener_stop(g_steal_pointer(&job->listener));
}

/* Rank 0 alone fails. If the others did too, the launcher might end it before it has spoken. */
void job_fail(struct job *job, const char *message)
{
    if (job->place.rank == 0)
        complain("%s", message);
    job_finish(job);
    _Exit(job->place.rank == 0 ? EXIT_TROUBLE : EXIT_SUCCESS);
}

void job_join(struct job *job, int trouble)
{
    *job = (struct job){.place = launcher_join(trouble),
                        .survey = survey_new(),
                        .acts_for_host = g_ascii_strtoull(own_local_rank(), NULL, 10) == 0};
}

bool job_vote(const struct job *job, bool says_yes, guint seconds)
{
    g_autoptr(GPtrArray) votes = exchange(job, "y", says_yes, seconds);
    for (guint rank = 0; rank < votes->len; rank++)
        says_yes &= g_bytes_get_size(votes->pdata[rank]) > 0;
    return says_yes;
}

GPtrArray *job_gather(const struct job *job, const char *text)
{
    GError *error = NULL;
    GPtrArray *messages =
        launcher_gather(text, strlen(text), for_job_size(job, START_LIMIT_SECONDS), &error);
    if (!messages)
        give_up(job, error->message);
    return messages;
}

/* A site that chooses these ports has a firewall that passes no others. */
static struct port_range ports_of_tcp_btl(const Outcome *outcome)
{
    const struct setting *lowest = outcome ? outcome_winner(outcome, "btl_tcp_port_min_v4") : NULL;
    const struct setting *range = outcome ? outcome_winner(outcome, "btl_tcp_port_range_v4") : NULL;
    if (!lowest && !range)
        return (struct port_range){0};
    guint64 first = lowest ? MIN(read_integer(lowest->value).bits, G_MAXUINT16) : IPPORT_RESERVED;
    guint64 count = range ? CLAMP(read_integer(range->value).bits, 1, G_MAXUINT16) : G_MAXUINT16;
    return (struct port_range){.first = (long)first,
                               .last = (long)MIN(first + count - 1, G_MAXUINT16)};
}

void job_survey(struct job *job, GArray *interfaces, const Outcome *outcome, bool has_failed)
{
    if (!job->acts_for_host)
        g_array_set_size(interfaces, 0);
    job->listener = listener_start(interfaces, ports_of_tcp_btl(outcome));
    g_autoptr(GPtrArray) messages = announce(job, interfaces, has_failed);
    GError *error = NULL;
    for (guint rank = 0; rank < messages->len; rank++) {
        if (!read_announcement(job, rank, messages->pdata[rank], &error))
            job_fail(job, error->message);
    }
    job->acts_for_host = host_set_find(job->survey->names, g_get_host_name(), &job->host) &&
                         survey_host(job->survey, job->host)->rank == job->place.rank;
}

/* Returns all processes' trials. */
static GArray *job_share_trials(struct job *job, const GArray *own)
{
    g_autoptr(GPtrArray) messages =
        exchange(job, own->data, own->len * sizeof(struct trial),
                 STEP_LIMIT_SECONDS + job->place.size / RANKS_FOR_A_SECOND_OF_PROBES);
    GArray *all = trials_new();
    for (guint rank = 0; rank < messages->len; rank++) {
        gsize size;
        const void *trials = g_bytes_get_data(messages->pdata[rank], &size);
        g_array_append_vals(all, trials, size / sizeof(struct trial));
    }
    return all;
}

GArray *job_probe(struct job *job, GArray *(*plan)(const Survey *survey, guint host))
{
    g_autoptr(GArray) own = job->acts_for_host ? plan(job->survey, job->host) : trials_new();
    calls_probe(job->survey, own, SMALL_PACKETS);
    return job_share_trials(job, own);
}

GArray *job_find_failures(struct job *job, GArray *(*plan)(const Survey *survey, guint host),
                          void (*filter)(const Survey *survey, GArray *calls))
{
    g_autoptr(GArray) own = job->acts_for_host ? plan(job->survey, job->host) : trials_new();
    calls_probe(job->survey, own, FULL_PACKETS);
    if (filter)
        filter(job->survey, own);
    for (guint i = own->len; i-- > 0;) {
        if (!g_array_index(own, struct trial, i).fault)
            g_array_remove_index_fast(own, i);
    }
    return job_share_trials(job, own);
}

/* Of each pair, the earlier member calls. Returns the trials of all pairs. */
static GArray *run_round(struct job *job, const GArray *network, const struct partners *members,
                         guint round)
{
    g_autoptr(GArray) own = trials_new();
    for (guint i = 0; job->acts_for_host && i < network->len; i++) {
        guint link = index_at(network, i);
        guint partner = members[i].in_round[round];
        if (partner <= i || survey_link(job->survey, link)->host != job->host)
            continue;
        struct trial trial = calls_measure(job->survey, link, index_at(network, partner));
        g_array_append_val(own, trial);
    }
    return job_share_trials(job, own);
}

void job_measure(struct job *job, const GArray *network, struct measuring how, GArray *trials)
{
    g_autofree struct partners *members = g_new0(struct partners, network->len);
    g_autofree double *merits = g_new0(double, network->len);
    for (guint round = 0; how.needs_round(merits, network->len, round); round++) {
        pairing_plan_round(members, merits, network->len, round);
        g_autoptr(GArray) latest = run_round(job, network, members, round);
        survey_add_figures(job->survey, latest);
        g_array_append_vals(trials, latest->data, latest->len);
        for (guint i = 0; i < network->len; i++)
            merits[i] = how.merit(job->survey, network, i);
    }
}
