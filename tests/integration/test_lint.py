"""What the linter finds, against the real parameters of each Open MPI."""

import re

import pytest

from harness import CLUSTER_INI, EXAMPLE, NODE1, NODE2, by_host, write
from linting import check, lint, live, saved

INCLUDE, EXCLUDE = "btl_tcp_if_include", "btl_tcp_if_exclude"
CONFLICT = f"[*] / {EXCLUDE} = lo,docker0 / [hazel*] / {INCLUDE} = eth1"
ELM = "[elm-eth*] / pml = ob1 / [elm-ib*] / pml = ucx"
ALGORITHM = "coll_tuned_allreduce_algorithm"

# Mistakes that cluster admins have made.
REPORTED = [
    (
        f"[c*] / {INCLUDE} = eth0,myri0 / btl_tcp_bandwidth = eth0=1000,mryi0=2000",
        ["3 unknown-interface|'mryi0'|mean 'myri0'|on c*;|:2;"],
    ),
    ("[*] / btl_tcp_if_inclde = eth0", [f"2 unknown-parameter|mean '{INCLUDE}'"]),
    (CONFLICT, [f"4 include-exclude-conflict|'{EXCLUDE} = unset'|on hazel*;|:2;"]),
    (f"{CONFLICT} / {EXCLUDE} = unset", []),
    (f"[*] / {EXCLUDE} = eth2", ["2 loopback-not-excluded|'lo,eth2'"]),
    (f"[*] / -mca {EXCLUDE} lo,eth2", [f"2 foreign-syntax|'{EXCLUDE} = lo,eth2'"]),
    ("[*] / mca_base_param_files = site.conf", ["2 not-per-host|read before this file"]),
    (ELM, ["4 hosts-disagree|on elm-ib*;|others elm-eth*;|:2;"]),
    (f"{ELM} # lint: allow hosts-disagree", []),
    (f"[*] / {INCLUDE} = p3p1.321 / [cedar-gpu*] / {INCLUDE} = 10.8.0.0/22", []),
    (f"[gpu*] / {INCLUDE} = ib0 / [*] / {INCLUDE} = eth0", ["2 dead-assignment|ssh_config|:4;"]),
    ("[*] / btl_tcp_bandwidth = 10G", ["2 ambiguous-number|'10Gbps'"]),
    ("[*] / mpi_param_check = off", ["2 invalid-value|refuses 'off'|'false'"]),
    ("[*] / pml_ob1_priority = high", ["2 invalid-value|would use 0"]),
    ("[*] / btl = self,^tcp", ["2 component-list|may only lead"]),
    ("[*] / btl = tcp", ["2 missing-self"]),
    ("[*] / btl_self_bandwidth = lo=100", ["2 no-interface-values"]),
    ("[n[12]] / btl_tcp_latency = 5", ["1 suspicious-range|'n12' only|'n[1,2]' or 'n12'"]),
]

VARIABLES = [
    (
        "UCX_NET_DEVICES = ib0 / SITE_ZONE = a",
        ["1 bare-variable|'env.UCX_NET_DEVICES'", "2 bare-variable"],
    ),
    ("env.OMPI_MCA_btl = self", ["1 bare-variable|write 'btl'"]),
    (
        "env.UCX_TLS = rc / env.OMP_NUM_THREADS = 4 / env.MV2_X = 1",
        ["2 early-variable|mca-params exec", "3 early-variable"],
    ),
]

LISTS = [
    ("btl = tpc,self", ["1 component-list|mean 'tcp'"]),
    ("btl = ^openib,ugni / osc = ^ucx", []),
    ("btl = ugni,self", ["1 component-list|not in this build"]),
    ("btl = ^openib,^uct", ["1 component-list"]),
    ('btl = "self, tcp"', []),
    (f"{INCLUDE} = 10.8.0.0/33,10.8.0.1,10.8/16,eth*", ["1 interface-list"] * 4),
    (f"{INCLUDE} = eth0 ib0", ["1 interface-list|commas"]),
    ("[n[gpu,cpu]1] / btl_tcp_latency = 1", ["1 suspicious-range|one character"]),
]

