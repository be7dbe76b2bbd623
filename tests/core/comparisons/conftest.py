import pytest

from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study


@pytest.fixture
def study_of(tmp_path):
    """Runs a study of `death` by five years on a frame, and gives its report. `time=None` makes it binary."""

    def run(frame, name="cohort", **settings):
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        timed = {"event": "death", "time": "years", "time_unit": "years", "horizons": ["5y"]}
        outcome = {"event": "died_5y"} if settings.pop("time", True) is None else timed
        usual = {"models": [{"kind": "risk", "source": "risk"}], "bootstrap": 40, "thresholds": [0.35]}
        return run_study(make_study({"cohort": str(tmp_path / f"{name}.csv"), **outcome, **usual, **settings}))

    return run


@pytest.fixture
def text_of():
    """Everything that one section of a report says; empty if the section is not there."""
    return lambda report, section: "".join(s.model_dump_json() for s in report.document.sections if s.id == section)
