"""Who wins, as ranks on another host find it."""

import json
import os
import re
from itertools import product

import pytest

from harness import NODE2, TOOL, attributes, by_host, run, values, write

# One key for each step, from the override file down to Open MPI's default.
KEYS = [
    f"coll_tuned_{name}_algorithm_segmentsize"
    for name in (
        "allgather",
        "allgatherv",
        "allreduce",
        "alltoall",
        "bcast",
        "gather",
        "reduce",
        "scatter",
    )
]


def in_rank(mpi, *names, **options):
    return values(mpi.ranks(*names, hosts=[NODE2], **options)[NODE2])


def lines(level, keys, form="{} = {}\n"):
    return "".join(form.format(key, level) for key in keys)


def ompihome(mpi):
    return {"OMPIHOME": mpi.ompihome}


@pytest.mark.parametrize("with_ompihome", [False, True], ids=["plain", "OMPIHOME"])
@pytest.mark.parametrize("second", ["command line", "environment"])
def test_each_step_beats_all_below_it(mpi, home, with_ompihome, second):
    def keys(level):
        # 5.0's mpirun itself lets the flat files that it copies replace a --tune value.
        is_copied = mpi.major > 4 and (level == 4 or (level == 7 and with_ompihome))
        # Under OMPIHOME, that of 6.0.0rc2 lets them replace a flag or a variable too.
        replaced = KEYS[1:3] if mpi.major > 5 and with_ompihome else KEYS[2:3]
        return [key for key in KEYS[:level] if not (is_copied and key in replaced)]

    write(mpi.override, lines(1, keys(1)))
    tune = write(home / "tune", lines(3, KEYS[:3], "--mca {} {}\n"))
    write(home / ".openmpi/mca-params.conf", lines(4, keys(4)))
    write(home / ".openmpi/mca-params.ini", lines(5, keys(5)))
    write(mpi.ini, f"[{NODE2}]\n" + lines(6, keys(6)))
    mpi.add_to_conf(lines(7, keys(7)))

    flags, env = ["--tune", tune], ompihome(mpi) if with_ompihome else {}
    if second == "environment":
        env["OMPI_MCA_" + KEYS[1]] = 2
    else:
        flags += ["--mca", KEYS[1], 2]
    found = in_rank(mpi, *KEYS, flags=flags, env=env)
    assert [found[key] for key in KEYS] == list("12345670")


@pytest.mark.series(5)
@pytest.mark.parametrize("wrapper", [[], ["bash", "-c", '"$@"', "bash"]], ids=["direct", "wrapped"])
def test_under_ompihome_the_system_file_still_loses(mpi, home, wrapper):
    mpi.add_to_conf("btl_tcp_sndbuf = 3\nmpi_leave_pinned = true\nbtl_tcp_bandwidth = 9, ib0=9\n")
    write(mpi.ini, "btl_tcp_sndbuf = 2\nmpi_leave_pinned = false\nbtl_tcp_bandwidth = eth0=5\n")
    names = [
        "btl_tcp_sndbuf",
        "mpi_leave_pinned",
        "btl_tcp_bandwidth",
        "btl_tcp_bandwidth_eth0",
        "btl_tcp_bandwidth_ib0",
    ]
    job = mpi.mpirun(
        *wrapper, mpi.program("probe"), "plain", *names, hosts=[NODE2], env=ompihome(mpi)
    )
    assert values(by_host(job)[NODE2]) == dict(zip(names, ["2", "false", "0", "5"]))


@pytest.mark.series(5)
def test_under_ompihome_a_user_may_ask_for_the_system_files_value(mpi):
    mpi.add_to_conf("btl_tcp_sndbuf = 3\n")
    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    found = in_rank(mpi, "btl_tcp_sndbuf", flags=["--mca", "btl_tcp_sndbuf", 3], env=ompihome(mpi))
    assert found == {"btl_tcp_sndbuf": "3"}


def test_an_early_parameter_keeps_the_order_under_any_name(mpi):
    mpi.add_to_conf("mpi_leave_pinned = true\nopal_abort_delay = 1\n")
    write(mpi.ini, "opal_leave_pinned = false\nopal_abort_delay = 2\n")
    names = ["mpi_leave_pinned", "opal_abort_delay"]
    assert in_rank(mpi, *names) == dict(zip(names, ["false", "2"]))
    flags = ["--mca", "mpi_leave_pinned", "true", "--mca", "opal_abort_delay", 3]
    assert in_rank(mpi, *names, flags=flags) == dict(zip(names, ["true", "3"]))


BANDWIDTHS = [
    "btl_tcp_bandwidth",
    "btl_tcp_bandwidth_a",
    "btl_tcp_bandwidth_b:1",
    "btl_tcp_bandwidth_c",
]