MERGED = [
    (f"{INCLUDE} = eth0 / {EXCLUDE} =", ["2 include-exclude-conflict"]),
    (
        f"{INCLUDE} = eth0 / [a*, b[1-3]] / btl_tcp_latency_ib0 = 1",
        ["3 unknown-interface|on a*,b[1-3];"],
    ),
    (f"{INCLUDE} = eth0,10.1.0.0/16 / btl_tcp_latency = ib0=1", []),
    (f"{INCLUDE} = eth0 / btl_tcp_latency = eth0:1=1", []),
    (
        f"{EXCLUDE} = lo,eth1 / btl_tcp_latency = eth0=1,eth10=1",
        ["2 unknown-interface|'eth10' is left out"],
    ),
    (f"{EXCLUDE} = 127.0.0.0/8,eth1", []),
    ("btl = ^self", ["1 missing-self"]),
    ("pml = ucx / btl = vader", []),
]

ACROSS = [
    ("[a] / btl = self,tcp / [b] / btl = self,ofi", ["4 no-common-btl|on b;|others a;|:2;"]),
    ("[a] / btl = self,tcp / [b] / btl = self,ofi,tcp", []),
    ("btl = self,vader", []),
]

DEAD = [
    ("[a] / btl_tcp_sndbuf = 1 / BTL_TCP_SNDBUF = 2", ["3 duplicate-key|:2;"]),
    (
        "[n[1-8]] / btl_tcp_sndbuf = 1 / [n[1-4]] / btl_tcp_sndbuf = 2 / [n[5-8]] / btl_tcp_sndbuf = 3",
        ["2 dead-assignment"],
    ),
    ("[n[1-8]] / btl_tcp_sndbuf = 1 / [n[1-4], n[6-8]] / btl_tcp_sndbuf = 2", []),
    ("[n*] / btl_tcp_sndbuf = 1 / [n?, n??, n[0-9]*] / btl_tcp_sndbuf = 2", []),
    ("[n*] / btl_tcp_sndbuf = 1 / [!*-ib] / btl_tcp_sndbuf = 2", []),
    ("[a] / btl_tcp_latency_x = 1 / [*] / btl_tcp_latency = x=2", ["2 dead-assignment"]),
    (
        "[*] / btl_tcp_sndbuf = 1 / [!a] / btl_tcp_sndbuf = 2 / [!b] / btl_tcp_sndbuf = 3",
        ["2 dead-assignment|:6;"],
    ),
    ("btl_tcp_links = 1 / opal_btl_tcp_links = 2", ["2 duplicate-key|another name|:1;"]),
    (
        "mpi_cuda_support = 0 # lint: allow deprecated-parameter / opal_cuda_support = 0",
        ["2 duplicate-key|'mpi_cuda_support' is another name|:1;"],
    ),
    ("[a] / opal_btl_tcp_sndbuf = 1 / [*] / btl_tcp_sndbuf = 2", ["2 dead-assignment|:4;"]),
    ("[a] / pml_ucx_verbose = 1 / [*] / opal_common_ucx_verbose = unset", ["2 dead-assignment"]),
    ("opal_common_ucx_verbose = 1 / [a] / pml_ucx_verbose = 2", []),
    ("[a] / btl_tcp_sndbuf = unset / [*] / btl_tcp_sndbuf = 2", ["2 dead-assignment"]),
    ("btl_tcp_latency = x=1 / btl_tcp_latency_x = 2", ["1 dead-assignment|:2;"]),
    ("btl_tcp_latency = y=1 / [a] / btl_tcp_latency = x=1 / btl_tcp_latency_x = 2", []),
    ("# nothing yet", ["1 empty-file"]),
    ("# lint: allow empty-file", []),
    ("# lint: allow missing-self, duplicate-key because /  / btl = tcp", ["1 unused-suppression"]),
    (
        "btl = tcp # lint: allow missing-slef",
        ["1 missing-self", "1 unused-suppression|mean 'missing-self'"],
    ),
    ("env.A = '# lint: allow syntax'", []),
]

CASES = REPORTED + VARIABLES + LISTS + MERGED + ACROSS + DEAD


@pytest.mark.parametrize(("text", "expected"), CASES, ids=[text for text, _ in CASES])
def test_case(mpi, text, expected):
    check(lint(text, *saved(mpi)), expected)


