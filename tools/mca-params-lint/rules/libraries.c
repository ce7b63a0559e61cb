/* Checks what UCX, libfabric and NCCL are left to use, and which settings they ignore. */
#include "base/text.h"
#include "checks.h"
#include "ompi/values.h"
#include "transports.h"

static const struct choice_key {
    const char *name;
    enum transport_list list;
    const char *what;
} choice_keys[] = {
    {"env.UCX_TLS", LIST_UCX_TLS, "transport of UCX"},
    {"opal_common_ucx_tls", LIST_PML_UCX_TLS, "full name of a transport of UCX"},
    {"env.FI_PROVIDER", LIST_FI_PROVIDER, "provider of libfabric"},
    {"opal_common_ofi_provider_include", LIST_PROVIDER_INCLUDE, "provider of libfabric"},
    {"opal_common_ofi_provider_exclude", LIST_PROVIDER_EXCLUDE, "provider of libfabric"},
};

/* What is wrong with an item whatever its name, or NULL. */
static const char *fault_of_form(enum transport_list list, struct span item)
{
    bool is_ucx = list == LIST_UCX_TLS || list == LIST_PML_UCX_TLS;
    if (span_find(item, '^'))
        return list == LIST_PROVIDER_INCLUDE || list == LIST_PROVIDER_EXCLUDE
                   ? "this list takes no '^'"
                   : "a '^' may only lead the whole list";
    if (span_find(item, ' ') || (is_ucx && span_find(item, ';')))
        return "separate the names with commas";
    return span_find(item, '*') ? "there are no wildcards here" : NULL;
}

const struct rule RULE_TRANSPORT_LIST = {
    "transport-list",
    SEVERITY_ERROR,
    0,
    "a bad list of UCX transports or libfabric providers",
    "Only commas part the names, and one '^' may lead UCX_TLS or FI_PROVIDER. A blank beside a "
    "comma is part of the name; --fix removes it. A near miss of a known name is a warning.",
};

/* New transports and providers keep coming, so only a near miss of a known one is reported. */
static void check_item(Lint *lint, const Assignment *assignment, const struct choice_key *key,
                       struct span item)
{
    const char *fault = fault_of_form(key->list, item);
    if (!fault && (span_is_empty(item) || transports_know(key->list, item)))
        return;
    const char *layer = span_find(item, ';');
    g_autoptr(GPtrArray) names = transports_names(key->list);
    const char *meant =
        lint_suggest(lint, (struct span){item.start, layer ? layer : item.end}, names);
    bool is_alias = key->list == LIST_PML_UCX_TLS && transports_know(LIST_UCX_TLS, item);
    if (!fault && !meant && !is_alias)
        return;
    struct finding *finding = findings_add(&lint->findings, &RULE_TRANSPORT_LIST,
                                           lint_at_part(lint, at_value(assignment), item),
                                           "'%s' is no %s", EXCERPT(item), key->what);
    finding->severity = fault ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (fault || is_alias)
        finding_hint(finding, "%s", fault ? fault : "write 'any', or names such as rc_verbs");
    else
        finding_suggest(finding, meant);
}

static void check_items(Lint *lint, const Assignment *assignment, const struct choice_key *key)
{
    struct span rest = span_trim(lint_text(lint, at_value(assignment)));
    check_blanks(lint, assignment, &RULE_TRANSPORT_LIST);
    if (span_is_empty(rest) && key->list == LIST_UCX_TLS)
        finding_hint(findings_add(&lint->findings, &RULE_TRANSPORT_LIST, at_key(assignment),
                                  "UCX refuses an empty list of transports"),
                     "write 'all', or 'unset'");
    if (key->list != LIST_PROVIDER_INCLUDE && key->list != LIST_PROVIDER_EXCLUDE)
        span_skip_nocase(&rest, "^");
    for (struct span item; span_split(&rest, ',', &item);)
        check_item(lint, assignment, key, item);
}