@pytest.mark.parametrize("level", ["override", "command line", "tune", "user conf", "user ini"])
@pytest.mark.parametrize(
    ("value", "expected"),
    [("7", ["7"]), ("a=1Gbps", ["0", "1000"]), ("2.5Gbps,a=1,b:1=2", ["2500", "1", "2"])],
)
def test_a_higher_level_replaces_the_whole_list(mpi, home, level, value, expected):
    write(mpi.ini, "btl_tcp_bandwidth = 500, a=600, c=700\n")
    line = f"btl_tcp_bandwidth = {value}\n"
    files = {
        "override": mpi.override,
        "user conf": home / ".openmpi/mca-params.conf",
        "user ini": home / ".openmpi/mca-params.ini",
    }
    flags = []
    if level in files:
        write(files[level], line)
    elif level == "tune":
        flags = ["--tune", write(home / "tune", f"--mca btl_tcp_bandwidth {value}\n")]
    else:
        flags = ["--mca", "btl_tcp_bandwidth", value]
    assert in_rank(mpi, *BANDWIDTHS, flags=flags) == dict(zip(BANDWIDTHS, expected))


def test_the_system_files_list_works_and_loses_whole(mpi):
    mpi.add_to_conf("btl_tcp_bandwidth = 500, a=600, c=700 # a comment\n")
    assert list(in_rank(mpi, *BANDWIDTHS).values()) == ["500", "600", "700"]
    write(mpi.ini, "btl_tcp_bandwidth_a = 1\n")
    assert list(in_rank(mpi, *BANDWIDTHS).values()) == ["500", "1", "700"]
    write(mpi.ini, "btl_tcp_bandwidth = a=1\n")
    assert list(in_rank(mpi, *BANDWIDTHS).values()) == ["0", "1"]


def test_a_user_can_change_one_item_of_a_list(mpi):
    write(mpi.ini, "btl_tcp_bandwidth = a=600, c=700\n")
    found = in_rank(mpi, *BANDWIDTHS, flags=["--mca", "btl_tcp_bandwidth_a", 5])
    assert list(found.values()) == ["0", "5", "700"]


def test_a_bad_list_from_a_user_is_a_clear_stop(mpi):
    said = mpi.ompi_info(env={"OMPI_MCA_btl_tcp_bandwidth": "eth0=10G"}, status=1).stderr
    assert "the environment: btl_tcp_bandwidth: '10G' is ambiguous" in said


def test_the_files_can_be_chosen_and_turned_off(mpi, home):
    write(mpi.ini, lines(1, KEYS[:3]))
    left, right = (
        write(home / "left", lines(2, KEYS[:1])),
        write(home / "right", lines(3, KEYS[:2])),
    )

    def found(*flags):
        return list(in_rank(mpi, *KEYS[:3], flags=flags).values())

    assert found("--mca", "mca_base_ini_files", f"{left},{right}") == ["2", "3", "0"]
    assert found("--mca", "mca_base_ini_files", "none") == ["0", "0", "0"]
    assert found("--mca", "mca_base_param_files", "none") == ["0", "0", "0"]
    assert found("--mca", "mca_base_param_files", "none", "--mca", "mca_base_ini_files", left) == [
        "2",
        "0",
        "0",
    ]
    write(home / ".openmpi/mca-params.conf", "mca_base_ini_files = ~/right\n")
    assert found() == ["3", "3", "0"]


def everywhere(mpi, *names, flags=(), env=None):
    """What a rank on a second host has, which ompi_info must show too. Flags are --mca pairs."""
    env = {"OMPI_MCA_btl": None, **(env or {})}
    # Two ranks, since Open MPI drops the shared memory BTL for one.
    found = values(mpi.ranks(*names, hosts=[NODE2, NODE2], flags=flags, env=env)[NODE2])
    given = {f"OMPI_MCA_{key}": str(value) for key, value in zip(flags[1::3], flags[2::3])}
    shown = values(mpi.parameters(host=NODE2, env=given))
    assert {name: shown[name] for name in names} == found
    return list(found.values())


def test_the_later_line_wins_under_another_synonym(mpi):
    write(mpi.ini, f"mtl_ofi_provider_include = tcp\n[{NODE2}]\nbtl_ofi_provider_include = verbs\n")
    shown = mpi.parameters(host=NODE2)
    assert {shown[f"{name}_ofi_provider_include"].value for name in ("mtl", "btl")} == {"verbs"}
    # The component gives up without such a provider, but the shared parameter stays.
    name = "opal_common_ofi_provider_include"
    assert in_rank(mpi, name, mode="tool-open") == {name: "verbs"}


