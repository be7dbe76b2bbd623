"""New models made from an existing one: with a baseline, or recalibrated and extended."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ..data.durations import Duration, TimeUnit
from ..data.errors import InputError
from .composed import ComposedModel
from .formula.model import FormulaModel, formula_model
from .model import Model
from .parts.combining import Updated
from .parts.estimators import Hazards
from .parts.formulas import FormulaPart


def with_baseline(model: Model, survival: Mapping[float, float], unit: TimeUnit) -> Model:
    """A proportional-hazards model that only ranked, given its chance of no event at a score of 0, by time."""
    if model.gives_risk or model.link != "cox":
        raise InputError(f"'{model.name}' is not a Cox model that lacks its baseline. Leave the baseline out.")
    if isinstance(model, FormulaModel):
        return model.described(time_unit=unit, baseline_survival=dict(survival))
    times = sorted(survival)
    curve = np.array([survival[time] for time in times])
    if not ((curve > 0) & (curve <= 1)).all() or (np.diff(curve) > 0).any():
        raise InputError("A baseline is the chance of no event: above 0, at most 1, and falling with time. Correct it.")
    ranking = ComposedModel.of(model).described(time_unit=unit)
    assert isinstance(ranking.estimator, Hazards)
    hazards = Hazards(inner=ranking.estimator.inner, times=np.array(times), cumulative_hazard=-np.log(curve))
    return ComposedModel(ranking.about, ranking.steps, hazards, ranking.learner)


def updated_model(
    parent: Model,
    *,
    scale: Literal["logit", "cloglog"],
    intercept: float,
    slope: float,
    cohort_digest: str,
    at: Duration | None = None,
    from_score: bool = False,
    extra: str | None = None,
    bounds: tuple[float, float] = (0.0, 1.0),
    **description: Any,
) -> ComposedModel:
    """On `scale`, risk = intercept + slope * z + extra, at the one time `at` (None for a binary outcome).

    z is the parent's risk then, held within `bounds` and on that scale, or with `from_score` its score. `extra` is
    a formula over the parent's inputs. Other keywords change the `Description`.
    """
    base = ComposedModel.of(parent)
    from_score = from_score or not base.gives_risk
    at = at or (base.times[0] if len(base.times) == 1 else None)
    terms = {"format": 1, "name": "extra", "link": "cox", "inputs": dict(base.inputs), "linear_predictor": extra}
    estimator = Updated(
        inner=base.estimator,
        steps=base.steps,
        scale=scale,
        intercept=intercept,
        slope=slope,
        from_score=from_score,
        bounds=bounds,
        inner_times=np.empty(0) if from_score else base.own_times([at]),
        extra=FormulaPart.of(formula_model(terms)) if extra else None,
    )
    changes = {"horizon": at and f"{at.amount!r} {at.unit}", "examples": (), "checked_against": None, "tiers": {}}
    about = base.described(**changes | {"updated_on": (*base.about.updated_on, cohort_digest)} | description).about
    return ComposedModel(about, (), estimator, f"a local update of {base.learner}")
