"""What the tools and the report say of the keys of PRRTE and PMIx, held against real jobs."""

import json
import os
from pathlib import Path

import pytest

from harness import HEAD, NODE1, TOOL, run, write
from launching import (
    HOSTS,
    SAVE_ENVIRONMENT,
    environments,
    folder,
    pmix_values,
    saved_environments,
    session_bases,
    tmpdir,
)
from linting import check, lint, live, write_lines

pytestmark = [pytest.mark.series(5), pytest.mark.every_release]

NO_RANK = "only mpirun and its daemons read it, and they have no local rank"
MPIRUN_ONLY = "counts only where mpirun runs"
TOO_EARLY = "not applied by the plug-in in Open MPI 5.0"


def with_path(mpi):
    return {"PATH": f"{mpi.bin}:{os.environ['PATH']}"}


def tool(mpi, *arguments, status=0, env=None):
    return mpi.on(HEAD, TOOL, *arguments, env={**with_path(mpi), **(env or {})}, status=status)


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines() if line != "-" * 15]


def diff(mpi, old, new):
    files = [write_lines(name, text).resolve() for name, text in (("old", old), ("new", new))]
    result = tool(mpi, "diff", *files, "--hosts", "a", status=None)
    assert result.returncode == bool(result.stdout)
    return squeezed(result.stdout)[1:]


def report(mpi, *flags, before=()):
    flags = ["--mca", "mca_base_ini_report", 1, *flags]
    program = [*before, mpi.program("pmix_values"), "gds", "psec"]
    job = mpi.mpirun(*program, hosts=[NODE1], flags=flags, env=with_path(mpi))
    lines = [line for line in job.stderr.splitlines() if line.startswith(f"{NODE1}: ")]
    # The harness's own variables are listed too.
    lines = [line for line in lines if not line.endswith(" comes from the environment")]
    return job.stdout, [line.removeprefix(f"{NODE1}: ") for line in lines[1:]]


def saved_with_launcher(mpi):
    text = mpi.ompi_info("--all", "--parsable", env={"OMPI_MCA_mca_base_ini_files": "none"}).stdout
    text += run(mpi.bin / "prte_info", "--all").stdout
    if (mpi.bin / "pmix_info").exists():
        text += run(mpi.bin / "pmix_info", "--all", "--parsable").stdout
    return ["--registry", write(Path("registry"), text)]


@pytest.mark.parametrize(("override", "is_masked"), [("pmix_override", True), ("override", False)])
def test_only_pmixs_override_file_masks_the_launchers_keys(mpi, override, is_masked):
    path = write(getattr(mpi, override), tmpdir("b") + "gds = ^absent\n")
    lines = f"prte_tmpdir_base = {folder('a')} / gds = hash"
    masked = [f"{line} overridden|see {path}:{line};" for line in (1, 2)] * is_masked
    check(lint(lines, *live(mpi)), masked)
    shown = 2 if (mpi.bin / "pmix_info").exists() else 1
    check(lint(lines, *saved_with_launcher(mpi)), masked[:shown])
    assert len(diff(mpi, "", lines)) == (0 if is_masked else 2)

    write_lines(mpi.ini, lines)
    assert session_bases(environments(mpi)) == ["b" if is_masked else "a"] * 3
    assert pmix_values(mpi, "gds") == [{"gds": "^absent" if is_masked else "hash"}] * 3


@pytest.mark.parametrize("rival", ["pmix_conf", "prte_conf", "user", "variable", "none"])
def test_trace_knows_where_pmixs_override_file_loses_in_a_rank(mpi, home, rival):
    lines = "gds = ^{0}\npsec = ^{0}\n".format
    write(mpi.ini, lines("ini") + tmpdir("ini"))
    write(mpi.pmix_override, lines("override") + tmpdir("override"))
    write(mpi.pmix_conf, tmpdir("system"))
    files = {"pmix_conf": mpi.pmix_conf, "prte_conf": mpi.prte_conf}
    files["user"] = home / ".pmix/mca-params.conf"
    if rival in files:
        write(files[rival], lines("rival") + tmpdir("rival"))
    env = {"PMIX_MCA_gds": "^rival"} if rival == "variable" else {}

    trace = json.loads(tool(mpi, "show", "--trace", "--format=json", env=env).stdout)
    gds, *of_daemons = trace["settings"]
    job = mpi.mpirun(mpi.program("pmix_values"), "gds", hosts=[HEAD], env=env)
    assert job.stdout == f"{HEAD} gds={gds['value']} (pmix)\n"
    orders = dict.fromkeys(["pmix_conf", "prte_conf"], "^ini ^override ^rival")
    orders["none"] = "^override ^ini"
    if mpi.major > 5:
        orders.update(pmix_conf="^override ^ini ^rival", user="^override ^rival ^ini")
    order = " ".join(it["value"] for it in (gds, *gds["overrides"]))
    assert order == orders.get(rival, "^rival ^override ^ini")
    assert [it["source"] for it in of_daemons] == ["override-file"] * 2
    mpi.mpirun(*SAVE_ENVIRONMENT, hosts=[HEAD], env=env)
    assert session_bases(saved_environments([HEAD])) == ["override"]