@pytest.mark.series(5)
def test_the_command_line_beats_a_synonym_in_any_file(mpi, home):
    flags = ["--mca", "btl_sm_eager_limit", 2048]
    write(mpi.ini, "btl_vader_eager_limit = 8192\n")
    assert everywhere(mpi, "btl_sm_eager_limit", flags=flags) == ["2048"]
    write(home / ".openmpi/mca-params.conf", "btl_vader_eager_limit = 4000\n")
    assert everywhere(mpi, "btl_sm_eager_limit", flags=flags) == ["2048"]


def test_the_ini_beats_a_long_name_in_the_system_file(mpi):
    mpi.add_to_conf("opal_btl_tcp_links = 3\n")
    write(mpi.ini, "btl_tcp_links = 2\n")
    assert everywhere(mpi, "btl_tcp_links") == ["2"]


def test_a_long_name_sets_a_parameter_that_has_registered(mpi):
    write(mpi.ini, "ompi_mpi_leave_pinned = 1\n")
    assert everywhere(mpi, "mpi_leave_pinned") == ["true"]


@pytest.mark.series(5)
@pytest.mark.parametrize("mode", ["plain", "tool-late"])
def test_a_long_name_is_as_early_as_its_short_one(mpi, mode):
    write(mpi.ini, "ompi_mpi_ft_enable = 1\n")
    assert in_rank(mpi, "mpi_ft_enable", mode=mode) == {"mpi_ft_enable": "false"}


@pytest.mark.series(5)
def test_the_ini_beats_the_defaults_of_fault_tolerance(mpi):
    options = {"flags": ["--with-ft", "ulfm"], "env": {"OMPI_MCA_btl": None}}
    # Debian's file has a list of its own.
    write(mpi.conf, "")
    assert in_rank(mpi, "btl", **options) == {"btl": "^usnic"}
    write(mpi.ini, "btl = tcp,self\n")
    assert in_rank(mpi, "btl", **options) == {"btl": "tcp,self"}


def test_every_list_of_components_loses_its_blanks(mpi):
    listed = attributes(mpi.ompi_info("--all", "--parsable").stdout)
    says_so = re.compile("(?i)comma.*list of (.* component names|.*transports|.*providers|UCC CLS)")
    keys = {key for key, it in listed.items() if says_so.match("".join(it["help"]))}
    assert "osc_rdma_btls" in keys
    for key in keys:
        assert "a,b" in run(TOOL, "show", "--file=-", "n1", stdin=f'{key} = "a, b"').stdout, key
    write(mpi.ini, 'osc_rdma_btls = "tcp, self"\n')
    assert in_rank(mpi, "osc_rdma_btls", mode="tool-open") == {"osc_rdma_btls": "tcp,self"}


def test_a_quoted_list_of_names_loses_its_blanks(mpi):
    write(mpi.ini, 'btl_tcp_if_include = "eth0, myri0"\nbtl = "tcp, self"\n')
    assert everywhere(mpi, "btl_tcp_if_include", "btl") == ["eth0,myri0", "tcp,self"]


def test_a_flat_file_by_itself_means_what_it_means_without_an_ini(mpi, home):
    write(mpi.ini, "btl_tcp_sndbuf = 1\n")
    mpi.add_to_conf("btl_tcp_links = 1\nopal_btl_tcp_links = 2\nbtl_tcp_links = 3\n")
    assert everywhere(mpi, "btl_tcp_links") == ["3"]


def test_a_file_that_open_mpi_never_reads_beats_nothing(mpi, home):
    write(mpi.ini, "btl_tcp_links = 2\n")
    aggregate = write(home / "am", "btl_tcp_links = 3\n")
    env = {"OMPI_MCA_mca_base_param_file_prefix": str(aggregate)}
    assert mpi.parameters(env=env)["btl_tcp_links"].value == "2"
    path = {"PATH": f"{mpi.bin}:/usr/bin"}
    assert "OMPI_MCA_btl_tcp_links=2" in run(TOOL, "exec", "env", env={**env, **path}).stdout


def traced(mpi, host=NODE2, **env):
    """Maps each key to the value, file and line that `show --trace` gives it on that host."""
    env["PATH"] = f"{mpi.bin}:{os.environ['PATH']}"
    trace = json.loads(mpi.on(host, TOOL, "show", "--trace", "--format=json", env=env).stdout)
    return {it["key"]: (it["value"], it["file"], it["line"]) for it in trace["settings"]}


@pytest.mark.parametrize(("first", "second"), [("pml", "osc"), ("osc", "pml")])
def test_of_two_synonyms_in_the_override_file_ranks_get_the_one_that_is_shown(mpi, first, second):
    key = "{}_ucx_progress_iterations".format
    write(mpi.override, f"{key(first)} = 11\n{key(second)} = 22\n")
    write(mpi.ini, f"{key('pml')} = 33\n")
    assert traced(mpi) == {key(first): ("11", str(mpi.override), 1)}
    assert mpi.parameters()[key("osc")].value == "11"
    env = {"OMPI_MCA_pml": "ob1,ucx", "OMPI_MCA_osc": "^pt2pt"}
    assert in_rank(mpi, key("osc"), env=env) == {key("osc"): "11"}


