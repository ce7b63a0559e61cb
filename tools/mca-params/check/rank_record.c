/* All that one rank knows of its run, its values and its host, for rank 0 to compare. */
#include "base/text.h"
#include "check.h"
#include "cli.h"
#include "handoff/journal.h"
#include "host/pick.h"
#include "host/probe.h"
#include "host/rdma.h"
#include "ompi/device_list.h"
#include "ompi/tcp_pairs.h"
#include "ompi/values.h"
#include "setups.h"
#include "status.h"
#include "transports.h"

#include <sys/mman.h>
#include <sys/stat.h>

struct recorder {
    const struct rank_state *rank;
    const Outcome *outcome;
    Hardware *hardware;
    json_t *record;
};

static void put_text(const struct recorder *recorder, const char *field, const char *text)
{
    if (text)
        json_object_set_new(recorder->record, field, json_text(text));
}

G_GNUC_PRINTF(4, 5)
static void find(const struct recorder *recorder, enum weight weight, const char *kind,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(recorder->record, "findings"),
                          json_pack("[i s o]", weight, kind, json_text(message)));
}

/* "key = value (FILE:LINE)", or NULL for NULL. */
static char *cite(const struct setting *line)
{
    g_autofree char *place = line ? place_of_assignment(line->assignment) : NULL;
    return line ? g_strdup_printf("%s = %s (%s)", line->key, EXCERPT_STR(line->value), place)
                : NULL;
}

static const char *value_in(const Outcome *outcome, const char *key)
{
    const struct setting *winner = outcome_winner(outcome, key);
    return winner ? winner->value : NULL;
}

/* Before MPI_Init has chosen, only the settings tell. */
static bool uses_pml(const struct rank_state *rank, const char *name)
{
    const char *chosen = value_in(rank->values->outcome, "pml");
    if (rank->run->stage > STAGE_INIT)
        return strcmp(rank->run->pml, name) == 0;
    return strcmp(name, "ob1") == 0 ? selection_allows(chosen, name) : g_strcmp0(chosen, name) == 0;
}

static guint ucx_transports(const Outcome *outcome)
{
    const char *list = value_in(outcome, "env.UCX_TLS");
    guint allowed;
    return list && transports_read(LIST_UCX_TLS, list, &allowed) ? allowed : UCX_ALL;
}

/* The ports that UCX takes if it runs. */
static GPtrArray *ucx_ports(const Outcome *outcome, const Hardware *hardware)
{
    return ucx_transports(outcome) & UCX_RDMA
               ? ports_in_use(hardware, UCX_DEVICES, outcome_winner(outcome, UCX_DEVICES))
               : g_ptr_array_new();
}

GPtrArray *rank_tcp_interfaces(const struct rank_state *rank)
{
    const Outcome *outcome = rank->values->outcome;
    const Hardware *hardware = hardware_fetch(this_host(NULL).hardware, FETCH_DEVICES);
    if (outcome && uses_pml(rank, "ob1") && selection_allows(value_in(outcome, "btl"), "tcp"))
        return tcp_interfaces_in_use(hardware, value_in(outcome, TCP_INCLUDE_LIST),
                                     value_in(outcome, TCP_EXCLUDE_LIST));

    GPtrArray *interfaces = g_ptr_array_new();
    g_autoptr(GPtrArray) ports =
        outcome && uses_pml(rank, "ucx") ? ucx_ports(outcome, hardware) : NULL;
    if (!ports || ports->len > 0 || !(ucx_transports(outcome) & UCX_TCP))
        return interfaces;
    const char *devices = value_in(outcome, UCX_DEVICES);
    struct device_list list;
    device_list_open(&list, UCX_DEVICES, span_of(devices ? devices : "all"));
    for (guint i = 0; i < hardware->interfaces->len; i++) {
        const struct host_address *address = device_ipv4_address(hardware->interfaces->pdata[i]);
        if (address && !address->is_loopback && device_is_up(hardware->interfaces->pdata[i]) &&
            device_list_admits(list, address))
            g_ptr_array_add(interfaces, hardware->interfaces->pdata[i]);
    }
    return interfaces;
}

