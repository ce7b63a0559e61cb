#include "check.h"

#include "cli.h"
#include "job/job.h"
#include "process/stop.h"
#include "setups.h"
#include "verbs.h"

#include <stdio.h>
#include <stdlib.h>

/*
 * `check`: runs a real MPI job, and says why if it fails. The ranks then talk through the launcher,
 * which works where their own transport does not. All of them take these steps together.
 */

enum {
    DEFAULT_TIMEOUT_SECONDS = 10,
    /* A rank that is stuck waits this many timeouts for others that still get on. */
    TIMEOUTS_FOR_ALL = 30,
    /* One TCP stream does not fill a faster link. */
    STREAM_MBPS_MAX = 25000,
};

static const double slow_share = 0.35;

static struct job job;

/* The ranks vote on going on wherever MPI_Init makes them wait, and the first no is the last vote.
 */
static void run_mpi(struct mpi_run *run, const ProcessValues *values, guint seconds)
{
    enum watch_event event = RUN_IS_OVER;
    if (values->outcome) {
        g_autofree char *libmpi = install_libmpi(this_install());
        mpi_run_prepare(run, libmpi);
        watch_start(run, seconds, g_strcmp0(g_getenv("PMIX_RANK"), "0") == 0);
        event = watch_next_event();
    } else {
        /* The plug-in would end the job at this fault, before the other hosts have spoken. */
        g_setenv(MCA_ENV_PREFIX INI_FILES_PARAMETER, "none", TRUE);
        run->has_ended = true;
    }
    /* Only now, since Open MPI must be the first to start PMIx, as in any job. */
    job_join(&job, EXIT_FAILURE);
    while (job_vote(&job, event == RUN_WAITS_FOR_OTHERS, TIMEOUTS_FOR_ALL * seconds))
        event = watch_next_event();
    /* A rank that was slow may have got to a fence after its own no. */
    run->is_blameless = event == RUN_WAITS_FOR_OTHERS;
    watch_last_steps(run);
}

static guint32 stated_mbps(const Outcome *outcome, const char *interface)
{
    g_autofree char *key = g_strconcat("btl_tcp_bandwidth_", interface, NULL);
    const struct setting *line = outcome_winner(outcome, key);
    line = line ? line : outcome_winner(outcome, "btl_tcp_bandwidth");
    return is_from_ini(line) ? (guint32)read_integer(line->value).bits : 0;
}

/* The interfaces (struct interface) that carry the rank's messages by TCP. */
static GArray *interfaces_in_use(const struct rank_state *rank)
{
    g_autoptr(GPtrArray) in_use = rank_tcp_interfaces(rank);
    const struct mpi_run *run = rank->run;
    bool ran_on_btl = run->stage == STAGE_DONE && strcmp(run->pml, "ob1") == 0 &&
                      g_strcmp0(run->traffic->protocol, "TCP") == 0;
    GArray *interfaces = interfaces_of_this_host();
    for (guint i = interfaces->len; i-- > 0;) {
        struct interface *interface = &g_array_index(interfaces, struct interface, i);
        if (!device_named(in_use, span_of(interface->name)))
            g_array_remove_index(interfaces, i);
        else if (ran_on_btl)
            interface->stated_mbps = stated_mbps(rank->values->outcome, interface->name);
    }
    return interfaces;
}

static GArray *plan_calls(const Survey *survey, guint host)
{
    return networks_plan_neighbours(survey, host, PEERS_MAX);
}

/* A call to another subnet was only a guess, and the way that a call takes does no harm. */
static void forgive(const Survey *survey, GArray *calls)
{
    g_autofree bool *is_reached = g_new0(bool, survey->hosts->len);
    for (guint i = 0; i < calls->len; i++) {
        struct trial *call = &g_array_index(calls, struct trial, i);
        if (call->fault == FAULT_DETOUR || call->fault == FAULT_PEER_DETOUR)
            call->fault = FAULT_NONE;
        is_reached[survey_link(survey, call->to)->host] |= !call->fault;
    }
    for (guint i = 0; i < calls->len; i++) {
        struct trial *call = &g_array_index(calls, struct trial, i);
        const struct link *to = survey_link(survey, call->to);
        bool is_guess = !same_subnet(&survey_link(survey, call->from)->interface, &to->interface);
        if (is_guess && call->fault != FAULT_PACKETS_TOO_LARGE &&
            (is_reached[to->host] || call->fault == FAULT_NO_ROUTE))
            call->fault = FAULT_NONE;
    }
}

