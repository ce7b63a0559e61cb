"""The linter with listings of interfaces, and with the real UCX and libfabric."""

import re
import shutil
from pathlib import Path

from harness import LINT, run, write
from linting import check, lint, lint_alone, saved

INCLUDE = "btl_tcp_if_include"
TLS, DEVICES = "env.UCX_TLS", "env.UCX_NET_DEVICES"


def test_a_message_from_ssh_is_named_and_is_no_interface(mpi):
    listed = write(Path("interfaces"), "a: eth0\nb: Host key verification failed.\n")
    ini = write(Path("test.ini"), f"{INCLUDE} = eth0\n")
    result = run(LINT, *saved(mpi), "--interfaces", listed, "--hosts", "a,b", ini)
    assert "interfaces:2: 'b: Host key verification failed.' is a message, not" in result.stderr
    assert "checks-skipped" in result.stdout
    assert "[missing-interface]" not in result.stdout


def test_fix_removes_the_blanks_in_lists(mpi):
    before = f"{DEVICES} = eth0, eth1  # both\n{TLS} = 'tcp , self'\nenv.GREETING = hello, you\n"
    ini = write(Path("test.ini"), before)
    run(LINT, *saved(mpi), "--fix", ini)
    assert ini.read_text() == before.replace(", eth1", ",eth1").replace(" , ", ",")


def real_names(mpi):
    ucx_info = shutil.which("ucx_info", path=mpi.bin) or "ucx_info"
    ucx = re.findall(r"\bUCX_[A-Z0-9_]+(?==|,|$)", run(ucx_info, "-f", "-a").stdout, re.MULTILINE)
    return sorted({*ucx, *re.findall(r"^# (FI_\w+):", run("fi_info", "-e").stdout, re.MULTILINE)})


def test_no_real_variable_is_a_near_miss_even_with_nobody_to_ask(mpi, monkeypatch):
    names, flags = real_names(mpi), saved(mpi)
    monkeypatch.setenv("PATH", "/nonexistent")
    assert len(names) > 500
    # The search for near misses is bounded for each file.
    for start in range(0, len(names), 300):
        findings = lint("\n".join(f"env.{it} = unset" for it in names[start:][:300]), *flags)
        assert [it["message"] for it in findings if it["rule"] == "misspelt-variable"] == []


def test_the_names_come_from_the_installed_ucx(mpi, monkeypatch):
    text, flags = "env.UCX_RC_VERBS_TX_MAX_BATCHES = 1", saved(mpi)
    check(lint(text, *flags), ["1 misspelt-variable|'UCX_RC_VERBS_TX_MAX_BATCH'| warning in"])
    monkeypatch.setenv("PATH", "/nonexistent")
    check(lint(text, *flags), ["1 checks-skipped|ucx_info"])


def test_a_listing_may_be_larger_than_an_ini_file():
    tail = "scope global eth0\\" + " " * 600 + "valid_lft forever\r\n"
    lines = (
        f"n{n}: 2: eth0 inet 10.{n >> 16}.{n >> 8 & 255}.{n & 255}/8 {tail}" for n in range(110000)
    )
    listed = write(Path("interfaces"), "".join(lines))
    assert listed.stat().st_size > 64 << 20
    findings = lint_alone(f"{INCLUDE} = 10.0.0.0/16", "--interfaces", listed)
    errors = [it for it in findings if it["severity"] != "note"]
    check(errors, ["1 missing-interface|on n[65536-109999];"])
