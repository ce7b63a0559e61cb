"""Every parameter and variable in real jobs. Run it with `scripts/test --setup all --suite sweep`.

Each verdict goes into the build folder's sweep.tsv at once. A run goes on from what that file
holds, so delete it for a fresh one. Its lines that are not harmless make up record.tsv.
"""

import pytest
from jobs import Jobs
from search import BREAKS, KILLER, Search, Verdict
from survey import Parameters, Variables, record_line

from harness import BUILD

LOG = BUILD / "sweep.tsv"


@pytest.mark.parametrize("kind", [Parameters, Variables])
def test_the_linter_reports_every_killer_and_nothing_without_grounds(mpi, kind):
    # Ranks whose RxM refuses each other try to connect for ever, so their hangs move bytes.
    jobs = Jobs(mpi, busy_step_factor=2) if kind is Variables else Jobs(mpi)
    survey = kind(mpi)

    def log(change, verdict):
        with LOG.open("a") as file:
            file.write(record_line(mpi.major, change, verdict))

    LOG.touch()
    search = Search(jobs, survey.base, log)
    assert search.run([], "*") is None
    search.verdicts = {change: Verdict(*verdict) for change, *verdict in survey.read(LOG)}
    search.sweep(survey.changes, survey.recorded(KILLER, BREAKS), screens=kind is Variables)
    print(f"{survey.summary(search.verdicts)}; {jobs.count} jobs in this run")

    assert survey.missed(search.killers()) == []
    assert survey.groundless_alarms(search.killers()) == []
