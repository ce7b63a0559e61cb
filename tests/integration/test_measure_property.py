"""On drawn cabling and faults, `measure` refuses with a cause, or writes a file that jobs run with.

Nothing here says what the file should hold. Real jobs on each pair of hosts are the judge.
MCA_PARAMS_SEED picks another draw, and MCA_PARAMS_DRAWS says how many.
"""

import os
import random
import re
from contextlib import closing
from itertools import combinations

import pytest

from harness import TOOL
from measure_hosts import (
    Hosts,
    assert_failed_whole,
    assert_job_runs,
    assert_lints_clean,
    ip,
    launcher_on,
    left_out,
    said,
)

SEED = int(os.environ.get("MCA_PARAMS_SEED", "23"))
DRAWS = int(os.environ.get("MCA_PARAMS_DRAWS", "2"))

# Only the launcher of `measure` uses this one, since no file can list the name 0launch.
LIFELINE = 99


class Site(Hosts):
    """Three or four hosts on up to three networks, with up to two faults."""

    def __init__(self, rng):
        super().__init__(f"n{number}" for number in range(1, rng.choice([3, 3, 4]) + 1))
        self.rng = rng
        self.story = []
        self.members = {1: self.names}
        self.cards = {}
        self.harmed = set()

    def build(self):
        rng = self.rng
        for network in range(2, rng.choice([1, 2, 2, 3, 3, 3]) + 1):
            some = rng.sample(self.names, rng.randint(2, len(self.names)))
            self.members[network] = rng.choice([self.names, sorted(some)])
        usual = rng.sample(list(self.members), len(self.members))
        strict = [it for it in ("rp_filter", "arp_ignore") if rng.random() < 0.3]
        for host in self.names:
            order = rng.sample(usual, len(usual)) if rng.random() < 0.3 else usual
            self.cable(host, [it for it in order if host in self.members[it]])
            for name in strict:
                self.set_sysctl(host, f"conf/all/{name}", 1)
        self.network("0launch", LIFELINE)
        self.story.append(f"cards {self.cards}, with {strict}")
        for fault in rng.sample(FAULTS, rng.choice([0, 1, 1, 2, 2, 2])):
            network = rng.choice(list(self.members))
            host, peer = rng.sample(self.members[network], 2)
            self.story.append(f"{fault.__name__} on network {network}: {host}, {peer}")
            fault(self, network, host, peer)
            if fault not in HARMLESS:
                self.harmed.add(network)

    def address(self, host, network, offset=0):
        return f"10.{network}.0.{self.names.index(host) + 1 + offset}"

    def cable(self, host, networks):
        for place, network in enumerate(networks):
            self.cards[host, network] = card = f"eth{place}"
            self.plug(host, card, f"{self.address(host, network)}/24", switch=network)

    def has_a_sound_network(self):
        return any(self.members[it] == self.names for it in self.members.keys() - self.harmed)


def dead_link(site, network, host, _):
    site.cut(host, site.cards[host, network])


def no_carrier(site, network, host, _):
    site.pull_cable(host, site.cards[host, network])


def firewall(site, network, host, peer):
    site.block(host, site.cards[host, network], site.address(peer, network))


def small_switch_port(site, network, host, _):
    for it in site.members[network]:
        site.set_mtu(it, site.cards[it, network], 9000, of_port=1500 if it == host else 9000)


def small_trunk(site, network, host, peer):
    site.join_switches(network, "far", mtu=1500)
    for it in site.members[network]:
        site.set_mtu(it, site.cards[it, network], 9000)
    for it in host, peer:
        site.move_cable(it, site.cards[it, network], "far")


def swapped_cables(site, network, host, _):
    other = site.rng.choice([it for it in site.members if host in site.members[it]])
    site.move_cable(host, site.cards[host, network], other)
    site.move_cable(host, site.cards[host, other], network)
    site.harmed.add(other)


def second_card(site, network, host, _):
    switch = site.rng.choice([network, None])
    site.story.append(f"in switch {switch}")
    site.plug(host, "spare", f"{site.address(host, network, 100)}/24", switch=switch)


def docker_bridges(site, *_):
    are_alike = site.rng.random() < 0.5
    for number, host in enumerate(site.names, 1):
        site.plug(host, "docker0", f"172.17.0.{1 if are_alike else number}/16")


def slow_link(site, network, host, _):
    site.shape(host, site.cards[host, network], 200)


def second_address(site, network, host, _):
    address = site.address(host, network, 200)
    ip(f"address add {address}/24 dev {site.cards[host, network]}", host=host)


HARMLESS = [docker_bridges, slow_link]
FAULTS = [
    *HARMLESS,
    dead_link,
    no_carrier,
    firewall,
    small_switch_port,
    small_trunk,
    swapped_cables,
    second_card,
    second_address,
]


def assert_refused_with_cause(site, result):
    assert_failed_whole(result)
    assert not site.has_a_sound_network()
    assert re.fullmatch(r"no network joins all hosts; cut off: n\S+", said(result)[-1])
    assert any(re.search(r"\beth\d", links) for links in left_out(result))


@pytest.mark.parametrize("seed", [f"{SEED}-{number}" for number in range(DRAWS)])
def test_it_refuses_or_any_two_hosts_run_a_job(mpi, seed):
    rng = random.Random(f"{seed}-{mpi.major}")
    with closing(Site(rng)) as site:
        site.build()
        env = launcher_on(mpi, f"10.{LIFELINE}.0.0/24")
        result = site.mpirun(mpi, TOOL, "measure", env=env, status=None)
        # Pytest shows this if the test fails.
        print(*site.story, result.stderr, result.stdout, sep="\n")
        if result.returncode:
            assert_refused_with_cause(site, result)
            return
        assert_lints_clean(mpi, result, site.names)
        for pair in combinations(site.names, 2):
            assert_job_runs(mpi, site, result, on=rng.sample(pair, 2))
