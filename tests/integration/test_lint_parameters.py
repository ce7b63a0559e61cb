"""What the linter knows about the parameters of Open MPI, PRRTE and PMIx."""

import os
import re

import pytest

from harness import LINT, NODE1, NODE2, attributes, run, unhurried, write
from linting import check, lint, lint_alone, live, saved

INCLUDE = "btl_tcp_if_include"
ALGORITHM = "coll_tuned_allreduce_algorithm"
BOTH = ["--hosts", "a,b"]

NAMES = [
    ("btl_tpc_if_include = eth0", [f"1 unknown-parameter|mean '{INCLUDE}'"]),
    ("btl_tcp_bandwith = eth0=1", ["1 unknown-parameter|mean 'btl_tcp_bandwidth'"]),
    ("btl_tpc_bandwidth_eth0 = 1", ["1 unknown-parameter|mean 'btl_tcp_bandwidth_eth0'"]),
    ("BTL_TCP_LINKS = 2 / opal_btl_tcp_sndbuf = 1 / spml = ucx / btl_tcp_latency_eth0 = 1", []),
    ("opal_leave_pinned = true", ["1 deprecated-parameter|'mpi_leave_pinned'"]),
    ("opal_common_ucx_tls = any / mpi_preconnect_mpi = 1 / async_mpi_init = 1", []),
    ("mpi_common_cuda_event_max = 1", ["1 absent-component|CUDA"]),
    ("btl_ugni_free_list_num = 1", ["1 absent-component|'ugni'"]),
    ("opal_built_with_cuda_support = 1", ["1 not-per-host|reports a fact"]),
    ("mca_base_env_list = A=1", ["1 not-per-host|env.NAME"]),
    ("coll_sm_shared_mem_used_data = 1", ["1 not-per-host|reports a fact"]),
    (
        "btl_tcp_atomic_flags = add / coll_tuned_bcast_algorithm_count = 3 / mpi_use_sparse_group_storage = 1",
        ["1 not-per-host", "2 not-per-host", "3 not-per-host"],
    ),
    ("ras_simulator_have_cpubind = false / mpi_java_eager = 1 / mpool_base_default_hints = x", []),
    ("async_mpi_inti = 1", ["1 unknown-parameter|mean 'async_mpi_init'"]),
    ("mpi_ddt_pack_debug = 1", ["1 absent-component|--enable-debug"]),
    (
        "orte_abort_timeout = 10 / btl_openib_want_fork_support = 1 / oob_tcp_disable_family = 6",
        [f"{line} replaced-parameter|before Open MPI 4.1|; None;" for line in (1, 2, 3)],
    ),
    (
        'PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe"',
        ["1 moved-parameter|PRRTE|no effect|write 'rmaps_default_mapping_policy'"],
    ),
    # Open MPI 6 has these.
    (
        "coll_xhc_priority = 1 / coll_acoll_sg_size = 8 / pml_ubcl_verbose = 1 / op_riscv64_x = 1",
        [f"{line} absent-component" for line in (1, 2, 3, 4)],
    ),
    ("coll = ^acoll,xhc,accelerator / osc = ^ubcl", []),
]

VALUES = [
    (
        "btl_tcp_sndbuf = 64k / btl_tcp_rcvbuf = 64KiB / pml_ob1_free_list_max = -1 / btl_tcp_links = 0x2",
        [],
    ),
    (
        "mpi_param_check = 0 / mpi_leave_pinned = AUTO / btl_base_verbose = 35 / btl_tcp_flags = send,put",
        [],
    ),
    (
        "btl_tcp_sndbuf = 1.5 / btl_tcp_rcvbuf = 010",
        ["1 misread-value|as 1;", "2 misread-value|as 8;"],
    ),
    ("btl_tcp_sndbuf = 100Mbps", ["1 misread-value|104857600"]),
    ("btl_tcp_sndbuf = 2G / btl_tcp_links = -1", ["1 out-of-range", "2 out-of-range"]),
    ("btl_tcp_sndbuf =", ["1 invalid-value|unset"]),
    ("mpi_param_check = TRUE", ["1 invalid-value|write 'true'"]),
    (
        f"{ALGORITHM} = rign / coll_tuned_bcast_algorithm = 99",
        ["1 invalid-value|mean 'ring'", "2 invalid-value|it takes"],
    ),
    ("btl_tcp_flags = send,sned", ["1 invalid-value"]),
    ("btl_tcp_flags = 0", ["1 invalid-value|refuses '0'"]),
    ("btl_self_flags = send,0", ["1 invalid-value"]),
    ("btl_tcp_links = 0 / btl_tcp_port_min_v4 = 64k", ["1 out-of-range|least 1", "2 out-of-range"]),
    ("async_mpi_init = on", ["1 invalid-value|write 'true'"]),
    ("oob_tcp_sndbuf = big", ["1 invalid-value|would use 0"]),
]

