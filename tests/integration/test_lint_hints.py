"""Each replacement that the linter suggests for 5.0, followed in a real job.

A job runs twice: with the old line, where the effect must be missing, and as the hint says.
"""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass, field

import pytest

from harness import NODE1, NODE2, ON_HOST, attributes, run, write
from linting import lint, live

pytestmark = pytest.mark.series(5)

REPORT = 'echo "rank $OMPI_COMM_WORLD_RANK on $(uname -n) in $PMIX_SERVER_TMPDIR."'
TWO_EACH = f"--host {NODE1}:2,{NODE2}:2"
MAP = f"{TWO_EACH} --display map"
BY_NODE, UNBOUND = "rmaps_default_mapping_policy = node", "hwloc_default_binding_policy = none"


@dataclass
class Case:
    line: str  # {home} is the test's folder
    effect: str  # an expression for what the job prints, which ends with "status N"
    flags: str = "-n 1"
    system: str = ""  # a line of prte-mca-params.conf that the new one must beat
    script: str = REPORT
    env: dict = field(default_factory=dict)


LAUNCHER = [
    Case("hwloc_base_bind_to_core = 1", "Binding policy: CORE", MAP, UNBOUND),
    Case("hwloc_base_bind_to_socket = 1", "Binding policy: PACKAGE", MAP, UNBOUND),
    Case("hwloc_base_binding_policy = none", "Binding policy: NONE", f"{MAP} -n 2"),
    Case("hwloc_base_binding_policy = socket", "Binding policy: PACKAGE", MAP, UNBOUND),
    Case("hwloc_base_binding_policy = numa", "Binding policy: NUMA", f"{MAP} -n 2", UNBOUND),
    Case("hwloc_base_cpu_set = 1", r"Bound: \S*core:L?1\]", f"{MAP} -n 1"),
    Case("rmaps_default_mapping_policy = pe-list=1", r"Bound: \S*core:L?1\]", f"{MAP} -n 1"),
    Case("hwloc_base_report_bindings = 1", "Rank 0 bound to"),
    Case("iof_tag_output = 1", r"0\]<stdout>: *rank 0"),
    Case("iof_timestamp_output = 1", r"\d\d:\d\d:\d\d.*rank 0"),
    Case("iof_xml_output = 1", "<stdout "),
    Case("orte_abort_on_non_zero_status = no", "status 0", script="exit 3"),
    Case("orte_allocation_required = yes", "unable to find an allocation"),
    Case("orte_default_hostfile = {home}/hostfile", f"rank 0 on {NODE2}"),
    Case("orte_display_alloc = 1", "ALLOCATED NODES"),
    Case("orte_keep_fqdn_hostnames = 1", r"for node: \w+\.example\.org",
         f"--host {NODE1}.example.org --display map", env={"DOMAIN": ".example.org"}),
    Case("orte_launch_agent = env MARK=daemon {bin}/orted", "mark daemon", TWO_EACH,
         script="echo mark $MARK"),
    Case("orte_local_tmpdir_base = /run/mca/own", f"{NODE1} in /run/mca/own/", TWO_EACH),
    Case("orte_remote_tmpdir_base = /run/mca/own", f"{NODE2} in /run/mca/own/", TWO_EACH),
    Case("orte_tmpdir_base = /run/mca/own", f"{NODE2} in /run/mca/own/", TWO_EACH),
    Case("orte_max_vm_size = 1", rf"\A(?!.*{NODE2}).*rank 1 on {NODE1}", TWO_EACH),
    Case("orte_no_session_dirs = /run/mca", "prohibited locations"),
    Case("orte_report_launch_progress = 1", "App launch reported", TWO_EACH),
    Case("orte_set_default_slots = 999", "Num slots: 999", "-n 1 --display map"),
    Case("orte_strip_prefix = compute_nodes", "for node: 107", "-n 1 --display map"),
    Case("orte_tag_output = 1", r"0\]<stdout>: *rank 0"),
    Case("orte_timestamp_output = 1", r"\d\d:\d\d:\d\d.*rank 0"),
    Case("orte_xml_output = 1", "<stdout "),
    Case("orte_rsh_agent = {home}/agent", "the agent ran", TWO_EACH,
         f"plm_ssh_agent = {ON_HOST}", env={"PRTE_MCA_plm_ssh_agent": None}),
    Case("plm_rsh_args = -q", "the agent ran with -q ", TWO_EACH,
         env={"PRTE_MCA_plm_ssh_agent": "{home}/agent"}),
    Case("plm_rsh_no_tree_spawn = 1", r"\A(?!.*--tree-spawn).*the agent ran", TWO_EACH,
         env={"PRTE_MCA_plm_ssh_agent": "{home}/agent"}),
    Case(f"prte_default_dash_host = {NODE2}", f"rank 0 on {NODE2}"),
    Case("rmaps_base_bycore = 1", "Mapping policy: BYCORE", f"{MAP} -n 2", BY_NODE),
    Case("rmaps_base_bynode = 1", f"rank 1 on {NODE2}", TWO_EACH),
    Case("rmaps_base_byslot = 1", f"rank 1 on {NODE1}", TWO_EACH, BY_NODE),
    Case("rmaps_base_cpus_per_rank = 2", r"Bound: \S*core:L?0-1\]", f"{MAP} -n 1"),
    Case("rmaps_base_display_devel_map = 1", "Mapper requested"),
    Case("rmaps_base_display_map = 1", "JOB MAP"),
    Case("rmaps_base_mapping_policy = node", f"rank 1 on {NODE2}", TWO_EACH),
    Case("rmaps_base_mapping_policy = socket:SPAN", "policy: BYPACKAGE:.*SPAN", MAP),
    Case("rmaps_base_mapping_policy = slot:PE=2", r"Bound: \S*core:L?0-1\]", f"{MAP} -n 1"),
    Case("rmaps_ppr_n_pernode = 1", f"rank 1 on {NODE2}", TWO_EACH),
    Case("rmaps_base_n_persocket = 1", "PPR: 1:package", f"{MAP} -n 2"),
    Case("rmaps_ppr_pernode = 1", f"rank 1 on {NODE2}", TWO_EACH),
    Case("rmaps_base_no_oversubscribe = 1", "not enough slots", f"--host {NODE1} -n 2",
         "rmaps_default_mapping_policy = :oversubscribe"),
    Case("rmaps_base_no_schedule_local = 1", f"rank 0 on {NODE2}", f"{TWO_EACH} -n 1"),
    Case("rmaps_base_oversubscribe = true", "rank 1 on", f"--host {NODE1} -n 2"),
    Case("rmaps_base_ranking_policy = slot", f"rank 1 on {NODE1}", TWO_EACH, BY_NODE),
]  # fmt: skip


