"""Do the excluded differ from the analysed (`smd`), and the lost from those still at risk then (`smd_lost`)?"""

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.columns import levels_of, numbers_of
from ...validation.arrays import Floats
from ...validation.balance import categorical_smd, continuous_smd, still_at_risk_weights
from ...validation.estimate import Estimate
from ...validation.outcome import LOST
from ..privacy import SUPPRESSED, Privacy
from ..results import Address, Results
from ..run import Run
from .analysis import Analysis
from .characteristics import described_columns


def standardised_difference(
    column: pd.Series, is_category: bool, groups: tuple[Floats, Floats], privacy: Privacy
) -> Estimate:
    recorded = column.notna().to_numpy()
    if privacy.is_small(*(int(np.count_nonzero(weights[recorded])) for weights in groups)):
        return SUPPRESSED
    return (
        categorical_smd(levels_of(column)[0], *groups) if is_category else continuous_smd(numbers_of(column), *groups)
    )


def _attrition(run: Run, results: Results) -> None:
    analysed = run.preparation.analysed
    comparisons: list[tuple[str, float | None, Cohort, tuple[Floats, Floats]]] = []
    if not analysed.all():
        comparisons.append(("smd", None, run.preparation.cohort, (1.0 * analysed, 1.0 * ~analysed)))
    for horizon in run.study.horizon_times():
        if (lost := run.outcome.state_at(horizon) == LOST).any():
            comparisons.append(("smd_lost", horizon, run.cohort, still_at_risk_weights(run.outcome, lost)))
    for name, is_category in described_columns(run).items() if comparisons else ():
        for metric, horizon, cohort, groups in comparisons:
            estimate = standardised_difference(cohort.column(name), is_category, groups, run.privacy)
            results.values[Address(metric, None, horizon, None, name)] = estimate


ANALYSIS = Analysis("attrition", 50, "Comparing lost and excluded patients", _attrition)
