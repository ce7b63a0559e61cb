"""The recipes of the README, the guide and docs/deployment.md, run as the pages give them."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import HEAD, LINT, NODE1, NODE2, ON_HOST, TOOL, by_host, run, values, wait_for, write
from recipes import blocks, recipe
from slurm import Slurm
from test_check import firewall_between_the_nodes

NAME = "btl_tcp_sndbuf"


@pytest.fixture
def shell(mpi, slurm, home):
    """Runs an admin's commands on the head node, beside `hosts`, `site` and `deploy.sh`."""

    def localised(script):
        return script.replace("/etc/openmpi", str(mpi.sysconfdir))

    def run_script(script, **options):
        path = f"{TOOL.parent}:{LINT.parent}:{mpi.bin}:{os.environ['PATH']}"
        # The tests are root already, and Debian's plain mpirun may be MPICH's.
        commands = f'sudo() {{ "$@"; }}; mpirun() {{ {mpi.command("mpirun")} "$@"; }}'
        script = f"umask 077; {commands}\n{localised(script)}"
        return mpi.on(HEAD, "sh", "-c", script, env={**slurm.environment, "PATH": path}, **options)

    write(home / "hosts", f"{NODE1}\n{NODE2}\n")
    write(home / "deploy.sh", localised(recipe("Lint, then rename")))
    yield run_script
    if mpi.drop_ins.is_symlink():
        mpi.drop_ins.unlink()
    for copy in mpi.sysconfdir.glob("site.*"):
        shutil.rmtree(copy)


@pytest.fixture
def site(home):
    return home / "site/mca-params.d"


def ini(first, second, headers=(NODE1, NODE2)):
    return f"[{headers[0]}]\n{NAME} = {first}\n[{headers[1]}]\n{NAME} = {second}\n"


def in_a_job(mpi, slurm, launcher="srun", before=()):
    ranks = by_host(slurm.launch(launcher, mpi, *before, mpi.program("probe"), "plain", NAME))
    return [int(values(ranks[host])[NAME]) for host in (NODE1, NODE2)]


BAD_LINE = "btl_tcp_links 2\n"


@pytest.mark.parametrize(
    "script",
    [
        blocks("README.md", "Install")[0].partition("meson install -C build\n")[2],
        blocks("docs/deployment.md", "Without root")[1],
    ],
    ids=["the README", "without root"],
)
def test_a_single_file_is_linted_and_then_renamed(mpi, slurm, shell, home, script):
    write(home / "my.ini", ini(100000, 200000))
    shell(script)
    live = mpi.ini if "sudo" in script else home / ".openmpi/mca-params.ini"
    with live.open() as held_by_a_starting_rank:
        write(home / "my.ini", ini(100000, 300000))
        shell(script)
        assert held_by_a_starting_rank.read() == ini(100000, 200000)

    write(home / "my.ini", ini(100000, 400000) + BAD_LINE)
    assert "my.ini:5:" in shell(script, status="fails").stdout
    assert in_a_job(mpi, slurm) == [100000, 300000]


class TestLintThenRename:
    def test_good_files_go_live(self, mpi, slurm, shell, site):
        for second in (200000, 300000):
            write(site / "00-groups.ini", f"@is{second} = {NODE2}\n")
            write(site / "10-site.ini", ini(100000, second, (NODE1, f"@is{second}")))
            changes = shell("sh deploy.sh").stdout
            assert in_a_job(mpi, slurm) == [100000, second]
        assert NODE2 in changes
        assert NODE1 not in changes

    def test_other_users_can_read_them_and_cannot_write(self, mpi, shell, site):
        write(site / "10-site.ini", ini(100000, 200000))
        shell("sh deploy.sh")
        live = (mpi.drop_ins / "10-site.ini").resolve()
        modes = [path.stat().st_mode & 0o777 for path in (live, live.parent, live.parent.parent)]
        assert modes == [0o644, 0o755, 0o755]

    def test_a_bad_file_changes_nothing(self, mpi, slurm, shell, site):
        write(site / "10-site.ini", ini(100000, 200000))
        shell("sh deploy.sh")
        before = set(mpi.sysconfdir.iterdir())
        write(site / "10-site.ini", ini(300000, 400000))
        write(site / "20-bad.ini", BAD_LINE)
        assert "20-bad.ini:1:" in shell("sh deploy.sh", status="fails").stdout
        assert set(mpi.sysconfdir.iterdir()) == before
        assert in_a_job(mpi, slurm) == [100000, 200000]

    @pytest.mark.parametrize("fault", [BAD_LINE, "[gpu[01-"], ids=["line", "header"])
    def test_rolling_back_from_broken_files(self, mpi, slurm, shell, site, fault):
        write(site / "10-site.ini", ini(100000, 200000))
        shell("sh deploy.sh")
        write(mpi.drop_ins / "10-site.ini", ini(100000, 200000) + fault)
        slurm.srun(mpi, mpi.program("pairs"), status="fails")
        shell("sh deploy.sh")
        assert in_a_job(mpi, slurm) == [100000, 200000]

    def test_a_live_single_file_is_checked_with_the_rest(self, mpi, slurm, shell, site):
        write(mpi.ini, ini(100000, 200000, (NODE1, "@big")))
        write(site / "00-groups.ini", f"@big = {NODE2}\n")
        shell("sh deploy.sh")
        write(site / "00-groups.ini", f"@large = {NODE2}\n")
        assert "mca-params.ini:3:" in shell("sh deploy.sh", status="fails").stdout
        assert in_a_job(mpi, slurm) == [100000, 200000]

    def test_a_live_folder_becomes_a_link_as_the_changelog_says(self, mpi, slurm, shell, site):
        write(mpi.drop_ins / "10-site.ini", ini(100000, 200000))
        write(site / "10-site.ini", ini(100000, 300000))
        shell("sh deploy.sh", status="fails")
        shell(blocks("CHANGELOG.md", "Before you upgrade")[0])
        assert in_a_job(mpi, slurm) == [100000, 200000]
        shell("sh deploy.sh")
        assert in_a_job(mpi, slurm) == [100000, 300000]


