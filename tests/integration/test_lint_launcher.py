"""The linter's verdict on values for 5.0's launcher, held against real jobs."""

from subprocess import TimeoutExpired

import pytest

from harness import HEAD, LINT, NODE1, NODE2, run, unhurried, write
from launching import environments, prte_info, session_bases
from linting import check, lint, live, write_lines

pytestmark = [pytest.mark.series(5), pytest.mark.every_release]

MAP, RANK = "rmaps_default_mapping_policy", "rmaps_default_ranking_policy"
BIND = "hwloc_default_binding_policy"


@pytest.fixture
def judges_placement(mpi):
    if mpi.major > 5:
        pytest.skip("the linter does not judge the placement of this release")


def errors(mpi, text):
    return [it for it in lint(text, *live(mpi)) if it["severity"] == "error"]


def job_runs(mpi, text):
    write_lines(mpi.ini, text)
    launch = [mpi.command("mpirun"), "--host", f"{NODE1},{NODE2}", "-np", 2]
    try:
        job = mpi.on(HEAD, *launch, *unhurried("echo ran"), status=None, timeout=30)
    except TimeoutExpired:
        return False
    finally:
        write(mpi.ini, "")
    return job.returncode == 0 and job.stdout.split().count("ran") == 2


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        (f"{BIND} = package", f"{BIND} = package / {MAP} = package"),
        (f"{BIND} = numa", f"{BIND} = numa / {MAP} = :oversubscribe"),
        (f"{BIND} = numa / {MAP} = core", f"{BIND} = numa / {MAP} = node"),
        (f"{MAP} = hwt / {BIND} = core", f"{MAP} = numa / {BIND} = core"),
        (f"{MAP} = numa / {BIND} = package", f"{MAP} = core / {BIND} = none"),
        (f"{MAP} = ppr:1:core / {BIND} = numa", f"{MAP} = ppr:1:node / {BIND} = numa"),
        (f"{MAP} = node / {RANK} = fill", f"{MAP} = ppr:1:package / {RANK} = fill"),
        (f"{MAP} = ppr:1:node / {RANK} = fill", f"{MAP} = ppr:1:node / {RANK} = node"),
        (f"{MAP} = slot / {RANK} = span", f"{RANK} = span"),
        (f"{MAP} = slot / {RANK} = fill", f"{MAP} = seq / {RANK} = fill"),
        ("rmaps = ^round_robin", f"rmaps = ppr / {MAP} = ppr:1:node"),
    ],
)
@pytest.mark.usefixtures("judges_placement")
def test_placement_is_judged_as_mpirun_judges_it(mpi, bad, good):
    assert [it["rule"] for it in errors(mpi, bad)] == ["placement-conflict"]
    assert not job_runs(mpi, bad)
    assert errors(mpi, good) == []
    assert job_runs(mpi, good)


@pytest.mark.parametrize("system", ["prte_conf", "pmix_conf"])
@pytest.mark.usefixtures("judges_placement")
def test_the_launchers_system_files_count_in_a_conflict(mpi, system):
    path = write(getattr(mpi, system), f"{MAP} = numa\n")
    assert errors(mpi, f"{BIND} = numa") == []
    assert job_runs(mpi, f"{BIND} = numa")
    write(path, f"{BIND} = numa\n")
    check(errors(mpi, f"{MAP} = core"), [f"1 placement-conflict|see {path}:1;"])
    assert not job_runs(mpi, f"{MAP} = core")


def saved_as_the_manual_says(mpi):
    files = "OMPI_MCA_mca_base_ini_files"
    listing = mpi.ompi_info("--all", "--parsable", env={files: "none"}).stdout
    listing += run(mpi.bin / "prte_info", "--all", env={files: ""}).stdout
    return ["--registry", write(mpi.scratch / "registry-of-the-site", listing)]


@pytest.mark.usefixtures("judges_placement")
def test_a_saved_registry_has_the_values_of_prrtes_system_file(mpi):
    write(mpi.prte_conf, f"{MAP} = numa\n")
    write(mpi.ini, f"{MAP} = core\n")
    target = saved_as_the_manual_says(mpi)
    assert lint(f"{BIND} = numa", *target) == []
    assert job_runs(mpi, f"{BIND} = numa")
    said = run(LINT, *target, write_lines("test.ini", f"{BIND} = package"), status=1).stdout
    assert "mapped to a numa" in said
    assert "= prte-mca-params.conf: mapby = numa\n" in said
    assert not job_runs(mpi, f"{BIND} = package")


