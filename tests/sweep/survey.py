"""One install's changes, what the last whole sweep found for them, and what the linter says."""

import fnmatch
from dataclasses import replace
from pathlib import Path

from changes import BASE, BASE_OF_4, changes_of, read_launcher_parameters, read_parameters
from reasons import REASONS
from search import KILLER, batches, files_for
from variables import fi_info, ucx_info, variable_changes

from harness import NODE1, NODE2, run, write
from linting import lint

RECORD = Path(__file__).with_name("record.tsv")
ALARM = "hosts-disagree"
# Each of these tells the admin that the job is in danger.
WARNINGS = (ALARM, "no-common-btl", "no-common-provider", "launcher-only")


def base_for(mpi):
    return BASE | (BASE_OF_4 if mpi.major == 4 else {})


def has_reason(name):
    return any(fnmatch.fnmatchcase(name, glob) for globs in REASONS for glob in globs.split())


def record_line(major, change, verdict):
    fields = (major, verdict.kind, change.name, change.value, change.header, verdict.outcome)
    return "\t".join(map(str, fields)).rstrip() + "\n"


class Survey:
    """A subclass lists what it sweeps: each name with its synonyms, and the changes."""

    def __init__(self, mpi, libraries=""):
        self.major = mpi.major
        self.base = base_for(mpi)
        self.listing = mpi.ompi_info("--all", "--parsable").stdout
        self.launcher = run(mpi.bin / "prte_info", "--all").stdout if mpi.major > 4 else ""
        registry = write(mpi.scratch / "sweep-registry", self.listing + self.launcher + libraries)
        self.target = ["--registry", registry]
        self.synonyms, self.unsettable, self.changes = {}, set(), []

    def read(self, path):
        """Yields the changes that a record has a line for, with the kind and the outcome."""
        by_key = {(it.name, it.value, it.header): it for it in self.changes}
        for line in path.read_text().splitlines():
            major, kind, name, value, header, outcome, *_ = [*line.split("\t"), *[""] * 5]
            if major == str(self.major) and (name, value, header) in by_key:
                yield by_key[name, value, header], kind, outcome

    def recorded(self, *kinds):
        return [change for change, kind, _ in self.read(RECORD) if kind in kinds]

    def rules_by_name(self, batch):
        """The rules that speak of each change, in the very file that its job is run with."""
        ini, _ = files_for(self.base, batch, batch[0].header)
        names = [line.split()[0] for line in ini.splitlines()]
        found = {change.name: set() for change in batch}
        for finding in lint(ini, *self.target, "--hosts", f"{NODE1},{NODE2}"):
            for line in (finding["line"], (finding["related"] or {}).get("line")):
                if finding["severity"] != "note" and line and line <= len(names):
                    found.get(names[line - 1], set()).add(finding["rule"])
        return found

    def missed(self, killers):
        """The killers that the linter lets pass, under any of their names."""
        spellings = [
            replace(killer, name=name)
            for killer in killers
            for name in [killer.name, *self.synonyms[killer.name]]
        ]
        return [
            it.name for it in spellings if not self.rules_by_name([it])[it.name] & set(WARNINGS)
        ]

    def groundless_alarms(self, killers):
        proven = {killer.name for killer in killers}
        return sorted(
            {
                name
                for batch in batches(self.changes)
                for name, rules in self.rules_by_name(batch).items()
                if ALARM in rules and name not in proven and not has_reason(name)
            }
        )

    def summary(self, verdicts):
        killers = {change.name for change, it in verdicts.items() if it.kind == KILLER}
        tried = {change.name for change in verdicts}
        return (
            f"Open MPI {self.major}: {len(self.synonyms)} {type(self).__name__.lower()}, "
            f"{len(self.unsettable)} that an INI cannot set, {len(tried)} tried with "
            f"{len(verdicts)} changes, {len(killers)} job killers"
        )


class Parameters(Survey):
    """Those of Open MPI and its launcher."""

    def __init__(self, mpi):
        super().__init__(mpi)
        parameters, components = read_parameters(self.listing)
        if self.launcher:
            more, their_components = read_launcher_parameters(self.launcher)
            parameters |= more
            components |= their_components
        self.synonyms = {name: parameter.synonyms for name, parameter in parameters.items()}

        findings = lint("\n".join(f"{name} = unset" for name in parameters), *self.target)
        names = list(parameters)
        self.unsettable = {names[it["line"] - 1] for it in findings if it["rule"] == "not-per-host"}
        self.changes = [
            change
            for name, parameter in parameters.items()
            if name not in self.unsettable
            for change in changes_of(parameter, components, self.base)
        ]


class Variables(Survey):
    """Those of the UCX and the libfabric that this Open MPI uses."""

    def __init__(self, mpi):
        of_libfabric = fi_info(mpi)
        super().__init__(mpi, ucx_info(mpi, "-v", "-f", "-a") + of_libfabric)
        by_name = variable_changes(ucx_info(mpi, "-f"), of_libfabric)
        self.synonyms = {name: [] for name in by_name}
        self.changes = [change for changes in by_name.values() for change in changes]
