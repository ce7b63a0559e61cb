"""Finds the changes that kill a job, in few jobs."""

from collections import namedtuple

from changes import FAULT_TOLERANCE

HARMLESS = "harmless"
KILLER = "killer"  # in a part of the job it stops it, and in all of the job it does not
BREAKS = "breaks"  # it stops the job even where all have it, and so says nothing about agreement

Verdict = namedtuple("Verdict", "kind outcome")


def lines(settings):
    return "".join(f"{name} = {value}\n" for name, value in settings.items())


def files_for(base, changes, header):
    """The INI and the flat file of a job."""
    shared = dict(base)
    for change in changes:
        shared.update(change.scene)
    flat = {FAULT_TOLERANCE: shared.pop(FAULT_TOLERANCE)} if FAULT_TOLERANCE in shared else {}
    own = {change.name: change.value for change in changes}
    return f"{lines(shared)}[{header}]\n{lines(own)}", lines(flat)


def batches(changes):
    """Groups the changes so that none can hide another of its group."""
    groups = []
    for change in changes:
        fitting = (it for it in groups if not any(change.may_hide(other) for other in it))
        if (group := next(fitting, None)) is None:
            groups.append([change])
        else:
            group.append(change)
    return groups


class Search:
    def __init__(self, jobs, base, report=lambda change, verdict: None):
        self.jobs, self.base, self.report = jobs, base, report
        self.verdicts = {}

    def run(self, changes, header, **options):
        return self.jobs.run(*files_for(self.base, changes, header), **options)

    def decide(self, change, kind, outcome=""):
        self.verdicts[change] = Verdict(kind, outcome)
        self.report(change, self.verdicts[change])

    def killers(self):
        return [change for change, verdict in self.verdicts.items() if verdict.kind == KILLER]

    def culprits(self, changes, header):
        """Bisects. Only a change that stops a job all by itself is blamed."""
        outcome = self.run(changes, header) if changes else None
        if not outcome or len(changes) == 1:
            return {changes[0]: outcome} if outcome else {}
        middle = len(changes) // 2
        return self.culprits(changes[:middle], header) | self.culprits(changes[middle:], header)

    def confirm(self, change):
        """A killer must strike again, and wait twice as long before it counts as a hang."""
        outcome = self.run([change], change.header, patience=3)
        self.decide(change, KILLER if outcome else HARMLESS, outcome or "")

    def judge(self, batch):
        broken = self.culprits(batch, "*")
        for change, outcome in broken.items():
            self.decide(change, BREAKS, outcome)
        rest = [change for change in batch if change not in broken]
        suspects = self.culprits(rest, batch[0].header)
        for change in rest:
            if change in suspects:
                self.confirm(change)
            else:
                self.decide(change, HARMLESS)

    def open_among(self, changes):
        """A parameter's first killer settles it."""
        settled = {(killer.name, killer.header) for killer in self.killers()}
        return [c for c in changes if c not in self.verdicts and (c.name, c.header) not in settled]

    def screen(self, batch):
        """Half the jobs of judge(), but blind to a change that stops a job only where all have it."""
        if self.run(batch, batch[0].header):
            self.judge(batch)
        else:
            for change in batch:
                self.decide(change, HARMLESS)

    def sweep(self, changes, suspects, screens=False):
        """Suspects go alone, which spares bisections."""
        for change in suspects:
            if self.open_among([change]):
                self.judge([change])
        for batch in batches(self.open_among(changes)):
            if still_open := self.open_among(batch):
                (self.screen if screens else self.judge)(still_open)
