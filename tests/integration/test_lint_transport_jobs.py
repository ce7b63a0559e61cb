"""Real two-host jobs: what the linter reports of transports does fail, and its remedy runs."""

import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import HEAD, NODE1, NODE2, ON_HOST, by_host, run, write
from linting import lint, live, saved

INCLUDE, EXCLUDE = "btl_tcp_if_include", "btl_tcp_if_exclude"
TLS, DEVICES, PROVIDERS = "env.UCX_TLS", "env.UCX_NET_DEVICES", "mtl_ofi_provider_include"
TCP = "pml = ob1 / btl = tcp,self"
UCX = "pml = ucx / pml_ucx_tls = any / pml_ucx_devices = any"
OFI = "pml = cm / mtl = ofi"
ONLY_THE_FILE = {"OMPI_MCA_pml": None, "OMPI_MCA_btl": None}


def survey(*flags):
    """What the real clush prints of the real hosts."""
    clush = ["clush", "-R", "exec", "-w", f"{HEAD},{NODE1},{NODE2}", *flags]
    commands = ["ip -o addr", "ls /sys/class/net"]
    results = [run(*clush, ON_HOST, "%h", shlex.quote(it)) for it in commands]
    return ["--interfaces", write(Path("interfaces"), "".join(it.stdout for it in results))]


def complaints(mpi, text, interfaces):
    findings = lint(text, *saved(mpi), *interfaces, "--hosts", f"{NODE1},{NODE2}")
    return [it for it in findings if it["severity"] != "note"]


def job(mpi, text, **options):
    """A job that hangs is given up on early. One that must run gets all the time that it needs."""
    write(mpi.ini, text.replace(" / ", "\n"))
    flags = ["--timeout", 5] if options else []
    return mpi.mpirun(mpi.program("probe"), "traffic", flags=flags, env=ONLY_THE_FILE, **options)


def apart(common, one, two):
    return f"{common} / [{NODE1}] / {one} / [{NODE2}] / {two}"


# A rule, a file that it reports, and that file with the remedy.
MISTAKES = [
    ("ucx-declines", f"pml = ucx / {TLS} = self,sm,tcp", f"{UCX} / {TLS} = self,sm,tcp"),
    (
        "no-common-transport",
        apart(UCX, f"{TLS} = tcp,self", f"{TLS} = sm,self"),
        apart(UCX, f"{TLS} = tcp,self", f"{TLS} = sm,self,tcp"),
    ),
    ("missing-interface", f"{UCX} / {DEVICES} = eth9", f"{UCX} / {DEVICES} = eth0"),
    ("transport-list", f"{UCX} / {TLS} = self, tcp", f"{UCX} / {TLS} = self,tcp"),
    (
        "no-common-provider",
        apart(OFI, f"{PROVIDERS} = tcp", f"{PROVIDERS} = sockets"),
        apart(OFI, f"{PROVIDERS} = tcp", f"{PROVIDERS} = tcp"),
    ),
    (
        "no-common-provider",
        f"{OFI} / env.FI_PROVIDER = tcp",
        f"{OFI} / env.FI_PROVIDER = tcp / {PROVIDERS} = tcp",
    ),
    ("no-usable-network", f"{TCP} / {INCLUDE} = lo", f"{TCP} / {INCLUDE} = 10.0.0.0/24"),
    ("no-usable-network", f"{TCP} / {EXCLUDE} = lo,eth,ib,myri", f"{TCP} / {EXCLUDE} = lo,ib,myri"),
]


def prove(mpi, rule, bad, mended):
    interfaces = survey()
    assert [it["rule"] for it in complaints(mpi, bad, interfaces)] == [rule]
    assert complaints(mpi, mended, interfaces) == []
    job(mpi, mended)
    job(mpi, bad, status="fails")


@pytest.mark.parametrize(("rule", "bad", "mended"), MISTAKES, ids=[it[1] for it in MISTAKES])
def test_the_job_fails_and_the_remedy_runs(mpi, rule, bad, mended):
    prove(mpi, rule, bad, mended)


@contextmanager
def bridges(name, *addresses):
    """Gives each compute node a network that leads nowhere."""
    try:
        for host, address in zip((NODE1, NODE2), addresses):
            script = [
                f"link add {name} type bridge",
                f"address add {address} dev {name}",
                f"link set {name} up",
            ]
            run("ip", "-n", host, "-batch", "-", stdin="\n".join(script))
        yield
    finally:
        for host in (NODE1, NODE2):
            run("ip", "-n", host, "link", "delete", name, status=None)


def test_docker0_stops_a_job_until_the_hint_is_followed(mpi):
    with bridges("docker0", "172.17.0.1/16", "172.17.0.1/16"):
        (finding,) = complaints(mpi, TCP, survey())
        remedy = finding["hint"].split("'")[1]
        prove(mpi, "local-network", TCP, f"{TCP} / {remedy}")


def test_hosts_with_no_network_in_common_cannot_run(mpi):
    with bridges("data0", "10.1.0.1/24", "10.2.0.1/24"):
        prove(mpi, "no-common-network", f"{TCP} / {INCLUDE} = data0", f"{TCP} / {INCLUDE} = eth0")


def test_open_mpi_4_connects_networks_that_do_not_match(mpi):
    with bridges("data0", "10.1.0.1/24", "10.2.0.1/24"):
        if mpi.major == 4:
            prove(mpi, "mismatched-networks", TCP, f"{TCP} / {EXCLUDE} = lo,data0")
        else:
            assert complaints(mpi, TCP, survey()) == []
            job(mpi, TCP)


@pytest.mark.series(5)
def test_tcp_under_a_layer_is_another_provider(mpi):
    plain, layered = f"{PROVIDERS} = tcp", f"{PROVIDERS} = tcp;ofi_rxm"
    prove(mpi, "no-common-provider", apart(OFI, plain, layered), apart(OFI, layered, layered))


def test_folded_output_of_clush_says_the_same(mpi):
    text = f"{INCLUDE} = ib0,10.0.9.0/24"
    plain = lint(text, *saved(mpi), *survey())
    assert [(it["rule"], it["hosts"]) for it in plain] == [
        ("missing-interface", f"{NODE2},{HEAD}"),
        ("missing-interface", "compute_nodes[0107,0203]"),
    ]
    assert lint(text, *saved(mpi), *survey("-b")) == plain
    assert lint(text, *saved(mpi), *survey("-bL")) == plain


def test_a_variable_that_is_called_always_set_is_never_applied(mpi):
    names = ["PATH", "HOME", "PWD", "LD_LIBRARY_PATH", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "ZONE"]
    text = "\n".join(f"env.{name} = /from/the/file" for name in names)
    reported = [
        names[it["line"] - 1] for it in lint(text, *live(mpi)) if it["rule"] == "always-set"
    ]
    assert len(reported) == (6 if mpi.major > 4 else 5)

    write(mpi.ini, text)
    found = by_host(mpi.mpirun(mpi.program("probe"), "plain", *(f"${it}" for it in names)))[NODE2]
    applied = [name for name in names if found[f"${name}"].value == "/from/the/file"]
    assert "ZONE" in applied
    assert not set(applied) & set(reported)