ACROSS = [
    (f"[a] / {ALGORITHM} = ring / [b] / {ALGORITHM} = 4 / [c] / {ALGORITHM} = RING", []),
    (
        f"[a, b] / {ALGORITHM} = ring / [c] / {ALGORITHM} = 1",
        ["4 hosts-disagree|on c;|others a,b;|:2;"],
    ),
    ("[a] / coll = basic,libnbc / [b] / coll = libnbc,basic", []),
    ("[a] / coll_tuned_priority = 30 / [b] / btl_tcp_latency = 1", []),
    (
        "[a] / coll_tuned_priority = 0 / [b] / btl_tcp_latency = 1",
        ["2 hosts-disagree|not set ('30')|others b;"],
    ),
    *(
        (f"[a] / {key} = {one} / [b] / {key} = {two}", ["4 hosts-disagree"])
        for key, one, two in [
            ("mtl", "ofi", "^ofi"),
            ("osc", "sm", "rdma"),
            ("coll", "^tuned", "^han"),
            ("btl_tcp_links", 1, 2),
            ("btl_tcp_eager_limit", "32k", "64k"),
            ("btl_tcp_max_send_size", "32k", "64k"),
            ("coll_tuned_use_dynamic_rules", 0, 1),
        ]
    ),
    (
        f"[a] / {INCLUDE} = eth0 / btl_tcp_bandwidth = 1 / [b] / {INCLUDE} = ib0 / btl_tcp_bandwidth = 2",
        [],
    ),
    ("[a] / btl_tcp_links = 2 / [b] / opal_btl_tcp_links = 2", []),
    ("[a] / ompi_pml = ob1 / [b] / pml = cm", ["4 hosts-disagree|:2;"]),
    ("[a] / async_mpi_init = false / [b] / btl_tcp_latency = 1", []),
    ("pml = ob1 / [a] / pml_ob1_priority = 90", []),
    ("[a] / btl = ofi,self / [b] / btl = ofi,tcp,self / btl_tcp_links = 2", []),
]

CASES = NAMES + VALUES + ACROSS


@pytest.mark.parametrize(("text", "expected"), CASES, ids=[text for text, _ in CASES])
def test_case(mpi, text, expected):
    check(lint(text, *saved(mpi)), expected)


@pytest.mark.parametrize(
    "line",
    [
        "mpi_preconnect_mpi = 1",
        "ompi_mpi_preconnect_mpi = 1",
        "io = ^ompio",
        "async_mpi_init = 1",
        "ompi_async_mpi_finalize = true",
        "fcoll = dynamic",
        "io_ompio_num_aggregators = 2",
        "coll_sync_barrier_before = 100",
    ],
)
def test_a_value_that_one_host_has_alone(mpi, line):
    check(lint(f"[a] / {line} / [b]", *saved(mpi), *BOTH), ["2 hosts-disagree|on a;|others b;"])
    assert lint(f"[a, b] / {line}", *saved(mpi), *BOTH) == []


def test_a_synonym_is_the_same_parameter(mpi):
    def rules(other):
        text = f"[a] / mpi_preconnect_mpi = 1 / [b] / mpi_preconnect_all = {other}"
        return [it["rule"] for it in lint(text, *saved(mpi), "--ignore", "deprecated-parameter")]

    assert (rules("true"), rules("false")) == ([], ["hosts-disagree"])


def test_excluding_what_no_open_mpi_has_is_no_disagreement(mpi):
    findings = lint("[a] / coll = ^ml / [b]", *saved(mpi), *BOTH)
    assert "hosts-disagree" not in [it["rule"] for it in findings]