def verbose(framework, **others):
    settings = {f"{framework}_base_verbose": "100", "pml": None, "btl": None, **others}
    return {f"OMPI_MCA_{name}": value for name, value in settings.items()}


OVER_TCP = {"pml": "ob1", "btl": "tcp,self,sm"}
WITHIN_OPEN_MPI = [
    Case("btl_vader_single_copy_mechanism = cma", "found loaded component cma",
         system="smsc = ^cma", env=verbose("smsc", **OVER_TCP)),
    Case("btl_vader_single_copy_mechanism = none", r"\A(?!.*component cma).*framework smsc",
         env=verbose("smsc", **OVER_TCP)),
    Case("ess_base_stream_buffering = fully_buffered", "stderr is buffered"),
]  # fmt: skip

ADVICE = re.compile("write '|give mpirun '")


def follow(hint):
    """The INI, the flat file and the options that the hint asks for."""
    assert ADVICE.match(hint), hint
    quoted = "\n".join(re.findall("'(.*?)'", hint)) + "\n"
    if hint.startswith("give"):
        return "", "", quoted.split()
    return ("", quoted, []) if hint.endswith("openmpi-mca-params.conf") else (quoted, "", [])


@pytest.fixture
def target(mpi):
    """The linter's flags for this install, saved once."""
    path = mpi.scratch / "registry-with-launcher"
    if not path.exists():
        launcher = run(mpi.bin / "prte_info", "--all").stdout
        write(path, mpi.ompi_info("--all", "--parsable").stdout + launcher)
    return ["--registry", path]


def patiently(launch, *words, **options):
    """A stock mpirun 5.0.11 now and then hangs when ranks end at once. Sleeping makes that rare."""
    try:
        return launch(*words, timeout=30, **options)
    except subprocess.TimeoutExpired:
        return launch(*words, **options)


