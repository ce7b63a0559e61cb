"""Groups and conditions in real jobs, and what they cost a rank."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness import HEAD, LINT, NODE1, NODE2, SOURCE, TOOL, by_host, run, sent_bytes, values, write

SITE = SOURCE / "examples/gpu-and-cloud"


def variables(*headers):
    """A file that sets a variable for each header, from V0 on."""
    return "".join(f"[{header}]\nenv.V{n} = 1\n" for n, header in enumerate(headers))


def applying(mpi, headers, host=NODE1, before=(), env=None):
    """The headers that apply to a lone rank. `exec` must find the same."""
    write(mpi.ini, variables(*headers))
    names = [f"$V{n}" for n in range(len(headers))]
    env = {"PATH": f"{mpi.bin}:/usr/sbin:/usr/bin:/bin", **(env or {})}
    rank = by_host(mpi.on(host, *before, mpi.program("probe"), "plain", *names, env=env))[host]
    exported = mpi.on(host, *before, TOOL, "exec", "env", env=env).stdout
    assert set(re.findall(r"^(V\d+)=1$", exported, re.M)) == {name[1:] for name in rank}
    return [header for header, name in zip(headers, names) if name in rank]


def test_hosts_get_their_values_from_interfaces_and_networks_alone(mpi):
    write(
        mpi.ini,
        """\