def test_diff_holds_the_launchers_keys_against_the_launchers_system_files(mpi):
    new = "prte_if_include = eth0 / gds = hash / btl_tcp_links = 2"
    mpi.add_to_conf("prte_if_include = eth0\ngds = hash\nbtl_tcp_links = 2\n")
    assert diff(mpi, "", new) == ["+ gds = hash", "+ prte_if_include = eth0"]
    write(mpi.prte_conf, "prte_if_include = eth0\n")
    write(mpi.pmix_conf, "gds = hash\n")
    assert diff(mpi, "", new) == []
    write(mpi.prte_conf, "prte_if_exclude = ib0\n")
    assert diff(mpi, "", new) == [
        f"- prte_if_exclude = ib0 # {mpi.prte_conf}:1",
        "+ prte_if_include = eth0",
    ]


def test_a_daemons_key_has_the_daemons_value_whatever_the_local_rank(mpi):
    lines = [tmpdir("a"), "[local_rank=0]\n", tmpdir("b"), "psec = none\ngds = hash\n"]
    ini = write(mpi.ini, "".join(lines) + "[!local_rank=0]\nplm_ssh_num_concurrent = 7\n")
    assert session_bases(environments(mpi)) == ["a"] * 3
    taken, said = report(mpi)
    assert "psec=native" in taken
    assert "gds=hash" in taken
    left = "is left to the launcher, unless a higher source sets it"
    assert said == [
        f"section [local_rank=0] ({ini}:2)",
        f"gds = hash ({ini}:5) is left to the PMIx plug-in",
        f"plm_ssh_num_concurrent = 7 ({ini}:7) {left}",
        f"prte_tmpdir_base = {folder('a')} ({ini}:1) {left}",
        f"prte_tmpdir_base ({ini}:3) has no effect: {NO_RANK}",
        f"psec ({ini}:4) has no effect: {NO_RANK}",
    ]

    show = ["show", "--given", "local_rank=0"]
    assert squeezed(tool(mpi, *show, "--trace").stdout)[-5:] == [
        f"gds = hash # {ini}:5",
        f"plm_ssh_num_concurrent = 7 # {ini}:7",
        f"prte_tmpdir_base = {folder('a')} # {ini}:1",
        f"# this line for prte_tmpdir_base has no effect # {ini}:3 ({NO_RANK})",
        f"# this line for psec has no effect # {ini}:4 ({NO_RANK})",
    ]
    found = json.loads(tool(mpi, *show, "--format=json").stdout)
    assert [it["line"] for it in found["ineffective"]] == [3, 4]
    assert f"{ini}:4: left out psec: {NO_RANK}" in tool(mpi, *show, "--format=env").stderr
    assert diff(mpi, "", "[local_rank=0] / psec = none / gds = hash") == [
        "+ gds = hash # if local_rank=0"
    ]


@pytest.mark.parametrize("given", [[], ["--given", "local_rank=0"], ["--given", "local_rank=1"]])
def test_many_hosts_and_diff_have_the_daemons_value_too(mpi, home, given):
    old = write(home / "old", tmpdir("a"))
    lines = ["@first = @zero\n@zero = local_rank=0\n", tmpdir("a")]
    lines += [f"[{NODE1}, !@first]\n", tmpdir("b"), "[local_rank=0]\n", tmpdir("c")]
    ini = write(mpi.ini, "".join(lines))
    assert session_bases(environments(mpi)) == ["a", "b", "a"]

    hosts = ["--hosts", f"{HEAD},{NODE1}", *given]
    shown = squeezed(tool(mpi, "show", *hosts).stdout)
    values = [line for line in shown if not line.startswith("#")]
    assert values == [f"{HEAD} (1)", tmpdir("a").strip(), f"{NODE1} (1)", tmpdir("b").strip()]
    remark = f"# this line for prte_tmpdir_base has no effect # {ini}:7 ({NO_RANK})"
    assert shown.count(remark) == 2 * ("local_rank=0" in given)
    assert squeezed(tool(mpi, "diff", old, ini, *hosts, status=1).stdout) == [
        f"{NODE1} (1)",
        f"- prte_tmpdir_base = {folder('a')}",
        f"+ prte_tmpdir_base = {folder('b')}",
    ]