@pytest.mark.parametrize("target", [live, saved_as_the_manual_says])
def test_a_line_that_repeats_the_system_file_is_no_difference_between_hosts(mpi, target):
    write(mpi.prte_conf, "rml_base_radix = 8\n")
    flags = [*target(mpi), "--hosts", "a,b"]
    assert lint("[a] / rml_base_radix = 8 / [b]", *flags) == []
    check(lint("[a] / rml_base_radix = 9 / [b]", *flags), ["2 launcher-only|on a;"])


@pytest.mark.parametrize(
    ("key", "bad", "good"),
    [
        ("bfrops_base_threshold_size", "0", "4096"),
        ("display", "map:bind", "map,,bind"),
        ("ess_base_forward_signals", "USR1", "SIGUSR1,SIGUSR2"),
        ("ess_base_forward_signals", "SIGUSR1,SIGTERM", "none"),
        ("hwloc_default_cpu_list", "all", "0-1:corecpus"),
        ("hwloc_default_mem_alloc_policy", "local", "none"),
        ("hwloc_default_mem_bind_failure_action", "ignore", "Silent"),
        ("oob_tcp_peer_retries", "-1", "0"),
        ("plog_syslog_facility", "''", "user"),
        ("plog_syslog_level", "''", "info"),
        ("prte_launch_agent", "''", "unset"),
        ("prte_progress_thread_cpus", ",", "0-1,"),
        ("prte_set_max_sys_limits", "nofile:4096", "openfiles:512,core"),
        ("prte_set_max_sys_limits", "unlimited", "0"),
        ("prte_strip_prefix", ",,", ",gpu"),
        ("rml_base_max_retries", "0", "1"),
        ("rtc_hwloc_vmhole", "''", "none"),
        ("rtos", "recoverable,bogus", "recov, show-prog"),
        ("rtos", "show", "''"),
        ("rtos", ",", ",recoverable,"),
        ("rtos", "fwd-environment", "aggregate-help=false"),
        ("rtos", "exec-agent=", "exec-agent=env"),
        ("rtos", "notifyerrors", "notifyerrors,continuous"),
        ("rtos", "donotlaunch", "autorestart,error-nonzero-status,default-exec-agent"),
        ("rtos", "timeout=999999999", "report-state-on-timeout,get-stack-traces"),
        ("rtos", "spawn-timeout=999999999", "output-proctable"),
        ("rtos", "max-restarts", "'' / state_base_max_restarts = 3"),
        ("state_base_notify_errors", "true", "false"),
        (
            "state_base_notify_errors",
            "1 / state_base_continuous = 0",
            "1 / state_base_continuous = 1",
        ),
        ("state_base_notify_errors", "t", "t / state_base_recoverable = true"),
    ],
)
def test_values_are_judged_as_the_launcher_judges_them(mpi, key, bad, good):
    # The launcher of 6 passes over a lone comma here, and the linter does not judge its options.
    is_lenient = mpi.major > 5 and key in ("rtos", "prte_progress_thread_cpus")
    assert bool(errors(mpi, f"{key} = {bad}")) == (not is_lenient or bad == ",")
    if key in prte_info(mpi) or key.startswith(("bfrops", "plog")):
        assert is_lenient or not job_runs(mpi, f"{key} = {bad}")
        assert errors(mpi, f"{key} = {good}") == []
        assert job_runs(mpi, f"{key} = {good}")


@pytest.mark.parametrize(
    "line",
    [
        "ess_base_forward_signals = ''",
        f"{MAP} = ppr:1:socket / {RANK} = fill",
        f"{MAP} = core:pe=2",
        f"{MAP} = core:pe=1",
        f"{MAP} = hwthread:pe=2",
        f"{MAP} = slot:pe=2",
        f"{MAP} = slot:pe=2 / {BIND} = none",
        f"{MAP} = package:pe=2 / {BIND} = package",
        f"{MAP} = package:pe=2 / {BIND} = core",
    ],
)
def test_some_lines_are_judged_by_release(mpi, line):
    if mpi.major > 5 and line.startswith(MAP):
        # The linter does not judge the placement of this release.
        assert errors(mpi, line) == []
    else:
        assert job_runs(mpi, line) == (errors(mpi, line) == [])


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        (":oversubscribe:nooversubscribe", ":oversubscribe:noinherit"),
        (":noinherit:span:inherit", ":inherit:inherit"),
        (":HWT:core", "core:hwtcpus"),
    ],
)
def test_modifiers_must_not_contradict_each_other(mpi, bad, good):
    check(errors(mpi, f"{MAP} = {bad}"), ["1 invalid-value|cannot obey both"])
    assert not job_runs(mpi, f"{MAP} = {bad}")
    assert errors(mpi, f"{MAP} = {good}") == []
    assert job_runs(mpi, f"{MAP} = {good}")