@pytest.mark.series(4)
def test_the_stub_of_the_sm_btl(mpi):
    check(lint("btl = sm,self,tcp", *saved(mpi)), ["1 component-list|vader"])


def test_the_example_is_clean(mpi):
    hosts = "head_node,login[1-2],compute_nodes0[1-2][01-40],gpu[01-16],rack[a-d]n[01-20]"
    assert lint(EXAMPLE.read_text(), *live(mpi)) == []
    assert lint(EXAMPLE.read_text(), *live(mpi), "--hosts", hosts) == []


def test_the_misspelt_interface_is_the_only_finding(mpi):
    findings = lint(CLUSTER_INI, *live(mpi))
    check(findings, ["8 unknown-interface|'mryi0'|mean 'myri0'|on compute_nodes02*;"])
    assert (findings[0]["column"], findings[0]["length"]) == (31, 5)


def test_no_parameter_of_a_real_rank_is_called_unknown(mpi):
    for_open_mpi_itself = re.compile("_version$|^(orte|ess|oob|plm|pmix|crs)_|_cr_")
    names = [name for name in mpi.ranks("*")[NODE1] if not for_open_mpi_itself.search(name)]
    findings = lint("\n".join(f"{name} = unset" for name in names), *saved(mpi))
    assert len(names) > 200
    assert [it["message"] for it in findings if it["rule"] == "unknown-parameter"] == []


def test_every_parameter_at_its_default_is_a_valid_value(mpi):
    text = "\n".join(f"{name} = '{it.value}'" for name, it in mpi.parameters().items())
    about_values = {
        "invalid-value",
        "misread-value",
        "out-of-range",
        "unknown-parameter",
        "component-list",
    }
    assert [f["message"] for f in lint(text, *saved(mpi)) if f["rule"] in about_values] == []


@pytest.mark.parametrize(
    ("text", "hosts", "expected"),
    [
        (ELM, "elm-eth[1-4]", ["3 unmatched-section"]),
        (
            ELM,
            "elm-eth[1-4],elm-ib[01-16]",
            ["2 hosts-disagree|on elm-eth[1-4];|others elm-ib[01-16];"],
        ),
        ("[n[01-04]] / btl_tcp_sndbuf = 1", "n[01-04],n[5-9]", ["1 unmatched-host|on n[5-9];"]),
        (
            "btl_tcp_sndbuf = 1 / [n*] / btl_tcp_sndbuf = 2",
            "n[1-2]",
            ["1 dead-assignment|listed hosts"],
        ),
        ("btl = self,vader", "n[1-2]", ["1 no-common-btl|on n[1-2];"]),
        (
            "btl = tcp / [n[001-064]] / btl_tcp_sndbuf = 1 / [n[065-128]]",
            "n[001-128]",
            ["1 missing-self|on n[001-128];"],
        ),
    ],
)
def test_with_a_host_list(mpi, text, hosts, expected):
    check(lint(text, *saved(mpi), "--hosts", hosts), expected)


def test_interfaces_that_a_host_lacks(mpi, home):
    listing = write(
        home / "interfaces",
        (
            "n1: eth0\nn1: ib0\nn2.example.org: eth0\r\nn2.example.org: ib1\nn3: eth0\nn3: ib1\n"
            "n4: ssh: connect to host n4 port 22: No route to host\nclush: n4: exited with exit code 255\n"
        ),
    )
    flags = [*saved(mpi), "--interfaces", listing]
    text = f"{INCLUDE} = eth0,ib0 / btl_tcp_latency = ib0=1"
    check(
        lint(text, *flags, "--hosts", "n[1-4]"),
        ["1 missing-interface|'ib0'|mean 'ib1'|on n[2-3];", "1 checks-skipped|on n4;"],
    )
    check(lint("btl_tcp_latency = ib1=1", *flags), ["1 missing-interface|on n1;"])


@pytest.mark.parametrize("source", ["live", "saved"])
def test_the_flat_files_count(mpi, home, source):
    mpi.add_to_conf(f"{EXCLUDE} = lo,docker0\n")
    write(mpi.override, "\nbtl_tcp_sndbuf = 5\n")
    flags = (
        live(mpi)
        if source == "live"
        else ["--registry", write(home / "r", mpi.ompi_info("--all", "--parsable").stdout)]
    )
    check(
        lint(f"[hazel*] / {INCLUDE} = eth1 / btl_tcp_sndbuf = 1", *flags),
        [
            f"2 include-exclude-conflict|flat file|see {mpi.conf}:",
            f"3 overridden|see {mpi.override}:2;",
        ],
    )


