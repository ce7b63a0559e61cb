"""mca-params show, diff and exec, also against ompi_info, nodeset and ssh."""

import json
import os
import random
import re
import signal

import pytest

from harness import BUILD, EXAMPLE, LINT, NODE1, SOURCE, TOOL, run, write


def tool(*arguments, text=None, **options):
    source = [] if text is None else ["--file", "-"]
    return run(TOOL, arguments[0], *source, *arguments[1:], stdin=text or "", **options)


def settings(host, **options):
    shown = json.loads(tool("show", "--format=json", host, **options).stdout)
    return {setting["key"]: setting for setting in shown["settings"]}


def groups(hosts, text):
    return json.loads(tool("show", "--format=json", "--hosts", hosts, text=text).stdout)["groups"]


def squeezed(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


LAYERS = "a = 1\nb = 1\nbtl_tcp_latency = x=1,y=1\n[n*]\na = 2\nb = unset\nbtl_tcp_latency = x=1ms\n[other]\na = 3\n"


def test_show_gives_each_setting_with_its_line():
    assert squeezed(tool("show", "n1", text=LAYERS)) == [
        "a = 2 # <stdin>:5",
        "btl_tcp_latency_x = 1000 # <stdin>:7",
    ]


def test_trace_tells_why():
    assert squeezed(tool("show", "n1", "--trace", text=LAYERS)) == [
        "# Sections that match n1",
        "# [n*] # <stdin>:4",
        "# Sections that do not match",
        "# [other] # <stdin>:8",
        "a = 2 # <stdin>:5",
        "# overrides a = 1 # <stdin>:1",
        "btl_tcp_latency_x = 1000 # <stdin>:7",
        "# overrides btl_tcp_latency_x = 1 # <stdin>:3",
        "# b is unset # <stdin>:6",
        "# withdraws b = 1 # <stdin>:2",
        "# btl_tcp_latency_y is not in the later list # <stdin>:7",
        "# withdraws btl_tcp_latency_y = 1 # <stdin>:3",
    ]
    traced = json.loads(tool("show", "n1", "--trace", "--format=json", text=LAYERS).stdout)
    assert traced["sections"] == [{"patterns": "n*", "file": "<stdin>", "line": 4}]
    assert traced["settings"][0]["overrides"] == [
        {"key": "a", "value": "1", "file": "<stdin>", "line": 1}
    ]
    assert [(it["key"], it["line"]) for it in traced["withdrawn"]] == [
        ("b", 6),
        ("btl_tcp_latency_y", 7),
    ]


def test_show_marks_what_the_plugin_cannot_apply():
    assert "(not applied by the plug-in)" in tool("show", text="opal_signal = 6").stdout


def test_by_default_it_reads_what_the_plugin_would(mpi, home):
    def shown(**env):
        found = mpi.on(NODE1, TOOL, "show", env={"PATH": mpi.bin, **env})
        return [line.split(" #")[0] for line in squeezed(found)]

    assert shown() == []
    write(mpi.ini, f"a = 1\nb = 1\n[{NODE1}]\nc = 1\n")
    write(home / ".openmpi/mca-params.ini", "b = 2\n")
    assert shown() == ["a = 1", "b = 2", "c = 1"]
    assert shown(OMPI_MCA_mca_base_ini_hostname="other") == ["a = 1", "b = 2"]
    assert shown(OMPI_MCA_mca_base_param_files="none") == []
    mpi.add_to_conf(f"mca_base_ini_files = {write(home / 'site.ini', 'd = 1')}\n")
    assert shown() == ["d = 1"]
    assert shown(OMPI_MCA_mca_base_ini_files="none") == []


def test_a_stock_open_mpi_reads_the_flat_file_to_the_same_effect(mpi, home):
    text = (
        EXAMPLE.read_text()
        + "[*]\ncoll_tuned_dynamic_rules_filename = 'a # b'\nbtl_tcp_latency_a:1 = 1\nx = ' y'\n"
    )
    write(mpi.ini, text)
    expected = {
        name: it.value
        for name, it in mpi.parameters(host="gpu01").items()
        if str(mpi.ini) in it.source and not name.endswith(("_ib0", ":1"))
    }
    flat = tool("show", "gpu01", "--format=conf", text=text)
    mpi.remove_plugin()
    conf = write(home / ".openmpi/mca-params.conf", flat.stdout)

    assert {
        name: it.value for name, it in mpi.parameters().items() if str(conf) in it.source
    } == expected
    assert "btl_tcp_bandwidth_ib0 = 100000\n" in flat.stdout
    assert re.findall(r"left out (\S+): ", flat.stderr) == [
        "btl_tcp_latency_a:1",
        "env.NCCL_SOCKET_IFNAME",
        "env.UCX_NET_DEVICES",
        "x",
    ]


def test_values_stay_text_in_env_and_json(home):
    value = "x'; touch hacked; '$(touch hacked)`touch hacked`\\\"\\n\u00e9\t!"
    text = f"env.A = {value}\nbtl = {value}\nbtl_tcp_latency_a:1 = 1\n"
    script = tool("show", "--format=env", text=text)
    printed = run("sh", "-c", 'eval "$1"; printenv A OMPI_MCA_btl', "sh", script.stdout)
    assert printed.stdout.splitlines() == [value, value]
    assert "left out btl_tcp_latency_a:1" in script.stderr
    assert not (home / "hacked").exists()
    assert settings("h", text=text)["env.A"]["value"] == value


def test_the_cluster_at_a_glance():
    text = "[a1, b*]\nbtl_tcp_if_include = eth0,ib0\nbtl_tcp_bandwidth = 1, ib0=2Gbps\n[a2]\nbtl_tcp_if_include = eth0, ib0\nbtl_tcp_bandwidth = 1\nbtl_tcp_bandwidth_ib0 = 2000\n"
    rule = "-" * 15
    assert squeezed(tool("show", "--hosts", "a[1-3],b[01-10]", text=text)) == [
        rule,
        "a[1-2],b[01-10] (12)",
        rule,
        "btl_tcp_bandwidth = 1",
        "btl_tcp_if_include = eth0,ib0",
        "component interface bandwidth (Mbps) latency (us)",
        "btl_tcp eth0 1 -",
        "btl_tcp ib0 2000 -",
        rule,
        "a3 (1)",
        rule,
        "(no settings)",
    ]


def test_diff_groups_hosts_by_their_change(home):
    old = write(home / "old", "a = 1\n[n[1-4]]\nb = 1\n[n[3-9]]\nc = 1\n")
    new = write(home / "new", "a = 1\nd = 1\n[n[1-6]]\nb = 2\n[n[3-9]]\nc = 1\n[n9]\nd = unset\n")
    changes = tool("diff", old, new, "--hosts", "n[1-9]", status=1)
    assert [line for line in squeezed(changes) if line != "-" * 15] == [
        "n[1-4] (4)",
        "- b = 1",
        "+ b = 2",
        "+ d = 1",
        "n[5-6] (2)",
        "+ b = 2",
        "+ d = 1",
        "n[7-8] (2)",
        "+ d = 1",
    ]
    assert tool("diff", new, "--file", old, "--hosts", "n[1-9]", status=1).stdout == changes.stdout


def test_reordering_and_reformatting_is_no_change(home):
    old = write(
        home / "old", "[n[1-2]]\nbtl = tcp,self\nbtl_tcp_bandwidth = a=1000,b=2\n[m]\nx = 1\n"
    )
    new = write(
        home / "new",
        '[m]\r\n x="1" # c\r\n[n2 N1]\r\nbtl_tcp_bandwidth = b=2, a=1Gbps\r\nBTL = tcp, self\r\n',
    )
    assert tool("diff", old, new, "--hosts", "n[1-3],m").stdout == ""


def test_exec_never_replaces_what_the_user_set(home):
    write(home / ".openmpi/mca-params.conf", "pml = ucx\n")
    text = "env.A = 1\nenv.B = 1\npml = ob1\nbtl_tcp_latency = 1, x=2\nbtl_tcp_bandwidth = x=3\n"
    printed = tool("exec", "--", "env", text=text, env={"B": "", "OMPI_MCA_btl_tcp_bandwidth": "9"})
    assert sorted(
        line for line in printed.stdout.splitlines() if re.match("A=|B=|OMPI_MCA", line)
    ) == [
        "A=1",
        "B=",
        "OMPI_MCA_btl_tcp_bandwidth=9",
        "OMPI_MCA_btl_tcp_latency=1",
        "OMPI_MCA_btl_tcp_latency_x=2",
    ]


def test_exec_keeps_the_commands_fate(home):
    tool("exec", "sh", "-c", "exit 42", text="", status=42)
    tool("exec", "--", "sh", "-c", "kill -TERM $$", text="", status=-signal.SIGTERM)
    tool("exec", "--", write(home / "plain", ""), text="", status=126)
    tool("exec", "--", "no-such-command", text="", status=127)
    assert tool("exec", "echo", "--file", text="").stdout == "--file\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frob",
        "show a b",
        "show n[1-2]",
        "show --format=xml",
        "show --nonsense",
        "show a --hosts b",
        "show --hosts a --format=env",
        "show --trace --format=conf",
        "show --file",
        "show --file absent",
        "show --file bad",
        "show --file other-bad --hosts a",
        "diff ok ok",
        "diff ok bad --hosts a",
        "diff ok absent --hosts a",
        "diff absent ok --hosts a",
        "diff ok ok --hosts a --given nonsense",
        "show --interfaces ok",
        "show a --given local_rank=1 --given local_rank=2",
        "diff --hosts a",
        "exec",
        "exec --file bad -- echo ran",
        "exec --hosts a -- true",
        "status n1",
        "status --format=env",
        "import",
        "import absent",
        "import ok",
    ],
)
def test_trouble_is_a_clear_error_and_no_output(home, arguments):
    for name, text in {"ok": "a = 1", "bad": "a = 1\nwords", "other-bad": "[b]\nwords"}.items():
        write(home / name, text)
    result = run(TOOL, *arguments.split(), status=2)
    assert result.stdout == ""
    assert re.fullmatch("mca-params: .+\n", result.stderr)