def test_disagreement_needs_no_registry():
    findings = lint_alone(
        "[a] / async_mpi_init = 1 / [b] / async_mpi_init = true / [c] / io = ^ompio"
    )
    assert [it["line"] for it in findings if it["rule"] == "hosts-disagree"] == [2, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[local_rank=0] / pml = ob1", ["2 hosts-disagree|other local ranks| warning in"]),
        (
            "[local_rank=[0-1]] / btl_tcp_links = 2 / [local_rank=[2-3]] / opal_btl_tcp_links = 3",
            ["2 hosts-disagree|other local ranks", "4 hosts-disagree|other local ranks"],
        ),
        ("[a, local_rank=1] / coll_sm_fragment_size = 1k", ["2 hosts-disagree|other local ranks"]),
        ("[a] / coll_sm_fragment_size = 1k / [b] / coll_sm_fragment_size = 2k", []),
        ("[interface=ib0] / coll_sm_fragment_size = 1k / [local_rank=0] / btl_tcp_sndbuf = 1M", []),
        ("[local_rank=0] / btl_tcp_links = 2 / [!local_rank=0] / btl_tcp_links = 2", []),
        ("[openmpi=4] / pml = ob1 / [openmpi=5] / pml = cm,ob1", []),
    ],
)
def test_local_ranks_must_agree_too(mpi, text, expected):
    check(lint(text, *saved(mpi)), expected)


def binding(mpi):
    return "hwloc_base_binding_policy" if mpi.major == 4 else "hwloc_default_binding_policy"


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("[b] / {key} = none / [a]", BOTH, ["2 launcher-only|mpirun's host|on b;"]),
        ("[b] / {key} = none", [], ["2 launcher-only"]),
        ("{key} = core / [b] / {key} = none / [a]", BOTH, ["3 launcher-only|on b;"]),
        ("[b] / ras_base_multiplier = 2 / [a]", BOTH, ["2 launcher-only"]),
        ("[*] / {key} = none", [], []),
        ("[openmpi=[4-5]] / {key} = none", [], []),
        ("[a, b] / {key} = none", BOTH, []),
    ],
)
def test_a_value_that_only_mpirun_reads(mpi, text, flags, expected):
    check(lint(text.format(key=binding(mpi)), *saved(mpi), *flags), expected)


def test_binding_does_follow_the_host_of_mpirun(mpi):
    def processors(header):
        write(mpi.ini, f"[{header}]\n{binding(mpi)} = none\n")
        mpirun = [mpi.command("mpirun"), "--host", NODE2, "-n", 1]
        return int(mpi.on(NODE1, *mpirun, *unhurried("nproc")).stdout)

    assert processors(NODE2) < processors(NODE1) == len(os.sched_getaffinity(0))


@pytest.mark.series(4)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[*] / rmaps_base_oversubscribe = true / oob_tcp_if_include = eth0 / mpi_show_mca_params = all",
            [],
        ),
        ("orte_strip_prefix = nid / pmix_server_max_wait = 60 / btl_openib_mtu = 4k", []),
        ("orte_strip_prefx = nid", ["1 unknown-parameter|mean 'orte_strip_prefix'"]),
        ("btl_usnic_if_include = usnic_0", ["1 absent-component|'usnic' is not in this build"]),
        ("smsc = cma", ["1 absent-component|framework 'smsc'"]),
        ("opal_cr_use_thread = 0", ["1 absent-component|--with-ft"]),
        ("prte_if_include = eth0 / gds = hash", ["1 moved-parameter|5.0", "2 moved-parameter"]),
        ("hwloc_base_binding_policy = package", ["1 invalid-value|socket"]),
    ],
)
def test_case_for_4(mpi, text, expected):
    check(lint(text, *saved(mpi)), expected)


def with_launcher(mpi):
    path = mpi.scratch / "registry-of-all"
    if not path.exists():
        programs = [
            [mpi.bin / "prte_info", "--all"],
            [mpi.bin / "pmix_info", "--all", "--parsable"],
        ]
        listings = [run(*words).stdout for words in programs if words[0].exists()]
        write(path, "".join([*listings, mpi.ompi_info("--all", "--parsable").stdout]))
    return ["--registry", path]