@pytest.mark.parametrize("source", ["live", "saved"])
@pytest.mark.parametrize(
    ("override", "line", "is_masked"),
    [
        ("btl_tcp_bandwidth = eth0=5", "btl_tcp_bandwidth_eth0 = 7", True),
        ("btl_tcp_bandwidth = eth0=5", "btl_tcp_bandwidth = ib0=7", True),
        ("btl_tcp_bandwidth = eth0=5", "btl_tcp_bandwidth_ib0 = 7", False),
        ("btl_tcp_sndbuf = 5", "opal_btl_tcp_sndbuf = 7", True),
        ("pml_ucx_verbose = 5", "opal_common_ucx_verbose = 7", True),
    ],
)
def test_the_override_file_masks_every_name(mpi, home, source, override, line, is_masked):
    write(mpi.override, f"{override}\n")
    flags = live(mpi)
    if source == "saved":
        off = {"OMPI_MCA_mca_base_ini_files": "none"}
        flags = [
            "--registry",
            write(home / "r", mpi.ompi_info("--all", "--parsable", env=off).stdout),
        ]
    said = f"1 overridden|see {mpi.override}:1;"
    if source == "saved" and "bandwidth_" in line:
        check(lint(line, *flags), [f"{said}| note in|if its btl_tcp_bandwidth is a list"])
    else:
        check(lint(line, *flags), [f"{said}| warning in"] * is_masked)


def test_a_variable_that_mpirun_takes_from_the_system_file_masks_its_key(mpi):
    write(mpi.conf, "mca_base_env_list = SOLVER=1;PATH\n")
    found = lint("env.SOLVER = 4\nenv.SITE = a", *live(mpi))
    check(found, [f"1 overridden|mpirun|see {mpi.conf}:1;"])


def test_a_broken_installation_does_not_stop_the_linter(mpi, home, monkeypatch):
    write(mpi.ini, "[broken")
    write(home / ".openmpi/mca-params.conf", "btl_tcp_bandwidth = a=b\n")
    monkeypatch.setenv("OMPI_MCA_btl", "self,^tcp")
    assert lint("btl_tcp_links = 2", *live(mpi)) == []


def test_a_missing_plugin_is_a_note(mpi):
    mpi.remove_plugin()
    check(lint("btl_tcp_links = 2", *live(mpi), status=0), ["1 plugin-missing"])


def differing(key, one, two, common=""):
    return f"{common}\n[{NODE1}]\n{key} = {one}\n[{NODE2}]\n{key} = {two}"


def collectives(mpi, text, **options):
    write(mpi.ini, text)
    return mpi.mpirun(
        mpi.program("probe"), "collectives", hosts=[NODE1, NODE1, NODE2, NODE2], **options
    )


def test_a_job_does_hang_where_the_linter_says_so(mpi):
    agreeing, disagreeing = (
        differing(ALGORITHM, "ring", other, "coll_tuned_use_dynamic_rules = 1")
        for other in ("ring", "basic_linear")
    )
    hosts = ["--hosts", f"{NODE1},{NODE2}"]
    assert lint(agreeing, *saved(mpi), *hosts) == []
    assert collectives(mpi, agreeing).stdout.count("finished=yes") == 4

    check(lint(disagreeing, *saved(mpi), *hosts), ["5 hosts-disagree"])
    job = collectives(mpi, disagreeing, flags=["--timeout", 10], status="fails")
    assert "time limit" in job.stdout + job.stderr
    assert {host: list(found) for host, found in by_host(job).items()} == {
        NODE1: ["started"],
        NODE2: ["started"],
    }


def test_a_job_cannot_reach_where_the_linter_says_so(mpi):
    text = differing("btl", "self,vader,tcp", "self,vader")
    check(lint(text, *saved(mpi)), ["5 no-common-btl"])
    job = collectives(
        mpi, text, flags=["--timeout", 30], env={"OMPI_MCA_btl": None}, status="fails"
    )
    assert "unable to reach each other" in job.stdout + job.stderr