static void check_drivers(Lint *lint, const Assignment *assignment)
{
    if (g_regex_match_simple("[a-z0-9]_[0-9]+(:[0-9]+)?(,|$)|:[0-9]", assignment->value,
                             G_REGEX_RAW, 0))
        finding_hint(
            findings_add(&lint->findings, &RULE_TRANSPORT_LIST, at_value(assignment),
                         "this parameter takes drivers, such as mlx*, and a device matches none"),
            "write '" UCX_DEVICES " = %s'", EXCERPT_STR(assignment->value));
}

void check_choice_list(Lint *lint, const Assignment *assignment, const char *name)
{
    if (strcmp(name, "opal_common_ucx_devices") == 0)
        check_drivers(lint, assignment);
    for (size_t i = 0; i < G_N_ELEMENTS(choice_keys); i++) {
        if (strcmp(name, choice_keys[i].name) == 0)
            check_items(lint, assignment, &choice_keys[i]);
    }
}

#define PML_TRANSPORTS "opal_common_ucx_tls"
#define PROVIDER_EXCLUDE "opal_common_ofi_provider_exclude"

const struct rule RULE_NO_COMMON_TRANSPORT = {
    "no-common-transport",
    SEVERITY_ERROR,
    0,
    "hosts with no network transport of UCX or NCCL in common",
    "UCX uses what both UCX_TLS and UCX_NET_DEVICES allow: tcp on an interface, and rc, dc or ud "
    "on an RDMA device. It is a warning where the pml list allows more than ucx, and for "
    "NCCL_NET and NCCL_IB_DISABLE.",
};

static const struct reach_words ucx_words = {
    &RULE_NO_COMMON_TRANSPORT,
    "these hosts have no UCX network transport in common with others, so a job across "
    "both cannot run",
    "this leaves UCX no network transport, so a job cannot span these hosts",
    "let UCX_TLS and UCX_NET_DEVICES allow one, such as tcp on an interface, on all of them",
    .clash = NULL,
};

const struct rule RULE_NO_COMMON_PROVIDER = {
    "no-common-provider",
    SEVERITY_ERROR,
    0,
    "hosts with no libfabric provider in common",
    "The ofi MTL uses a provider that both FI_PROVIDER and mtl_ofi_provider_include allow. "
    "Without an include list it leaves out tcp, sockets and the rest of mtl_ofi_provider_exclude. "
    "It is a warning where the pml list allows more than cm.",
};

static const struct reach_words ofi_words = {
    &RULE_NO_COMMON_PROVIDER,
    "these hosts have no libfabric provider in common with others, so a job across both cannot run",
    "this leaves no provider that reaches another host",
    "choose the same provider on all of them",
    .clash = NULL,
};

static const struct reach_words nccl_words = {
    &RULE_NO_COMMON_TRANSPORT,
    "NCCL has no network transport in common between these hosts and others",
    "NCCL_NET asks for InfiniBand, and NCCL_IB_DISABLE turns it off",
    "let NCCL_NET and NCCL_IB_DISABLE allow the same one on all of them",
    .clash = NULL,
};

/* A BTL's setting, and the variables that do its job for UCX and for libfabric. */
static const struct counterpart {
    const char *key;
    const char *for_ucx;
    const char *for_ofi;
} counterparts[] = {
    {"btl_tcp_if_include", UCX_DEVICES, "env.FI_TCP_IFACE"},
    {"btl_tcp_if_exclude", UCX_DEVICES, "env.FI_TCP_IFACE"},
    {"btl_tcp_port_min_v4", "env.UCX_TCP_PORT_RANGE", "env.FI_TCP_PORT_LOW_RANGE"},
    {"btl_openib_if_include", UCX_DEVICES, "env.FI_VERBS_DEVICE_NAME"},
    {"btl_openib_if_exclude", UCX_DEVICES, "env.FI_VERBS_DEVICE_NAME"},
};

const struct rule RULE_IGNORED_SETTING = {
    "ignored-setting",
    SEVERITY_WARNING,
    0,
    "a setting of another transport than the one that carries the traffic",
    "UCX and libfabric choose interfaces and ports by their own variables. It is a warning where "
    "they run over TCP, and else a note.",
};

