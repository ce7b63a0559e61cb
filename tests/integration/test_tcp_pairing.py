"""The linter must call each pair of hosts that the TCP BTL cannot connect, and no other.

Nothing here says how addresses are paired. Real jobs on drawn hosts are the judge.
MCA_PARAMS_SEED picks another draw, and MCA_PARAMS_DRAWS says how many.
"""

import os
import random
import signal
from collections import namedtuple
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import ON_HOST, TOOL, run, settle_links, write
from linting import lint_path, saved

HOSTS = ["left", "right"]

# A card's addresses are networks, such as "10.1.0", which a label may follow: "10.2.0 eth0:1".
# The first of them names its switch. Cards stand in the kernel's order, and lines in the INI's.
Host = namedtuple("Host", "cards lines")

A, B, C, D = "10.1.0", "10.2.0", "10.3.0", "10.4.0"
TWO = {"eth0": [A], "eth1": [B]}
THREE = {**TWO, "eth2": [C]}


def including(cards, names):
    return Host(cards, [f"btl_tcp_if_include = {names}"])


KNOWN = {
    "one-list-reversed": [including(TWO, "eth0,eth1"), including(TWO, "eth1,eth0")],
    "both-lists-reversed": [including(TWO, "eth1,eth0")] * 2,
    "both-lists-rotated": [including(THREE, "eth1,eth2,eth0")] * 2,
    "kernels-differ": [including(it, "eth0,eth1") for it in (TWO, dict(reversed(TWO.items())))],
    "one-host-has-fewer": [Host(TWO, []), including(TWO, "eth1")],
    "second-address": [including(it, "eth0") for it in (TWO, {**TWO, "eth0": [A, A]})],
    "unseen-second-address": [including(it, "eth1") for it in (TWO, {**TWO, "eth1": [B, B]})],
    "by-cards-outside-the-lists": [including(TWO, "eth0"), including(TWO, "eth1")],
    "two-cards-on-one-network": [
        including({**TWO, "ib0": [B]}, "ib0,eth1"),
        including(TWO, "eth1"),
    ],
    "second-card-of-a-network": [including({**TWO, "ib0": [B]}, "ib0"), including(TWO, "eth1")],
}


def draw_cards(rng, networks):
    cards = {f"eth{place}": [network] for place, network in enumerate(networks)}
    # A second card on A can keep the launcher's daemon from reporting back.
    if networks[1:] and rng.random() < 0.2:
        cards["ib0"] = [rng.choice(networks[1:])]
    if rng.random() < 0.2:
        card = rng.choice(list(cards))
        network = rng.choice([cards[card][0], "10.9.0"])
        cards[card].append(network + rng.choice(["", f" {card}:1"]))
    return dict(rng.sample(list(cards.items()), len(cards))) if rng.random() < 0.4 else cards


def draw_lines(rng, cards):
    """Each item fits a card, and lo is never in use. test_interface_lists.py draws such slips."""
    kind = rng.choice(["include", "include", "include", "exclude", "exclude", None])
    most = len(cards) if kind == "include" else len({it[0] for it in cards.values()}) - 1
    chosen = rng.sample(sorted(cards), rng.choice([most, rng.randint(min(most, 1), most)]))
    items = [f"{cards[it][0]}.0/24" if rng.random() < 0.3 else it for it in chosen]
    if kind == "exclude":
        items.insert(rng.randint(0, len(items)), "lo")
    lines = [f"btl_tcp_if_{kind} = {','.join(dict.fromkeys(items))}"] if kind else []
    if rng.random() < 0.4:
        used = [it for it in sorted(cards) if not kind or (it in chosen) == (kind == "include")]
        lines += [f"btl_tcp_bandwidth_{it} = {rng.choice([100, 10000, 100000])}" for it in used]
    return lines


def draw(rng):
    """Both hosts have eth0 on A. Like real sites, many draws have hosts that are alike."""
    networks = [A, B, C, D][: rng.choice([1, 2, 2, 3, 3, 4])]
    owners = [HOSTS] + [rng.choice([HOSTS] * 3 + [HOSTS[:1], HOSTS[1:]]) for _ in networks[1:]]
    left, right = (
        draw_cards(rng, [it for it, names in zip(networks, owners) if name in names])
        for name in HOSTS
    )
    lines = draw_lines(rng, left)
    is_alike = left == right and rng.random() < 0.5
    return [Host(left, lines), Host(right, lines if is_alike else draw_lines(rng, right))]


