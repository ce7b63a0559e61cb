"""mca-params diff against the site's files, and under facts that it does not know."""

import itertools
import json
import os
import random

import pytest

from folded import expand
from harness import NODE2, TOOL, run, values, write


def blocks(result):
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    return [line for line in lines if line != "-" * 15]


def against_site(mpi, text, status=1, env=None, hosts="n[1-3]"):
    env = {"PATH": f"{mpi.bin}:{os.environ['PATH']}", **(env or {})}
    return blocks(run(TOOL, "diff", "-", "--hosts", hosts, stdin=text, env=env, status=status))


def between(home, old, new, *flags, status=1, hosts="n[1-3]"):
    files = write(home / "old", old), write(home / "new", new)
    return run(TOOL, "diff", *files, "--hosts", hosts, *flags, status=status)


def test_the_admins_own_settings_play_no_part(mpi, home):
    new = "a = 2\n"
    mine = write(home / ".openmpi/mca-params.ini", new)
    write(mpi.ini, "a = 1\n")
    expected = ["n[1-3] (3)", "- a = 1", "+ a = 2"]
    assert against_site(mpi, new) == expected
    assert against_site(mpi, new, env={"OMPI_MCA_mca_base_ini_files": str(mine)}) == expected
    assert against_site(mpi, new, env={"OMPI_MCA_mca_base_param_files": "none"}) == expected
    write(home / ".openmpi/mca-params.conf", f"mca_base_ini_files = {mine}\na = 9\n")
    assert against_site(mpi, new, env={"OMPI_MCA_a": "9"}) == expected


def test_the_sites_files_include_drop_ins_and_its_own_list(mpi, home):
    write(mpi.drop_ins / "10.ini", "[n1]\na = 1\n")
    assert against_site(mpi, "") == ["n1 (1)", "- a = 1"]
    mpi.add_to_conf(f"mca_base_ini_files = {write(home / 'site.ini', 'b = 1')}\n")
    assert against_site(mpi, "b = 1", status=0) == []


def test_hosts_that_a_broken_live_file_stops_are_changed(mpi):
    good = "a = 1\n[n2]\nb = 1\n"
    write(mpi.ini, good + "words\n[other]\nwords\n")
    first, stop, *gained = against_site(mpi, good)
    assert (first, gained) == ("n2 (1)", ["+ a = 1", "+ b = 1"])
    assert stop.startswith(f"- # stops at {mpi.ini}:4:1: ")
    assert against_site(mpi, good, hosts="n1", status=0) == []


@pytest.mark.parametrize(
    "live",
    ["words\n", "[other]\n[n[1-\n", "[other]\n[@nobody]\n", "@a = @a\n", b"\xff\xfea\0", None],
)
def test_some_faults_stop_every_host(mpi, live):
    if live is None:
        mpi.ini.symlink_to("nowhere")
    else:
        write(mpi.ini, live)
    heading, stop = against_site(mpi, "")
    assert heading == "n[1-3] (3)"
    assert str(mpi.ini) in stop


def test_a_fault_in_a_later_file_stops_its_own_sections_hosts(mpi):
    write(mpi.ini, "[n1]\n\n\n[n2]\n")
    write(mpi.drop_ins / "10.ini", "[n3]\n\n\n\nwords\n")
    assert against_site(mpi, "")[::2] == ["n3 (1)"]


def test_a_list_that_drops_the_systems_value_is_a_change(mpi):
    mpi.add_to_conf("btl_tcp_bandwidth = 500\n")
    line = mpi.conf.read_text().count("\n")
    old, new = "btl_tcp_bandwidth_ib0 = 2000\n", "btl_tcp_bandwidth = ib0=2000\n"
    for text, expected in ((new, "0"), (old, "500")):
        write(mpi.ini, text)
        found = values(mpi.ranks("btl_tcp_bandwidth", hosts=[NODE2])[NODE2])
        assert found == {"btl_tcp_bandwidth": expected}
    assert against_site(mpi, new) == [
        "n[1-3] (3)",
        f"- btl_tcp_bandwidth = 500 # {mpi.conf}:{line}",
    ]
    assert against_site(mpi, "btl_tcp_bandwidth = 500, ib0=2000\n", status=0) == []


def test_another_name_is_no_change(mpi):
    write(mpi.ini, "btl_tcp_links = 2\nmtl_ofi_provider_include = tcp\nbtl_vader_eager_limit = 1\n")
    new = "opal_btl_tcp_links = 2\nbtl_ofi_provider_include = tcp\nbtl_sm_eager_limit = 1\n"
    on_4 = ["n[1-3] (3)", "+ btl_sm_eager_limit = 1", "- btl_vader_eager_limit = 1"]
    status = int(mpi.major == 4)
    assert against_site(mpi, new, status=status) == on_4 * status


