#include "measure.h"

#include "cli.h"
#include "indexes.h"
#include "job/job.h"
#include "setups.h"
#include "verbs.h"

#include <stdio.h>

/* `measure`: announce, probe, measure each network in turn, and print. All processes run this in
 * step. */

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
    if (job_speaks(job))
        print_remarks(job->survey);
    g_autofree char *message = g_strdup_printf("no network joins all hosts; cut off: %s", cut_off);
    job_fail(job, message);
}

static void find_networks(struct job *job)
{
    if (job_speaks(job))
        complain("looking for networks among %u hosts", job->survey->hosts->len);
    g_autoptr(GArray) probes = job_probe(job, networks_plan_probes);
    networks_find(job->survey, probes);
    g_autoptr(GArray) failures = job_find_failures(job, networks_plan_every_pair, NULL);
    g_autoptr(GArray) blocked = sides_of_failures(job->survey, failures);
    for (guint i = 0; job_speaks(job) && i < blocked->len; i++)
        complain("%s", g_array_index(blocked, struct blocked_calls, i).text);
    networks_drop_unreached(job->survey, failures);
    settle_networks(job);
}

static double rate_of(const Survey *survey, const GArray *network, guint member)
{
    return survey_link(survey, index_at(network, member))->sent_mbps;
}

static void measure_network(struct job *job, const GArray *network, GArray *all_trials)
{
    g_autofree char *description = survey_describe_network(job->survey, network);
    if (job_speaks(job))
        complain("measuring %s on %u hosts", description, network->len);
    job_measure(job, network, (struct measuring){rate_of, pairing_needs_round}, all_trials);
}

static void measure_networks(struct job *job)
{
    g_autoptr(GArray) trials = trials_new();
    for (guint i = 0; i < job->survey->networks->len; i++)
        measure_network(job, job->survey->networks->pdata[i], trials);
    networks_drop_stalled(job->survey, trials);
    settle_networks(job);
    networks_make_safe(job->survey);
}

static void start(struct job *job)
{
    launcher_require("measure");
    /* A broken live file is one reason to measure anew, so here it only goes without values. */
    choose_launchers_ompi_info();
    g_autoptr(GPtrArray) files = ini_search_load(this_setup());
    g_autoptr(ProcessValues) values = values_of_this_rank(files, false);
    /* PMIx may load our plug-in, which would stop at such a file. */
    g_setenv(MCA_ENV_PREFIX INI_FILES_PARAMETER, "none", TRUE);
    job_join(job, EXIT_TROUBLE);
    g_autoptr(GArray) interfaces = interfaces_of_this_host();
    job_survey(job, interfaces, values->outcome, false);
    GError *error = NULL;
    if (!survey_check_hosts(job->survey, &error))
        job_fail(job, error->message);
}

int verb_measure(const struct options *options)
{
    if (options->operand_count != 0)
        die("measure takes no operands; the launcher picks the hosts");
    struct job job;
    start(&job);
    g_autoptr(Survey) survey = job.survey;
    find_networks(&job);
    measure_networks(&job);
    job_finish(&job);

    /* Only now can nothing go wrong any more, so the file is whole or absent. */
    if (job_speaks(&job)) {
        print_remarks(survey);
        g_autofree char *ini = ini_text_of(survey);
        fputs(ini, stdout);
    }
    return 0;
}
