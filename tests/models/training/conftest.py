import numpy as np
import pytest

from cohortlens.data.variables import Variable
from cohortlens.models.training.sample import Sample
from cohortlens.validation.outcome import Outcome


@pytest.fixture(scope="session")
def make_sample():
    """Normal columns v0, v1 and so on, of which the first have these effects. Also gives the true risk at time 1."""

    def make(rows=1500, columns=8, effects=(0.9, -0.7, 0.5), binary=False, intercept=-1.0, seed=0):
        random = np.random.default_rng(seed)
        x = random.normal(size=(rows, columns))
        predictor = intercept + x[:, : len(effects)] @ np.array(effects, float)
        if binary:
            risk = 1 / (1 + np.exp(-predictor))
            outcome, times = Outcome.of(random.random(rows) < risk), np.zeros(1)
        else:
            risk, times = 1 - np.exp(-np.exp(predictor)), np.array([0.5, 1.0])
            death, end = random.exponential(np.exp(-predictor)), np.minimum(random.exponential(3, rows), 1)
            outcome = Outcome.of(death <= end, np.minimum(death, end))
        variables = {f"v{place}": Variable(missing="model") for place in range(columns)}
        return Sample(x, np.arange(columns), variables, outcome, times, float(times[-1])), risk

    return make
