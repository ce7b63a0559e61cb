"""Random mixes of levels, names, lists and `unset`: every way to ask gives the manual's answer."""

import json
import os
import random

import pytest

from harness import NODE1, NODE2, TOOL, by_host, values, write

BANDWIDTH = "btl_tcp_bandwidth"
ITEMS = ["a", "b"]
INI_LEVELS = ["system ini", "section", "user ini"]
# Lowest first.
LEVELS = ["system conf", *INI_LEVELS, "user conf", "tune", "environment", "override"]


def spellings(major):
    """The name that ranks and ompi_info both show for a parameter, and all that set it."""
    segments = "coll_tuned_bcast_algorithm_segmentsize"
    ucx = "ucx_progress_iterations"
    eager = ["btl_vader_eager_limit", "opal_btl_vader_eager_limit"]
    names = [
        ["btl_tcp_sndbuf", "opal_btl_tcp_sndbuf"],
        [segments, f"ompi_{segments}"],
        ["opal_abort_delay", "opal_opal_abort_delay", "mpi_abort_delay", "ompi_mpi_abort_delay"],
        [f"osc_{ucx}", f"pml_{ucx}", f"ompi_pml_{ucx}", f"opal_common_{ucx}"],
        eager + (["btl_sm_eager_limit", "opal_btl_sm_eager_limit"] if major >= 5 else []),
        [BANDWIDTH, f"opal_{BANDWIDTH}"],
        *([f"{BANDWIDTH}_{item}", f"opal_{BANDWIDTH}_{item}"] for item in ITEMS),
    ]
    return {group[0]: group for group in names}


class Line:
    """One assignment. Each number is used once, so a value tells where it came from."""

    def __init__(self, rng, level, name, key, numbers):
        self.level, self.name, self.key = level, name, key
        self.is_unset = level in INI_LEVELS and rng.random() < 0.2
        self.gives = {} if self.is_unset else {name: str(next(numbers))}
        self.text = self.gives.get(name, "unset")
        if name == BANDWIDTH and not self.is_unset and rng.random() < 0.7:
            items = {item: str(next(numbers)) for item in rng.sample(ITEMS, rng.randint(1, 2))}
            bare = [self.text] if rng.random() < 0.5 else []
            self.text = ",".join(bare + [f"{item}={number}" for item, number in items.items()])
            self.gives = {name: bare[0]} if bare else {}
            self.gives.update({f"{name}_{item}": number for item, number in items.items()})


def draw(rng, major):
    """Returns the lines, lowest first. Outside INI files a level names a parameter once."""
    numbers = iter(range(5001, 6000))
    names = spellings(major)
    lines = []
    for height, level in enumerate(LEVELS):
        # The higher levels are sparser, or they would hide all the others.
        chance = 0.5 if height <= 3 else 0.15
        chosen = [name for name in names if rng.random() < chance]
        if level in INI_LEVELS:
            chosen = rng.choices(list(names), k=len(chosen))
        lines += [Line(rng, level, name, rng.choice(names[name]), numbers) for name in chosen]
    if major >= 5:
        # Its mpirun hands --tune values on as variables, and itself decides among those.
        copied = {family(it.name) for it in lines if it.level in ("user conf", "environment")}
        lines = [it for it in lines if it.level != "tune" or family(it.name) not in copied]
    return lines


def family(name):
    return BANDWIDTH if name.startswith(BANDWIDTH) else name


def by_the_manual(lines):
    """Works upwards, as an admin would read the files. The model works downwards."""
    standing = []
    for line in lines:
        if line.is_unset:
            standing = [
                (source, name)
                for source, name in standing
                if source.level not in INI_LEVELS or line.name not in (name, source.name)
            ]
        else:
            standing += [(line, name) for name in line.gives]
    live = [line for line in lines if not line.is_unset and not is_withdrawn(line, lines)]
    last = {line.name: line for line in live}
    return {name: line.gives[name] for line, name in standing if last.get(line.name) is line}


def is_withdrawn(line, lines):
    later = lines[lines.index(line) :]
    return line.level in INI_LEVELS and any(it.is_unset and it.name == line.name for it in later)


def deploy(mpi, home, lines):
    """Writes the files, and returns the variables and the --tune file."""

    def text(level, form="{} = {}\n"):
        return "".join(form.format(it.key, it.text) for it in lines if it.level == level)

    mpi.add_to_conf(text("system conf"))
    decoy = f"[{NODE1}]\nbtl_tcp_sndbuf = 1\n{BANDWIDTH} = 1, a=1\n"
    write(mpi.ini, f"{text('system ini')}[{NODE2}]\n{text('section')}{decoy}")
    write(home / ".openmpi/mca-params.ini", text("user ini"))
    write(home / ".openmpi/mca-params.conf", text("user conf"))
    write(mpi.override, text("override"))
    variables = {f"OMPI_MCA_{it.key}": it.text for it in lines if it.level == "environment"}
    return variables, write(home / "tune", text("tune", "--mca {} {}\n") or "# empty\n")


def ours(found, names):
    """Leaves out Open MPI's defaults."""
    return {name: found[name] for name in names if 5000 < int(found.get(name, 0)) < 6000}


@pytest.mark.parametrize("seed", range(8))
def test_the_model_show_exec_a_rank_and_ompi_info_agree(mpi, home, seed):
    lines = draw(random.Random(seed), mpi.major)
    names = spellings(mpi.major)
    variables, tune = deploy(mpi, home, lines)
    expected = by_the_manual(lines)
    path = f"{mpi.bin}:{os.environ['PATH']}"

    def in_ranks(*wrapper):
        # A synonym exists only where its component is loaded.
        loaded = {"btl": "tcp,vader,self", "pml": "ob1,ucx", "osc": "^pt2pt"}
        env = {**variables, **{f"OMPI_MCA_{key}": value for key, value in loaded.items()}}
        command = [*wrapper, mpi.program("probe"), "plain", *names]
        job = mpi.mpirun(*command, hosts=[NODE2] * 2, flags=["--tune", tune], env=env)
        return ours(values(by_host(job)[NODE2]), names)

    assert in_ranks() == expected
    assert in_ranks("env", f"PATH={path}", TOOL, "exec", "--") == expected

    local = {**variables, "OMPI_MCA_mca_base_envar_file_prefix": str(tune), "PATH": path}
    assert ours(values(mpi.parameters(host=NODE2, env=local)), names) == expected

    trace = mpi.on(NODE2, TOOL, "show", "--trace", "--format", "json", env=local).stdout
    name_of = {key: name for name, keys in names.items() for key in keys}
    shown = {name_of.get(it["key"]): it["value"] for it in json.loads(trace)["settings"]}
    in_ini = {name for it in lines if it.level in INI_LEVELS for name in it.gives}
    assert ours(shown, names).items() <= expected.items(), trace
    assert in_ini & expected.keys() <= shown.keys()