SEED = int(os.environ.get("MCA_PARAMS_SEED", "22"))
DRAWS = int(os.environ.get("MCA_PARAMS_DRAWS", "12"))
SITES = KNOWN | {f"{SEED}-{n}": draw(random.Random(f"{SEED}-{n}")) for n in range(DRAWS)}

BY_OTHER_CARDS = {"no-common-network", "mismatched-networks"}

MESSAGES = 8
EXCHANGE = r"""
/*
 * Usage: exchange FILE PATIENCE COUNT0 COUNT1
 * Each rank opens with so many small messages. Then both send all sizes, singly and together.
 * The ranks poll by turns, so a race always ends alike, and a hang is measured in turns, not time.
 */
#include <mpi.h>

#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALL = 64, LARGE = 1 << 20, POLLS = 32 };

/* The hosts share their files, so the ranks can take turns without the network. */
static struct {
    sem_t turn;
    _Atomic int is_ready, finished;
} *ranks;
static int me, peer, step;
static long patience;

static void give_up(const char *why)
{
    fprintf(stderr, "rank %d, step %d: %s\n", me, step, why);
    _exit(EXIT_FAILURE);
}

static void await_turn(void)
{
    while (sem_wait(&ranks[me].turn) != 0)
        continue;
}

static void pass_turn(void)
{
    usleep(500);
    sem_post(&ranks[peer].turn);
    await_turn();
}

static void exchange(int size, int count0, int count1)
{
    static char in[MESSAGES][LARGE], out[MESSAGES][LARGE];
    MPI_Request requests[2 * MESSAGES];
    int sends = me ? count1 : count0, receives = me ? count0 : count1, is_done, has_mail;
    step++;
    for (int i = 0; i < MESSAGES; i++)
        memset(out[i], step * MESSAGES + i, size);
    for (int i = 0; i < receives; i++)
        MPI_Irecv(in[i], size, MPI_CHAR, peer, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < sends; i++)
        MPI_Isend(out[i], size, MPI_CHAR, peer, i, MPI_COMM_WORLD, &requests[receives + i]);

    for (long turn = 0; ranks[me].finished < step || ranks[peer].finished < step; turn++) {
        if (turn == patience)
            give_up("the job hangs");
        pass_turn();
        /* The peer may be about to leave, or may have begun the next step. */
        if (ranks[me].finished == step && ranks[peer].finished >= step)
            break;
        for (int i = 0; i < POLLS; i++)
            MPI_Iprobe(MPI_ANY_SOURCE, MESSAGES, MPI_COMM_WORLD, &has_mail, MPI_STATUS_IGNORE);
        MPI_Testall(receives + sends, requests, &is_done, MPI_STATUSES_IGNORE);
        if (is_done)
            ranks[me].finished = step;
    }
    for (int i = 0; i < receives; i++)
        if (memcmp(in[i], out[i], size) != 0)
            give_up("wrong data arrived");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    peer = 1 - me;
    patience = atol(argv[2]);
    int file = open(argv[1], O_RDWR);
    ranks = mmap(NULL, 2 * sizeof *ranks, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    sem_init(&ranks[me].turn, 1, me);
    for (ranks[me].is_ready = 1; !ranks[peer].is_ready;)
        usleep(1000);
    await_turn();

    exchange(SMALL, atoi(argv[3]), atoi(argv[4]));
    exchange(LARGE, atoi(argv[3]), atoi(argv[4]));
    for (int i = 0; i < 2; i++) {
        int size = i ? LARGE : SMALL;
        exchange(size, MESSAGES, 0);
        exchange(size, 0, MESSAGES);
        exchange(size, MESSAGES, MESSAGES);
    }
    sem_post(&ranks[peer].turn);
    return MPI_Finalize();
}
"""


def addresses(host, number):
    """Each card, network, address and label. No two cards of the hosts end in the same number."""
    for place, (card, networks) in enumerate(sorted(host.cards.items())):
        for extra, text in enumerate(networks):
            network, _, label = text.partition(" ")
            yield card, network, f"{network}.{100 * number + 10 * place + extra}", label or card