def test_the_tools_read_a_faulty_flat_file_as_open_mpi_does(mpi, home):
    forms = ["; {} = 3", "--mca {}=3", "export {}=3", "a b {} = 3", "{}: 3", "[n1] {} = 3"]
    forms += ["= {} = 3", "/* a */ -mca {} 3 # b"]
    text = "".join(form.format(key) + "\n" for form, key in zip(forms, KEYS))
    write(home / ".openmpi/mca-params.conf", text)
    write(mpi.ini, lines(2, KEYS))
    listed = mpi.parameters()
    assert [listed[key].value for key in KEYS] == list("32232323")
    shown = traced(mpi)
    assert [shown[key][0] for key in KEYS] == list("32232323")
    # The mpirun of 6 reads such lines in a way of its own, and passes them on.
    if mpi.major < 6:
        assert in_rank(mpi, *KEYS) == dict(zip(KEYS, "32232323"))


VARIABLE_LINES = {
    "-x": "-x A=first -x B\n-x A=flat\n",
    "list": "mca_base_env_list = A=flat;B\n",
    "delimiter": "mca_base_env_list_delimiter = :\nmca_base_env_list = A=flat:C=a\n",
}


@pytest.mark.parametrize(
    ("form", "place"),
    [*product(["-x", "list"], ["system", "user", "override"]), ("delimiter", "system")],
)
def test_the_trace_knows_the_variables_that_mpirun_takes_from_flat_files(mpi, home, form, place):
    files = {"system": mpi.conf, "user": home / ".openmpi/mca-params.conf"}
    flat = write(files.get(place, mpi.override), VARIABLE_LINES[form])
    write(mpi.ini, "env.A = ini\nenv.C = ini\n")
    found = in_rank(mpi, "$A", "$C", env={"B": "users"})
    shown = traced(mpi, B="users")
    assert {f"${name}": shown[f"env.{name}"][0] for name in "AC"} == found
    is_passed_over = mpi.major > 4 and form == "-x"
    assert shown["env.A"][1] == str(mpi.ini if is_passed_over else flat)


def test_the_trace_knows_the_variables_of_a_tune_file(mpi, home):
    write(mpi.ini, "env.A = ini\n")
    tune = write(home / "tune", "-x A=tune\n")
    assert in_rank(mpi, "$A", flags=["--tune", tune]) == {"$A": "tune"}
    assert traced(mpi, OMPI_MCA_mca_base_envar_file_prefix=tune) == {
        "env.A": ("tune", str(tune), 1)
    }


def test_two_synonyms_that_the_ini_does_not_set_are_left_to_open_mpi(mpi):
    key = "{}_ucx_progress_iterations".format
    env = {"OMPI_MCA_pml": "ob1,ucx", "OMPI_MCA_osc": "^pt2pt"}
    mpi.add_to_conf(f"{key('pml')} = 22\n{key('osc')} = 11\n")
    assert in_rank(mpi, key("osc"), env=env) == {key("osc"): "11"}
    write(mpi.ini, "btl_tcp_links = 1\n")
    assert in_rank(mpi, key("osc"), env=env) == {key("osc"): "11"}


@pytest.mark.parametrize("with_ompihome", [False, True], ids=["plain", "OMPIHOME"])
def test_flat_files_with_crlf_keep_their_levels(mpi, home, with_ompihome):
    names = ["btl_tcp_sndbuf", "btl_tcp_rcvbuf", "opal_abort_delay"]
    mpi.add_to_conf("btl_tcp_sndbuf = 6\r\nbtl_tcp_rcvbuf = 6\r\n")
    write(mpi.ini, "".join(f"{name} = 1\n" for name in names))
    write(home / ".openmpi/mca-params.conf", "btl_tcp_rcvbuf = 3\r\nmpi_abort_delay = 3\r\n")
    options = {"flags": ["--mca", names[2], 4], "env": ompihome(mpi) if with_ompihome else {}}
    assert in_rank(mpi, *names, **options) == dict(zip(names, "134"))


def test_the_trace_shows_what_stands_where_a_line_comes_too_early(mpi):
    write(mpi.conf, "opal_stacktrace_output = stdout\n")
    write(mpi.ini, "opal_stacktrace_output = none\n")
    assert in_rank(mpi, "opal_stacktrace_output") == {"opal_stacktrace_output": "stdout"}
    assert traced(mpi) == {"opal_stacktrace_output": ("stdout", str(mpi.conf), 1)}