@pytest.fixture
def clush(home):
    """Makes `clush -a` reach the two nodes."""
    config = home / ".config/clustershell"
    source = f"[site]\nmap: true\nall: echo {NODE1} {NODE2}\n"
    write(config / "groups.conf", "[Main]\ndefault: site\n" + source)
    write(config / "clush.conf", f"[Main]\nssh_path: {ON_HOST}\n")


@pytest.mark.usefixtures("clush")
def test_the_guide_and_then_a_change(mpi, slurm, shell, site):
    printed = ""
    for step in ["2. Measure", "3. Lint", "4. Deploy", "5. Check"]:
        for typed in re.findall(r"^\$ (.*)", "".join(blocks("docs/guide.md", step)), re.M):
            printed += shell(typed, status=int(" diff " in typed)).stdout
    assert "undecided" not in printed
    assert f"  {mpi.drop_ins}/50-links.ini\nok\n" in printed
    assert " ran 2 ranks on compute_nodes[0107,0203]\n" in printed
    assert printed.endswith("\nok\n")

    write(site / "10-site.ini", ini(100000, 200000))
    shell("sh deploy.sh")
    ranks = by_host(slurm.srun(mpi, mpi.program("probe"), "traffic", NAME, "btl_tcp_if_include"))
    assert ranks[NODE2][NAME].value == "200000"
    assert "50-links.ini" in ranks[NODE2]["btl_tcp_if_include"].source


ON_THE_FAST_NETWORK = "btl_tcp_if_include = 10.0.1.0/24\n"


def test_checking_the_nodes_of_a_running_job(mpi, slurm, shell):
    write(mpi.ini, ON_THE_FAST_NETWORK)
    hung = "--wrap=srun sh -c 'touch started; sleep 1000'"
    job = slurm.run("sbatch", "--parsable", f"--chdir={Path.cwd()}", "-N2", "--exclusive", hung)
    wait_for(Path("started").exists)
    (command,) = blocks("docs/guide.md", "The job is still running")
    printed = shell(f"job={job.stdout}{command}").stdout
    assert " ran 2 ranks on compute_nodes[0107,0203]\n" in printed


def test_naming_a_network_for_the_launcher(mpi, shell):
    """The file gives the daemons a network that does not reach mpirun."""
    write(mpi.ini, f"[{NODE1}, {NODE2}]\noob_tcp_if_include = 10.0.1.0/24\n{ON_THE_FAST_NETWORK}")
    command = blocks("docs/guide.md", "The launcher itself hangs")[0]
    assert shell(command.replace("10.2.0.0/24", "10.0.0.0/24")).stdout.endswith("\nok\n")


def test_the_health_check_between_nodes(mpi, shell, home):
    write(mpi.ini, ON_THE_FAST_NETWORK)
    write(home / "health", recipe("A health check between nodes"))
    healthy = shell("sh health all")
    assert healthy.stdout + healthy.stderr == ""
    shell("until sinfo -h -p all -o %t | grep -qx idle; do sleep 0.1; done")
    with firewall_between_the_nodes():
        printed = shell("sh health all", status=1).stdout
    assert re.search(r"^fault: compute_nodes\[0107,0203\]: .*10\.0\.1\.0/24", printed, re.M)


