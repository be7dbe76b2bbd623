"""Learns from training rows the steps that turn inputs into a complete matrix."""

from dataclasses import replace

import numpy as np

from ...data.imputation.imputer import fit_imputer
from ...validation.arrays import Floats
from ..parts.cleaning import Impute, Within
from ..parts.part import Step
from ..parts.steps import Chain, Columns
from .recipe import Recipe
from .sample import Sample

IMPUTER_ROWS = 50_000
# With fewer distinct values a column is a scale or a count, on which a rare value is no error.
MEASUREMENT_VALUES = 20


def learn_steps(raw: Sample, recipe: Recipe, seed: int) -> Chain:
    """`raw` has a column for each variable, a category as the number of its level. The outcome plays no part."""
    x = raw.x[np.sort(np.random.default_rng(seed).permutation(len(raw.x))[:IMPUTER_ROWS])]
    categories = np.array([bool(variable.levels) for variable in raw.variables.values()])
    steps: list[Step] = []
    if recipe.outliers_to_missing:
        low, high = np.where(categories, [[-np.inf], [np.inf]], np.array([_fence(column) for column in x.T]).T)
        steps.append(Within(low=low, high=high))
        x = steps[0].apply(x)
    x[:, np.isnan(x).all(axis=0)] = 0
    codes = [str(place) for place in np.flatnonzero(categories)]
    imputer = fit_imputer(Impute.as_frame(x), recipe.impute, seed=seed, categorical=codes)
    encoding = Columns.one_hot(raw.variables.values(), drop_first=True)
    return Chain(steps=(*steps, Impute.of(imputer), encoding))


def _fence(column: Floats) -> tuple[float, float]:
    """Beyond the 1st or 99th percentile by more than the distance between the two. Fences drawn from the quartiles
    would remove the sickest patients' real laboratory values."""
    known = column[~np.isnan(column)]
    low, high = np.quantile(known, [0.01, 0.99]) if len(np.unique(known)) >= MEASUREMENT_VALUES else (0, 0)
    return (2 * low - high, 2 * high - low) if high > low else (-np.inf, np.inf)


def encoded(raw: Sample, steps: Step) -> Sample:
    origins = steps.origins(raw.origins)
    x = np.empty((len(raw.x), len(origins)))
    for start in range(0, len(x), IMPUTER_ROWS):
        x[start : start + IMPUTER_ROWS] = steps.apply(raw.x[start : start + IMPUTER_ROWS])
    return replace(raw, x=x, origins=origins)