static void record_run(const struct recorder *recorder)
{
    const struct mpi_run *run = recorder->rank->run;
    enum stage stage = run->stage;
    json_t *unfinished = json_array();
    json_t *wrong = json_array();
    for (guint i = 0; stage > STAGE_INIT && i < run->peer_count; i++) {
        if (!run->peers[i].is_done || run->peers[i].sent_wrong_data)
            json_array_append_new(run->peers[i].is_done ? wrong : unfinished,
                                  json_integer(run->peers[i].rank));
    }
    json_object_set_new(recorder->record, "unfinished", unfinished);
    json_object_set_new(recorder->record, "wrong", wrong);
    json_object_set_new(recorder->record, "failed", json_boolean(mpi_run_has_failed(run)));
    if (run->has_wrong_sum)
        find(recorder, WEIGHT_CAUSE, "wrong-data", "a collective gives a wrong sum");
    if (stage == STAGE_DONE || run->is_blameless)
        return;
    g_autofree char *state =
        g_strconcat(run->has_ended ? "stops " : "hangs ", stage_name(stage), NULL);
    g_autofree char *said = watch_captured_text();
    put_text(recorder, run->has_ended ? "stops" : "hangs", state);
    put_text(recorder, "said", *said ? said : NULL);
}

static void record_traffic(const struct recorder *recorder)
{
    const struct mpi_run *run = recorder->rank->run;
    if (run->stage < STAGE_COLLECTIVE)
        return;
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < run->traffic->devices->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               (char *)run->traffic->devices->pdata[i]);
    g_autofree char *devices = g_string_free(names, FALSE);
    g_autofree char *transport = g_strconcat(run->pml, run->traffic->protocol ? " over " : NULL,
                                             run->traffic->protocol, NULL);
    put_text(recorder, "devices", *devices ? devices : NULL);
    put_text(recorder, "transport", transport);
}

static void record_files(const struct recorder *recorder)
{
    json_t *sums = json_object();
    json_int_t newest = 0;
    for (guint i = 0; i < recorder->rank->files->len; i++) {
        const File *file = recorder->rank->files->pdata[i];
        g_autofree char *sum = checksum_of(file);
        g_autofree char *name = g_filename_display_basename(file->name);
        struct stat status;
        /* The user's file has the same name as the site's. */
        g_autofree char *both =
            g_strconcat(sum ? sum : "", json_string_value(json_object_get(sums, name)), NULL);
        json_object_set_new(sums, name, json_string(both));
        newest = stat(file->name, &status) == 0 ? MAX(newest, status.st_mtime) : newest;
    }
    json_object_set_new(recorder->record, "files", sums);
    json_object_set_new(recorder->record, "changed", json_integer(newest));
    g_autoptr(Environment) environment = environment_capture();
    if (recorder->rank->files->len && !mpi_run_has_plugin(recorder->rank->run) &&
        !journal_has_export(environment))
        find(recorder, WEIGHT_FAULT, "missing-plugin",
             "Open MPI does not load the plug-in, so its ranks run without the INI files");
}

static void record_values(const struct recorder *recorder)
{
    json_t *shared = json_object();
    for (guint i = 0; i < recorder->outcome->decisions->len; i++) {
        const struct decision *decision = recorder->outcome->decisions->pdata[i];
        const struct setting *winner = decision->winner;
        const struct setting *line = decision_ini_line(decision);
        g_autofree char *in_force = cite(winner);
        g_autofree char *place =
            is_from_ini(winner) ? place_of_assignment(winner->assignment) : NULL;
        if (g_str_has_prefix(decision->name, "btl_tcp_bandwidth"))
            put_text(recorder, "bandwidth_line", place);
        if (winner && is_shared_by_the_job(decision->name, recorder->outcome->release))
            json_object_set_new(shared, decision->name,
                                json_pack("[o o]", json_text(winner->value), json_text(in_force)));
        if (!winner || !line || level_of(winner->assignment) <= LEVEL_EXPORTED ||
            strcmp(winner->value, line->value) == 0)
            continue;
        const char *name = param_key_env_name(winner->key);
        g_autofree char *variable =
            g_strdup_printf("the variable %s%s=%s", name ? "" : MCA_ENV_PREFIX,
                            name ? name : winner->key, EXCERPT_STR(winner->value));
        g_autofree char *loser = cite(line);
        /* The ranks run, so the launcher's values have served. */
        bool is_harmless = only_daemons_read(decision->name, recorder->outcome->release);
        find(recorder, is_harmless ? WEIGHT_NOTE : WEIGHT_SUSPECT, "override", "%s overrides %s",
             winner->file ? in_force : variable, loser);
    }
    json_object_set_new(recorder->record, "shared", shared);
}