@pytest.mark.one_install
def test_the_health_check_program_drains_only_a_node_that_is_at_fault(mpi, scratch, home):
    slurm = Slurm(scratch / "health", HEAD, {"cloud1": NODE1, "cloud2": NODE2})
    conf = Path(slurm.environment["SLURM_CONF"])
    script = blocks("docs/deployment.md", "A prolog or health check")[1]
    script = script.replace("/usr/local/bin/mca-params", str(TOOL))
    script = script.replace("/usr/bin/ompi_info", f"{mpi.bin}/ompi_info")
    script = script.replace("/usr/bin/scontrol", f"SLURM_CONF={conf} /usr/bin/scontrol")
    program = write(home / "health", script)
    program.chmod(0o755)
    # The usual Slurm of the tests may hold the default ports.
    lines = f"HealthCheckProgram={program}\nHealthCheckInterval=5\nSlurmctldPort=7817\n"
    conf.write_text(f"{lines}SlurmdPort=7818\n{conf.read_text()}")
    write(mpi.ini, ini(100000, 200000))
    with slurm:
        write(mpi.drop_ins / "bad.ini", f"[{NODE2}]\nwords\n")
        query = ["sinfo", "-h", "-N", "--states=drain", "-o", "%N %E"]
        drained = wait_for(lambda: slurm.run(*query).stdout, pause=0.2)
    assert re.fullmatch(r"cloud2 mca-params: problem: .*bad\.ini:2:.*\n", drained)


@pytest.mark.usefixtures("clush")
def test_after_a_rollout(mpi, shell):
    write(mpi.ini, ini(100000, 200000))
    folded = shell(recipe("After a rollout")).stdout
    assert "compute_nodes[0107,0203] (2)" in folded
    assert folded.endswith("\nok\n")


@pytest.mark.usefixtures("clush")
def test_away_from_the_cluster(shell, home):
    shell(recipe("Away from the cluster"))
    text = f"[{NODE1}, {NODE2}]\nbtl_tcp_if_include = eth0,ib0\nbtl_tcp_linsk = 2\n"
    saved = ["--registry", "registry.txt", "--interfaces", "interfaces.txt"]
    found = run(LINT, *saved, write(home / "new.ini", text), status=1).stdout
    assert "[missing-interface]" in found
    assert "btl_tcp_links" in found


class TestGroups:
    @pytest.fixture
    def deploy(self, shell, site):
        def generate_and_deploy(heading, *headers, **options):
            write(site / "10-site.ini", ini(100000, 200000, headers))
            return shell(recipe(heading), **options)

        return generate_and_deploy

    def test_a_retired_partition_stops_no_job(self, mpi, slurm, deploy):
        slurm.run("scontrol", "create", "PartitionName=old", "Nodes=cloud2")
        try:
            deploy("Groups from Slurm", "@all", "@old")
        finally:
            slurm.run("scontrol", "delete", "PartitionName=old")
        refusal = deploy("Groups from Slurm", "@all", "@old", status="fails").stdout
        assert re.search(r"10-site.ini:3:.*@old", refusal)
        assert in_a_job(mpi, slurm) == [100000, 200000]

        deploy("Groups from Slurm", "@myrinet", "@infiniband")
        assert in_a_job(mpi, slurm) == [200000, 100000]

    def test_from_slurms_partitions(self, mpi, slurm, deploy):
        deploy("Groups from Slurm", "@all", "@myrinet")
        assert in_a_job(mpi, slurm) == [100000, 200000]

    @pytest.mark.parametrize("launcher", ["srun", "sbatch"])
    def test_from_slurms_node_names(self, mpi, slurm, deploy, launcher):
        deploy("Matching node names", "@cloud", "@cloud2")
        assert in_a_job(mpi, slurm, launcher) == [100000, 200000]

    def test_from_clustershell(self, mpi, slurm, deploy, home):
        config = home / ".config/clustershell"
        write(config / "groups.conf", f"[Main]\ndefault: site\nautodir: {config}\n")
        groups = {
            "old": "compute_nodes[0101-0110/2],rack[1-2]n[01-04]",
            "new": "compute_nodes[0201-0204]",
            "compute": "@old,@new",
            "empty": "",
        }
        lines = [f"  {name}: '{hosts}'\n" for name, hosts in groups.items()]
        write(config / "site.yaml", "site:\n" + "".join(lines))
        deploy("Groups from ClusterShell", "@compute", "@compute, !@old, !@empty")
        assert in_a_job(mpi, slurm) == [100000, 200000]


def test_the_if_list_does_not_turn_it_off(mpi, slurm):
    write(mpi.ini, ini(100000, 200000))
    assert in_a_job(mpi, slurm, before=["env", "OMPI_MCA_if=^ini"]) == [100000, 200000]
