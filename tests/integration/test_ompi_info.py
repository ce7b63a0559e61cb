"""What the real ompi_info shows."""

import re

import pytest

from harness import CLUSTER_INI, HEAD, LINT, NODE1, ON_HOST, UNSTABLE, Value, attributes, run, write

pytestmark = pytest.mark.every_release

# Open MPI keeps these on the stack, so ompi_info shows whatever is there by then.


def per_interface(mpi, host):
    shown = run(ON_HOST, host, mpi.bin / "ompi_info", "--param btl tcp --parsable").stdout
    return {name: it for name, it in attributes(shown).items() if "bandwidth_" in name}


def test_a_host_shows_its_own_interfaces_with_no_flags(mpi):
    write(mpi.ini, CLUSTER_INI)
    shown = per_interface(mpi, NODE1)
    assert {name: it["value"] for name, it in shown.items()} == {
        "btl_tcp_bandwidth_eth0": ["1000"],
        "btl_tcp_bandwidth_ib0": ["2000"],
    }
    for name, it in shown.items():
        assert it["source"] == [f"file ({mpi.ini}:5)"]
        assert f"bandwidth of interface {name.rsplit('_', 1)[1]}, in Mbps" in it["help"][0]
    assert per_interface(mpi, HEAD) == {}


def test_another_host_can_be_previewed(mpi):
    write(mpi.ini, CLUSTER_INI)
    plain = mpi.ompi_info("--param", "btl", "tcp", host="compute_nodes0199.example.org").stdout
    assert f'_ib0" (current value: "2000", data source: file ({mpi.ini}:5)' in plain
    assert "bandwidth_" not in mpi.ompi_info("--param", "btl", "tcp", host="elsewhere").stdout
    sections = mpi.parameters(host=NODE1)["mca_base_ini_sections"]
    assert sections.value == f"[compute_nodes01*] ({mpi.ini}:3)"


def test_a_user_needs_no_root(mpi, home):
    mpi.remove_plugin()
    mpi.install_plugin(home / ".openmpi/components")
    ini = write(home / ".openmpi/mca-params.ini", CLUSTER_INI)
    assert per_interface(mpi, NODE1)["btl_tcp_bandwidth_ib0"]["source"] == [f"file ({ini}:5)"]


def test_a_second_copy_of_the_plugin_does_no_harm(mpi, home):
    mpi.install_plugin(home / ".openmpi/components")
    write(mpi.ini, CLUSTER_INI)
    assert per_interface(mpi, NODE1)["btl_tcp_bandwidth_ib0"]["value"] == ["2000"]


def test_without_an_ini_nothing_changes(mpi, home):
    write(home / ".openmpi/mca-params.conf", "btl_tcp_bandwidth = 10k\nbtl_tcp_links = 2\n")
    env = {
        "OMPI_MCA_mca_base_envar_file_prefix": str(
            write(home / "tune", "-mca pml_ob1_priority 7\n")
        )
    }
    with_plugin = mpi.ompi_info("--all", "--parsable", env=env)
    mpi.remove_plugin()
    without = mpi.ompi_info("--all", "--parsable", env=env)

    def lines(result):
        ignored = "|".join(["_ini_", *UNSTABLE])
        return [line for line in result.stdout.splitlines() if not re.search(ignored, line)]

    assert "mca_base_ini_files" in with_plugin.stdout
    assert lines(with_plugin) == lines(without)
    assert with_plugin.stderr.count("\n") == without.stderr.count("\n")


def other_value(name, it):
    """A valid value, and where that is safe one that differs from the default."""
    value, kind = it["value"][0], it["type"][0]
    choices = [choice.split(":")[2] for choice in it["enumerator"]]
    # Others make Open MPI refuse to start, or change which parameters there are.
    is_delicate = name.endswith(("verbose", "_flags", "_stddiag_to_stdout", "_cuda_support"))
    is_delicate = is_delicate or name.startswith("btl_openib_")
    if is_delicate or kind not in ("bool", "int", "unsigned_int", "size_t") or value == "unset":
        return value
    if kind == "bool":
        return {"true": "false", "false": "true"}[value]
    if choices:
        return next(choice for choice in choices if choice != value)
    return int(value) - 1 if int(value) > 2**30 else int(value) + 1


def too_early(mpi, names):
    ini = "".join(f"{name} = 1\n" for name in names)
    found = run(
        LINT, "--format=gcc", "--ompi-info", mpi.bin / "ompi_info", "-", stdin=ini, status=1
    )
    return set(re.findall(r"'(\w+)' is read before this file.*\[not-per-host\]", found.stdout))