@fast = network=10.0.1.0/24
[@fast, interface=ib*]
btl_tcp_if_include = ib0
btl_tcp_bandwidth = ib0=100Gbps
[@fast, !interface=ib*]
btl_tcp_if_include = myri0
[network=10.0.0.3/32]
env.WHERE = third
[!@fast]
env.WHERE = slow
""",
    )
    before = sent_bytes(NODE1)["ib0"]
    hosts = mpi.ranks(
        "btl_tcp_if_include",
        "btl_tcp_bandwidth_ib0",
        "$WHERE",
        mode="traffic",
        env={"OMPI_MCA_mca_base_ini_hostname": "i-0f3a"},
    )
    assert values(hosts[NODE1]) == {"btl_tcp_if_include": "ib0", "btl_tcp_bandwidth_ib0": "100000"}
    assert values(hosts[NODE2]) == {"btl_tcp_if_include": "myri0", "$WHERE": "third"}
    assert hosts[NODE2]["btl_tcp_if_include"].source == f"file ({mpi.ini}:6)"
    assert sent_bytes(NODE1)["ib0"] > before + 1_000_000


def test_an_interface_counts_in_any_state_and_so_does_an_rdma_device(mpi):
    script = """
        ip link add enP1s0 type veth peer name eth0.7
        ip address add fd00:8::5/64 dev enP1s0
        ip address add 10.8.3.4/24 dev enP1s0 label enP1s0:1
        ip link set lo up
        mount -t tmpfs none /sys/class
        mkdir -p /sys/class/infiniband/mlx5_1
        exec "$@"
    """
    machine = ["unshare", "--net", "--mount", "sh", "-ec", script, "sh"]
    holding = ["interface=enP1s0", "interface=eth0.?", "interface=mlx5_[0-3]"]
    holding += ["network=fd00:8::/32", "network=10.8.0.0/16", "network=127.0.0.0/8"]
    failing = ["interface=enp1s0", "interface=eth0", "interface=enP1s0?1", "interface=mlx5_0"]
    failing += ["network=fd00:9::/32", "network=10.8.4.0/24", "network=10.0.0.0/24"]
    env = {"OMPI_MCA_btl": "self"}
    assert applying(mpi, holding + failing, before=machine, env=env) == holding


def test_paths_and_versions(mpi, home):
    write(home / "marker", "")
    (home / "dangling").symlink_to("gone")
    version = re.search(r" v([\d.]+)", mpi.ompi_info("--version").stdout)[1]
    holding = [f"path={home}/marker", f"path={home}", f"!path={home}/marker/below"]
    holding += [f"openmpi={it}" for it in (version, version[:3], mpi.major, "[4-6]", "?.?")]
    failing = [f"path={home}/dangling", f"path={home}/Marker", f"openmpi={9 - mpi.major}"]
    failing += [f"openmpi={version}0", f"!openmpi={mpi.major}"]
    assert applying(mpi, holding + failing) == holding


@pytest.mark.every_release
def test_ompi_info_takes_its_own_version(mpi):
    write(
        mpi.ini, "".join(f"[openmpi={it}]\nbtl_tcp_links = {it[0]}\n" for it in ("4.1", "5", "6"))
    )
    assert mpi.parameters()["btl_tcp_links"].value == str(mpi.major)


def test_each_local_rank_gets_its_own_value(mpi):
    """SLURM_LOCALID is what ranks inherit from a batch script. The last section would end the job."""
    ranks = "".join(f"[local_rank={n}]\nenv.RANK = {n}\n" for n in range(3))
    write(mpi.ini, f"{ranks}[{HEAD}, local_rank=*]\nnot for a launcher\n")
    shown = mpi.mpirun(
        "sh",
        "-c",
        f"exec {mpi.program('probe')} plain '$RANK' > ~/rank$OMPI_COMM_WORLD_RANK",
        hosts=(NODE1, NODE1, NODE1, NODE2),
        flags=["-x", "SLURM_LOCALID"],
        env={"SLURM_LOCALID": "2"},
    )
    assert shown.stdout == ""
    found = [
        re.search(r"(\S+) \$RANK=(\d)", Path(f"rank{n}").read_text()).groups() for n in range(4)
    ]
    assert found == [(NODE1, "0"), (NODE1, "1"), (NODE1, "2"), (NODE2, "0")]


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({}, ["!local_rank=0"]),
        ({"SLURM_LOCALID": "0"}, ["local_rank=0"]),
        ({"SLURM_LOCALID": "0", "MPI_LOCALRANKID": "11"}, ["!local_rank=0", "local_rank=[8-15]"]),
    ],
)
def test_the_nearest_launcher_tells_the_local_rank(mpi, env, expected):
    assert (
        applying(mpi, ["local_rank=0", "!local_rank=0", "local_rank=[8-15]"], env=env) == expected
    )


def system_calls(mpi, text):
    write(mpi.ini, text)
    trace = ["strace", "-o", Path("trace").resolve(), "-e", "trace=%file,socket"]
    mpi.on(NODE1, *trace, mpi.program("probe"), "plain")
    calls = Path("trace").read_text()
    return {
        "paths": re.findall(r'"/marker/(\w+)"', calls),
        "interfaces": calls.count("NETLINK_ROUTE"),
        "devices": calls.count('"/sys/class/infiniband"'),
    }


def test_a_fact_is_fetched_once_and_only_if_it_is_asked_for(mpi):
    usual = system_calls(mpi, "env.A = 1\n")
    elsewhere = ["other, interface=ib0", "other, network=10.0.0.0/8", "@g, path=/marker/a"]
    groups = "@g = other\n@unused = interface=ib0, path=/marker/b\n"
    assert system_calls(mpi, f"env.A = 1\n{groups}{variables(*elsewhere)}") == usual

    here = ["interface=ib0", "interface=eth0", "network=10.0.0.0/8", "!network=10.9.0.0/16"]
    assert system_calls(mpi, variables(*here)) == {**usual, "interfaces": usual["interfaces"] + 1}

    everything = here + ["interface=mlx5_0", "interface=hfi*"] + ["path=/marker/a"] * 3
    assert system_calls(mpi, variables(*everything, "!path=/marker/b")) == {
        "paths": ["a", "b"],
        "interfaces": usual["interfaces"] + 1,
        "devices": usual["devices"] + 1,
    }


def test_a_fact_that_the_system_does_not_tell_stops_the_rank(mpi):
    write(mpi.ini, "[!path=/marker]\nbtl_tcp_links = 2\n")
    failing_disk = ["strace", "-o", "trace", "-P", "/marker", "-e", "inject=%file:error=EIO"]
    said = run(*failing_disk, mpi.bin / "ompi_info", status=1).stderr
    assert f"{mpi.ini}:1:1: cannot tell whether [!path=/marker] applies" in said


def test_a_cycle_stops_the_job_with_its_place(mpi):
    write(mpi.ini, "@a = @b\n")
    cycle = write(mpi.drop_ins / "b.ini", "# racks\n@b = n1, @A\n")
    job = mpi.mpirun(mpi.program("probe"), "plain", status="fails", timeout=60)
    assert f"{cycle}:2:10: a cycle" in job.stdout + job.stderr


def test_the_example_site_lints_clean(mpi):
    linted = run(LINT, "--format=json", "--ompi-info", mpi.bin / "ompi_info", SITE)
    assert [it["rule"] for it in json.loads(linted.stdout)["findings"]] == ["checks-skipped"]


def test_the_example_site_gives_each_kind_of_host_its_values(mpi):
    shutil.copytree(SITE, mpi.sysconfdir, dirs_exist_ok=True, copy_function=shutil.copyfile)
    names = ["btl_tcp_if_include", "$UCX_NET_DEVICES", "$CUDA_VISIBLE_DEVICES"]

    def lone_rank(host, name, local_rank, *before):
        env = {"OMPI_MCA_mca_base_ini_hostname": name, "SLURM_LOCALID": local_rank}
        rank = mpi.on(host, *before, mpi.program("probe"), "plain", *names, env=env)
        return list(values(by_host(rank)[host]).values())

    assert lone_rank(NODE1, "gpu01", "5") == ["eth0,ib0"]
    assert lone_rank(NODE2, "gpu03", "5") == ["eth0,myri0", "1"]
    assert lone_rank(HEAD, "cpu01", "5") == [""]
    script = """
        ip link add ens5 up type veth peer name other
        ip address add 10.8.7.9/16 dev ens5
        ip link set other up
        until ip link show ens5 | grep -q 'state UP'; do sleep 0.1; done
        ip link set lo up
        exec "$@"
    """
    cloud = ["unshare", "--net", "sh", "-ec", script, "sh"]
    assert lone_rank(NODE2, "ip-10-8-7-9", "0", *cloud) == ["ens5"]
    assert mpi.parameters()["btl"].value.startswith("^openib") == (mpi.major == 4)


def test_the_example_site_picks_the_cards_of_its_gpu_nodes(tmp_path):
    def show(host):
        cards = [("ethernet", "eth0", 0), ("infiniband", "ib0", 0), ("infiniband", "ib1", 1)]
        facts = {"mca_params_facts": 1, "host": host, "interfaces": [], "ports": []}
        for n, (link_layer, interface, node) in enumerate(cards):
            addresses = [f"10.0.{n}.9/24"]
            facts["interfaces"].append({"name": interface, "state": "up", "addresses": addresses})
            port = {"device": f"mlx5_{n}", "port": 1, "state": "active", "rate_mbps": 200000}
            facts["ports"].append(
                {**port, "link_layer": link_layer, "interfaces": [interface], "numa_node": node}
            )
        listing = write(tmp_path / "facts", json.dumps(facts) + "\n")
        return run(TOOL, "show", host, "--file", SITE, "--interfaces", listing).stdout

    a100, h100 = show("gpu01"), show("gpu03")
    assert "env.NCCL_IB_HCA = =mlx5_1:1,mlx5_2:1 " in a100
    assert "env.NCCL_SOCKET_IFNAME = =ib0 " in a100
    assert "env.UCX_NET_DEVICES = mlx5_1:1 " in a100
    assert "mlx5_1:1 on 0 | mlx5_2:1 on 1" in h100
