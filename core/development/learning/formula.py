"""A developed regression as a formula file that anyone can read and retype."""

import numpy as np

from ....models.composed import ComposedModel
from ....models.formula.building import formula_from_coefficients, term
from ....models.formula.model import FormulaModel
from ....models.parts.estimators import Hazards, Linear, OnScore


def coefficients_of(model: ComposedModel) -> list[tuple[str, str | None, float]]:
    """Each column's input, level and coefficient; none unless the model is a regression."""
    linear = model.estimator.inner if isinstance(model.estimator, OnScore) else None
    if not isinstance(linear, Linear):
        return []
    columns = [(name, level) for name, variable in model.inputs.items() for level in variable.levels[1:] or [None]]
    return [(*column, float(value)) for column, value in zip(columns, linear.coefficients, strict=True)]


def as_formula(model: ComposedModel) -> FormulaModel | None:
    """A formula carries no imputer, so a row that lacks an input gets no prediction from it."""
    estimator, about = model.estimator, model.about
    if not isinstance(estimator, OnScore) or not isinstance(estimator.inner, Linear):
        return None
    keys = about.model_dump(
        include={"title", "outcome", "time_unit", "horizon", "tiers", "tier_horizon", "development"}
    )
    link = "logistic"
    if isinstance(estimator, Hazards):
        link = "cox" if model.ignores_competing_events else "fine_gray"
        keys["baseline_survival"] = dict(
            zip(estimator.times.tolist(), np.exp(-estimator.cumulative_hazard), strict=True)
        )
    return formula_from_coefficients(
        f"{about.name} formula",
        link,
        {name: variable.model_copy(update={"missing": "exclude"}) for name, variable in about.inputs.items()},
        {term(name, level): value for name, level, value in coefficients_of(model)},
        intercept=estimator.inner.intercept,
        **keys,
    )
