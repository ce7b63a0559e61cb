"""mca-params import."""

import json
import os
import random

import pytest

from harness import NODE2, TOOL, run, values, write


def imported(folder, files, *flags, **options):
    for name, text in files.items():
        write(folder / name, text)
    return run(TOOL, "import", folder, *flags, **options)


def test_a_pile_of_files_becomes_one_short_ini(home):
    fast = "pml = ob1\nbtl_tcp_bandwidth_ib0 = 2000\nbtl_tcp_bandwidth=1\nbtl_tcp_bandwidth_eth0 = 1000 # GigE\nx = 1\n"
    files = {f"n{i:02}.conf": fast for i in range(1, 13)}
    files["head.conf"] = "/* old\n x = 2 */\n--mca pml ob1 -x UCX_TLS=rc\r\n"
    assert imported(home / "in", files).stdout == (
        "pml = ob1\n\n[head]\nenv.UCX_TLS = rc\n\n[n[01-12]]\nbtl_tcp_bandwidth = 1, eth0=1000, ib0=2000\nx = 1\n"
    )


def test_the_layouts_that_copying_leaves(home):
    result = imported(
        home / "in",
        {
            "n1.conf": "a = 1",
            "n2/etc/openmpi/openmpi-mca-params.conf": "a = 1",
            "n2/etc/openmpi/openmpi-mca-params-override.conf": "a = 9",
            "n3/site.conf": "a = 1",
            "openmpi-mca-params.conf.n4": "a = 1",
            "openmpi.n5/openmpi-mca-params.conf": "a = 1",
            "other.conf": "a = 2",
            "README": "",
        },
    )
    assert result.stdout == "[n[1-5]]\na = 1\n\n[other]\na = 2\n"
    assert "override.conf" in result.stderr
    assert "README" in result.stderr
    assert imported(home / "in", {}, "--hosts", "n[2-3]").stdout == "a = 1\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"n1.conf": "a = 1\nwords"}, "n1.conf:2:1: expected 'key = value'"),
        ({"n1.conf": "# old Mac\ra = 1\r"}, "bare CR"),
        ({"n1.conf": "BTL = self"}, "Open MPI ignores 'BTL'"),
        ({"n1.conf": "btl_tcp_bandwidth = 10G"}, "ambiguous"),
        ({"n1.conf": "a = \x1b"}, "control character"),
        ({"n 1.conf": "a = 1"}, "no host name"),
        ({"n1.conf": "", "N1/x.conf": ""}, "same host"),
        ({"n1/a.conf": "", "n1/b.conf": ""}, "cannot tell"),
        ({"n1.conf": "a = 1", "n1.example.org.conf": "b = 1"}, "would not get its own a"),
    ],
)
def test_what_cannot_be_imported_exactly_is_refused(home, files, cause):
    result = imported(home / "in", files, status=2)
    assert result.stdout == ""
    assert cause in result.stderr


@pytest.mark.parametrize(
    "name",
    [
        "openmpi-mca-params-override.conf.b",
        "pmix-mca-params.conf.b",
        "prte-mca-params.conf.b",
        "prte-mca-params-override.conf.b",
        "openmpi-mca-params.conf",
        "openmpi-mca-params-override.conf",
        "mca-params.conf",
        "pmix-mca-params.conf",
        "openmpi-mca-params.conf.rpmsave",
        "openmpi-mca-params.conf.b.bak",
        "openmpi-mca-params.conf.b~",
        "openmpi/openmpi-mca-params.conf",
        "a/.prte/mca-params.conf",
    ],
)
def test_a_file_that_is_no_hosts_own_is_left_out_and_named(home, name):
    result = imported(home / "in", {"a/site.conf": "x = 1", name: "x = 2"})
    assert result.stdout == "x = 1\n"
    assert f"left out {home}/in/{name.removesuffix('/openmpi-mca-params.conf')}: " in result.stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("-x FOO", "a.conf:2: left out '-x FOO'"),
        ("-x FOO --mca pml ob1", "a.conf:2: left out '-x FOO'"),
        ("NCCL_SOCKET_IFNAME=eth0", "add 'env.NCCL_SOCKET_IFNAME = eth0'"),
        ("env.http_proxy = x", "add 'env.http_proxy = x'"),
    ],
)
def test_a_line_that_gives_no_value_is_left_out_and_named(home, line, said):
    result = imported(home / "in", {"a.conf": f"pml = ob1\n{line}\n"})
    assert result.stdout == "pml = ob1\n"
    assert said in result.stderr