static void check_ignored(const struct class_check *check, const struct counterpart *counterpart,
                          const char *library, const char *variable, bool over_tcp)
{
    const struct setting *setting = class_setting(check, counterpart->key);
    if (!is_from_ini(setting) || class_setting(check, variable))
        return;
    struct finding *finding =
        findings_add_on(&check->lint->findings, &RULE_IGNORED_SETTING, at_key(setting->assignment),
                        class_setting(check, "pml"), check->class);
    if (!finding)
        return;
    bool matters = over_tcp && g_str_has_prefix(counterpart->key, "btl_tcp_");
    finding->severity = matters ? SEVERITY_WARNING : SEVERITY_NOTE;
    finding_say(finding, "%s carries these hosts' messages and does not read %s, so it may use %s",
                library, counterpart->key,
                strstr(counterpart->key, "_port_") ? "any port" : "what this list leaves out");
    finding_hint(finding, "set %s too", variable);
}

/* The transports that can run on the devices of a list, which may be NULL. */
static guint transports_of_devices(const struct setting *devices)
{
    struct device_list list;
    device_list_open(&list, UCX_DEVICES,
                     span_of(devices && !devices->is_open ? devices->value : "all"));
    guint named = 0;
    for (struct device_item item; device_list_next(&list, &item);) {
        if (item.is_valid && device_item_is_rdma(&list, &item))
            named |= UCX_RDMA;
        else
            named |= item.is_valid && is_usual_interface(item.name) ? UCX_TCP : UCX_NETWORK;
    }
    return (list.traits & LIST_EXCLUDES) || !named ? UCX_ALL : named | ~(guint)UCX_NETWORK;
}

/* What a class's settings say of UCX. */
struct ucx_use {
    const struct setting *transports;
    const struct setting *devices;
    guint asked;     /* by UCX_TLS */
    guint available; /* of those */
    guint accepted;  /* by the PML */
};

static bool read_ucx_use(const struct class_check *check, struct ucx_use *use)
{
    const char *usual = "rc_verbs,ud_verbs,rc_mlx5,dc_mlx5,ud_mlx5,cuda_ipc,rocm_ipc";
    const struct setting *accepted = class_setting(check, PML_TRANSPORTS);
    use->transports = class_setting(check, "env.UCX_TLS");
    use->devices = class_setting(check, UCX_DEVICES);
    /* A build without that parameter takes any transport. */
    if (!transports_read(LIST_PML_UCX_TLS,
                         accepted ? accepted->value
                                  : default_value(check->lint, "pml_ucx_tls",
                                                  check->lint->registry ? "any" : usual),
                         &use->accepted))
        use->accepted = UCX_ALL;
    if (!transports_read(LIST_UCX_TLS, value_of(use->transports), &use->asked) || !use->asked)
        return false;
    use->available = use->asked & transports_of_devices(use->devices);
    if (check->hardware->all_devices && check->hardware->devices->len == 0)
        use->available &= ~(guint)UCX_RDMA;
    return true;
}

static void report_mismatch(const struct class_check *check, const struct ucx_use *use,
                            enum severity severity)
{
    struct finding *finding =
        class_report_pair(check, &RULE_NO_COMMON_TRANSPORT, use->transports, use->devices);
    if (!finding)
        return;
    finding->severity = severity;
    finding_say(finding, "UCX has no network transport left: %s",
                (use->asked & UCX_TCP) && use->transports && !(use->asked & UCX_RDMA)
                    ? "tcp needs an interface, and only RDMA devices are named"
                    : "these need an RDMA device, and the host has none to use");
    finding_hint(finding, "use tcp with an interface such as ib0, "
                          "or rc with a device such as mlx5_0:1");
}

const struct rule RULE_UCX_DECLINES = {
    "ucx-declines",
    SEVERITY_ERROR,
    0,
    "a ucx PML that will not run",
    "The ucx PML runs only over a transport in pml_ucx_tls, which by default holds InfiniBand's "
    "and the GPUs'. With 'pml = ucx' the job then stops. It is a warning where a GPU would do.",
};