@pytest.mark.parametrize(
    "mapping", ["slot:noinherit:oversubscribe", "slot:oversubscribe", ":noinherit:oversubscribe"]
)
def test_an_older_mpirun_reads_one_modifier_after_a_policy(mpi, mapping):
    write_lines(mpi.ini, f"{MAP} = {mapping}")
    job = mpi.on(
        HEAD, mpi.command("mpirun"), "--host", NODE1, "-np", 2, *unhurried("true"), status=None
    )
    check(
        errors(mpi, f"{MAP} = {mapping}"),
        ["1 invalid-value|ignores 'oversubscribe'"] if job.returncode else [],
    )


@pytest.mark.parametrize("value", ["true", "T", "2", "false"])
@pytest.mark.parametrize("key", ["pmix_system_server", "pmix_system_controller"])
def test_a_line_that_would_empty_the_temporary_folder_is_refused(mpi, key, value):
    def launch(*flags):
        bystander = write(mpi.scratch / key / "bystander", "")
        options = {"hosts": [HEAD], "env": {"TMPDIR": bystander.parent}, "status": None}
        return mpi.mpirun(*unhurried("true"), flags=flags, **options), bystander.exists()

    _, stock_keeps_files = launch("--prtemca", key, value)
    write_lines(mpi.ini, f"{key} = {value}")
    job, keeps_files = launch()
    assert keeps_files
    assert (job.returncode == 0) == stock_keeps_files
    assert (f"{mpi.ini}:1: {key} would have" in job.stderr) != stock_keeps_files
    check(errors(mpi, f"{key} = {value}"), [] if stock_keeps_files else ["1 invalid-value|delete"])


@pytest.mark.parametrize(
    "key", ["bfrops_base_initial_size", "plm_ssh_num_concurrent", "rml_base_radix"]
)
def test_zero_is_refused_where_it_hangs_the_launch(mpi, key):
    lowest = mpi.narrowest_tree[-1] if key == "rml_base_radix" else 1
    check(errors(mpi, f"{key} = 0"), [f"1 out-of-range|at least {lowest}"])
    assert errors(mpi, f"{key} = 8") == []
    assert job_runs(mpi, f"{key} = 8")


def test_daemons_on_chosen_cores_crash_the_ranks_that_they_do_not_bind(mpi):
    line = "prte_daemon_cores = 0"
    crashes = mpi.major == 5
    check(lint(line, *live(mpi)), ["1 invalid-value|--bind-to none|warning in"] * crashes)
    assert job_runs(mpi, line)
    write_lines(mpi.ini, line)
    mpi.mpirun(*unhurried("true"), status="fails" if crashes else 0)
    write_lines(mpi.ini, "prte_daemon_cores = ''")
    assert lint("prte_daemon_cores = ''", *live(mpi)) == []
    mpi.mpirun(*unhurried("true"))


def test_a_session_folder_needs_its_whole_path(mpi):
    check(errors(mpi, "prte_tmpdir_base = run"), ["1 invalid-value|relative path"])
    assert errors(mpi, "prte_tmpdir_base = ~/sessions") == []
    write(mpi.ini, "prte_tmpdir_base = ~/sessions\n")
    assert session_bases(environments(mpi)) == ["sessions"] * 3


def test_mpiruns_host_decides_the_options_of_the_job(mpi, home):
    agent = write(home / "agent", '#!/bin/sh\necho wrapped\nexec "$@"\n')
    agent.chmod(0o755)
    lines = f"odls_base_exec_agent = {agent} / state_base_error_non_zero_exit = false"
    for host, wrapped in ((HEAD, 2), (NODE1, 0)):
        write_lines(mpi.ini, f"[{host}] / {lines}")
        job = mpi.mpirun(*unhurried("true"), hosts=[NODE1, NODE2])
        assert job.stdout.count("wrapped") == wrapped
    findings = lint(f"[{NODE1}] / {lines} / [*]", *live(mpi), "--hosts", f"{HEAD},{NODE1}")
    check(findings, ["2 launcher-only", "3 launcher-only"])


def test_all_daemons_must_pack_their_messages_alike(mpi):
    line = "bfrops_base_default_type = 2"
    flags = [*live(mpi), "--hosts", f"{HEAD},{NODE1}"]
    check(lint(f"[{NODE1}] / {line} / [*]", *flags), [f"2 hosts-disagree|on {NODE1};"])
    write_lines(mpi.ini, f"[{NODE1}] / {line}")
    # The launch hangs before mpirun starts the clock of its own --timeout.
    with pytest.raises(TimeoutExpired):
        mpi.mpirun(*unhurried("true"), timeout=5)
    assert lint(line, *flags) == []
    assert job_runs(mpi, line)
