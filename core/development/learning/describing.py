"""What a developed model's file says about it."""

import numpy as np
import pandas as pd

from ....data.cohort import Cohort
from ....models.description import Description, Development
from ....models.training.sample import Sample
from ....models.training.splits import patients_with_event
from ....validation.outcome import Outcome
from ...privacy import Privacy
from ..plan import Plan

TIER_NAMES = {1: ("Low risk", "High risk"), 2: ("Low risk", "Moderate risk", "High risk")}


def describe(plan: Plan, cohort: Cohort, training: Outcome, final: Sample) -> Description:
    """It counts all training patients, as the report does, so that no subtraction gives the few that were dropped."""
    inputs = {}
    for (name, variable), values in zip(final.variables.items(), final.x.T, strict=True):
        column = pd.Series(values)
        if variable.levels:
            column = column.map(dict(enumerate(variable.levels))).astype("category")
        inputs[name] = variable.summarised(variable.read(column))
    events = Privacy(plan.min_cell).count(patients_with_event(training.take(training.time <= final.horizon))).exact
    patients = len(np.unique(training.patient))
    return Description(
        allows_for_competing_events=bool(plan.competing_values),
        name=plan.model_name or plan.recipe.name,
        outcome=plan.outcome_label or plan.event,
        inputs=inputs,
        time_unit=plan.time_unit if plan.time else None,
        horizon=f"{plan.claims.outcome_days}d" if plan.claims and plan.claims.design == "calendar" else None,
        development=Development(patients=patients, events=events, setting=cohort.name, cohort_digest=cohort.digest),
    )


def of_learner(about: Description, label: str, binary: bool, score: float) -> Description:
    """`score` is the learner's mean over the folds."""
    assert about.development
    development = about.development.model_copy(
        update={"performance": {"auc" if binary else "c_harrell": round(score, 4)}}
    )
    return about.model_copy(update={"title": f"{label} ({about.name})", "development": development})


def with_tiers(about: Description, cutoffs: tuple[float, ...], final: Sample) -> Description:
    """The cut-offs are risks at the first horizon, which need not be the model's last time."""
    if not cutoffs:
        return about
    tiers = dict(zip((0.0, *cutoffs), TIER_NAMES[len(cutoffs)], strict=True))
    horizon = None if final.horizon == final.times[-1] else f"{final.horizon!r} {about.time_unit}"
    return about.model_copy(update={"tiers": tiers, "tier_horizon": horizon})