/* NULL unless the host has RDMA ports, and none of them is active. */
static char *describe_dead_ports(const Hardware *hardware)
{
    g_autoptr(GString) text = g_string_new("no RDMA port is active");
    for (guint i = 0; i < hardware->ports->len; i++) {
        const struct device *port = hardware->ports->pdata[i];
        if (device_is_up(port))
            return NULL;
        g_string_append_printf(text, "%s %s is %s", i ? "," : ":", port->name, port->state);
    }
    return hardware->ports->len ? g_strdup(text->str) : NULL;
}

static void find_dead_devices(const struct recorder *recorder, const GPtrArray *interfaces)
{
    g_autoptr(GArray) problems = problems_new();
    check_interfaces(&(struct status){.problems = problems}, recorder->outcome);
    bool has_dead_one = false;
    for (guint i = 0; i < problems->len; i++) {
        const struct problem *problem = &g_array_index(problems, struct problem, i);
        bool is_dead = problem->kind == PROBLEM_DEAD_DEVICE;
        find(recorder, is_dead ? WEIGHT_CAUSE : WEIGHT_FAULT,
             is_dead ? "dead-device" : "missing-interface", "%s", problem->message);
        has_dead_one |= is_dead;
    }
    const struct mpi_run *run = recorder->rank->run;
    g_autofree char *ports = describe_dead_ports(recorder->hardware);
    if (ports && !has_dead_one && mpi_run_has_failed(run) && uses_pml(recorder->rank, "ucx") &&
        (ucx_transports(recorder->outcome) & UCX_RDMA))
        find(recorder, WEIGHT_CAUSE, "dead-device", "%s", ports);
    for (guint i = 0; !has_dead_one && i < interfaces->len; i++) {
        const struct device *interface = interfaces->pdata[i];
        if (!device_is_up(interface))
            find(recorder, WEIGHT_SUSPECT, "dead-device",
                 "the TCP BTL uses %s, which has no carrier", interface->name);
    }
}

/* `pick` goes round it, so the job runs, and only crawls. A port without a cable may be a spare. */
static void find_unplugged(const struct recorder *recorder, const char *key)
{
    const struct setting *line = outcome_winner(recorder->outcome, key);
    if (!is_from_ini(line) || !(line->assignment->prefixes & PREFIX_PICK) ||
        !line->assignment->on_host)
        return;
    g_autoptr(GPtrArray) unplugged =
        pick_unplugged_interfaces(line->assignment->on_host->written, recorder->hardware);
    g_autofree char *place = place_of_assignment(line->assignment);
    for (guint i = 0; i < unplugged->len; i++)
        find(recorder, WEIGHT_FAULT, "dead-device",
             "%s: pick passes over %s, which has no carrier, so jobs run without it", place,
             ((const struct device *)unplugged->pdata[i])->name);
}

static void append_network(GString *networks, GString *devices, const char *name,
                           const struct device *interface, const char *otherwise)
{
    const struct host_address *address = interface ? device_ipv4_address(interface) : NULL;
    struct ip_network subnet =
        address ? ip_network_of(&address->ip, address->ip.prefix) : (struct ip_network){0};
    g_autofree char *text = address ? ip_network_to_string(&subnet) : g_strdup(otherwise);
    g_string_append_printf(networks, "%s%s", networks->len ? ", " : "", text);
    g_string_append_printf(devices, "%s%s on %s", devices->len ? ", " : "", name, text);
}

/* The networks of the devices in use, in their order, and the line that has chosen those. */
static void record_rails(const struct recorder *recorder, const GPtrArray *interfaces,
                         const GPtrArray *ports)
{
    g_autoptr(GString) networks = g_string_new(NULL);
    g_autoptr(GString) devices = g_string_new(NULL);
    bool is_ucx = uses_pml(recorder->rank, "ucx");
    for (guint i = 0; i < interfaces->len; i++) {
        const struct device *interface = interfaces->pdata[i];
        append_network(networks, devices, interface->name, interface, "");
    }
    for (guint i = 0; is_ucx && i < ports->len; i++) {
        struct device *port = device_fetch(recorder->hardware, ports->pdata[i], DETAIL_INTERFACES);
        append_network(networks, devices, port->name,
                       is_roce(port) ? port_interface(recorder->hardware, port) : NULL,
                       port->link_layer);
    }
    const struct setting *line =
        outcome_winner(recorder->outcome, is_ucx ? UCX_DEVICES : TCP_INCLUDE_LIST);
    g_autofree char *choice =
        cite(line || is_ucx ? line : outcome_winner(recorder->outcome, TCP_EXCLUDE_LIST));
    g_string_append_printf(devices, ", by %s", choice ? choice : "default");
    put_text(recorder, "networks", networks->len ? networks->str : NULL);
    put_text(recorder, "rails", devices->str);
}

