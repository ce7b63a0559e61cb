/* `measure`: the steps that all processes of one run take together. */
#include "cli.h"
#include "indexes.h"
#include "job.h"
#include "verbs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The processes of one run, which take each step together. */
struct job {
    struct place_in_job place;
    Listener *listener;
    Survey *survey;
    guint host;    /* this process's own */
    bool measures; /* it is the first process on its host */
};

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

/* Stops listening and leaves the launcher. The survey stays, for the caller to free. */
static void job_finish(struct job *job)
{
    GError *error = NULL;
    if (!launcher_leave(for_job_size(job, STEP_LIMIT_SECONDS), &error))
        give_up(job, error->message);
    listener_stop(g_steal_pointer(&job->listener));
}

/*
 * For trouble that every process sees alike: rank 0 alone reports it and fails. If the others
 * failed too, the launcher might end rank 0 before it has spoken.
 */
static _Noreturn void job_fail(struct job *job, const char *message)
{
    if (job->place.rank == 0)
        complain("%s", message);
    job_finish(job);
    _Exit(job->place.rank == 0 ? EXIT_TROUBLE : EXIT_SUCCESS);
}

static void job_start(struct job *job)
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

/* Returns all processes' trials. If a process is lost, this says which and ends the job. */
static GArray *job_share_trials(struct job *job, const GArray *own)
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

/* Announce, probe, measure each network in turn, and print. All processes run this in step. */

static bool speaks(const struct job *job)
{
    return job->place.rank == 0;
}

static GArray *trials_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct trial));
}

static void print_remarks(const Survey *survey)
{
    g_autoptr(GPtrArray) lines = remarks_on(survey);
    for (guint i = 0; i < lines->len; i++)
        complain("%s", (char *)lines->pdata[i]);
}

static char *hosts_off_the_widest_network(const Survey *survey)
{
    const GArray *widest = survey->networks->len ? survey->networks->pdata[0] : NULL;
    g_autoptr(GArray) hosts = index_list_new();
    for (guint host = 0, next = 0; host < survey->hosts->len; host++) {
        if (widest && next < widest->len &&
            survey_link(survey, index_at(widest, next))->host == host)
            next++;
        else
            g_array_append_val(hosts, host);
    }
    return host_fold(survey->names, hosts);
}

/* No file could make a job run on hosts that have no network in common. */
static void settle_networks(struct job *job)
{
    networks_nest(job->survey);
    g_autofree char *cut_off = hosts_off_the_widest_network(job->survey);
    if (!*cut_off)
        return;
    if (speaks(job))
        print_remarks(job->survey);
    g_autofree char *message = g_strdup_printf("no network joins all hosts; cut off: %s", cut_off);
    job_fail(job, message);
}

static void find_networks(struct job *job)
{
    if (speaks(job))
        complain("looking for networks among %u hosts", job->survey->hosts->len);
    g_autoptr(GArray) own =
        job->measures ? networks_plan_probes(job->survey, job->host) : trials_new();
    calls_probe(job->survey, own);
    g_autoptr(GArray) probes = job_share_trials(job, own);
    networks_find(job->survey, probes);
    settle_networks(job);
}

/* Of each pair, the earlier member calls. Returns the trials of all pairs. */
static GArray *run_round(struct job *job, const GArray *network, const struct partners *members,
                         guint round)
{
    g_autoptr(GArray) own = trials_new();
    for (guint i = 0; job->measures && i < network->len; i++) {
        guint link = index_at(network, i);
        guint partner = members[i].in_round[round];
        if (partner <= i || survey_link(job->survey, link)->host != job->host)
            continue;
        struct trial trial = calls_measure(job->survey, link, index_at(network, partner));
        g_array_append_val(own, trial);
    }
    return job_share_trials(job, own);
}

static void measure_network(struct job *job, const GArray *network, GArray *all_trials)
{
    g_autofree char *description = survey_describe_network(job->survey, network);
    if (speaks(job))
        complain("measuring %s on %u hosts", description, network->len);
    g_autofree struct partners *members = g_new0(struct partners, network->len);
    g_autofree double *rates = g_new0(double, network->len);
    for (guint round = 0; pairing_needs_round(rates, network->len, round); round++) {
        pairing_plan_round(members, rates, network->len, round);
        g_autoptr(GArray) trials = run_round(job, network, members, round);
        survey_add_figures(job->survey, trials);
        g_array_append_vals(all_trials, trials->data, trials->len);
        for (guint i = 0; i < network->len; i++)
            rates[i] = survey_link(job->survey, index_at(network, i))->sent_mbps;
    }
}

static void measure_networks(struct job *job)
{
    g_autoptr(GArray) trials = trials_new();
    for (guint i = 0; i < job->survey->networks->len; i++)
        measure_network(job, job->survey->networks->pdata[i], trials);
    networks_drop_stalled(job->survey, trials);
    settle_networks(job);
}

int verb_measure(const struct options *options)
{
    if (options->operand_count != 0)
        die("measure takes no operands; the launcher picks the hosts");
    struct job job;
    job_start(&job);
    g_autoptr(Survey) survey = job.survey;
    find_networks(&job);
    measure_networks(&job);
    job_finish(&job);

    /* Only now can nothing go wrong any more, so the file is whole or absent. */
    if (speaks(&job)) {
        print_remarks(survey);
        g_autofree char *ini = ini_text_of(survey);
        fputs(ini, stdout);
    }
    return 0;
}