static void add_blocked_calls(struct diagnosis *diagnosis, const GArray *failures)
{
    g_autoptr(GArray) all = sides_of_failures(job.survey, failures);
    for (guint i = 0; i < all->len; i++) {
        const struct blocked_calls *calls = &g_array_index(all, struct blocked_calls, i);
        diagnosis_add(diagnosis, WEIGHT_CAUSE,
                      calls->fault == FAULT_PACKETS_TOO_LARGE ? "mtu" : "unreachable", calls->hosts,
                      "%s", calls->text);
    }
}

static double rate_of(const Survey *survey, const GArray *network, guint member)
{
    const struct link *link = survey_link(survey, index_at(network, member));
    /* Of two hosts, one receives just what the other sends. */
    return network->len > 2 ? MIN(link->sent_mbps, link->received_mbps) : link->sent_mbps;
}

/* The share of its stated bandwidth that a member has reached. No partner can take more than its
 * own. */
static double share_reached(const Survey *survey, const GArray *network, guint member)
{
    const struct link *link = survey_link(survey, index_at(network, member));
    guint32 expected = 0;
    for (guint i = 0; expected < link->interface.stated_mbps && i < network->len; i++) {
        guint32 stated = survey_link(survey, index_at(network, i))->interface.stated_mbps;
        expected = i == member ? expected : MAX(expected, stated);
    }
    expected = MIN(MIN(expected, link->interface.stated_mbps), STREAM_MBPS_MAX);

    return expected ? MIN(rate_of(survey, network, member) / expected, 1) : 1;
}

static bool any_looks_slow(const double *shares, guint count, guint round)
{
    bool is_slow = false;
    for (guint i = 0; i < count; i++)
        is_slow |= shares[i] < slow_share;
    return is_slow && round < PAIRING_ROUNDS;
}

static bool states_bandwidth(const Survey *survey)
{
    bool states = false;
    for (guint link = 0; link < survey->links->len; link++)
        states |= survey_link(survey, link)->interface.stated_mbps > 0;
    return states;
}

static void measure_links(void)
{
    watch_show("measuring the links");
    g_autoptr(GArray) probes = job_probe(&job, networks_plan_probes);
    networks_find(job.survey, probes);
    g_autoptr(GArray) trials = trials_new();
    for (guint i = 0; i < job.survey->networks->len; i++)
        job_measure(&job, job.survey->networks->pdata[i],
                    (struct measuring){share_reached, any_looks_slow}, trials);
}

static void add_slow_links(struct diagnosis *diagnosis, const GArray *network)
{
    const Survey *survey = job.survey;
    g_autofree double *rates = g_new(double, network->len);
    for (guint i = 0; i < network->len; i++)
        rates[i] = rate_of(survey, network, i);
    merge_alike(rates, network->len, (struct likeness){1.1, 0});
    struct text_groups groups = text_groups_new();
    for (guint i = 0; i < network->len; i++) {
        const struct interface *interface = &survey_link(survey, index_at(network, i))->interface;
        if (share_reached(survey, network, i) < slow_share)
            text_groups_add(&groups,
                            g_strdup_printf("%s carries %u Mbps in the best of %d tries, where "
                                            "btl_tcp_bandwidth gives it %u Mbps",
                                            interface->name, round_figure(rates[i]), PAIRING_ROUNDS,
                                            interface->stated_mbps),
                            index_at(network, i));
    }
    for (guint i = 0; i < groups.texts->len; i++) {
        const GArray *links = text_groups_members(&groups, i);
        g_autofree char *hosts = survey_fold_hosts_of(survey, links);
        const char *place = diagnosis_text(
            diagnosis, survey_host(survey, survey_link(survey, index_at(links, 0))->host)->rank,
            "bandwidth_line");
        diagnosis_add(diagnosis, WEIGHT_FAULT, "slow-link", hosts, "%s (%s)",
                      (char *)groups.texts->pdata[i], place ? place : "an INI file");
    }
    text_groups_clear(&groups);
}