static void record_tcp_links(const struct recorder *recorder, const GPtrArray *interfaces)
{
    json_t *links = json_array();
    for (guint i = 0; uses_pml(recorder->rank, "ob1") && i < interfaces->len; i++) {
        const struct device *interface = interfaces->pdata[i];
        const struct ip_network *address = &device_ipv4_address(interface)->ip;
        guint order = 0;

        g_ptr_array_find(recorder->hardware->interfaces, interface, &order);

        json_array_append_new(links,
                              json_pack("[I i i]", (json_int_t)tcp_network_of(address), order,
                                        tcp_traits_of_interface(recorder->hardware, interface)));
    }
    json_object_set_new(recorder->record, "tcp_links", links);
}

static void record_gids(const struct recorder *recorder, const GPtrArray *ports)
{
    const struct setting *line = outcome_winner(recorder->outcome, UCX_GID_INDEX);
    struct integer_reading index = read_integer(line ? line->value : "");
    g_autofree char *choice = cite(line);
    for (guint i = 0; index.has_digits && i < ports->len; i++) {
        const struct device *port = device_fetch(recorder->hardware, ports->pdata[i], DETAIL_GIDS);
        const struct gid *gid = gid_at(port, index.bits);
        if (!gid)
            find(recorder, WEIGHT_CAUSE, "gid", "%s has no GID in the slot of %s", port->name,
                 choice);
        else if (is_roce(port))
            put_text(recorder, "gid", gid_kind_name(gid_kind(gid)));
    }
    put_text(recorder, "gid_line", choice);
}

