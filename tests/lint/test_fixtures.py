"""Runs the linter on each RULE/NAME.ini, and expects the text of NAME.out. See README.md."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
LINT = Path(os.environ["MCA_PARAMS_BUILD"]).resolve() / "tools/mca-params-lint/mca-params-lint"
REWRITE = os.environ.get("MCA_PARAMS_REWRITE") == "1"
LIBRARY_PROGRAMS = ["ucx_info", "fi_info"]
WANT_OF_FACTS = re.compile(r"^\S+ note: for want of facts, .*\n(?: .*\n)*", re.M)


@dataclass(frozen=True)
class Registry:
    version: str
    text: str
    parts: frozenset  # "pml/ucx" and the like, and "prte_info" if the text has its output

    @property
    def series(self):
        return self.version.split(".")[0]

    def meets(self, need):
        return (need.lstrip("!") in self.parts) != need.startswith("!")

    def __str__(self):
        return self.version + ("-with-prte_info" if "prte_info" in self.parts else "")


def describe(program, *arguments):
    """What an install says of itself, without the site's or the user's settings."""
    env = {k: v for k, v in os.environ.items() if not re.match("(OMPI|PRTE|PMIX)_MCA_", k)}
    env["HOME"] = "/nonexistent"
    env["OMPI_MCA_mca_base_ini_files"] = "none"
    env["OMPI_MCA_mca_base_param_files"] = os.devnull
    done = subprocess.run([program, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    # The linter must not see plug-ins that happen to be installed.
    return done.stdout.replace("mca_base_ini_", "mca_base_hidden_")


@cache
def registries():
    """Each install's output of ompi_info, alone and together with that of its launcher."""
    found = []
    for ompi_info in map(Path, os.environ["MCA_PARAMS_OMPI_INFOS"].split(":")):
        text = describe(ompi_info, "--all", "--parsable")
        version = re.search("^ompi:version:full:(.*)", text, re.M)[1]
        parts = frozenset(map("/".join, re.findall(r"^mca:(\w+):(\w+):version:", text, re.M)))
        # The linter knows by itself only the launchers of these series.
        if version.startswith(("4.", "5.")):
            found.append(Registry(version, text, parts))
        prte_info, pmix_info = ompi_info.with_name("prte_info"), ompi_info.with_name("pmix_info")
        if not version.startswith("4.") and prte_info.exists():
            text += describe(prte_info, "--all")
            if pmix_info.exists():
                text += describe(pmix_info, "--all", "--parsable")
            found.append(Registry(version, text, parts | {"prte_info"}))
    return list({str(it): it for it in found}.values())


class Fixture:
    """A file, or a folder with mca-params.ini and mca-params.d."""

    def __init__(self, path):
        self.path = path
        self.rule = path.parent.name
        self.name = path.name.removesuffix(".ini")
        text = (path / "mca-params.ini" if path.is_dir() else path).read_text(errors="replace")
        settings = "options|openmpi|needs|mode|programs|saved"
        self.settings = dict(re.findall(f"^# ({settings}): (.*)", text, re.M))

    def __str__(self):
        return f"{self.rule}/{self.name}"

    def words(self, setting):
        return shlex.split(self.settings.get(setting, ""))

    def targets(self):
        """The registries for each run of the linter."""
        wanted = self.words("openmpi")
        if wanted == ["none"]:
            return [[]]
        usable = [it for it in registries() if all(map(it.meets, self.words("needs")))]
        if wanted and "+" in wanted[0]:
            chosen = [[it for it in usable if it.series == n] for n in wanted[0].split("+")]
            return [[each[0] for each in chosen]] if all(chosen) else []
        return [[it] for it in usable if not wanted or it.series in wanted]

    def expected_file(self, target):
        series = "+".join(it.series for it in target)
        special = self.path.with_name(f"{self.name}.{series}.out")
        return special if special.exists() else self.path.with_name(f"{self.name}.out")


FIXTURES = [Fixture(it) for it in sorted(HERE.glob("*/*")) if it.suffix == ".ini" or it.is_dir()]


