"""The commands of docs/deployment.md, taken from the page and run against a real Slurm."""

import os
import re
import shutil

import pytest

from harness import HEAD, LINT, NODE1, NODE2, ON_HOST, SOURCE, TOOL, by_host, run, values, write

PAGE = (SOURCE / "docs/deployment.md").read_text()
NAME = "btl_tcp_sndbuf"


@pytest.fixture
def follow(mpi, slurm):
    """Runs the first shell block below a heading, on the head node."""

    def run_block(heading, **options):
        block = re.search(rf"^#+ {heading}\n.*?^```sh\n(.*?)^```", PAGE, re.M | re.S)[1]
        path = f"{TOOL.parent}:{LINT.parent}:{mpi.bin}:{os.environ['PATH']}"
        return mpi.on(HEAD, "sh", "-c", block, env={**slurm.environment, "PATH": path}, **options)

    return run_block


def ini(first, second, headers=(NODE1, NODE2)):
    return f"[{headers[0]}]\n{NAME} = {first}\n[{headers[1]}]\n{NAME} = {second}\n"


def in_a_job(mpi, slurm, launcher="srun", before=()):
    ranks = by_host(slurm.launch(launcher, mpi, *before, mpi.program("probe"), "plain", NAME))
    return [int(values(ranks[host])[NAME]) for host in (NODE1, NODE2)]


# The page names Debian's folder.
@pytest.mark.series(4)
class TestChangingTheFiles:
    def test_a_good_file_goes_live(self, mpi, slurm, follow, home):
        for second in (200000, 300000):
            write(home / "new.ini", ini(100000, second))
            changes = follow("Lint, then rename").stdout
            assert in_a_job(mpi, slurm) == [100000, second]
        assert NODE2 in changes
        assert NODE1 not in changes

    def test_a_bad_file_does_not(self, mpi, follow, home):
        write(mpi.ini, ini(100000, 200000))
        write(home / "new.ini", ini(100000, 200000) + "btl_tcp_links 2\n")
        assert "mca-params.ini.new:5:" in follow("Lint, then rename", status="fails").stdout
        assert mpi.ini.read_text() == ini(100000, 200000)

    @pytest.mark.parametrize("fault", ["btl_tcp_links 2", "[gpu[01-"], ids=["line", "header"])
    def test_rolling_back_from_a_broken_file(self, mpi, slurm, follow, home, fault):
        write(mpi.ini, ini(100000, 200000) + fault)
        slurm.srun(mpi, mpi.program("pairs"), status="fails")
        write(home / "new.ini", ini(100000, 200000))
        follow("Lint, then rename")
        assert in_a_job(mpi, slurm) == [100000, 200000]

    @pytest.fixture
    def linked_folder(self, mpi):
        yield
        mpi.drop_ins.unlink(missing_ok=True)

    @pytest.mark.usefixtures("linked_folder")
    def test_several_files_at_once(self, mpi, slurm, follow, home):
        def prepare(group, host):
            write(
                home / "site/mca-params.d/00-all.ini", f"@{group} = {host}\n[*]\n{NAME} = 100000\n"
            )
            write(home / "site/mca-params.d/10-big.ini", f"[@{group}]\n{NAME} = 200000\n")

        prepare("first", NODE1)
        follow("Several files at once")
        assert in_a_job(mpi, slurm) == [200000, 100000]

        prepare("second", NODE2)
        follow("Several files at once")
        assert in_a_job(mpi, slurm) == [100000, 200000]

        write(home / "site/mca-params.d/20-bad.ini", f"[@first]\n{NAME} = 300000\n")
        assert "20-bad.ini:1:" in follow("Several files at once", status="fails").stdout
        assert in_a_job(mpi, slurm) == [100000, 200000]


@pytest.fixture
def clush(home):
    """Makes `clush -a` reach the two nodes."""
    config = home / ".config/clustershell"
    source = f"[site]\nmap: true\nall: echo {NODE1} {NODE2}\n"
    write(config / "groups.conf", "[Main]\ndefault: site\n" + source)
    write(config / "clush.conf", f"[Main]\nssh_path: {ON_HOST}\n")


@pytest.mark.usefixtures("clush")
def test_after_a_rollout(mpi, follow):
    write(mpi.ini, ini(100000, 200000))
    folded = follow("After a rollout").stdout
    assert "compute_nodes[0107,0203] (2)" in folded
    assert folded.endswith("\nok\n")


@pytest.mark.usefixtures("clush")
def test_away_from_the_cluster(follow, home):
    follow("Away from the cluster")
    text = f"[{NODE1}, {NODE2}]\nbtl_tcp_if_include = eth0,ib0\nbtl_tcp_linsk = 2\n"
    saved = ["--registry", "registry.txt", "--interfaces", "interfaces.txt"]
    found = run(LINT, *saved, write(home / "new.ini", text), status=1).stdout
    assert "[missing-interface]" in found
    assert "btl_tcp_links" in found


class TestGroups:
    @pytest.fixture
    def deploy(self, mpi, follow, home):
        def generate_and_install(heading, *headers):
            write(home / "site/mca-params.ini", ini(100000, 200000, headers))
            (home / "site/mca-params.d").mkdir()
            follow(heading)
            shutil.copytree(home / "site", mpi.sysconfdir, dirs_exist_ok=True)

        return generate_and_install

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


class TestContainers:
    """A mount namespace stands for the image."""

    @staticmethod
    def inside(*mounts):
        script = "".join(f"mount --bind {source} {target}; " for source, target in mounts)
        return ["unshare", "--mount", "bash", "-ec", script + 'exec "$@"', "image"]

    def test_exec_before_the_runtime(self, mpi, slurm):
        write(mpi.ini, ini(100000, 200000))
        image = self.inside(("/dev/null", mpi.ini))
        mpi.remove_plugin()
        tool = ["env", f"PATH={mpi.bin}:{os.environ['PATH']}", TOOL, "exec", "--"]
        assert in_a_job(mpi, slurm, before=[*tool, *image]) == [100000, 200000]

    def test_the_plugin_inside_the_image(self, mpi, slurm, home):
        write(mpi.ini, "")
        image = self.inside((write(home / "shared.ini", ini(100000, 200000)), mpi.ini))
        assert in_a_job(mpi, slurm, before=image) == [100000, 200000]


def test_the_if_list_does_not_turn_it_off(mpi, slurm):
    write(mpi.ini, ini(100000, 200000))
    assert in_a_job(mpi, slurm, before=["env", "OMPI_MCA_if=^ini"]) == [100000, 200000]
