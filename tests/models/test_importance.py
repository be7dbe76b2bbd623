import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import brier_score, cumulative_dynamic_auc
from sksurv.util import Surv

from cohortlens.models.importance import REPEATS, permutation_importance
from cohortlens.validation.contrasts import paired_difference
from cohortlens.validation.estimate import Key
from cohortlens.validation.evaluation import Prediction, evaluate
from cohortlens.validation.measures.auc import Auc
from cohortlens.validation.measures.overall import Brier
from cohortlens.validation.outcome import Outcome

TIMES = [2.0, 5.0]


def predict(frame):
    """Tied risks, whose order changes with time."""
    age, male = frame["age"].round().to_numpy() - 70, (frame["sex"] == "M").to_numpy()
    return np.column_stack([-np.expm1(-0.08 * time * np.exp(0.08 * age + 2.1 * male / time)) for time in TIMES])


def test_losses_equal_scikit_survival(simulate):
    cohort = simulate()
    inputs, y = cohort[["age", "sex", "died_5y"]], Surv.from_arrays(cohort["death"] == 1, cohort["years"])

    def losses(frame):
        risk = predict(frame)
        return np.array([brier_score(y, y, 1 - risk, TIMES)[1], -cumulative_dynamic_auc(y, y, risk, TIMES)[0]])

    outcome = Outcome.of(cohort["death"], cohort["years"])
    found = permutation_importance(predict, inputs, outcome, TIMES, is_risk=[True, True], seed=3)
    random = np.random.default_rng([3, 0])
    shuffled = [losses(inputs.assign(age=random.permutation(inputs["age"]))) for _ in range(REPEATS)]
    ours = [[item.brier_rise.value for item in found[:2]], [item.auc_fall.value for item in found[:2]]]
    assert np.array(ours) == pytest.approx(np.mean(shuffled, axis=0) - losses(inputs), abs=1e-9)
    assert (found[-1].auc_fall.value, found[-1].auc_fall.upper) == pytest.approx((0, 0))


def test_limits_are_those_of_a_paired_difference_when_shuffles_do_not_vary(simulate):
    cohort = simulate()
    outcome, intact = Outcome.of(cohort["death"], cohort["years"]), predict(cohort)
    worse = predict(cohort.assign(age=70))

    def fixed(frame):
        return intact if len(frame) == len(cohort) else np.tile(worse, (REPEATS, 1))

    found = permutation_importance(fixed, pd.DataFrame(cohort["age"]), outcome, TIMES, is_risk=[True, True], seed=0)[1]
    both = evaluate(outcome, 5.0, [Prediction("a", intact[:, 1]), Prediction("b", worse[:, 1])], measures=[Auc, Brier])
    for metric, ours in (("auc", found.auc_fall), ("brier", found.brier_rise)):
        expected = paired_difference(both, Key(metric, "a"), Key(metric, "b"))
        assert ours.standard_error == pytest.approx(expected.standard_error * np.sqrt(1 - 1 / len(cohort)))
