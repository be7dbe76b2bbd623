import numpy as np
import pytest

from cohortlens.validation.evaluation import Prediction, evaluate
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.resampling import Resampling


@pytest.mark.parametrize("design", [{}, {"patient": np.arange(40) // 2}, {"weight": np.full(20, 3.0)}])
def test_no_events_among_twenty_patients_is_no_certainty(design):
    """R: Hmisc::binconf(0, 20) has the upper limit 0.1611252."""
    rows = 40 if "patient" in design else 20
    outcome, risks = Outcome.of(np.zeros(rows), **design), [Prediction("m", np.full(rows, 0.05))]
    found = evaluate(outcome, None, risks, thresholds=[0.1], resampling=Resampling(40))
    assert found.get("observed_risk").upper == pytest.approx(0.1611252, abs=1e-6)
    assert found.get("oe_ratio", "m").upper == pytest.approx(0.1611252 / 0.05, abs=1e-5)
    assert found.get("net_benefit_all", at=0.1).upper == pytest.approx(0.0611252 / 0.9, abs=1e-6)
