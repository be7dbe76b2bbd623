import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit

from cohortlens.benchmarks.interval_coverage import SCENARIOS, one_cohort, simulate, truth
from cohortlens.data.examples import example_cohort
from cohortlens.validation.evaluation import Prediction, evaluate
from cohortlens.validation.measures.overall import ObservedOverExpected
from cohortlens.validation.outcome import LOST, Outcome


def test_counting_the_censored_as_alive_would_turn_too_low_a_risk_into_too_high():
    """Olmsted County's deaths within five years are all but fully known, so censoring can be added at will."""
    frame = example_cohort("flchain-earlier").frame()
    frame = frame[(frame.death == 1) | (frame.days >= 1826)]
    died = (frame.death == 1) & (frame.days <= 1826)
    level = brentq(lambda level: died.mean() / expit(level + 0.1 * frame.age).mean() - 1.15, -20, 0)
    risks, random, right, wrong = (
        Prediction("m", expit(level + 0.1 * frame.age.to_numpy())),
        np.random.default_rng(0),
        [],
        [],
    )
    for _ in range(100):
        left = random.exponential(2530, len(frame))
        seen, days = (frame.death == 1) & (frame.days <= left), np.minimum(frame.days, left)
        for found, outcome, horizon in (
            (right, Outcome.of(seen, days), 1826.0),
            (wrong, Outcome.of(seen & died), None),
        ):
            found.append(evaluate(outcome, horizon, [risks], measures=[ObservedOverExpected]).get("oe_ratio", "m"))
    assert np.mean([ratio.value for ratio in right]) == pytest.approx(1.15, abs=0.01)
    assert np.mean([ratio.value for ratio in wrong]) == pytest.approx(0.84, abs=0.01)
    assert all(ratio.lower < 1.15 < ratio.upper for ratio in right) and all(ratio.value < 1 for ratio in wrong)


@pytest.mark.parametrize("scenario", SCENARIOS[:5], ids=str)
def test_each_scenario_censors_the_share_that_it_names(scenario):
    cohorts = [simulate(scenario, np.random.default_rng(seed)) for seed in range(10)]
    lost = [(outcome.state_at(1.0)[group < 2] == LOST).mean() for outcome, _, group in cohorts]
    assert np.mean(lost) == pytest.approx(scenario.lost, abs=0.015)
    assert truth(scenario.alike, scenario)["c_harrell"] > truth(scenario.alike, scenario)["c_uno"]


@pytest.mark.parametrize(
    ("scenario", "cohorts"), [(SCENARIOS[1], 120), (SCENARIOS[3], 50), (SCENARIOS[7], 30)], ids=str
)
def test_limits_cover_the_truth(scenario, cohorts):
    """A small sample of the simulation, which would catch any measure's limits going badly wrong."""
    held = np.array([[*one_cohort(scenario, number).values()] for number in range(cohorts)])
    assert 0.93 <= held.mean() <= 0.98
    assert held.mean(axis=0).min() >= 0.84
