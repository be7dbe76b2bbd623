"""Counts the rows of one column that break a Great Expectations expectation.

Only the count leaves this module: the library's results hold raw values, such as patient ids.
"""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ...validation.arrays import Flags, Floats

MOST_EXPECTATIONS = 40
_ONE_AT_A_TIME = threading.Lock()


@cache
def _batches() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )

    settings = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(project_config=settings, mode="ephemeral")
    return (
        context.data_sources.add_pandas("cohort")
        .add_dataframe_asset("column")
        .add_batch_definition_whole_dataframe("all")
    )


def _unexpected(values: pd.Series | Floats, expectation: str, **options: Any) -> int:
    import great_expectations.expectations as expectations

    with _ONE_AT_A_TIME:
        batch = _batches().get_batch({"dataframe": pd.DataFrame({"value": values})})
        expected = getattr(expectations, expectation)(column="value", catch_exceptions=False, **options)
        outcome = batch.validate(expected, result_format={"result_format": "BASIC", "partial_unexpected_count": 0})
    if "unexpected_count" not in outcome.result:
        # A crashed expectation looks like a failed one, and must be taken for neither a pass nor a finding.
        raise RuntimeError(f"{expectation} could not be evaluated.")
    return int(outcome.result["unexpected_count"])


class Expectations:
    """One inspection's counts. An expectation takes tens of milliseconds however short its column, so once a wide
    study has used `MOST_EXPECTATIONS`, the same counts are made directly."""

    def __init__(self, allowance: int = MOST_EXPECTATIONS) -> None:
        self._left = allowance

    def missing(self, values: pd.Series) -> int:
        return self._count(values, values.isna, "ExpectColumnValuesToNotBeNull")

    def repeated(self, values: pd.Series) -> int:
        """Rows whose value another row shares."""
        return self._count(values, lambda: values.dropna().duplicated(keep=False), "ExpectColumnValuesToBeUnique")

    def outside(self, values: Floats, low: float | None, high: float | None, *, strict: bool = False) -> int:
        """Recorded values beyond the bounds, or when strict, also on them."""

        def directly() -> Flags:
            ends = -np.inf if low is None else low, np.inf if high is None else high
            return (values < ends[0]) | (values > ends[1]) | (strict & np.isin(values, ends))

        bounds = {"min_value": low, "max_value": high, "strict_min": strict, "strict_max": strict}
        return self._count(values, directly, "ExpectColumnValuesToBeBetween", **bounds)

    def not_among(self, values: pd.Series, allowed: Sequence[object]) -> int:
        expectation = "ExpectColumnValuesToBeInSet"
        return self._count(values, lambda: ~values.dropna().isin(allowed), expectation, value_set=list(allowed))

    def _count(self, values: pd.Series | Floats, directly: Callable[[], Any], expectation: str, **options: Any) -> int:
        self._left -= 1
        return _unexpected(values, expectation, **options) if self._left >= 0 else int(directly().sum())
