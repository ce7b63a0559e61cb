"""What the tools export on one host must leave no trace on another."""

import pytest

from harness import TOOL, attributes, by_host, run, write
from test_ompi_info import UNSTABLE, other_value, too_early


@pytest.mark.every_release
def test_every_parameter_is_back_at_its_default_on_the_next_host(mpi):
    """Some have registered, and read the inherited value, before the plug-in can take it away."""
    listed = attributes(mpi.ompi_info("--all", "--parsable").stdout)
    names = {name for name, it in listed.items() if not it["synonym_of"]}
    names -= too_early(mpi, names) | UNSTABLE
    lines = [f"{name} = '{other_value(name, listed[name])}'" for name in sorted(names)]
    write(mpi.ini, "[first]\n" + "\n".join(lines))

    first = {"OMPI_MCA_mca_base_ini_hostname": "first", "PATH": f"{mpi.bin}:/usr/bin:/bin"}
    hop = [TOOL, "exec", "--", "env", "OMPI_MCA_mca_base_ini_hostname=second"]
    exported = run(*hop, "env", env=first).stdout
    assert "OMPI_MCA_mpi_leave_pinned=" in exported

    shown = attributes(run(*hop, mpi.bin / "ompi_info", "--all", "--parsable", env=first).stdout)
    assert [name for name in names if attributes_differ(shown, listed, name)] == []

    def singleton(*before, env):
        (found,) = by_host(run(*before, mpi.program("probe"), "plain", "*", env=env)).values()
        return {name: found[name] for name in names & found.keys() if not is_per_run(name)}

    alone = {**first, "OMPI_MCA_ess_singleton_isolated": "1"}
    assert singleton(*hop, env=alone) == singleton(
        env={**alone, "OMPI_MCA_mca_base_ini_hostname": "second"}
    )


def attributes_differ(left, right, name):
    return any(left[name][field] != right[name][field] for field in ("value", "source"))


def is_per_run(name):
    return "session_dir" in name or name.endswith("backing_directory")


def test_a_script_holds_no_early_value_that_is_one_hosts_own(mpi):
    write(mpi.ini, "opal_stacktrace_output = none\n[first]\nopal_signal = 6\n")
    script = run(TOOL, "show", "first", "--format", "env", env={"PATH": f"{mpi.bin}:/usr/bin"})
    assert "export OMPI_MCA_opal_stacktrace_output=" in script.stdout
    assert "opal_signal" not in script.stdout
    assert f"{mpi.ini}:3: left out opal_signal" in script.stderr


@pytest.mark.parametrize(
    ("named", "here", "links"),
    [("n1", "n1.example.org", "2"), ("n1", "head", "2"), ("n1", "n10", "1")],
    ids=["short-name", "preview", "another-host"],
)
def test_a_script_holds_on_its_host_and_where_it_was_made(mpi, home, named, here, links):
    mine = write(home / "mine.ini", "[n1]\nbtl_tcp_links = 2\n")
    env = {"OMPI_MCA_mca_base_ini_hostname": "head", "PATH": f"{mpi.bin}:/usr/bin"}
    script = run(TOOL, "show", named, "--file", mine, "--format", "env", env=env).stdout
    command = f"{script}\n{mpi.bin}/ompi_info --all --parsable"
    shown = run("sh", "-c", command, env={"OMPI_MCA_mca_base_ini_hostname": here}).stdout
    assert attributes(shown)["btl_tcp_links"]["value"] == [links]


def test_with_the_plugin_off_another_hosts_values_still_go(mpi):
    write(mpi.ini, "[first]\nbtl_tcp_links = 2\n")
    off = ["OMPI_MCA_mca_base_ini_hostname=second", "OMPI_MCA_mca_base_ini_files=none"]
    command = [TOOL, "exec", "env", *off, mpi.bin / "ompi_info", "--all", "--parsable"]
    shown = run(*command, env={"OMPI_MCA_mca_base_ini_hostname": "first"}).stdout
    assert attributes(shown)["btl_tcp_links"]["value"] == ["1"]
