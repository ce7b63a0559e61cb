"""`mca-params facts` on real verbs devices, and `show` reading it back."""

import json
import re

import pytest

from cluster import CARDS
from guests import CORES_PER_SOCKET
from harness import TOOL, run, write

pytestmark = pytest.mark.usefixtures("one_fabric")

INI = """\
[rdma=ethernet]
pick env.UCX_NET_DEVICES = rdma=ethernet, network=10.77.1.0/24
pick env.NCCL_IB_HCA = mlx5_*
pick env.NCCL_SOCKET_IFNAME = rdma=ethernet
[rdma=infiniband]
env.LINK_LAYER = infiniband
[cpu=GenuineIntel, product=Standard?PC*]
env.MACHINE = emulated
"""


def settings(shown):
    return dict(re.findall(r"^env\.(\w+) = (\S+)", shown, re.M))


def test_the_facts_hold_each_port_with_its_place(guests):
    for number, guest in enumerate(guests, 1):
        facts = json.loads(guest.run(TOOL, "facts"))
        assert (facts["host"], facts["memlock"]) == (guest.name, "unlimited")
        ports = {port["device"]: port for port in facts["ports"]}
        interfaces = {interface["name"]: interface for interface in facts["interfaces"]}
        assert ports.keys() == set(CARDS[guest.name])

        for socket, card in enumerate(CARDS[guest.name]):
            port, rail, address = ports[card], f"rail{socket}", f"10.77.{socket}.{number}"
            cores = CORES_PER_SOCKET[guest.name]
            first, last = socket * cores, (socket + 1) * cores - 1
            place = {
                "pci": f"0000:{64 * (socket + 1) + 1:x}:00.0",
                "numa_node": socket,
                "cpus": f"{first}-{last}" if cores > 1 else str(first),
            }
            gids = {(gid["gid"], gid["type"]) for gid in port.pop("gids")}
            assert (f"::ffff:{address}", "RoCE v2") in gids
            assert port == {
                "device": card,
                "port": 1,
                "state": "active",
                "link_layer": "ethernet",
                "rate_mbps": 2500,
                "interfaces": [rail],
                **place,
            }
            assert f"{address}/18" in interfaces[rail]["addresses"]
            assert place.items() <= interfaces[rail].items()


def test_show_finds_from_the_facts_what_each_host_finds_itself(guests, tmp_path):
    guests[0].take_down("rail0")
    in_kernel_order = re.findall(r"rail\d", guests[1].run("ip", "-brief", "link"))
    expected = {
        "h1": ["mlx5_1:1", "=mlx5_1:1", "=rail1"],
        "h2": ["mlx5_0:1", "=mlx5_1:1,mlx5_0:1", "=" + ",".join(in_kernel_order)],
    }
    labelled = "".join(f"{guest.name}: {guest.run(TOOL, 'facts')}\n" for guest in guests)
    facts = write(tmp_path / "facts", labelled)

    for guest in guests:
        guest.write("site.ini", INI)
        on_the_host = settings(guest.run(TOOL, "show", "--file", "site.ini"))
        from_afar = run(TOOL, "show", guest.name, "--file=-", "--interfaces", facts, stdin=INI)
        names = ["UCX_NET_DEVICES", "NCCL_IB_HCA", "NCCL_SOCKET_IFNAME"]
        assert on_the_host == {**dict(zip(names, expected[guest.name])), "MACHINE": "emulated"}
        assert settings(from_afar.stdout) == on_the_host


def test_show_gives_from_the_facts_the_card_of_each_numa_node(guests, tmp_path):
    facts = write(tmp_path / "facts", guests[1].run(TOOL, "facts") + "\n")
    ini = "pick env.UCX_NET_DEVICES = rdma=*, nearest\n"
    shown = run(TOOL, "show", "h2", "--file=-", "--interfaces", facts, stdin=ini).stdout
    assert "mlx5_1:1 on 0 | mlx5_0:1 on 1" in shown
