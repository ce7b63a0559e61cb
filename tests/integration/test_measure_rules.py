"""The file that `measure` writes must keep jobs clear of faults, and serve hosts that it never saw."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from harness import TOOL, by_host, values, write
from measure_hosts import (
    Hosts,
    assert_failed_whole,
    assert_job_runs,
    assert_lints_clean,
    findings,
    ip,
    launcher_on,
    left_out,
    said,
    settings,
)

INCLUDE = "btl_tcp_if_include"


def numbered(count):
    return closing(Hosts(f"n{number}" for number in range(1, count + 1)))


def measure(mpi, hosts, launch_on="eth0", on=None, **options):
    env = launcher_on(mpi, launch_on)
    return hosts.mpirun(mpi, TOOL, "measure", hosts=on, env=env, **options)


def lists(mpi, result, names):
    """Each host's list for the ranks. The file must lint clean."""
    assert_lints_clean(mpi, result, names)
    return {host: settings(result, host)[INCLUDE] for host in names}


def launchers_list(result, host):
    (found,) = (it for key, it in settings(result, host).items() if re.match("oob_|prte_", key))
    return found


def failures(result):
    return [line for line in said(result) if " fails " in line]


def test_a_firewall_between_two_of_twelve_hosts(mpi):
    with numbered(12) as hosts:
        hosts.network("eth0", 1, mbps=40)
        hosts.network("eth1", 2, mbps=40)
        hosts.block("n2", "eth1", "10.2.0.8")
        hosts.block("n8", "eth1", "10.2.0.2")
        result = measure(mpi, hosts)

        (failure,) = failures(result)
        assert re.match(r"eth1 \(10.2.0.0/24\) fails between n2 and n8: .*firewall", failure)
        assert list(left_out(result)) == ["eth1 on n[2,8]"]
        expected = dict.fromkeys(hosts.names, "eth0,eth1") | {"n2": "eth0", "n8": "eth0"}
        assert lists(mpi, result, hosts.names) == expected
        assert_job_runs(mpi, hosts, result, on=["n2", "n8", "n3", "n9"])


@pytest.mark.series(5)
def test_a_firewall_on_the_only_network_gets_no_file(mpi):
    with numbered(4) as hosts:
        hosts.network("eth0", 1)
        hosts.block("n2", "eth0", "10.1.0.4")
        result = measure(mpi, hosts, status=2)
        assert_failed_whole(result)
        assert re.search("fails between n2 and n4: .*firewall", *failures(result))
        assert said(result)[-1] == "no network joins all hosts; cut off: n[2,4]"


def test_a_small_mtu_between_two_jumbo_switches(mpi):
    with numbered(4) as hosts:
        hosts.network("eth0", 1)
        hosts.network("eth1", 2)
        for host in hosts.names:
            hosts.set_mtu(host, "eth1", 9000)
        hosts.join_switches(2, "far", mtu=1500)
        for host in "n3", "n4":
            hosts.move_cable(host, "eth1", "far")
        result = measure(mpi, hosts)

        (failure,) = failures(result)
        assert re.match(r"eth1 \S+ fails between n\[1-2] and n\[3-4]: small packets.*MTU", failure)
        assert lists(mpi, result, hosts.names) == dict.fromkeys(hosts.names, "eth0")
        assert_job_runs(mpi, hosts, result)


@pytest.mark.series(4)
def test_jumbo_frames_that_pass_are_no_fault(mpi):
    with numbered(2) as hosts:
        hosts.network("eth0", 1)
        for host in hosts.names:
            hosts.set_mtu(host, "eth0", 9000)
        hosts.join_switches(1, "far", mtu=9000)
        hosts.move_cable("n2", "eth0", "far")
        result = measure(mpi, hosts)
        assert (failures(result), left_out(result)) == ([], {})
        assert lists(mpi, result, hosts.names) == dict.fromkeys(hosts.names, "eth0")


