"""mca-params show: what really wins on this host, and headers with groups and conditions."""

import json
import os
import random

import pytest

from folded import expand
from harness import NODE1, NODE2, TOOL, by_host, run, values, write


def squeezed(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def show(*arguments, text, **options):
    return run(TOOL, "show", "--file=-", *arguments, stdin=text, **options)


def here(mpi, *command, host=NODE1, **env):
    return mpi.on(host, *command, env={"PATH": f"{mpi.bin}:{os.environ['PATH']}", **env})


def test_trace_on_this_host_says_what_a_rank_gets(mpi, home):
    names = ["btl_tcp_sndbuf", "btl_tcp_rcvbuf", "btl_tcp_links", "opal_abort_delay"]
    write(mpi.ini, "".join(f"{name} = 1\n" for name in names) + "env.A = 1\n")
    mine = write(home / ".openmpi/mca-params.conf", "opal_btl_tcp_sndbuf = 2\n")
    write(mpi.override, "btl_tcp_rcvbuf = 3\n")
    mpi.add_to_conf("btl_tcp_links = 4\n")
    env = {"OMPI_MCA_mpi_abort_delay": 5, "A": "two\nlines"}
    rank = by_host(here(mpi, mpi.program("probe"), "plain", *names, **env))[NODE1]
    assert list(values(rank).values()) == list("2315")

    outside = "the mpirun command line or the environment"
    traced = here(mpi, TOOL, "show", "--trace", **env)
    assert squeezed(traced)[1:] == [
        f"btl_tcp_links = 1 # {mpi.ini}:3",
        f"# overrides btl_tcp_links = 4 # {mpi.conf}:{len(mpi.conf.read_text().splitlines())}",
        f"btl_tcp_rcvbuf = 3 # {mpi.override}:1",
        f"# overrides btl_tcp_rcvbuf = 1 # {mpi.ini}:2",
        f"env.A = two\\x0alines # {outside}",
        f"# overrides env.A = 1 # {mpi.ini}:5",
        f"mpi_abort_delay = 5 # {outside}",
        f"# overrides opal_abort_delay = 1 # {mpi.ini}:4",
        f"opal_btl_tcp_sndbuf = 2 # {mine}:1",
        f"# overrides btl_tcp_sndbuf = 1 # {mpi.ini}:1",
    ]
    assert here(mpi, TOOL, "show", "--trace", NODE1, **env).stdout == traced.stdout
    assert "overrides" not in here(mpi, TOOL, "show", "--trace", NODE2, **env).stdout

    shown = json.loads(here(mpi, TOOL, "show", "--trace", "--format=json", **env).stdout)
    assert [(it["value"], it.get("source"), it["file"]) for it in shown["settings"]] == [
        ("1", None, str(mpi.ini)),
        ("3", "override-file", str(mpi.override)),
        ("two\nlines", "environment", None),
        ("5", "environment", None),
        ("2", "user-file", str(mine)),
    ]


def test_trace_shows_a_users_list_that_replaces_a_line():
    env = {"OMPI_MCA_btl_tcp_latency": "b=2"}
    assert [
        line.split(" # ")[0]
        for line in squeezed(show("--trace", text="btl_tcp_latency = a=1", env=env))[1:]
    ] == [
        "btl_tcp_latency_b = 2",
        "# btl_tcp_latency_a is not in the higher list",
        "# withdraws btl_tcp_latency_a = 1",
    ]


def test_trace_does_not_take_its_own_exports_for_the_users(mpi):
    write(mpi.ini, "btl_tcp_links = 2\nenv.A = 1\n")
    plain = here(mpi, TOOL, "show", "--trace")
    assert here(mpi, TOOL, "exec", TOOL, "show", "--trace").stdout == plain.stdout


def test_names_are_those_of_the_open_mpi_on_path_or_the_given_one(mpi):
    write(mpi.ini, "btl_vader_eager_limit = 1\nbtl_sm_eager_limit = 2\n")
    assert len(squeezed(here(mpi, TOOL, "show", "n1"))) == (2 if mpi.major == 4 else 1)
    assert len(squeezed(here(mpi, TOOL, "show", "n1", "--given", "openmpi=4.1"))) == 2
    assert len(squeezed(here(mpi, TOOL, "show", "n1", "--given", "openmpi=5"))) == 1


FACTS = """\
[interface=ib0]
env.A = ib
[network=10.0.1.0/24, !interface=ib0]
env.A = myri
[path=/proc, openmpi=4.1]
env.B = 4
[openmpi=5]
env.B = 5
[local_rank=1]
env.C = 1
"""


@pytest.mark.parametrize(("host", "link"), [(NODE1, "ib"), (NODE2, "myri")])
def test_without_a_host_show_and_exec_look_at_the_machine(mpi, host, link):
    write(mpi.drop_ins / "facts.ini", FACTS)
    shown = json.loads(here(mpi, TOOL, "show", "--format=json", host=host).stdout)
    assert [it["value"] for it in shown["settings"]] == [link, str(mpi.major)]
    assert "undecided" not in shown
    for flags, env in (([], {"MPI_LOCALRANKID": 1}), (["--given", "local_rank=1"], {})):
        printed = here(mpi, TOOL, "exec", *flags, "printenv", "A", "B", "C", host=host, **env)
        assert printed.stdout.split() == [link, str(mpi.major), "1"]


def test_for_another_host_it_names_what_it_cannot_decide(home):
    listing = write(home / "interfaces", "n1: eth0 ib0\n")
    flags = ["--interfaces", listing, "--given", "openmpi=5.0"]
    note = [
        "# Sections that could not be decided without --given or --interfaces",
        "# [local_rank=1] # <stdin>:9",
    ]
    assert squeezed(show("n1", *flags, text=FACTS)) == [
        "env.A = ib # <stdin>:2",
        "env.B = 5 # <stdin>:8",
        *note,
    ]
    assert squeezed(show("--hosts", "n1", *flags, text=FACTS))[-3:] == [
        "local rank env.C",
        "0 -",
        "1 1",
    ]
    assert note[0] in squeezed(show("--hosts", "n1", text=FACTS))
    for form in ("conf", "env"):
        said = show("n1", *flags, "--format", form, text=FACTS).stderr
        assert "<stdin>:9: cannot decide [local_rank=1]" in said


def test_trace_explains_each_header_down_to_the_group_line(home):
    write(home / "site/mca-params.d/groups.ini", "@all = @gpu\n@gpu = gpu[01-16], !gpu07\n")
    write(home / "site/mca-params.ini", "[@all]\n[gpu*, openmpi=5]\n[gpu*, path=/dev/x]\n")
    arguments = [TOOL, "show", "gpu07", "--file=site", "--trace", "--given=openmpi=5.0"]
    verdicts = json.loads(run(*arguments, "--format=json").stdout)["verdicts"]
    assert [(it["line"], it["applies"]) for it in verdicts] == [(1, False), (2, True), (3, None)]
    culprit = verdicts[0]["reasons"][-1]
    assert [culprit[it] for it in ("term", "excludes", "holds", "depth", "file", "line")] == [
        "gpu07",
        True,
        True,
        2,
        "site/mca-params.d/groups.ini",
        2,
    ]
    assert ("path=/dev/x", None) in [(it["term"], it["holds"]) for it in verdicts[2]["reasons"]]

    lines = squeezed(run(*arguments))
    start = lines.index("# Sections that do not match")
    assert lines[start + 1] == "# [@all] # site/mca-params.ini:1"
    assert f"# {culprit['text']} # site/mca-params.d/groups.ini:2" in lines[start:]


HOSTS = [f"{kind}{number}" for kind in ("n", "gpu") for number in (1, 2, 3, 4)]
TERMS = ["n*", "gpu[1-2]", "*3", "n[2-4]", "*", "interface=ib0", "interface=eth[0-1]", "path=/a"]
TERMS += ["network=10.1.0.0/16", "local_rank=[0-3]", "openmpi=4.1", "@a", "@b"]
LINES = ["x = 1", "x = 2", "x = unset", "env.A = 1", "btl_tcp_latency = 1, a=2"]
LINES += ["btl_tcp_latency = b=1", "btl_tcp_latency_a = 3", "btl_tcp_latency = unset"]
LINES += ["mpi_abort_delay = 1", "opal_abort_delay = 2", "btl_vader_x = 1", "btl_sm_x = 2"]
LINES += ["oob_tcp_if_include = a", "oob_tcp_if_exclude = b", "psec = none", "psec = unset"]


def random_terms(rng, terms):
    chosen = rng.sample(terms, rng.randint(1, 3))
    return ", ".join(rng.choice(["", "", "!"]) + term for term in chosen)


def random_listing(rng):
    lines = []
    for number, host in enumerate(rng.sample(HOSTS, 6), 1):
        names = rng.sample(["eth0", "eth2", "ib0"], 2)
        address = f"10.{rng.randint(1, 2)}.0.{number}/24"
        lines += [f"{host}: {name}" for name in names if number % 3]
        lines += [f"{host}: 2: {names[0]}    inet {address} scope global {names[0]}"] * (number % 2)
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(25))
def test_show_for_many_hosts_agrees_with_show_for_each(home, seed):
    rng = random.Random(seed)
    groups = [f"@a = {random_terms(rng, TERMS[:-2])}", f"@a = {random_terms(rng, TERMS[:-2])}"]
    write(home / "site/mca-params.ini", "\n".join([*groups, rng.choice(LINES)]))
    for name in ("1.ini", "2.ini"):
        lines = [f"@b = {random_terms(rng, TERMS[:-1])}"]
        for _ in range(5):
            lines += [f"[{random_terms(rng, TERMS)}]", *rng.sample(LINES, 2)]
        write(home / "site/mca-params.d" / name, "\n".join(lines))
    statements = ["local_rank=2", "!path=/a", rng.choice(["openmpi=4.1", "openmpi=5"])]
    flags = [f"--given={it}" for it in rng.sample(statements, rng.randint(0, 3))]
    flags += ["--interfaces", write(home / "interfaces", random_listing(rng))]

    def shown(*arguments):
        return json.loads(
            run(TOOL, "show", "--file=site", "--format=json", *flags, *arguments).stdout
        )

    def essence(found):
        settings = [(it["key"], it["value"]) for it in found["settings"]]
        return settings, found.get("undecided"), found.get("ineffective")

    together = {
        host: essence(group)
        for group in shown("--hosts", ",".join(HOSTS))["groups"]
        for host in expand(group["hosts"])
    }
    assert together == {host: essence(shown(host)) for host in HOSTS}