static void report_decline(const struct class_check *check, const struct ucx_use *use,
                           bool gpu_would_do)
{
    const struct setting *pml = class_setting(check, "pml");
    const struct setting *cause = (use->asked & use->accepted & UCX_NETWORK) ? use->devices : NULL;
    cause = cause ? cause : use->transports;
    const struct setting *line = cause ? cause : pml;
    struct finding *finding =
        is_from_ini(line) ? class_report(check, &RULE_UCX_DECLINES, line, pml) : NULL;
    if (!finding)
        return;
    finding->severity = gpu_would_do ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding_say(finding, "the ucx PML declines the transports that are left, so jobs stop%s",
                gpu_would_do ? " on hosts without a GPU" : "");
    if (cause && cause == use->devices &&
        (check->hardware->devices->len || g_str_has_prefix(cause->value, "ib")))
        finding_hint(finding,
                     "an interface means TCP to UCX; name the port, such as %s:1, or write "
                     "'pick " UCX_DEVICES " = rdma=*'",
                     check->hardware->devices->len ? EXCERPT_STR(check->hardware->devices->pdata[0])
                                                   : "mlx5_0");
    else
        finding_hint(finding,
                     "to run over TCP, add 'pml_ucx_tls = any' and 'pml_ucx_devices = any'");
}

/* A list that names a GPU's transport shows that the hosts have one. */
static void check_accepted(const struct class_check *check, const struct ucx_use *use)
{
    guint taken = use->available & use->accepted;
    const char *list = value_of(use->transports);
    bool names_gpu = list && *list != '^' && use->asked != UCX_ALL;
    if (!taken || (taken == UCX_GPU_IPC && !names_gpu))
        report_decline(check, use, taken != 0);
}

/* One who lets the PML take TCP, and lists no RDMA device, means to use it. */
static bool runs_over_tcp(const struct class_check *check, const struct ucx_use *use)
{
    bool may_use_rdma = (use->available & UCX_NETWORK) != UCX_TCP;
    bool shows_rdma = check->hardware->devices->len || use->asked != UCX_ALL;
    return (use->available & UCX_TCP) &&
           (!may_use_rdma || ((use->accepted & UCX_TCP) && !shows_rdma));
}

/* Told to take any device, the PML has its high priority without Mellanox's too. */
static bool outranks_ob1(const struct class_check *check, const struct ucx_use *use)
{
    return (use->accepted & use->available & UCX_TCP) &&
           g_strcmp0(value_of(class_setting(check, "opal_common_ucx_devices")), "any") == 0;
}

guint class_ucx_transports(const struct class_check *check, bool *is_forced)
{
    struct ucx_use use;
    if (!may_select(check->lint, "pml", class_pml(check), "ucx") || !read_ucx_use(check, &use))
        return 0;
    *is_forced =
        selects_only(check->lint, "pml", class_pml(check), "ucx") || outranks_ob1(check, &use);
    return *is_forced || (use.available & use.accepted & UCX_RDMA) ? use.available : 0;
}

/* Debian's flat file turns UCX off. A user may turn it on again, so this is only a note. */
static void check_ucx_is_off(const struct class_check *check)
{
    const struct setting *devices = class_setting(check, UCX_DEVICES);
    const struct setting *pml = class_setting(check, "pml");
    struct finding *finding =
        is_from_ini(devices) && !is_from_ini(pml) && !selection_allows(class_pml(check), "ucx")
            ? class_report(check, &RULE_IGNORED_SETTING, devices, pml)
            : NULL;
    if (!finding)
        return;
    finding->severity = SEVERITY_NOTE;
    finding_say(finding,
                "'pml = %s' leaves UCX out, so these hosts' messages do not go by this line",
                EXCERPT_STR(pml->value));
    finding_hint(finding, "add 'pml = ucx' for all hosts that share jobs with these");
}

/* 0 for a word such as "auto". */
static guint64 bytes_of(const char *size)
{
    static const char units[] = "kmgt";
    char *end;
    guint64 number = g_ascii_strtoull(size, &end, 10);
    const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
    return unit ? number << 10 * (unit - units + 1) : number;
}

static void check_segment_sizes(const struct class_check *check)
{
    const struct setting *sent = class_setting(check, "env.UCX_TCP_TX_SEG_SIZE");
    const struct setting *received = class_setting(check, "env.UCX_TCP_RX_SEG_SIZE");
    guint64 room = bytes_of(received ? received->value : "64k");
    struct finding *finding = room && bytes_of(sent ? sent->value : "8k") > room
                                  ? class_report_pair(check, &RULE_OUT_OF_RANGE, sent, received)
                                  : NULL;
    if (finding) {
        finding_say(
            finding,
            "UCX's TCP transport does not start if it sends larger segments than it receives");
        finding_hint(finding, "make UCX_TCP_RX_SEG_SIZE at least UCX_TCP_TX_SEG_SIZE");
    }
}