@pytest.fixture(scope="session")
def copy(tmp_path_factory):
    """The linter judges permissions, and those of a checkout depend on its umask."""
    root = tmp_path_factory.mktemp("lint") / "fixtures"
    shutil.copytree(HERE, root, symlinks=True, ignore=shutil.ignore_patterns("*.out"))
    for path in root.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() else 0o644)
    for registry in registries():
        (root / str(registry)).write_text(registry.text)
    # The linter must find these on PATH, but no ompi_info.
    (root / "bin").mkdir()
    for name in LIBRARY_PROGRAMS:
        assert shutil.which(name), f"no {name}; run scripts/install-packages test"
        (root / "bin" / name).symlink_to(shutil.which(name))
    return root


def registry_file(copy, fixture, registry):
    """With the libraries' saved output after Open MPI's, if the fixture names any."""
    if not fixture.words("saved"):
        return f"../{registry}"
    added = [(HERE / "libraries" / name).read_text() for name in fixture.words("saved")]
    (copy / f"{registry}-and-more").write_text(registry.text + "".join(added))
    return f"../{registry}-and-more"


def lint(copy, fixture, target):
    folder = copy / fixture.rule
    for mode in fixture.words("mode"):
        (folder / fixture.path.name).chmod(int(mode, 8))
    # This note would otherwise stand in every output.
    note = "plugin-missing" if target else "checks-skipped"
    options = [] if fixture.rule == note else [f"--ignore={note}"]
    options += [f"--registry={registry_file(copy, fixture, it)}" for it in target]
    programs = "/nonexistent" if fixture.words("programs") == ["none"] else str(copy / "bin")
    done = subprocess.run(
        [LINT, *options, *fixture.words("options"), fixture.path.name],
        cwd=folder,
        env={**os.environ, "PATH": programs},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    is_bad = re.search(r"^\S+ (error|warning): ", done.stdout, re.M)
    assert done.returncode == bool(is_bad), done.stderr
    printed = done.stderr + done.stdout
    if fixture.rule != "checks-skipped":
        printed = WANT_OF_FACTS.sub("", printed)
    for registry in target:
        printed = printed.replace(registry.version, f"{registry.series}.x" if target[1:] else "X.Y")
    # Nearly every release gives a BTL more flags.
    return re.sub("(it takes send, put, get), .*", r"\1, ...", printed)


@pytest.mark.parametrize("fixture", [it for it in FIXTURES if it.targets()], ids=str)
def test_fixture(copy, fixture):
    rewritten = set()
    for target in fixture.targets():
        printed, expected = lint(copy, fixture, target), fixture.expected_file(target)
        if REWRITE and expected not in rewritten:
            expected.write_text(printed, encoding="utf-8")
            rewritten.add(expected)
        builds = " and ".join(map(str, target)) or "no Open MPI"
        assert printed == expected.read_text(encoding="utf-8"), f"{expected}, with {builds}"


def reports_its_rule(fixture):
    outputs = fixture.path.parent.glob(f"{fixture.name}.*out")
    return any(f" [{fixture.rule}]\n" in it.read_text(encoding="utf-8") for it in outputs)


def test_every_rule_has_a_fixture_that_it_reports():
    listed = subprocess.check_output([LINT, "--list-rules"], text=True)
    rules = {line.split()[0] for line in listed.splitlines()}
    assert {it.rule for it in FIXTURES if reports_its_rule(it)} == rules


def test_a_name_says_whether_the_rule_reports_the_file():
    """So a careless rewrite cannot accept a rule that has gone silent, or a false alarm."""
    assert [str(it) for it in FIXTURES if it.name.startswith("ok-") == reports_its_rule(it)] == []


def test_every_expected_output_has_its_fixture():
    outputs = (f"{it.parent.name}/{it.name}" for it in HERE.glob("*/*.out"))
    assert {re.sub(r"(\.\d+)?\.out$", "", it) for it in outputs} == set(map(str, FIXTURES))