def test_one_host_with_two_cards_on_each_others_networks(mpi):
    """One list of names for all hosts, or of networks in one order, would hang Open MPI 4.1."""
    with numbered(3) as hosts:
        hosts.network("eth0", 1, hosts=["n1", "n2"])
        hosts.network("eth1", 2, hosts=["n1", "n2"])
        hosts.network("eth0", 2, hosts=["n3"])
        hosts.network("eth1", 1, hosts=["n3"])
        result = measure(mpi, hosts, "10.1.0.0/24")
        assert lists(mpi, result, hosts.names) == dict.fromkeys(hosts.names, "eth0,eth1")
        assert_job_runs(mpi, hosts, result, on=["n3", "n1", "n2"])


@pytest.mark.parametrize("arp_ignore", [0, 1])
@pytest.mark.series(4)
def test_one_host_with_its_cables_in_each_others_switches(mpi, arp_ignore):
    """Unless it is told not to, Linux answers for an address on any card, and the links work."""
    with numbered(3) as hosts:
        for number in range(3):
            hosts.network(f"eth{number}", number + 1)
        hosts.move_cable("n3", "eth1", 3)
        hosts.move_cable("n3", "eth2", 2)
        for host in hosts.names:
            hosts.set_sysctl(host, "conf/all/arp_ignore", arp_ignore)
        result = measure(mpi, hosts)
        found = lists(mpi, result, hosts.names)
        assert found["n3"] == ("eth0" if arp_ignore else "eth0,eth1,eth2")
        assert_job_runs(mpi, hosts, result)


def test_a_new_and_a_renamed_node_get_the_values_of_their_networks(mpi):
    old = ["n1", "n2"]
    with closing(Hosts([*old, "new", "login"])) as hosts:
        hosts.network("eth0", 1, mbps=40, hosts=old)
        hosts.network("eth1", 2, mbps=160, hosts=old)
        # The new node's cards have other names, and one has the name that was fast before.
        hosts.plug("new", "docker0", "172.17.0.1/16")
        hosts.network("eth1", 1, hosts=["new"])
        hosts.network("ens5", 2, hosts=["new"])
        hosts.plug("login", "eth0", "192.168.0.1/24")
        result = measure(mpi, hosts, on=old)

        assert lists(mpi, result, [*old, "new"])["new"] == "eth1,ens5"
        assert settings(result, "login") == {}
        assert_job_runs(mpi, hosts, result, on=["new", *old])
        keys = ["btl_tcp_bandwidth_eth1", "btl_tcp_bandwidth_ens5"]
        job = hosts.mpirun(mpi, mpi.program("probe"), "plain", *keys, hosts=["new"])
        slow, fast = (int(values(by_host(job)["new"])[key]) for key in keys)
        assert 20 < slow < 52
        assert 80 < fast < 208

        hosts.rename("n2", "renamed")
        found = settings(result, "renamed")
        assert found[INCLUDE] == "eth0,eth1"
        assert [int(found[f"btl_tcp_bandwidth_eth{n}"]) for n in (0, 1)] == [slow, fast]


def test_the_launcher_keeps_to_the_networks_that_join_all_hosts(mpi):
    with numbered(3) as hosts:
        for number, host in enumerate(hosts.names, 1):
            hosts.plug(host, "docker0", f"172.17.0.{number}/16")
        hosts.network("ib0", 2)
        hosts.cut("n3", "ib0")
        hosts.network("eth0", 1)
        result = measure(mpi, hosts)

        assert lists(mpi, result, hosts.names) == {"n1": "eth0,ib0", "n2": "eth0,ib0", "n3": "eth0"}
        assert [launchers_list(result, host) for host in hosts.names] == ["eth0"] * 3
        write(mpi.ini, result.stdout)
        trace = ["strace", "-f", "--seccomp-bpf", "-e", "connect", "-o", "trace"]
        launcher = [mpi.command("mpirun"), "--bind-to", "none", "--host", "n1,n2,n3", "-np", 3]
        mpi.on("n1", *trace, *launcher, "sleep", 0.2)
        calls = re.findall(
            r'htons\((\d+)\), sin_addr=inet_addr\("(.*?)"', Path("trace").read_text()
        )
        # Open MPI 4.1 also tries to look up names.
        called = {address for port, address in calls if port != "53"}
        assert "10.1.0.1" in called
        assert called <= {"127.0.0.1", "10.1.0.1", "10.1.0.2", "10.1.0.3"}


