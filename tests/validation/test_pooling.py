"""Rubin's rules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.validation.comparison.significance import chi_square
from cohortlens.validation.estimate import Estimate, Key, not_estimable, percentile, wald, wilson
from cohortlens.validation.evaluation import Evaluation
from cohortlens.validation.pooling import pool_estimates, pool_evaluations, pool_tests
from cohortlens.validation.scales import LOGIT, SHARE

AUCS = [wald(*pair, "DeLong") for pair in [(0.71, 0.02), (0.74, 0.021), (0.69, 0.019), (0.73, 0.022), (0.76, 0.02)]]


def test_an_auc_is_pooled_on_the_logit_scale():
    # In R, from Rubin 1987: l <- qlogis(q); u <- mean((se / (q * (1 - q)))^2); b <- 1.2 * var(l)
    # plogis(mean(l) + c(0, -1, 1) * qt(0.975, 4 * (1 + u / b)^2) * sqrt(u + b))
    pooled = pool_estimates(AUCS, LOGIT)
    assert (pooled.value, pooled.lower, pooled.upper) == pytest.approx((0.726662491997, 0.637863298836, 0.800497615943))


def test_chi_square_tests_are_pooled_by_d2():
    # The example of miceadds::micombine.chisquare: F(4, 482.06) = 4.438, p = 0.00157.
    tests = [chi_square(statistic, 4) for statistic in (24.957, 18.051, 18.812, 17.362, 21.234, 18.615, 19.84)]
    assert pool_tests(tests).p_value == pytest.approx(0.00157, abs=5e-6)
    assert pool_tests(tests[:1] * 5) == tests[0]


def test_what_imputation_left_alone_keeps_its_limits():
    assert pool_estimates([AUCS[0]] * 5, LOGIT) == AUCS[0]


def test_too_many_failures_give_a_reason_and_no_value():
    failed = not_estimable("It did not converge.")
    assert pool_estimates([*AUCS, failed]) == pool_estimates(AUCS)
    assert pool_estimates([*AUCS[:3], failed, failed]) == not_estimable("In some imputations: It did not converge.")


@given(st.lists(st.floats(0, 1).map(lambda value: round(value, 3)), min_size=2, max_size=8), st.floats(0, 0.3))
def test_pooled_limits_hold_the_estimate_within_its_bounds(values, error):
    pooled = pool_estimates([wald(value, error, "Wald", (0, 1)) for value in values], LOGIT)
    assert 0 <= pooled.lower <= pooled.value <= pooled.upper <= 1
    assert min(values) - 1e-12 <= pooled.value <= max(values) + 1e-12


def test_pooled_replicates_have_the_total_variance():
    random, key, values = np.random.default_rng(0), Key("net_benefit"), [0.10, 0.13, 0.08, 0.12, 0.15]
    draws = [value + 0.02 * random.standard_normal(20_000) for value in values]
    each = [Evaluation({key: percentile(v, d)}, {key: d}) for v, d in zip(values, draws, strict=True)]
    pooled = pool_evaluations(each).estimates[key]
    formula = pool_estimates([Estimate(value, standard_error=0.02) for value in values])
    assert pooled.standard_error == pytest.approx(formula.standard_error, rel=0.01)
    assert (pooled.lower, pooled.upper) == pytest.approx((formula.lower, formula.upper), abs=0.008)


def test_pooling_rates_of_one_keeps_their_whole_reach():
    pooled = pool_estimates([wilson(1, size) for size in (19, 20, 21)], SHARE)
    assert (pooled.value, pooled.lower) == pytest.approx((1, wilson(1, 20).lower), abs=0.001)
