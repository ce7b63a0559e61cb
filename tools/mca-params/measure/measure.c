/* Announce, probe, measure each network in turn, and print. All processes run this in step. */
#include "calls.h"
#include "cli.h"
#include "host_fold.h"
#include "index_list.h"
#include "ini_text.h"
#include "job.h"
#include "networks.h"
#include "pairing.h"
#include "remarks.h"
#include "verbs.h"

#include <stdio.h>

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