@pytest.mark.parametrize("header", ["local_rank=0", "@first", "a*, local_rank=[0-3]"])
def test_the_linter_names_a_daemons_key_under_a_local_rank(mpi, header):
    lines = "psec = none / ptl_tcp_ipv4_port = 5099 / ptl_base_if_include = lo / gds = hash"
    findings = lint(f"@first = local_rank=0 / [{header}] / {lines}", *live(mpi))
    findings = [it for it in findings if it["rule"] == "launcher-only"]
    check(findings, [f"{line} launcher-only|no local rank" for line in (3, 4, 5)])


def test_many_hosts_and_diff_have_the_marks_of_one_host(mpi):
    lines = "gds = hash / mapby = node / pmix_server_base_verbose = 0"
    write_lines(mpi.ini, lines)
    marked = [
        "gds = hash",
        f"mapby = node # {MPIRUN_ONLY}",
        f"pmix_server_base_verbose = 0 # {TOO_EARLY}",
    ]
    assert squeezed(tool(mpi, "show", "--hosts", "a,b").stdout)[1:] == marked
    assert diff(mpi, "", lines) == [f"+ {line}" for line in marked]
    assert diff(mpi, "[path=/a] / mapby = node", "") == [f"- {marked[1]}, if path=/a"]
    [group] = json.loads(tool(mpi, "show", "--hosts", "a,b", "--format=json").stdout)["groups"]
    assert [list(it)[2:] for it in group["settings"]] == [[], ["mpirun_host_only"], ["too_early"]]
    for form in ("conf", "env"):
        said = sorted(tool(mpi, "show", "--format", form).stderr.splitlines())
        assert ["left to the PMIx plug-in" in line for line in said] == [True, True, False]
        assert "too early" in said[2]


def test_exec_names_the_keys_that_nothing_will_apply(mpi, home):
    other = write(home / "other.ini", f"gds = hash\n{tmpdir('other')}")
    command = [TOOL, "exec", "--file", other, "--", mpi.program("pmix_values"), "gds"]
    job = mpi.mpirun(*command, hosts=[NODE1] * 2, env=with_path(mpi))
    assert job.stdout.count("gds=hash (pmix)") == 2
    [said] = job.stderr.splitlines()
    assert f"{other}:2: left out prte_tmpdir_base" in said
    assert "does not read this file" in said

    flags = ["--mca", "mca_base_ini_files", other]
    job = mpi.mpirun(*command, hosts=[NODE1], flags=flags, env=with_path(mpi))
    assert (job.stdout, job.stderr) == (f"{NODE1} gds=hash (pmix)\n", "")


def test_exec_before_mpirun_leaves_the_launcher_to_the_plugins_files(mpi, home):
    write(mpi.ini, tmpdir("site"))
    other = write(home / "other.ini", tmpdir("other"))

    def launch(*flags):
        mpirun = [mpi.command("mpirun"), "--host", ",".join(HOSTS), *flags, *SAVE_ENVIRONMENT]
        said = tool(mpi, "exec", "--file", other, "--", *mpirun).stderr
        return said, session_bases(saved_environments())

    said, bases = launch()
    assert bases == ["site"] * 3
    assert f"{other}:1: left out prte_tmpdir_base" in said
    assert "mca_base_ini_files" in said
    assert launch("--mca", "mca_base_ini_files", other) == ("", ["other"] * 3)


def test_exec_does_not_send_a_key_of_ortes_to_every_host(mpi, home):
    other = write(home / "other.ini", f"[{HEAD}]\n{tmpdir('heads', 'orte_tmpdir_base')}")
    mpirun = [mpi.command("mpirun"), "--host", ",".join(HOSTS), *SAVE_ENVIRONMENT]
    said = tool(mpi, "exec", "--file", other, "--", *mpirun).stderr
    assert "heads" not in session_bases(saved_environments())
    assert f"{other}:2: left out orte_tmpdir_base" in said