@pytest.mark.parametrize("synonyms", [False, True], ids=["names", "synonyms"])
def test_every_parameter_comes_out_as_from_a_flat_file(mpi, home, synonyms):
    listed = attributes(mpi.ompi_info("--all", "--parsable").stdout)
    early = too_early(mpi, listed)
    # The two batches keep apart what Open MPI will not take together.
    second = {n for n, it in listed.items() if it["synonym_of"] or n.endswith("_exclude")}
    names = [name for name in listed if (name in second) == synonyms and name not in early]
    # Between two synonyms Open MPI has an order of its own, so each parameter gets one line.
    kept = list({(listed[name]["synonym_of"] or [name])[0]: name for name in names}.values())
    names, siblings = kept, set(names) - set(kept)
    # In an INI file this list and its opposite withdraw each other.
    names = [name for name in names if not name.endswith("_ofi_provider_include")]
    # The xhc component of 6 fails if a key for all collectives is set beside one for a single one.
    names = [name for name in names if mpi.major < 6 or not name.startswith("coll_xhc_")]
    # Open MPI 6 registers these before it reads its flat files.
    names = [name for name in names if not name.startswith("mca_base_event_")]
    text = "".join(f"{name} = {other_value(name, listed[name])}\n" for name in names)

    conf = write(home / ".openmpi/mca-params.conf", text)
    expected = mpi.parameters()
    conf.unlink()
    write(mpi.ini, re.sub("= (.*)", r"= '\1'", text))
    actual = mpi.parameters()

    from_file = [name for name in names if str(conf) in expected[name].source]
    assert len(from_file) > (25 if synonyms else 400)
    assert {"opal_leave_pinned" if synonyms else "mpi_leave_pinned"} < set(from_file)
    # From a flat file, a sibling can show the new value with "default" as its source.
    assert [actual[name].value for name in siblings] == [expected[name].value for name in siblings]
    for name in expected.keys() - early - UNSTABLE - siblings:
        source = expected[name].source.replace(str(conf), str(mpi.ini))
        assert (name, actual[name]) == (name, Value(expected[name].value, source))


def test_what_is_read_too_early_is_never_shown_as_applied(mpi):
    early = too_early(mpi, mpi.parameters())
    assert {"mca_base_param_files", "mca_base_component_path", "opal_signal"} < early
    assert len(early) < 40
    write(mpi.ini, "".join(f"{name} = 1\n" for name in early))
    assert [name for name, it in mpi.parameters().items() if str(mpi.ini) in it.source] == []


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("mpi_no_free_handles = 1\nmpi_param_check = 0", "mpi_param_check", "true"),
        (
            "mpi_leave_pinned = 1\nmpi_leave_pinned_pipeline = 1",
            "mpi_leave_pinned_pipeline",
            "false",
        ),
        ("opal_abort_delay = 1\nmpi_abort_delay = 2", "opal_abort_delay", "2"),
    ],
)
def test_early_parameters_still_constrain_each_other(mpi, text, name, expected):
    write(mpi.ini, text)
    assert mpi.parameters()[name].value == expected


def test_values_stay_text(mpi):
    text = " a # b ; -mca btl_tcp_links 9 /* \\n btl_tcp_links = 9 "
    write(mpi.ini, f"coll_tuned_dynamic_rules_filename = '{text}'\nbtl_tcp_if_include =\n")
    shown = mpi.parameters()
    assert shown["coll_tuned_dynamic_rules_filename"].value == text
    assert shown["btl_tcp_if_include"] == ("", f"file ({mpi.ini}:2)")
    assert shown["btl_tcp_links"] == ("1", "default")


def test_a_value_that_open_mpi_refuses_stops_the_process(mpi):
    write(mpi.ini, "\nmpi_leave_pinned = banana\n")
    said = mpi.ompi_info(status=1).stderr
    assert f"{mpi.ini}:2:20: Open MPI did not take the value 'banana'" in said


def test_the_process_stops_when_the_values_cannot_be_handed_over(mpi):
    write(mpi.override, "mca_base_param_files = /dev/null\n")
    mpi.ompi_info()
    write(mpi.ini, "btl_tcp_links = 2\n")
    assert f"{mpi.ini}:1:1: Open MPI did not take the values" in mpi.ompi_info(status=1).stderr


def test_a_huge_list_leaves_room_for_open_mpis_own_variables(mpi):
    write(mpi.ini, "btl_tcp_bandwidth = " + ",".join(f"e{i}=1" for i in range(20000)))
    assert mpi.parameters()["pml_ob1_priority"].source == "default"
