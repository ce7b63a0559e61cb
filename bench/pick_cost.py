"""Usage: pick_cost.py BUILD OMPI_INFO. What `pick` costs on a host with many devices.

The interfaces are real. The RDMA cards are files in memory, which answer sooner than a driver.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import Command, median_seconds, report
from ranks import Ranks

HERE = Path(__file__).resolve().parent
PORTS, INTERFACES = 16, 500
NEAREST = "pick env.UCX_NET_DEVICES = rdma=infiniband, nearest\n"
PICKED = f"""{NEAREST}\
pick env.NCCL_IB_HCA = rdma=infiniband, rate=200Gbps
pick btl_tcp_if_include = network=10.8.0.0/16, !docker*
"""
NAMED = """\
env.UCX_NET_DEVICES = mlx5_0:1
env.NCCL_IB_HCA = =mlx5_0:1
btl_tcp_if_include = ib0
"""


def run(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(
        command, input=stdin, check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def add_interfaces() -> None:
    """One for each card, and the rest like those of containers. All are live."""
    names = [f"ib{n}" if n < PORTS else f"veth{n}" for n in range(INTERFACES)]
    script = [f"link add {a} type veth peer name {b}" for a, b in zip(names[::2], names[1::2])]
    for n, name in enumerate(names):
        address = f"10.8.{n}.1" if n < PORTS else f"10.{100 + n // 256}.{n % 256}.1"
        script += [f"link set {name} addrgenmode none", f"address add {address}/24 dev {name}"]
        script += [f"link set {name} up"]
    run("ip", "-batch", "-", stdin="\n".join(script))


def add_card(tree: Path, number: int, own_cpu: int) -> None:
    """The first half of the cards is on the NUMA node of our CPU."""
    node = 2 * number // PORTS
    slot = tree / f"pci/0000:{0x10 + number:02x}:00.0"
    port = f"infiniband/mlx5_{number}/ports/1"
    files = {
        "numa_node": node,
        "local_cpulist": f"{own_cpu + node}-{own_cpu + node}",
        f"net/ib{number}/dev_port": 0,
        f"{port}/state": "4: ACTIVE",
        f"{port}/link_layer": "InfiniBand",
        f"{port}/rate": "400 Gb/sec (4X NDR)",
        f"{port}/gids/0": f"fe80:0000:0000:0000:0000:0000:0000:{number + 1:04x}",
    }
    for name, text in files.items():
        (slot / name).parent.mkdir(parents=True, exist_ok=True)
        (slot / name).write_text(f"{text}\n")
    card = slot / f"infiniband/mlx5_{number}"
    (card / "device").symlink_to(slot)
    (tree / "class/infiniband" / card.name).symlink_to(card)


def add_cards(tree: Path, own_cpu: int) -> None:
    """sysfs takes no new folder, so a folder with the cards and the interfaces hides /sys/class."""
    run("mount", "-t", "sysfs", "sysfs", "/sys")
    (tree / "class/infiniband").mkdir(parents=True)
    run("cp", "-a", "/sys/class/net", tree / "class")
    for number in range(PORTS):
        add_card(tree, number, own_cpu)
    run("mount", "--bind", tree / "class", "/sys/class")


def in_a_rank(ranks: Ranks) -> None:
    cases = {}
    for name, text in {"named": NAMED, "picked": PICKED}.items():
        ini = ranks.folder / f"{name}.ini"
        ini.write_text(text)
        # UCX would warn that it cannot open the cards.
        cases[name] = {**ranks.environment(name, ini), "UCX_LOG_LEVEL": "error"}
    runs = [{name: ranks.run(env) for name, env in cases.items()} for _ in range(21)]
    added = median(run["picked"][0] - run["named"][0] for run in runs)
    init = median(run["named"][3] for run in runs)
    if not runs[0]["picked"][0]:
        sys.exit("this needs an Open MPI that loads plug-ins")
    detail = f"{added * 1e3:.2f} ms / {init * 1e3:.0f} ms, {PORTS} ports, {INTERFACES} interfaces"
    report("three pick lines / MPI_Init", 100 * added / init, 1, detail, "%")


def under_exec(folder: Path, build: Path) -> None:
    ini = folder / "nearest.ini"
    ini.write_text(NEAREST)
    wrappers: list[Command] = [
        [build / "tools/mca-params/mca-params", "exec", "--file", ini, "--"],
        [HERE / "nearest-card.sh"],
    ]
    near = {f"mlx5_{number}:1" for number in range(PORTS // 2)}
    for wrapper in wrappers:
        chosen = run(*wrapper, "printenv", "UCX_NET_DEVICES").strip()
        if set(chosen.split(",")) != near:
            sys.exit(f"{wrapper[0]} chose {chosen}")
    bare, *wrapped = median_seconds([["true"], *([*it, "true"] for it in wrappers)], rounds=51)
    ours, theirs = (time - bare for time in wrapped)
    detail = f"{ours * 1e3:.1f} ms / {theirs * 1e3:.1f} ms"
    report("exec with pick nearest / shell wrapper", ours / theirs, 0.2, detail)


def measure_in_namespaces(folder: Path, build: Path, ompi_info: Path) -> None:
    own_cpu = min(os.sched_getaffinity(0))
    os.environ.update(HOME=str(folder), PATH=f"{ompi_info.parent}:{os.environ['PATH']}")
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    ranks = Ranks(folder, build, ompi_info)
    add_interfaces()
    add_cards(folder / "sys", own_cpu)
    os.sched_setaffinity(0, {own_cpu})
    in_a_rank(ranks)
    under_exec(folder, build)


if __name__ == "__main__":
    BUILD, OMPI_INFO = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).absolute()
    if "MCA_PARAMS_IN_NAMESPACES" in os.environ:
        measure_in_namespaces(Path(tempfile.mkdtemp(dir="/run")), BUILD, OMPI_INFO)
    else:
        script = HERE.parent / "tests/integration/in-namespaces"
        subprocess.run([script, sys.executable, "-B", __file__, BUILD, OMPI_INFO], check=True)
