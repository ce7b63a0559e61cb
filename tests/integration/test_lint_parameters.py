"""What the linter knows about the parameters of Open MPI, PRRTE and PMIx."""

import os
import re

import pytest

from harness import LINT, NODE1, NODE2, attributes, run, unhurried, write
from linting import check, lint, live, saved


def binding(mpi):
    return "hwloc_base_binding_policy" if mpi.major == 4 else "hwloc_default_binding_policy"


def test_binding_does_follow_the_host_of_mpirun(mpi):
    def processors(header):
        write(mpi.ini, f"[{header}]\n{binding(mpi)} = none\n")
        mpirun = [mpi.command("mpirun"), "--host", NODE2, "-n", 1]
        return int(mpi.on(NODE1, *mpirun, *unhurried("nproc")).stdout)

    assert processors(NODE2) < processors(NODE1) == len(os.sched_getaffinity(0))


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
    check(lint("psec = absent / bfrops = v41,v4", *live(mpi)), ["1 component-list"])
    check(lint("psec = ^native,none", *live(mpi)), ["1 component-list|no psec"])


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