/* TCP agrees on the smaller one, so this harms only where a switch has it too. */
static void add_odd_mtus(struct diagnosis *diagnosis)
{
    const Survey *survey = job.survey;
    struct text_groups subnets = text_groups_new();
    for (guint link = 0; link < survey->links->len; link++) {
        struct ip_network subnet = subnet_of_interface(&survey_link(survey, link)->interface);
        text_groups_add(&subnets, ip_network_to_string(&subnet), link);
    }
    struct text_groups odd = text_groups_new();
    for (guint i = 0; i < subnets.texts->len; i++) {
        const GArray *links = text_groups_members(&subnets, i);
        g_autofree double *mtus = g_new(double, links->len);
        for (guint j = 0; j < links->len; j++)
            mtus[j] = survey_link(survey, index_at(links, j))->interface.mtu;
        guint usual = (guint)median(mtus, links->len);
        for (guint j = 0; j < links->len; j++) {
            const struct interface *interface = &survey_link(survey, index_at(links, j))->interface;
            if (interface->mtu != usual)
                text_groups_add(&odd,
                                g_strdup_printf("%s has an MTU of %u, where others on %s have %u",
                                                interface->name, interface->mtu,
                                                (char *)subnets.texts->pdata[i], usual),
                                index_at(links, j));
        }
    }
    for (guint i = 0; i < odd.texts->len; i++) {
        g_autofree char *hosts = survey_fold_hosts_of(survey, text_groups_members(&odd, i));
        diagnosis_add(diagnosis, WEIGHT_SUSPECT, "mtu", hosts, "%s", (char *)odd.texts->pdata[i]);
    }
    text_groups_clear(&odd);
    text_groups_clear(&subnets);
}

/* Returns the exit status. */
static int judge(const GPtrArray *records, const GArray *failures, FILE *output, bool as_json)
{
    /* Static, since it lives until the process ends. */
    static struct diagnosis *diagnosis;
    diagnosis = diagnosis_new(records);
    find_differences(diagnosis);
    add_blocked_calls(diagnosis, failures);
    add_odd_mtus(diagnosis);
    for (guint i = 0; i < job.survey->networks->len; i++)
        add_slow_links(diagnosis, job.survey->networks->pdata[i]);
    if (diagnosis->has_failed && !diagnosis->has_cause)
        explain_failure(diagnosis);
    if (records->len > PEERS_MAX)
        diagnosis_add(diagnosis, WEIGHT_NOTE, "sample", "all hosts",
                      "with more than %d ranks, each met a sample of about that many others",
                      PEERS_MAX);
    watch_show("");
    diagnosis_print(diagnosis, output, as_json);
    return json_array_size(diagnosis->faults) > 0;
}

int verb_check(const struct options *options)
{
    if (options->operand_count != 0)
        die("check takes no operands; the launcher picks the hosts");
    if (options->format > FORMAT_JSON)
        die("check has --format text and json");
    launcher_require("check");
    choose_launchers_ompi_info();
    before_dying(stop_other_ranks);
    if (!this_install()->libdir)
        die("found no Open MPI on %s; load its module, or give --ompi-info", g_get_host_name());

    static struct mpi_run run;
    g_autoptr(GPtrArray) files = ini_search_load(this_setup());
    g_autoptr(ProcessValues) values = values_of_this_rank(files, true);
    struct rank_state rank = {files, values, &run};
    FILE *output = watch_capture_output();
    run_mpi(&run, values, options->timeout ? options->timeout : DEFAULT_TIMEOUT_SECONDS);

    g_autofree char *record = rank_record(&rank);
    g_autoptr(GArray) interfaces = interfaces_in_use(&rank);
    job_survey(&job, interfaces, values->outcome, mpi_run_has_failed(&run));
    watch_show(job.has_failed_rank ? "the job has failed; probing the networks" : "");
    g_autoptr(GArray) failures =
        job.has_failed_rank ? job_find_failures(&job, plan_calls, forgive) : trials_new();
    if (!job.has_failed_rank && states_bandwidth(job.survey))
        measure_links();

    g_autoptr(GPtrArray) records = job_gather(&job, record);
    int status =
        job_speaks(&job) ? judge(records, failures, output, options->format == FORMAT_JSON) : 0;
    job_finish(&job);
    /* Not exit(): the run's thread may still be inside Open MPI, whose destructors would wait for
     * it. */
    _Exit(status);
}
