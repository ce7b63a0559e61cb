"""The linter against real installs, their flat files and their jobs. See also tests/lint."""

import re

import pytest

from harness import EXAMPLE, NODE1, NODE2, by_host, write
from linting import check, lint, live, saved

ALGORITHM = "coll_tuned_allreduce_algorithm"


def test_the_example_is_clean(mpi):
    hosts = "head_node,login[1-2],compute_nodes0[1-2][01-40],gpu[01-16],rack[a-d]n[01-20]"
    assert lint(EXAMPLE.read_text(), *live(mpi)) == []
    assert lint(EXAMPLE.read_text(), *live(mpi), "--hosts", hosts) == []


def test_no_parameter_of_a_real_rank_is_called_unknown(mpi):
    for_open_mpi_itself = re.compile("_version$|^(orte|ess|oob|plm|pmix|crs)_|_cr_")
    names = [name for name in mpi.ranks("*")[NODE1] if not for_open_mpi_itself.search(name)]
    findings = lint("\n".join(f"{name} = unset" for name in names), *saved(mpi))
    assert len(names) > 200
    assert [it["message"] for it in findings if it["rule"] == "unknown-parameter"] == []


def test_every_parameter_at_its_default_is_a_valid_value(mpi):
    # ompi_info prints "unset" for some numbers that have no value.
    defaults = [(name, it.value) for name, it in mpi.parameters().items() if it.value != "unset"]
    text = "\n".join(f"{name} = '{value}'" for name, value in defaults)
    about_values = {
        "invalid-value",
        "misread-value",
        "out-of-range",
        "unknown-parameter",
        "component-list",
    }
    assert [f["message"] for f in lint(text, *saved(mpi)) if f["rule"] in about_values] == []


@pytest.mark.parametrize("source", ["live", "saved"])
def test_the_flat_files_count(mpi, home, source):
    mpi.add_to_conf("btl_tcp_if_exclude = lo,eth1\n")
    write(mpi.override, "\nbtl_tcp_sndbuf = 5\n")
    flags = (
        live(mpi)
        if source == "live"
        else ["--registry", write(home / "r", mpi.ompi_info("--all", "--parsable").stdout)]
    )
    check(
        lint("[hazel*] / btl_tcp_latency = eth1=5 / btl_tcp_sndbuf = 1", *flags),
        [
            f"2 unknown-interface|left out by btl_tcp_if_exclude|see {mpi.conf}:",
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


@pytest.mark.one_install
def test_a_section_for_a_release_counts_for_its_prereleases(mpi, home):
    registry = mpi.ompi_info("--all", "--parsable").stdout
    version = re.search(r"^ompi:version:full:([\d.]+)", registry, re.M)[1]
    registry = re.sub("(?m)^(ompi:version:full:).*", rf"\g<1>{version}a1", registry)
    flags = ["--registry", write(home / "r", registry)]
    check(lint(f"[openmpi={version}] / btl_tcp_lnks = 2", *flags), ["2 unknown-parameter"])
