import copy
import uuid
from functools import cached_property

import pytest

from cohortlens.core.report.report import Report
from cohortlens.core.sharing.access import Person, acting_as
from cohortlens.core.store.runs import save_run
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study
from cohortlens.data.reading import read_cohort

STUDY = {"event": "died_5y", "models": [{"kind": "risk", "source": "risk"}], "thresholds": [0.3], "bootstrap": 0}


class Untypeset(Report):
    """Typesetting takes seconds, and the store treats the files as bytes."""

    @cached_property
    def files(self):
        return {"report.pdf": uuid.uuid4().bytes, "results.json": self.results.to_json().encode()}


@pytest.fixture(scope="session")
def analysed(simulate, tmp_path_factory):
    """A fresh, unstored report of a study on a frame, or on the usual cohort."""
    place, known = tmp_path_factory.mktemp("cohorts"), {}

    def report(frame=None, name="ward.parquet", **settings):
        key = repr((name, settings)) if frame is None else uuid.uuid4()
        if key not in known:
            (simulate() if frame is None else frame).to_parquet(place / name)
            study = make_study(STUDY | {"cohort": str(place / name)} | settings)
            known[key] = run_study(study).results, read_cohort(place / name)
        return Untypeset(copy.deepcopy(known[key][0]), known[key][1])

    return report


@pytest.fixture
def person():
    """`with person("ana", "analyst"):` acts as someone who signed in."""
    return lambda name, *roles: acting_as(Person(name, roles))


@pytest.fixture
def run(analysed, person):
    """The identifier of a run that Ana stored."""
    with person("ana", "analyst"):
        return save_run(analysed())


@pytest.fixture
def contents():
    return lambda folder: {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