def test_output_that_cannot_be_written_is_trouble():
    assert (
        "cannot write"
        in run(
            "sh", "-c", '"$@" >/dev/full', "sh", TOOL, "show", "--file", EXAMPLE, status=2
        ).stderr
    )


def completions(*words):
    script = f'. /usr/share/bash-completion/bash_completion; . "{SOURCE}/completions/{words[0]}"; '
    script += 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE=$*; COMP_POINT=${#COMP_LINE}; '
    script += '$(complete -p "$1" | cut -d" " -f3); echo "${COMPREPLY[@]}"'
    path = f"{LINT.parent}:{TOOL.parent}:{os.environ['PATH']}"
    return run("bash", "-c", script, "bash", *words, env={"PATH": path}).stdout.split()


@pytest.mark.parametrize("program", [LINT, TOOL], ids=lambda program: program.name)
def test_help_manual_and_completion_know_the_same_options(program):
    options = set(re.findall(r"--[a-z][a-z-]+", run(program, "--help").stdout))
    options -= {"--all", "--parsable"}  # ompi_info's
    manual = (BUILD / f"man/{program.name}.1").read_text().replace("\\-", "-")
    assert re.fullmatch(rf"{program.name} \d+\.\d+\.\d+\n", run(program, "--version").stdout)
    assert {option for option in options if option not in manual} == set()
    verbs = [["show"], ["status"], ["check"]] if program == TOOL else [[]]
    assert {it for verb in verbs for it in completions(program.name, *verb, "--")} == options


def test_completion_of_values():
    assert completions("mca-params", "i") == ["import"]
    assert completions("mca-params", "st") == ["status"]
    assert completions("mca-params", "status", "--format", "") == ["text", "json"]
    assert completions("mca-params", "ch") == ["check"]
    assert completions("mca-params", "check", "--format", "") == ["text", "json"]
    assert completions("mca-params", "check", "--timeout", "") == []
    assert completions("mca-params", "diff", "--given", "lo") == ["local_rank="]
    assert completions("mca-params", "show", "--format", "c") == ["conf"]
    assert completions("mca-params-lint", "--explain", "missing-s") == ["missing-self"]


def random_host(rng):
    return rng.choice(["n", "gpu", "r1n", "r2n"]) + rng.choice(["{}", "{:02}"]).format(
        rng.randint(1, 12)
    )


def random_glob(rng):
    return "".join(rng.choices([c, "?", "*", ""], [6, 1, 2, 1])[0] for c in random_host(rng)) or "*"


def random_numbers(rng):
    def item():
        low = rng.randint(0, 14)
        return rng.choice(["{}", "{}-{}", "{:02}-{:02}", "{:03}-{:03}"]).format(
            low, low + rng.randint(0, 12)
        )

    return "[" + ",".join(item() for _ in range(rng.randint(1, 3))) + "]"


def random_ini(rng):
    lines = []
    for _ in range(12):
        patterns = [
            rng.choice(["", "", "!"]) + rng.choice([random_glob(rng), "n" + random_numbers(rng)])
            for _ in range(2)
        ]
        lines += [f"[{', '.join(patterns)}]"]
        for key in rng.sample(
            ["btl_tcp_sndbuf", "pml_ob1_priority", "opal_abort_delay", "btl_tcp_latency_a"], 2
        ):
            lines += [f"{key} = {rng.choice([1, 2, 3, 'unset'])}"]
        lines += ["btl_tcp_latency = " + rng.choice(["5", "a=1ms", "6, b:1=7, a=8", "unset"])]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_show_agrees_with_ompi_info(mpi, seed):
    rng = random.Random(seed)
    write(mpi.ini, random_ini(rng))
    compared = 0
    for host in (random_host(rng) for _ in range(3)):
        shown = settings(host, env={"OPAL_SYSCONFDIR": str(mpi.sysconfdir)})
        real = {
            name: it
            for name, it in mpi.parameters(host=host).items()
            if str(mpi.ini) in it.source and name != "mpi_abort_delay"
        }
        assert {
            key: (it["value"], f"file ({it['file']}:{it['line']})") for key, it in shown.items()
        } == real
        compared += len(real)
    assert compared > 0


def nodeset(flag, hosts):
    return run("nodeset", flag, hosts).stdout.split()


@pytest.mark.parametrize("seed", range(20))
def test_ranges_and_folding_agree_with_nodeset(seed):
    rng = random.Random(seed)
    simple = f"n{random_numbers(rng)},gpu{random_numbers(rng)}-ib,head"
    assert [groups(simple, "")[0]["hosts"]] == nodeset("-f", simple)

    # With several brackets there is more than one right way to fold.
    nested = (
        f"r{random_numbers(rng)}n{random_numbers(rng)},r{random_numbers(rng)}n{random_numbers(rng)}"
    )
    matched, _ = sorted(
        groups("r[0-30,00-09,000-030]n[0-30,00-09,000-030]", f"[{nested}]\na = 1"),
        key=lambda g: not g["settings"],
    )
    assert nodeset("-e", matched["hosts"]) == nodeset("-e", nested)


@pytest.mark.parametrize("seed", range(10))
def test_wildcards_and_exclusions_agree_with_ssh(home, seed):
    rng = random.Random(seed)
    headers = [
        " ".join([random_glob(rng), *(rng.choice(["", "!"]) + random_glob(rng) for _ in range(2))])
        for _ in range(60)
    ]
    config = write(
        home / "config",
        "".join(f"Host {header}\n SendEnv k{i}\n" for i, header in enumerate(headers)),
    )
    text = "".join(f"[{header}]\nk{i} = 1\n" for i, header in enumerate(headers))
    for host in (random_host(rng) for _ in range(10)):
        expected = set(
            re.findall(r"^sendenv (\w+)", run("ssh", "-G", "-F", config, host).stdout, re.MULTILINE)
        )
        assert expected
        assert set(settings(host, text=text)) == expected


def test_a_long_message_is_one_write(home):
    """mpirun would put an unfinished line of standard error into standard output."""
    trace = ["strace", "-qq", "-o", home / "trace", "-e", "trace=write,writev"]
    said = run(*trace, TOOL, "show", "--file", home / ("long" * 50), status="fails").stderr
    assert len(said) > 200
    assert len(re.findall(r"^writev?\(2,", (home / "trace").read_text(), re.M)) == 1