/* Root may lock more than its limit, so this tries. Pages that nobody may touch take no memory. */
static void find_low_memlock(const struct recorder *recorder)
{
    g_autofree char *said = watch_captured_text();
    bool was_refused = mpi_run_has_failed(recorder->rank->run) &&
                       (strstr(said, "locked memory") || strstr(said, "ibv_reg_mr") ||
                        strstr(said, "ibv_create_"));
    void *pages =
        mmap(NULL, MEMLOCK_MIN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
    if (pages != MAP_FAILED)
        munmap(pages, MEMLOCK_MIN);
    else if (hardware_fetch(recorder->hardware, FETCH_MACHINE)->memlock < MEMLOCK_MIN)
        find(recorder, was_refused ? WEIGHT_CAUSE : WEIGHT_SUSPECT, "memlock",
             "the memlock limit is %" G_GUINT64_FORMAT
             " KiB, too little for a job over RDMA; " MEMLOCK_REMEDY,
             recorder->hardware->memlock / 1024);
}

static bool names_a_port(const struct setting *devices)
{
    struct device_list list;
    device_list_open(&list, UCX_DEVICES, span_of(devices->value));
    for (struct device_item item;
         !(list.traits & LIST_EXCLUDES) && device_list_next(&list, &item);) {
        if (device_item_is_rdma(&list, &item))
            return true;
    }
    return false;
}

/* An INI line that was written for RDMA, whether it has won or lost; or NULL. */
static const struct setting *line_for_rdma(const struct recorder *recorder)
{
    const struct setting *for_ucx = NULL;
    for (guint i = 0; i < recorder->outcome->decisions->len; i++) {
        const struct decision *decision = recorder->outcome->decisions->pdata[i];
        const struct setting *line = decision_ini_line(decision);
        guint allowed = 0;
        if (!line)
            continue;
        if (strcmp(decision->name, UCX_DEVICES) == 0)
            return names_a_port(line) ? line : NULL;
        if (strcmp(decision->name, "env.UCX_TLS") == 0 &&
            transports_read(LIST_UCX_TLS, line->value, &allowed) && !(allowed & UCX_RDMA))
            return NULL;
        bool has_ports = recorder->hardware->ports->len > 0;
        bool is_for_ucx = allowed || g_str_has_prefix(decision->name, "env.UCX_IB_") ||
                          (strcmp(decision->name, "pml") == 0 && strcmp(line->value, "ucx") == 0);
        for_ucx = is_for_ucx && has_ports ? line : for_ucx;
    }
    return for_ucx;
}

static char *why_not_rdma(const struct recorder *recorder, const GPtrArray *ports)
{
    const Outcome *outcome = recorder->outcome;
    const struct setting *cause = NULL;
    if (!selection_allows(value_in(outcome, "pml"), "ucx"))
        cause = outcome_winner(outcome, "pml");
    else if (!(ucx_transports(outcome) & UCX_RDMA))
        cause = outcome_winner(outcome, "env.UCX_TLS");
    else if (ports->len == 0)
        cause = outcome_winner(outcome, UCX_DEVICES);
    g_autofree char *line = cite(cause);
    if (line)
        return g_strconcat(line, " leaves it no RDMA", NULL);
    char *dead = describe_dead_ports(recorder->hardware);
    if (dead || ports->len == 0)
        return dead ? dead : g_strdup("the host has no RDMA port");
    if (uses_pml(recorder->rank, "ucx"))
        return g_strdup("UCX reaches some peers only by TCP");
    return g_strdup(g_strcmp0(value_in(outcome, "opal_common_ucx_devices"), "any") == 0
                        ? "UCX has not started on every host"
                        : "Open MPI takes UCX only where it starts and has a card with an mlx "
                          "driver; for others, set pml_ucx_devices = any and pml_ucx_tls = any");
}

static void find_unused_rdma(const struct recorder *recorder, const GPtrArray *ports)
{
    const struct mpi_run *run = recorder->rank->run;
    if (run->stage < STAGE_COLLECTIVE || !run->traffic->protocol)
        return;
    const struct setting *line = line_for_rdma(recorder);
    g_autofree char *wish = cite(line);
    if (strcmp(run->traffic->protocol, "TCP") != 0) {
        if (line && strcmp(run->pml, "ucx") != 0)
            find(recorder, WEIGHT_NOTE, "runs-without-ucx",
                 "the job runs without UCX, so %s has no effect on it", wish);
        return;
    }
    /* A site that leaves UCX out has chosen TCP, unless it also names ports for UCX. */
    const struct setting *pml = outcome_winner(recorder->outcome, "pml");
    if ((is_from_ini(pml) && !selection_allows(pml->value, "ucx") &&
         !(line && strcmp(line->key, UCX_DEVICES) == 0)) ||
        (!line && ports->len == 0))
        return;
    g_autofree char *cause = why_not_rdma(recorder, ports);
    find(recorder, line ? WEIGHT_CAUSE : WEIGHT_NOTE, "runs-over-tcp",
         "the job runs over TCP, though %s %s: %s",
         line ? wish : ((const struct device *)ports->pdata[0])->name,
         line ? "is meant for RDMA" : "is active", cause);
    if (line)
        json_object_set_new(recorder->record, "failed", json_true());
}

static void record_host(const struct recorder *recorder)
{
    g_autoptr(GPtrArray) interfaces = rank_tcp_interfaces(recorder->rank);
    g_autoptr(GPtrArray) ports = ucx_ports(recorder->outcome, recorder->hardware);
    record_values(recorder);
    find_dead_devices(recorder, interfaces);
    find_unplugged(recorder, uses_pml(recorder->rank, "ucx") ? UCX_DEVICES : TCP_INCLUDE_LIST);
    record_rails(recorder, interfaces, ports);
    record_tcp_links(recorder, interfaces);
    find_unused_rdma(recorder, ports);
    if (ports->len == 0 || !selection_allows(value_in(recorder->outcome, "pml"), "ucx"))
        return;
    record_gids(recorder, ports);
    find_low_memlock(recorder);
}

char *rank_record(const struct rank_state *rank)
{
    struct recorder recorder = {rank, rank->values->outcome, this_host(NULL).hardware,
                                json_pack("{s[]}", "findings")};
    put_text(&recorder, "host", g_get_host_name());
    put_text(&recorder, "open_mpi", this_build()->version);
    record_run(&recorder);
    record_traffic(&recorder);
    record_files(&recorder);
    if (recorder.outcome) {
        record_host(&recorder);
    } else {
        g_autofree char *fault = diagnostic_to_string(resolution_fault(rank->values->resolution));
        find(&recorder, WEIGHT_CAUSE, "bad-file", "ranks stop at %s", fault);
    }
    char *text = json_dumps(recorder.record, JSON_COMPACT);
    json_decref(recorder.record);
    return text;
}