def test_folders_stand_for_their_files(home):
    write(home / "a/mca-params.ini", "x = 1\n[@g]\ny = 1\n")
    write(home / "a/mca-params.d/groups.ini", "@g = n1\n")
    write(home / "b/mca-params.d/all.ini", "@g = n[1-2]\nx = 1\n[@g]\ny = 1\n")
    assert blocks(run(TOOL, "diff", "a", "b", "--hosts", "n[1-3]", status=1)) == [
        "n2 (1)",
        "+ y = 1",
    ]


RANKS = "[local_rank=[0-3]]\nenv.D = a\n[local_rank=[4-7]]\nenv.D = b\n"


def test_a_change_in_an_undecided_section_is_shown_with_its_condition(home):
    result = between(home, RANKS, RANKS.replace("= a", "= c"))
    assert blocks(result) == [
        "n[1-3] (3)",
        "- env.D = a # if local_rank=[0-3]",
        "+ env.D = c # if local_rank=[0-3]",
    ]
    assert "new:1: cannot decide [local_rank=[0-3]]" in result.stderr
    decided = between(home, RANKS, RANKS.replace("= a", "= c"), "--given", "local_rank=2")
    assert (blocks(decided)[1:], decided.stderr) == (["- env.D = a", "+ env.D = c"], "")
    between(home, RANKS, RANKS.replace("= a", "= c"), "--given", "local_rank=5", status=0)


def test_undecided_sections_may_be_reordered_and_split(home):
    new = "[local_rank=[4-7]]\nenv.D = b\n[local_rank=[0-1]]\nenv.D = a\n[local_rank=[2-3]]\nenv.D = a\n"
    assert between(home, RANKS, new, status=0).stdout == ""


def test_a_change_in_a_groups_condition_reaches_its_own_hosts(home):
    text = "@g = n1, path=/a\n@g = n2, path={}\n[@g]\nx = 1\n"
    assert blocks(between(home, text.format("/b"), text.format("/c"))) == [
        "n2 (1)",
        "+ x = 1 # if !path=/b, path=/c",
        "- x = 1 # if path=/b, !path=/c",
    ]


def test_interfaces_decide_sections(home):
    listing = write(home / "interfaces", "n1: eth0 ib0\nn2: eth0\nn3: eth0\n")
    result = between(home, "", "[interface=ib0]\nx = 1\n", "--interfaces", listing)
    assert (blocks(result), result.stderr) == (["n1 (1)", "+ x = 1"], "")


def test_many_independent_conditions_are_no_change(home):
    text = "".join(
        f"[interface=ib{i}]\nbtl_tcp_bandwidth_ib{i} = 1\nx = {i}\n" for i in range(1, 40)
    )
    assert between(home, text, text, status=0).stdout == ""


HOSTS = ["n1", "n2", "n3"]
TERMS = ["n1", "n[2-3]", "@g", "local_rank=0", "local_rank=[0-1]", "path=/a", "openmpi=4"]
LINES = ["x = 1", "x = 2", "x = unset", "btl_tcp_latency = 1, a=2", "btl_tcp_latency = b=1"]
LINES += ["btl_tcp_latency_a = 2", "opal_btl_tcp_latency_b = 3"]
LINES += ["oob_tcp_peer_retries = 1", "oob_tcp_peer_retries = 2"]
WORLDS = list(
    itertools.product(
        ["local_rank=0", "local_rank=1", "local_rank=2"],
        ["path=/a", "!path=/a"],
        ["openmpi=4.1", "openmpi=5.0"],
    )
)


def random_header(rng, terms):
    return ", ".join(rng.choice(["", "", "!"]) + term for term in rng.sample(terms, 2))


def random_parts(rng):
    groups = [f"@g = {random_header(rng, TERMS[:2] + TERMS[3:])}" for _ in range(2)]
    sections = [f"[{random_header(rng, TERMS)}]\n{rng.choice(LINES)}" for _ in range(5)]
    return [*groups, rng.choice(LINES), *sections]


def settings_in(path, world):
    given = [f"--given={fact}" for fact in world]
    shown = run(TOOL, "show", "--file", path, "--hosts", ",".join(HOSTS), "--format=json", *given)
    return {
        host: {it["key"].removeprefix("opal_"): it["value"] for it in group["settings"]}
        for group in json.loads(shown.stdout)["groups"]
        for host in expand(group["hosts"])
    }


@pytest.mark.parametrize("seed", range(30))
def test_a_parameter_is_listed_just_if_it_changes_under_some_facts(home, seed):
    rng = random.Random(seed)
    old, other = random_parts(rng), random_parts(rng)
    new = [rng.choices(pair, [4, 1])[0] for pair in zip(old, other)]
    result = between(home, "\n".join(old), "\n".join(new), status=None)

    expected = set()
    for world in WORLDS:
        before, after = settings_in(home / "old", world), settings_in(home / "new", world)
        for host in HOSTS:
            expected |= {(host, key) for key, _ in before[host].items() ^ after[host].items()}
    listed, hosts = set(), []
    for line in blocks(result):
        if line[0] in "+-":
            listed |= {(host, line.split()[1].removeprefix("opal_")) for host in hosts}
        else:
            hosts = expand(line.split()[0])
    assert (listed, result.returncode) == (expected, bool(expected))