FOR_5 = [
    ("prte_if_include = eth0 / oob_tcp_keepalive_time = 60 / prte_tmpdir_base = /scratch", []),
    ("[a] / oob_tcp_if_include = eth1 / gds = hash / psec = native / ptl_tcp_ipv4_port = 5000", []),
    ("hwloc_default_cpu_list = 0-3 / mapby = node:oversubscribe / prte_plm_ssh_args = -q", []),
    ("prte_if_inclde = eth0", ["1 unknown-parameter|mean 'prte_if_include'"]),
    ("prte_tmpdir = /a", ["1 unknown-parameter|mean 'prte_tmpdir_base'"]),
    ("tmpdir_base = /a", ["1 unknown-parameter|mean 'prte_tmpdir_base'"]),
    ("oob_tcp_static_ports = 5000", ["1 unknown-parameter|mean 'oob_tcp_static_ipv4_ports'"]),
    ("TMPDIR_BASE = /a", ["1 bare-variable|'env.TMPDIR_BASE'"]),
    ("ptl_base_if_inclde = eth0", ["1 unknown-parameter|mean 'ptl_base_if_include'"]),
    ("hwloc_default_bindng_policy = core", ["1 unknown-parameter|'hwloc_default_binding_policy'"]),
    ("plm_ssh_no_tree_spawn = yes", ["1 invalid-value|write 'true'"]),
    ("plm_ssh_no_tree_spawn = TRUE / plm_ssh_num_concurrent = 1k", []),
    ("ptl_base_ipv4_port = 50.5", ["1 misread-value"]),
    ("ptl_tcp_ipv4_port = 65536 / ptl_base_ipv6_port = 65535", ["1 out-of-range|0 to 65535"]),
    ("oob_tcp_dynamic_ipv4_ports = 5000, 6000-6100,65535", []),
    ("oob_tcp_dynamic_ipv4_ports = 5000,abc,6-5,1:9,65536", ["1 misread-value"] * 4),
    ("gds = shmem2 / ptl = ^server", ["1 component-list|'hash'", "2 component-list|'server'"]),
    ("oob = ^tcp / state = dvm", ["1 component-list|no oob", "2 component-list|'prted'"]),
    ("ptl = server / psquash = native / bfrops = v3", [f"{n} component-list" for n in (1, 2, 3)]),
    ("schizo = ompi / iof = hnp,prted", ["1 component-list|'prte'"]),
    ("oob_tcp_dynamic_ipv4_ports = -1 / oob_tcp_disable_ipv4_family = 0", []),
    ("oob_tcp_static_ipv4_ports = ,", ["1 invalid-value|no port"]),
    ("ptl_base_disable_ipv4_family = true", ["1 invalid-value|IPv6"]),
    ("gds = ^shmem2 / oob = tcp / plm = ssh / ras = ^slurm", []),
    ("plm = rsh / gds = hsah", ["1 component-list", "2 component-list|mean 'hash'"]),
    ("rmaps_default_mapping_policy = socket", ["1 invalid-value|package"]),
    ("pmix_server_base_verbose = 5", ["1 not-per-host|pmix-mca-params.conf"]),
    ("pif_base_retain_loopback = 1", ["1 not-per-host|pmix-mca-params.conf"]),
    ("orte_allocation_required = 1", ["1 moved-parameter|'prte_allocation_required = true'"]),
    ("[a] / prte_default_dash_host = b / [b]", ["2 unread-parameter|'--host b'"]),
    ("prte_stat_history_size = 5", ["1 unread-parameter|remove the line"]),
    ("orte_stat_history_size = 5", ["1 moved-parameter|; None;"]),
    ("prte_tag_output = 1", ["1 unknown-parameter|give mpirun '--output tag'"]),
    ("orte_tag_output = 1", ["1 moved-parameter|give mpirun '--output tag'"]),
    (
        "orte_tag_output = 0 / orte_startup_timeout = 5",
        ["1 moved-parameter|; None;", "2 moved-parameter|; None;"],
    ),
    ("rmaps_base_ranking_policy = core", ["1 moved-parameter|has no 'core'"]),
    ("plm_rsh_num_concurrent = 8", ["1 moved-parameter|mean 'plm_ssh_num_concurrent'"]),
    ("hwloc_base_cpu_list = 0-3", ["1 moved-parameter|'hwloc_default_cpu_list = 0-3'"]),
    ("io_romio321_priority = 1", ["1 replaced-parameter|mean 'io_romio341_priority'"]),
    ("mpi_show_mca_params = all", ["1 not-per-host"]),
    ("btl_tcp_flags = send,put,put-am", ["1 invalid-value"]),
    ("btl = vader,self,tcp / btl_vader_eager_limit = 8k / pmix_base_async_modex = 1", []),
]


