"""Counts the rows of one column that break a Great Expectations expectation.

Only the count leaves this module: the library's results hold raw values, such as patient ids.
"""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from ...validation.arrays import Floats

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


def count_missing(values: pd.Series | Floats) -> int:
    return _unexpected(values, "ExpectColumnValuesToNotBeNull")


def count_repeated(values: pd.Series) -> int:
    """Rows whose value another row shares."""
    return _unexpected(values, "ExpectColumnValuesToBeUnique")


def count_outside(values: Floats, low: float | None, high: float | None, *, strict: bool = False) -> int:
    """Recorded values beyond the bounds, or when strict, also on them."""
    bounds = {"min_value": low, "max_value": high, "strict_min": strict, "strict_max": strict}
    return _unexpected(values, "ExpectColumnValuesToBeBetween", **bounds)


def count_not_among(values: pd.Series, allowed: Sequence[object]) -> int:
    return _unexpected(values, "ExpectColumnValuesToBeInSet", value_set=list(allowed))