def test_the_report_gives_the_value_that_a_ranks_pmix_has(mpi):
    ini = write(mpi.ini, "gds = hash\n")
    given = "the mpirun command line or the environment"
    taken, said = report(mpi, "--pmixmca", "gds", "^absent")
    assert "gds=^absent" in taken
    assert said == [f"gds = ^absent ({given}) overrides {ini}:1"]

    write(mpi.pmix_conf, "gds = ^absent\n")
    write(mpi.override, "gds = ^absent\n")
    taken, said = report(mpi)
    assert "gds=hash" in taken
    assert said == [f"gds = hash ({ini}:1) is left to the PMIx plug-in"]
    taken, [line] = report(mpi, before=[TOOL, "exec", "--"])
    assert "gds=hash" in taken
    assert line.startswith(f"gds = hash ({ini}:1)")

    write(mpi.pmix_conf, "")
    write(mpi.pmix_override, "gds = ^other\n")
    taken, said = report(mpi)
    assert "gds=^other" in taken
    assert said == [f"gds = ^other ({given}) overrides {ini}:1"]


def test_a_launchers_parameter_is_no_variable(mpi):
    lines = {
        "env.PMIX_MCA_gds = bogus": "bare-variable|write 'gds'",
        "env.PMIX_MCA_psec = munge": "bare-variable|write 'psec'",
        "env.PRTE_MCA_prte_if_inclde = eth0": "bare-variable|did you mean 'prte_if_include'?",
        "env.OMPI_MCA_btl_tcp_lnks = 2": "bare-variable|did you mean 'btl_tcp_links'?",
        "PRTE_MCA_prte_if_inclde = eth0": "moved-parameter|did you mean 'prte_if_include'?",
    }
    # No key can set these two.
    only_ways = ["env.PMIX_MCA_pmix_client_base_verbose = 0", "env.PMIX_MCA_mca_base_verbose = 0"]
    findings = lint(" / ".join([*lines, *only_ways]), *live(mpi))
    check(findings, [f"{number} {said}" for number, said in enumerate(lines.values(), 1)])


@pytest.mark.series(4)
def test_before_5_a_variable_is_the_way_to_a_ranks_pmix(mpi):
    check(lint("env.PMIX_MCA_gds = hash", *live(mpi)), [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("prte_if_include = eth0", "prte_if_exclude = ib0"),
        ("prte_tmpdir_base = /a", "prte_remote_tmpdir_base = /b"),
    ],
)
def test_a_line_that_its_opposite_withdraws_everywhere_is_dead(mpi, home, first, second):
    for hosts in ([], ["--hosts", "a,b"]):
        flags = [*live(mpi), *hosts, "--ignore=unmatched-host,checks-skipped"]
        check(lint(f"{first} / {second}", *flags), ["2 include-exclude-conflict|withdraws"])
        check(lint(f"[a] / {first} / [*] / {second}", *flags), ["2 dead-assignment"])
        check(lint(f"{first} / [a] / {second}", *flags), [])

    write_lines(home / "in/a.conf", f"{first} / {second}")
    result = tool(mpi, "import", home / "in")
    [lost] = [line for line in (first, second) if line not in result.stdout]
    assert f"left out {lost.split()[0]}: it cannot stand beside" in result.stderr


def test_the_linter_knows_this_launchers_keys(mpi):
    for key in ("oob_tcp_dynamic_ipv4_ports", "prte_dynamic_ipv4_ports"):
        check(lint(f"{key} = 5000-5099", *live(mpi)), [])
    for slip, meant in [("prte_if_inclde", "prte_if_include"), ("plm_ssh_agnt", "plm_ssh_agent")]:
        check(lint(f"{slip} = a", *live(mpi)), [f"1 unknown-parameter|did you mean '{meant}'?"])


def test_status_sees_that_ranks_lack_the_plugin_that_ompi_info_has(mpi, home):
    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    assert tool(mpi, "status").stdout.endswith("\nok\n")
    bare = home / "bare"
    run("cp", "-a", mpi.pkglibdir, bare)
    for plugin in bare.glob("mca_*_ini.so"):
        plugin.unlink()
    # Only what mpirun starts gets this variable.
    mpi.add_to_conf(f"mca_base_env_list = OMPI_MCA_mca_base_component_path={bare}\n")
    write(home / ".pmix/mca-params.conf", f"mca_base_component_path = {mpi.pmix_plugindir}\n")
    assert mpi.parameters()["btl_tcp_sndbuf"].value == "2"
    assert mpi.ranks("btl_tcp_sndbuf", hosts=[HEAD])[HEAD]["btl_tcp_sndbuf"].value == "0"
    [problem] = json.loads(tool(mpi, "status", "--format=json", status=1).stdout)["problems"]
    assert problem["kind"] == "missing-plugin"