void check_ucx(const struct class_check *check)
{
    check_ucx_is_off(check);
    struct ucx_use use;
    if (!may_select(check->lint, "pml", class_pml(check), "ucx") || !read_ucx_use(check, &use))
        return;
    if (use.available & UCX_TCP)
        check_segment_sizes(check);
    bool is_forced = selects_only(check->lint, "pml", class_pml(check), "ucx");
    bool is_used = is_forced || outranks_ob1(check, &use);
    for (size_t i = 0; is_used && i < G_N_ELEMENTS(counterparts); i++)
        check_ignored(check, &counterparts[i], "UCX", counterparts[i].for_ucx,
                      runs_over_tcp(check, &use));

    enum severity severity = is_forced ? SEVERITY_ERROR : SEVERITY_WARNING;
    guint network = use.available & UCX_NETWORK;
    if (!network && (use.asked & UCX_NETWORK)) {
        /* Where the PML may decline, a host without RDMA devices falls back on another. */
        if (is_forced || !(use.asked & UCX_NETWORK & transports_of_devices(use.devices)))
            report_mismatch(check, &use, severity);
        return;
    }
    if (is_forced)
        check_accepted(check, &use);
    if (is_forced || (use.available & use.accepted & ~(guint)UCX_GPU_IPC))
        mutual_reach_record_bits(check, &ucx_words, network,
                                 use.transports ? use.transports : use.devices, severity);
}

/* What a class's settings say of libfabric. */
struct ofi_use {
    const struct setting *variable; /* FI_PROVIDER */
    const struct setting *list;     /* Open MPI's include list, or else its exclude list */
    bool includes;
    guint providers;
};

static bool read_ofi_use(const struct class_check *check, struct ofi_use *use)
{
    use->variable = class_setting(check, "env.FI_PROVIDER");
    use->list = class_setting(check, "opal_common_ofi_provider_include");
    use->includes = use->list;
    use->list = use->list ? use->list : class_setting(check, PROVIDER_EXCLUDE);
    const char *list = use->list ? use->list->value
                                 : default_value(check->lint, "mtl_ofi_provider_exclude",
                                                 "shm,sockets,tcp,udp,rstream,usnic");
    guint offered;
    if (!transports_read(LIST_FI_PROVIDER, value_of(use->variable), &offered) ||
        !transports_read(use->includes ? LIST_PROVIDER_INCLUDE : LIST_PROVIDER_EXCLUDE, list,
                         &use->providers))
        return false;
    use->providers &= offered;
    return true;
}

static void report_no_provider(const struct class_check *check, const struct ofi_use *use,
                               const char *mtl)
{
    struct finding *finding =
        class_report_pair(check, &RULE_NO_COMMON_PROVIDER, use->variable, use->list);
    if (!finding)
        return;
    if (!selects_only(check->lint, "mtl", mtl, "ofi"))
        finding->severity = SEVERITY_WARNING;
    finding_say(finding, "FI_PROVIDER and %s leave no provider in common, so jobs stop",
                use->includes ? "mtl_ofi_provider_include" : "mtl_ofi_provider_exclude");
    if (use->list || !use->variable || *use->variable->value == '^')
        finding_hint(finding, "choose the provider with mtl_ofi_provider_include alone");
    else
        finding_hint(finding, "add 'mtl_ofi_provider_include = %s'",
                     EXCERPT_STR(use->variable->value));
}

static void report_no_adapter(const struct class_check *check, const struct ofi_use *use)
{
    struct finding *finding =
        class_report_pair(check, &RULE_NO_COMMON_PROVIDER, class_setting(check, "pml"), use->list);
    if (finding) {
        finding_say(finding,
                    "the providers that are left need an RDMA device, and the host has none");
        finding_hint(finding, "write 'pml = ob1' for these hosts and those that they run with");
    }
}