def test_routes_that_it_has_proved_are_told_to_the_linter(mpi):
    racks = {"a": 1, "b": 1, "c": 2, "new": 2}
    with closing(Hosts([*racks, "router"])) as hosts:
        hosts.network("eth0", 1, hosts=["a", "b", "router"])
        hosts.network("eth1", 2, hosts=["c", "new", "router"])
        hosts.set_sysctl("router", "ip_forward", 1)
        for host, rack in racks.items():
            ip(f"route add 10.0/14 via 10.{rack}.0.5", host=host)
        result = hosts.mpirun(mpi, TOOL, "measure", hosts=["a", "b", "c"])

        comment = "# lint: routed 10.1.0.0/24, 10.2.0.0/24\n"
        assert comment in result.stdout
        assert lists(mpi, result, racks) == {"a": "eth0", "b": "eth0", "c": "eth1", "new": "eth1"}
        assert_job_runs(mpi, hosts, result, on=list(racks))
        result.stdout = result.stdout.replace(comment, "")
        assert {rule for rule, _ in findings(mpi, result, racks)} == {"no-common-network"}


@pytest.mark.series(5)
def test_a_rule_for_routed_racks_takes_in_no_network_that_lies_between_them(mpi):
    racks = {"a": 1, "b": 3}
    with closing(Hosts([*racks, "router"])) as hosts:
        hosts.set_sysctl("router", "ip_forward", 1)
        for host, rack in racks.items():
            hosts.network(f"eth{rack}", rack, hosts=[host, "router"])
            ip(f"route add 10.0/14 via 10.{rack}.0.3", host=host)
        hosts.plug("b", "storage", "10.2.0.2/24")
        result = hosts.mpirun(mpi, TOOL, "measure", hosts=list(racks))
        assert lists(mpi, result, racks) == {"a": "eth1", "b": "eth3"}
        hosts.rename("b", "renamed")
        assert settings(result, "renamed")[INCLUDE] == "eth3"
        assert_job_runs(mpi, hosts, result, on=["a", "renamed"])


def pass_only_ports(hosts, network, ports):
    """Routing rules are the one firewall that needs no further package."""
    tcp = f"to {network} ipproto tcp"
    for host in hosts.names:
        ip(
            f"rule add priority 1 {tcp} dport {ports} table main",
            f"rule add priority 2 {tcp} sport {ports} table main",
            f"rule add priority 3 {tcp} prohibit",
            host=host,
        )


def test_it_keeps_to_the_ports_that_the_firewall_passes_for_jobs(mpi):
    """The range is short, so that the kernel's choice of a free port cannot fall into it."""
    ports = "btl_tcp_port_min_v4 = 7000\nbtl_tcp_port_range_v4 = 4\n"
    with numbered(2) as hosts:
        hosts.network("eth0", 1)
        hosts.network("eth1", 2)
        pass_only_ports(hosts, "10.2.0.0/24", "7000-7003")
        assert list(left_out(measure(mpi, hosts))) == ["eth1 on n[1-2]"]

        write(mpi.ini, ports)
        result = measure(mpi, hosts)
        assert lists(mpi, result, hosts.names) == dict.fromkeys(hosts.names, "eth0,eth1")
        result.stdout = ports + result.stdout
        assert_job_runs(mpi, hosts, result)
