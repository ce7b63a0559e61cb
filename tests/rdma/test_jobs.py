"""Real jobs over verbs, judged by the cards' packet counters.

Left alone, UCX splits each message over both cards of a host. So a rank that uses one card was
told to.
"""

import re

import pytest

from cluster import CARDS, EVERY_CORE, MESSAGE_PACKETS, packets_sent, ranks_of

NEAREST = "[rdma=ethernet]\npick env.UCX_NET_DEVICES = rdma=ethernet, nearest\n"


def cards_of(output):
    return [rank.cards for rank in ranks_of(output)]


def assert_each_rank_uses_its_near_card(ranks):
    assert [rank.host for rank in ranks] == 4 * ["h1"] + 2 * ["h2"]
    assert {(rank.host, *rank.sockets) for rank in ranks} == {
        (host, socket) for host in CARDS for socket in (0, 1)
    }
    assert [rank.cards for rank in ranks] == [[CARDS[rank.host][rank.sockets[0]]] for rank in ranks]


@pytest.mark.usefixtures("one_fabric")
def test_without_nearest_a_rank_sends_by_both_cards(cluster):
    cluster.deploy("pick env.UCX_NET_DEVICES = rdma=ethernet\n")
    assert cards_of(cluster.mpirun()) == 2 * [["mlx5_0", "mlx5_1"]]


@pytest.mark.usefixtures("two_rails")
def test_one_name_for_swapped_cards_fails_and_one_pick_runs(cluster):
    cluster.deploy("env.UCX_NET_DEVICES = mlx5_0:1\n")
    before = packets_sent(cluster.guests)
    assert "ucp_ep_create" in cluster.mpirun(status="fails")
    assert packets_sent(cluster.guests) - before < MESSAGE_PACKETS

    cluster.deploy("pick env.UCX_NET_DEVICES = network=10.77.0.0/24\n")
    assert cards_of(cluster.mpirun()) == [["mlx5_0"], ["mlx5_1"]]


@pytest.mark.usefixtures("one_fabric")
def test_the_next_job_goes_round_a_port_that_went_down(cluster):
    cluster.deploy(NEAREST)
    assert cards_of(cluster.mpirun()) == [["mlx5_0"], ["mlx5_1"]]
    cluster.h1.take_down("rail0")
    assert cards_of(cluster.mpirun()) == [["mlx5_1"], ["mlx5_1"]]


@pytest.mark.usefixtures("one_fabric")
def test_with_no_port_left_the_job_ends_with_the_line_and_the_reasons(cluster):
    cluster.deploy("[h*]\npick env.UCX_NET_DEVICES = rdma=ethernet\n")
    cluster.h2.take_down("rail0")
    cluster.h2.take_down("rail1")
    before = packets_sent(cluster.guests)
    output = cluster.mpirun(status="fails")
    assert f"{cluster.mpi.ini}:2" in output
    for card in CARDS["h2"]:
        assert re.search(rf"{card}:1: [^;]*down", output)
    # No rank got as far as to look for its peer.
    assert "ucp_ep_create" not in output
    assert packets_sent(cluster.guests) == before


@pytest.mark.usefixtures("one_fabric")
def test_each_rank_of_mpirun_sends_by_its_near_card_alone(cluster):
    cluster.deploy(NEAREST)
    ranks = ranks_of(cluster.mpirun(EVERY_CORE))
    # The series place ranks differently, so no map by local rank could pass on both.
    placement = [0, 1, 0, 1] if cluster.mpi.major == 4 else [0, 0, 1, 1]
    assert [rank.sockets for rank in ranks[:4]] == [[socket] for socket in placement]
    assert_each_rank_uses_its_near_card(ranks)


@pytest.mark.usefixtures("one_fabric", "slurm")
def test_each_rank_of_srun_sends_by_its_near_card_alone(cluster):
    cluster.deploy(NEAREST)
    assert_each_rank_uses_its_near_card(ranks_of(cluster.srun()))


@pytest.mark.usefixtures("one_fabric")
def test_each_pick_gives_ranks_the_cards_in_turn_by_pci_order(cluster):
    cluster.deploy("each pick env.UCX_NET_DEVICES = rdma=ethernet\n")
    in_turn = 2 * CARDS["h1"] + CARDS["h2"]
    assert cards_of(cluster.mpirun(EVERY_CORE)) == [[card] for card in in_turn]
