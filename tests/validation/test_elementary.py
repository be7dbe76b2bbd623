import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.validation.regression.elementary import exp, log


@given(st.floats(-700, 700))
def test_exp_is_the_c_librarys(x):
    assert exp(x) == pytest.approx(math.exp(x), rel=1e-15, abs=0)


@given(st.floats(1e-300, 1e300))
def test_log_is_the_c_librarys(x):
    assert log(x) == pytest.approx(math.log(x), rel=1e-15, abs=0)


def test_a_missing_value_stays_missing():
    assert math.isnan(exp(math.nan))
