"""The linter's verdict on a variable of UCX, held against the ucx_info of each install."""

import re
import shutil

import pytest

from harness import run, write
from linting import check, lint, live

# A variable of each syntax, with good values and bad ones.
VALUES = {
    "UCX_UNIFIED_MODE": "y n yes NO 1 0 true false 2 try auto enable",
    "UCX_MEMTYPE_CACHE": "y no try maybe 1 0 auto true 2",
    "UCX_RESOLVE_REMOTE_EP_ID": "on off auto y n 1 0 try true",
    "UCX_MAX_RNDV_RAILS": "0 8 +8 inf two",
    "UCX_SELF_MAX_NUM_EPS": "8 inf auto two",
    "UCX_SELF_NUM_DEVICES": "0 -1 8 0x10 inf auto two",
    "UCX_SYSV_FIFO_RELEASE_FACTOR": "1 0.5 .5 1e-3 half auto",
    "UCX_ZCOPY_THRESH": "0 8 8b 8k 8K 8kb 8KB 8m 1g 1t 8kbytes 16KiB 16Ki 1.5m INF auto large 0x10",
    "UCX_RNDV_THRESH": "8k intra:8k,inter:64k 8k,inter:inf intra:8KiB intra=8k",
    "UCX_KEEPALIVE_INTERVAL": "1 1s 1.5ms 10us 5ns 1m 1h 1min 1msec 1e3us inf auto soon",
    "UCX_SYSV_BW": "auto 100MBps 10Gbps 1.5GB/s 10Gbs 100 10G 10GB 10Gbit fast",
    "UCX_TCP_PORT_RANGE": "0 5000-6000 a-b 1-",
    "UCX_RNDV_SCHEME": "auto get_zcopy AM get 1",
    "UCX_TCP_ALLOC": "heap heap,mmap heap,disk HEAP",
}


def cases(values):
    return [(name, value) for name, words in values.items() for value in words.split()]


def as_ucx_reads(mpi, name, value):
    """None if it refuses the value."""
    beside = mpi.bin / "ucx_info"
    program = beside if beside.exists() else shutil.which("ucx_info")
    result = run(program, "-c", env={name: value}, status=None)
    if "Invalid value" in result.stdout + result.stderr:
        return None
    return re.search(f"^{name}=(.*)", result.stdout, re.M)[1]


def refused_by_ucx(mpi, settings):
    return [it for it in settings if as_ucx_reads(mpi, *it) is None]


def refused_by_the_linter(mpi, settings):
    findings = lint(" / ".join(f"env.{name} = {value}" for name, value in settings), *live(mpi))
    return [settings[it["line"] - 1] for it in findings if it["rule"] == "invalid-value"]


def test_the_linter_refuses_what_ucx_refuses(mpi):
    settings = cases(VALUES)
    refused = refused_by_ucx(mpi, settings)
    assert {name for name, _ in refused} == set(VALUES)
    assert refused_by_the_linter(mpi, settings) == refused


def test_ucx_refuses_what_only_looks_right(mpi):
    settings = cases(
        {
            "UCX_MAX_RNDV_RAILS": "auto",
            "UCX_LOG_DATA_SIZE": "inf auto",
            "UCX_RESOLVE_REMOTE_EP_ID": "2",
            "UCX_KEEPALIVE_INTERVAL": "1MS",
            "UCX_SYSV_BW": "10gbps",
        }
    )
    assert refused_by_ucx(mpi, settings) == settings
    assert refused_by_the_linter(mpi, settings) == settings


def test_the_linter_also_refuses_what_ucx_misreads(mpi):
    readings = {
        ("UCX_MAX_RNDV_RAILS", "8k"): "8",
        ("UCX_MAX_RNDV_RAILS", "1.5"): "1",
        ("UCX_MAX_RNDV_RAILS", "0x10"): "0",
        ("UCX_SYSV_FIFO_RELEASE_FACTOR", "0,5"): "0.000",
        ("UCX_TCP_PORT_RANGE", "5000:6000"): "5000",
    }
    assert {it: as_ucx_reads(mpi, *it) for it in readings} == readings
    assert refused_by_the_linter(mpi, list(readings)) == list(readings)


def test_every_default_of_ucx_is_valid(mpi):
    defaults = re.findall(r"^(UCX_\w+)=(.+)", run("ucx_info", "-c").stdout, re.M)
    registry = mpi.ompi_info("--all", "--parsable").stdout
    registry += run("ucx_info", "-v", "-f", "-a").stdout
    flags = ["--registry", write(mpi.scratch / "with-ucx", registry)]
    text = " / ".join(f"env.{name} = '{value}'" for name, value in defaults)
    assert len(defaults) > 100
    about_ucx = ("invalid-value", "misspelt-variable")
    assert [it["message"] for it in lint(text, *flags) if it["rule"] in about_ucx] == []


@pytest.mark.one_install
def test_the_whole_saved_output_serves_without_the_programs(mpi, home):
    registry = mpi.ompi_info("--all", "--parsable").stdout
    registry += run("ucx_info", "-v", "-f", "-a").stdout + run("fi_info", "-e").stdout
    text = "env.UCX_MAX_RNDV_RAILS = two / env.FI_UNIVERSE_SIZE = big / env.FI_PROVIDRE = tcp"
    check(
        lint(text, "--registry", write(home / "r", registry), env={"PATH": "/nonexistent"}),
        ["1 invalid-value", "2 invalid-value", "3 misspelt-variable|FI_PROVIDER"],
    )