static void check_ignored_by_ofi(const struct class_check *check, guint providers)
{
    for (size_t i = 0; i < G_N_ELEMENTS(counterparts); i++) {
        const char *variable = counterparts[i].for_ofi;
        bool is_list = strcmp(variable, "env.FI_TCP_IFACE") == 0;
        if (is_list && providers == OFI_SOCKETS)
            variable = "env.FI_SOCKETS_IFACE";
        else if (is_list && providers == OFI_NET)
            variable = "env.FI_NET_IFACE";
        /* Providers such as efa and cxi read no variable of the TCP provider's. */
        if (!(providers & OFI_OVER_IP) && g_str_has_prefix(counterparts[i].key, "btl_tcp_"))
            continue;
        check_ignored(check, &counterparts[i], "libfabric", variable,
                      !(providers & ~(guint)OFI_OVER_IP));
    }
}

static bool is_any_other_host(const struct class_check *check)
{
    const Lint *lint = check->lint;
    const char *name = lint->hosts->names->pdata[index_at(check->view->class->hosts, 0)];
    return lint->samples && sample_is_any_other_host(name);
}

static void compare_providers(const struct class_check *check, const struct ofi_use *use,
                              bool is_forced)
{
    const struct setting *setting = use->includes || !use->variable ? use->list : use->variable;
    guint network = use->providers & ~(guint)OFI_SHARED_MEMORY;
    /* From libfabric 1.18 on, which is older than Open MPI 5, plain tcp has its own protocol. */
    bool is_layered = network == OFI_TCP && setting && strstr(setting->value, "tcp;") &&
                      release_has(check->lint->flat_values->release, TRAIT_HAS_PRRTE);
    mutual_reach_record_bits(check, &ofi_words, is_layered ? OFI_LAYERED_TCP : network, setting,
                             is_forced && !is_layered ? SEVERITY_ERROR : SEVERITY_WARNING);
}

void check_ofi(const struct class_check *check)
{
    if (!may_select(check->lint, "pml", class_pml(check), "cm"))
        return;
    const char *mtl = value_of(class_setting(check, "mtl"));
    struct ofi_use use;
    if (!may_select(check->lint, "mtl", mtl, "ofi") || !read_ofi_use(check, &use))
        return;
    bool is_forced = selects_only(check->lint, "pml", class_pml(check), "cm") &&
                     (use.includes || use.variable || selects_only(check->lint, "mtl", mtl, "ofi"));
    guint network = use.providers & ~(guint)OFI_SHARED_MEMORY;
    if (is_forced && !use.providers) {
        report_no_provider(check, &use, mtl);
        return;
    }
    if (selects_only(check->lint, "pml", class_pml(check), "cm") &&
        class_has_only_ethernet(check) && !(use.providers & (OFI_OVER_IP | OFI_SHARED_MEMORY))) {
        report_no_adapter(check, &use);
        return;
    }
    if (is_forced)
        check_ignored_by_ofi(check, network);
    /* With no provider named, another PML may well be the one that runs. */
    if ((use.includes || use.variable) ? is_forced || network
                                       : is_forced && !is_any_other_host(check))
        compare_providers(check, &use, is_forced);
}

void check_nccl(const struct class_check *check)
{
    enum {
        SOCKETS = 1 << 0,
        INFINIBAND = 1 << 1,
        PLUGIN = 1 << 2,
    };
    const struct setting *chosen = class_setting(check, "env.NCCL_NET");
    const struct setting *disabled = class_setting(check, "env.NCCL_IB_DISABLE");
    guint allowed = SOCKETS | INFINIBAND | PLUGIN;
    if (chosen && g_ascii_strcasecmp(chosen->value, "Socket") == 0)
        allowed = SOCKETS;
    else if (chosen && *chosen->value)
        allowed = g_ascii_strcasecmp(chosen->value, "IB") == 0 ? INFINIBAND : PLUGIN;
    if (disabled && strcmp(disabled->value, "1") == 0)
        allowed &= ~(guint)INFINIBAND;
    mutual_reach_record_bits(check, &nccl_words, allowed, chosen ? chosen : disabled,
                             SEVERITY_WARNING);
}