@pytest.mark.series(5)
@pytest.mark.every_release
@pytest.mark.parametrize("target", [saved, with_launcher])
@pytest.mark.parametrize(("text", "expected"), FOR_5, ids=[text for text, _ in FOR_5])
def test_case_for_5(mpi, target, text, expected):
    check(lint(text, *target(mpi)), expected)


MEANT = {
    "ptl_if_include": "ptl_base_if_include",
    "pmix_ptl_base_if_inclde": "ptl_base_if_include",
    "prte_tcp_if_include": "prte_if_include",
    "plm_verbose": "plm_base_verbose",
    "rmaps_default_binding_policy": "hwloc_default_binding_policy",
    "hwloc_default_mapping_policy": "rmaps_default_mapping_policy",
    "hwloc_default_bind_policy": "hwloc_default_binding_policy",
    "prte_ssh_args": "plm_ssh_args",
    "pmix_server_bsae_verbose": "pmix_server_base_verbose",
    # Each of these is a few letters from a name that does something else, or nothing.
    "oob_tcp_enable_ipv4_family": None,
    "oob_tcp_port_min_v4": None,
    "plm_ssh_port": None,
    "prte_session_dir": None,
    "prte_fork_agent": None,
    "prte_verbose": None,
    "iof_tag": None,
    # No flat file would take this one either.
    "pmix_server_tmpdir": None,
}


@pytest.mark.series(5)
@pytest.mark.every_release
def test_a_suggestion_means_what_the_typo_means(mpi):
    findings = lint(" / ".join(f"{typo} = 1" for typo in MEANT), *with_launcher(mpi))
    # Only pmix_info lists PMIx's other names for its parameters.
    hints = [it["hint"] and it["hint"].replace("ptl_tcp_", "ptl_base_") for it in findings]
    assert hints == [name and f"did you mean '{name}'?" for name in MEANT.values()]


@pytest.mark.series(5)
@pytest.mark.parametrize(
    ("version", "line", "hint"),
    [
        ("5.0.7", "rmaps_base_cpus_per_rank = 2", "give mpirun '--map-by slot:pe=2'"),
        (
            "5.0.11",
            "rmaps_base_cpus_per_rank = 2",
            "write 'rmaps_default_mapping_policy = slot:pe=2'",
        ),
        ("5.0.0", "rmaps_base_display_map = 1", "give mpirun '--display map'"),
        ("5.0.11", "rmaps_base_display_map = 1", "write 'display = map'"),
    ],
)
def test_a_hint_minds_the_release(mpi, home, version, line, hint):
    listing = re.sub("(?<=ompi:version:full:).*", version, saved(mpi)[1].read_text())
    assert [it["hint"] for it in lint(line, "--registry", write(home / "r", listing))] == [hint]


@pytest.mark.series(5)
@pytest.mark.every_release
@pytest.mark.parametrize("target", [saved, with_launcher, live])
def test_every_launcher_parameter_is_known_and_valid_at_its_default(mpi, target):
    programs = [mpi.bin / "prte_info", mpi.bin / "pmix_info"]
    listing = " ".join(" ".join(run(it, "--all").stdout.split()) for it in programs if it.exists())
    defaults = dict(re.findall(r'"(?!mca_)(\w+)" \(current value: "(.*?)", data source', listing))
    findings = lint("\n".join(f"{name} = '{it}'" for name, it in defaults.items()), *target(mpi))
    wrong = re.compile("(unknown|moved|replaced)-parameter|absent-component|-value|-range")
    assert len(defaults) > 160
    assert [it["message"] for it in findings if wrong.search(it["rule"])] == []


@pytest.mark.series(5)
def test_a_build_without_ipv6_is_not_told_to_disable_ipv4(mpi, home):
    listing = with_launcher(mpi)[1].read_text().replace("_ipv6_", "_other_")
    findings = lint("oob_tcp_disable_ipv6_family = 1", "--registry", write(home / "r", listing))
    check(findings, ["1 absent-component|--enable-ipv6"])