def test_a_list_of_names_does_not_lose_its_blanks_silently(home):
    result = imported(home / "in", {"a.conf": "btl_tcp_if_include = eth0, ib0\nx = a, b\n"})
    assert result.stdout == 'btl_tcp_if_include = eth0,ib0\nx = "a, b"\n'
    assert result.stderr.count("\n") == 1
    assert "a.conf:1: btl_tcp_if_include loses the blanks in 'eth0, ib0'" in result.stderr


def test_ranks_get_from_the_ini_what_they_got_from_the_flat_file(mpi, home):
    flat = """\
btl_tcp_sndbuf = 1
opal_btl_tcp_sndbuf = 2
mpi_abort_delay = 3
opal_abort_delay = 4
btl_tcp_bandwidth_a = 5
btl_tcp_bandwidth = 6, a=7, b=8
opal_btl_tcp_bandwidth_c = 9
"""
    names = ["btl_tcp_sndbuf", "opal_abort_delay", "btl_tcp_bandwidth"]
    names += ["btl_tcp_bandwidth_a", "btl_tcp_bandwidth_b", "btl_tcp_bandwidth_c"]
    mpi.add_to_conf(flat)
    before = values(mpi.ranks(*names, hosts=[NODE2])[NODE2])
    assert list(before.values()) == list("136589")

    mpi.add_to_conf("")
    env = {"PATH": f"{mpi.bin}:{os.environ['PATH']}"}
    write(mpi.ini, imported(home / "in", {f"{NODE2}.conf": flat}, env=env).stdout)
    assert values(mpi.ranks(*names, hosts=[NODE2])[NODE2]) == before


TEXTS = [
    "",
    "1",
    "tcp,self",
    "a, b",
    "x # y",
    "; z",
    "unset",
    '"quoted"',
    "it's",
    "'",
    "a=b",
    "[n1]",
    "caf\u00e9",
]
NAME_LISTS = [text for text in TEXTS if ", " not in text]
NUMBERS = ["0", "1000", "25000"]
CHOICES = {
    **dict.fromkeys(["a.b-c", "coll_x_latency_mode"], TEXTS),
    **dict.fromkeys(["btl", "pml"], NAME_LISTS),
    **dict.fromkeys(
        ["btl_tcp_bandwidth_eth0", "btl_tcp_bandwidth_enP1s0.7", "btl_tcp_latency_ib0"], NUMBERS
    ),
    "btl_tcp_bandwidth": ["", *NUMBERS],
}


@pytest.mark.parametrize("seed", range(25))
def test_every_host_resolves_to_exactly_its_file(home, seed):
    rng = random.Random(seed)
    kinds = [
        {key: rng.choice(CHOICES[key]) for key in CHOICES if rng.random() < 0.7} for _ in range(4)
    ]
    hosts = {}
    for _ in range(rng.randint(1, 40)):
        name = rng.choice(["n{1}", "n{1:03}", "r{0}n{1}", "gpu{1}.site{0}.org"]).format(
            rng.randint(1, 3), rng.randint(0, 12)
        )
        oddity = rng.choice(list(CHOICES))
        hosts[name] = {
            **rng.choice(kinds),
            **({oddity: rng.choice(CHOICES[oddity])} if rng.random() < 0.2 else {}),
        }

    files = {
        f"{host}.conf": "".join(f"{key} = 7\n{key}={value}\n" for key, value in own.items())
        for host, own in hosts.items()
    }
    ini = write(home / "out.ini", imported(home / "in", files).stdout)
    for host, own in hosts.items():
        shown = json.loads(run(TOOL, "show", "--file", ini, "--format=json", host).stdout)
        assert {setting["key"]: setting["value"] for setting in shown["settings"]} == own


@pytest.mark.parametrize("junk", [";", "-;"])
def test_the_longest_line_of_junk_is_refused(home, junk):
    result = imported(home / "in", {"n1.conf": junk * (1_000_000 // len(junk))}, status=2)
    assert "n1.conf:1:1: expected 'key = value'" in result.stderr


def test_the_second_of_two_synonyms_is_left_out_and_named(home):
    text = "pml_ucx_progress_iterations = 1\nosc_ucx_progress_iterations = 2\n"
    result = imported(home / "in", {"n1.conf": text})
    assert result.stdout == "pml_ucx_progress_iterations = 1\n"
    assert "n1.conf:2: left out osc_ucx_progress_iterations: line 1 sets" in result.stderr
