"""The linter against the record of the last whole sweep, and a seeded sample of it in real jobs."""

import os
import random

import pytest
from changes import ONE_HOST
from jobs import Jobs
from search import BREAKS, HARMLESS, KILLER, Search, batches, lines
from survey import Parameters, Variables, base_for

from linting import lint, saved

SEED = os.environ.get("MCA_PARAMS_SWEEP_SEED", "1")


@pytest.mark.parametrize(("kind", "fewest"), [(Parameters, 50), (Variables, 3)])
def test_the_linter_reports_every_recorded_killer(mpi, kind, fewest):
    survey = kind(mpi)
    killers = survey.recorded(KILLER)
    assert len(killers) > fewest
    assert survey.missed(killers) == []


@pytest.mark.parametrize("kind", [Parameters, Variables])
def test_every_alarm_has_a_killer_or_a_reason(mpi, kind):
    survey = kind(mpi)
    assert survey.groundless_alarms(survey.recorded(KILLER)) == []


def test_a_sample_of_killers_still_kills(mpi):
    survey = Parameters(mpi)
    search = Search(Jobs(mpi), survey.base)
    sample = random.Random(SEED).sample(survey.recorded(KILLER), 2)
    search.sweep([], suspects=sample)
    assert search.killers() == sample


def test_a_variable_that_changes_ucxs_addresses_still_kills(mpi):
    """Not a sample, since some variables kill at no fixed step, and others take long to hang."""
    survey = Variables(mpi)
    search = Search(Jobs(mpi), survey.base)
    [killer] = [it for it in survey.recorded(KILLER) if it.name == "env.UCX_UNIFIED_MODE"]
    assert search.run([killer], "*", patience=120) is None
    assert search.run([killer], killer.header)


def test_a_sample_of_the_rest_holds_no_missed_killer(mpi):
    survey = Parameters(mpi)
    search = Search(Jobs(mpi), survey.base)
    known = {change.name for change in survey.recorded(KILLER, BREAKS)}
    rest = [it for it in survey.changes if it.name not in known and it.header == ONE_HOST]
    for batch in batches(random.Random(SEED).sample(rest, 30))[:3]:
        search.judge(batch)
    assert [it.kind for it in search.verdicts.values()].count(HARMLESS) > 10
    assert survey.missed(search.killers()) == []


@pytest.mark.parametrize(
    "line",
    [
        "btl_self_eager_limit = 55",
        "btl_vader_eager_limit = 55",
        "btl_tcp_eager_limit = 79",
        "btl_tcp_eager_limit = 80",
        "btl_tcp_links = 0",
        "btl_tcp_max_send_size = 0",
        "btl_tcp_port_range_v4 = 0",
        "btl_tcp_port_min_v4 = 65536",
        "btl_tcp_flags = put",
    ],
)
def test_a_value_that_stops_every_job_is_an_error(mpi, line):
    text = f"{lines(base_for(mpi))}{line}\n"
    errors = [it for it in lint(text, *saved(mpi)) if it["severity"] == "error"]
    assert bool(errors) == bool(Jobs(mpi).run(text))