@contextmanager
def cabled(site):
    """Makes the hosts, with a switch for each network, and no router."""
    spaces = [*HOSTS, "switches"]
    run("ip", "-batch", "-", stdin="\n".join(f"netns add {it}" for it in spaces))
    try:
        switches = {networks[0] for host in site for networks in host.cards.values()}
        script = [f"link add s{it} up type bridge" for it in switches]
        for name, host in zip(HOSTS, site):
            script += [
                f"link add {name}-{card} up master s{networks[0]} type veth peer {card} netns {name}"
                for card, networks in host.cards.items()
            ]
        run("ip", "-n", "switches", "-batch", "-", stdin="\n".join(script))
        for number, (name, host) in enumerate(zip(HOSTS, site), 1):
            script = [f"link set {card} addrgenmode none" for card in host.cards]
            script += [
                f"address add {address}/24 dev {card} label {label}"
                for card, _, address, label in addresses(host, number)
            ]
            script += [f"link set {card} up" for card in [*host.cards, "lo"]]
            run("ip", "-n", name, "-batch", "-", stdin="\n".join(script))
        settle_links(*spaces)
        yield
    finally:
        end_leftovers()
        run("ip", "-batch", "-", stdin="\n".join(f"netns delete {it}" for it in spaces))


def end_leftovers():
    """A job that failed may leave a daemon behind. Only this test runs anything on these hosts."""
    for host in HOSTS:
        for process in run("ip", "netns", "pids", host).stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(process), signal.SIGKILL)


def write_ini(mpi, site):
    """A harmless line keeps each section from being empty."""
    sections = [[f"[{name}]", "btl_base_verbose = 0", *it.lines] for name, it in zip(HOSTS, site)]
    write(mpi.ini, "".join(f"{line}\n" for section in sections for line in section))


def program(mpi):
    path = mpi.scratch / "exchange"
    if not path.exists():
        source = write(path.with_suffix(".c"), EXCHANGE)
        flags = ["-Wall", "-Wextra", "-Werror", "-pthread", f"-DMESSAGES={MESSAGES}"]
        run(mpi.command("mpicc"), *flags, source, "-o", path, env={"OMPI_CC": "cc"})
    return path


def job(mpi, opening, patience):
    """What a job that fails prints, or None if it runs."""
    flags = ["--bind-to", "none", "--host", ",".join(HOSTS), "-np", 2]
    env = {
        # The launcher keeps to the card that all drawn hosts share.
        "OMPI_MCA_oob_tcp_if_include" if mpi.major == 4 else "PRTE_MCA_prte_if_include": "eth0",
        "OMPI_MCA_odls_base_sigkill_timeout": 0,
        # Each poll then looks at the sockets, and returns at once.
        "OMPI_MCA_mpi_event_tick_rate": 1,
        "OMPI_MCA_mpi_yield_when_idle": 0,
    }
    command = [program(mpi), write(mpi.scratch / "turns", bytes(4096)), patience, *opening]
    done = mpi.on(HOSTS[0], mpi.command("mpirun"), *flags, *command, env=env, status=None)
    return (
        f"opening {opening}, status {done.returncode}\n{done.stderr}" if done.returncode else None
    )


def first_failure(mpi, site, patience):
    """A connection is made once, by the rank that first needs it, so each opening takes a job.

    Either rank makes all the calls, or one calls on a few of its cards while the other calls on all.
    """
    few = range(1, max(len(host.cards) for host in site))
    openings = [*((count, MESSAGES) for count in few), (MESSAGES, 0), (0, MESSAGES)]
    return next(filter(None, (job(mpi, opening, patience) for opening in openings)), None)


def linter_says(mpi):
    facts = write(Path("facts"), "".join(run(ON_HOST, it, TOOL, "facts").stdout for it in HOSTS))
    findings = lint_path(mpi.ini, *saved(mpi), "--interfaces", facts)
    return [(it["rule"], it["message"]) for it in findings if it["severity"] != "note"]


@pytest.mark.parametrize("name", SITES)
def test_the_linter_warns_exactly_where_a_job_fails(mpi, name):
    site = SITES[name]
    write_ini(mpi, site)
    with cabled(site):
        findings = linter_says(mpi)
        # Only a job that may fail is given up on early, so a busy machine fails no test.
        failure = first_failure(mpi, site, patience=200 if findings else 10_000)
        # Cards outside the lists can carry a job, but not where the kernel filters by route, as
        # Red Hat's does. No listing shows that.
        if not failure and findings and all(rule in BY_OTHER_CARDS for rule, _ in findings):
            for host in HOSTS:
                run(ON_HOST, host, "echo 1 > /proc/sys/net/ipv4/conf/all/rp_filter")
            failure = first_failure(mpi, site, patience=200)
    assert bool(findings) == bool(failure), f"{site}\nlinter: {findings}\njob: {failure or 'runs'}"