@pytest.mark.series(5)
def test_no_parameter_of_an_older_install_is_called_unknown(mpi):
    off = {"OMPI_MCA_mca_base_ini_files": "none"}
    programs = os.environ["MCA_PARAMS_OMPI_INFOS"].split(":")
    names = attributes("".join(run(it, "--all", "--parsable", env=off).stdout for it in programs))
    findings = lint("\n".join(f"{name} = unset" for name in names), *with_launcher(mpi))
    assert [it["message"] for it in findings if it["rule"] == "unknown-parameter"] == []


@pytest.mark.series(5)
@pytest.mark.every_release
def test_a_launcher_without_its_plugin_is_a_note(mpi, monkeypatch):
    text = "btl_tcp_links = 2 / prte_tmpdir_base = /scratch"
    monkeypatch.setenv("PRTE_MCA_plm", "nothing")
    write(mpi.ini, "[broken")
    assert lint(text, *live(mpi)) == []
    mpi.remove_pmix_plugin()
    check(lint(text, *live(mpi)), ["2 plugin-missing|PMIx"])


@pytest.mark.series(5)
@pytest.mark.every_release
def test_a_launcher_with_its_plugin_is_asked_too(mpi):
    check(lint("gds = ds21", *live(mpi)), ["1 component-list"])
    # The builds that we test have no munge.
    check(lint("psec = munge / bfrops = v41,v4", *live(mpi)), ["1 component-list"])
    check(lint("psec = ^native,none", *live(mpi)), ["1 component-list|no psec"])


def test_the_daemons_must_have_one_radix(mpi):
    key = {4: "routed_radix", 5: "rml_base_radix"}[mpi.major]
    text = f"[a] / {key} = 1 / [b]"
    rule = {4: "hosts-disagree", 5: "launcher-only"}[mpi.major]
    assert rule in [it["rule"] for it in lint(text, *live(mpi), *BOTH)]


@pytest.mark.series(5)
def test_the_output_of_prte_info_alone_is_no_registry(mpi, home):
    listing = write(home / "r", run(mpi.bin / "prte_info", "--all").stdout)
    result = run(LINT, "--registry", listing, write(home / "ini", "gds = hash\n"), status=2)
    assert "put that into the same file" in result.stderr


@pytest.mark.parametrize(
    "text", ["0", "send,0", "1", "0x3", "SEND", "send,,put", ",", "put,put-am"]
)
def test_flags_are_judged_as_open_mpi_judges_them(mpi, text):
    listing = mpi.ompi_info(
        "--param", "btl", "tcp", env={"OMPI_MCA_btl_tcp_flags": text}, status=None
    )
    findings = lint(f"btl_tcp_flags = '{text}'", *saved(mpi))
    refusals = [it for it in findings if "refuses" in it["message"]]
    assert bool(refusals) == ("invalid value" in listing.stdout + listing.stderr)


POLICIES = {
    "mapping": "NODE slo socket package nod:span ppr:1:node ppr:1:socket ppr:1:package ppr:node "
    "slot:pe=1 pe-list=0 core:ordered bycore ppr:0:node ppr:1:node:oversubscribe slot:pe=two rankfile",
    "ranking": "slot core fill rack",
    "binding": "none hwthread core:overload-allowed cores:all socket:if-supported x core:overload core:overload-allowed,if-supported",
}


@pytest.mark.every_release
@pytest.mark.parametrize("kind", POLICIES)
def test_policies_are_judged_as_mpirun_judges_them(mpi, home, kind):
    family = "hwloc" if kind == "binding" else "rmaps"
    key = f"{family}_{'base' if mpi.major == 4 else 'default'}_{kind}_policy"
    linted, refused = {}, {}
    for text in POLICIES[kind].split():
        linted[text] = bool(lint(f"{key} = {text}", *saved(mpi)))
        write(mpi.ini if mpi.major == 4 else home / ".prte/mca-params.conf", f"{key} = {text}\n")
        job = mpi.on(NODE1, mpi.command("mpirun"), "-n", 1, "true", status=None)
        refused[text] = job.returncode != 0 or "-----" in job.stderr
    assert linted == refused