@pytest.mark.series(5)
def test_trace_holds_the_launchers_keys_against_the_launchers_sources(mpi, home):
    write(mpi.ini, "oob_tcp_if_include = eth0\nprte_tmpdir_base = /a\ngds = hash\nmapby = node\n")
    mine = write(home / ".prte/mca-params.conf", "prte_if_exclude = ib0\n")
    env = {"PRTE_MCA_prte_tmpdir_base": "/b", "OMPI_MCA_mapby": "unread"}
    assert squeezed(here(mpi, TOOL, "show", "--trace", **env))[1:] == [
        f"gds = hash # {mpi.ini}:3",
        f"mapby = node # {mpi.ini}:4 (counts only where mpirun runs)",
        f"prte_if_exclude = ib0 # {mine}:1",
        "prte_tmpdir_base = /b # the mpirun command line or the environment",
        f"# overrides prte_tmpdir_base = /a # {mpi.ini}:2",
        f"# oob_tcp_if_include gives way to prte_if_exclude # {mine}:1",
        f"# withdraws oob_tcp_if_include = eth0 # {mpi.ini}:1",
    ]


def test_hosts_that_are_addresses_get_one_remark():
    said = show("--hosts", "n1,10.0.0.[1-3]", text="a = 1").stderr
    assert said.count("\n") == 1
    assert "'10.0.0.1' is an address" in said