def try_both(mpi, target, line, effect, launch):
    (finding,) = lint(line, *target)
    write(mpi.ini, line + "\n")
    before = launch("", [])
    assert not re.search(effect, before, re.DOTALL), before

    ini, flat, options = follow(finding["hint"])
    assert not ini or lint(ini, *target) == []
    write(mpi.ini, ini)
    after = launch(flat, options)
    assert re.search(effect, after, re.DOTALL), f"{finding['hint']}\n{after}"


@pytest.mark.every_release
@pytest.mark.parametrize("case", LAUNCHER, ids=lambda case: case.line)
def test_a_hint_for_the_launcher(mpi, target, home, case):
    places = {"home": home, "bin": mpi.bin}
    write(home / "hostfile", f"{NODE2} slots=1\n")
    agent = f'#!/bin/sh\necho "the agent ran with $*" >>{home}/log\nexec {ON_HOST} "$@"\n'
    write(home / "agent", agent).chmod(0o755)
    script = write(home / "script", f"sleep 0.2; {case.script}")
    os.makedirs("/run/mca/own", exist_ok=True)
    write(mpi.prte_conf, case.system + "\n")
    env = {name: value and value.format(**places) for name, value in case.env.items()}
    # Each command has a host name of its own, which this can lengthen.
    rename = '"$PYTHON" -c "import socket; socket.sethostname(\'$(uname -n)$DOMAIN\')"; exec "$@"'

    def launch(_, options):
        write(home / "log", "")
        words = [mpi.command("mpirun"), *shlex.split(case.flags), *options, "sh", script]
        job = patiently(mpi.on, NODE1, "sh", "-c", rename, "sh", *words, env=env, status=None)
        return f"{job.stdout}{job.stderr}{(home / 'log').read_text()}status {job.returncode}"

    try_both(mpi, target, case.line.format(**places), case.effect, launch)


@pytest.mark.parametrize("case", WITHIN_OPEN_MPI, ids=lambda case: case.line)
def test_a_hint_within_open_mpi(mpi, target, home, case):
    def launch(flat, _):
        mpi.add_to_conf(f"{case.system}\n{flat}")
        job = mpi.mpirun(mpi.program("window_and_file"), home / "file", env=case.env)
        return job.stdout + job.stderr

    try_both(mpi, target, case.line, case.effect, launch)


def test_the_line_of_a_component_that_is_gone_can_just_go(mpi, target, home):
    """The hint forces no other component, which might not run on this network."""
    keys = "btl_openib_warn_no_device_params_found pml_yalla_np mtl_psm_debug osc_pt2pt_no_locks"
    hints = hints_for([*keys.split(), "fcoll_two_phase_priority"], target)
    assert [hint.split(";")[0] for hint in hints] == ["remove the line"] * 4
    mpi.mpirun(mpi.program("window_and_file"), home / "file")


def hints_for(names, target):
    findings = lint("\n".join(f"{name} = 1" for name in sorted(names)), *target)
    old = ("moved-parameter", "replaced-parameter")
    return {it["hint"] for it in findings if it["rule"] in old and it["hint"]}


def old_names(target):
    """All that the installs list, for themselves and for the launcher, also with ORTE's prefix."""
    names = set(re.findall(r'"(\w+)" \(current value', " ".join(target[1].read_text().split())))
    names |= {name.replace("prte_", "orte_") for name in names}
    for program in os.environ["MCA_PARAMS_OMPI_INFOS"].split(":"):
        off = {"OMPI_MCA_mca_base_ini_files": "none"}
        names |= set(attributes(run(program, "--all", "--parsable", env=off).stdout))
    return names


@pytest.mark.every_release
def test_no_hint_goes_untried(mpi, target):
    tried = hints_for({case.line.split()[0] for case in LAUNCHER + WITHIN_OPEN_MPI}, target)
    hints = hints_for(old_names(target), target)
    others = {it for it in hints - tried if not it.startswith("remove")}
    assert len(tried) > 30
    assert len(hints & tried) > 5
    assert [hint for hint in others if not hint.startswith("did you mean")] == []

    # The rest only point to a name, which must be one that the install itself lists.
    listing = target[1].read_text()
    for hint in others:
        name = hint.split("'")[1]
        assert f'"{name}" (' in " ".join(listing.split()) or f":param:{name}:" in listing


def test_a_live_target_gives_the_same_hints(mpi, target):
    names = {case.line.split()[0] for case in LAUNCHER}
    assert hints_for(names, live(mpi)) == hints_for(names, target)
