"""Tries a converted model against its library on made-up rows, which guards against an unknown setting or version."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ..composed import ComposedModel
from .source import unsupported

_ROWS = 60


def prove(model: ComposedModel, levels: Mapping[int, Sequence[Any]], predict: Callable[[pd.DataFrame], Floats]) -> None:
    """`levels` are each category's own values, by the input's place. `predict` is as in `Source`."""
    random, theirs, ours = np.random.default_rng(0), {}, {}
    for at, (name, variable) in enumerate(model.inputs.items()):
        if at in levels:
            codes = random.integers(len(variable.levels), size=_ROWS)
            theirs[name] = pd.Series(levels[at]).to_numpy()[codes]
            ours[name] = pd.Categorical(np.array(variable.levels)[codes], variable.levels)
        else:
            sizes = (10 ** random.uniform(-1, 2.5, _ROWS)).round(2)
            theirs[name] = ours[name] = np.where(random.random(_ROWS) < 0.3, random.integers(1, 4, _ROWS), sizes)
    inputs, own = pd.DataFrame(ours), pd.DataFrame(theirs)
    _compare(model, inputs, predict(own))
    takes_gaps = np.array([variable.missing == "model" for variable in model.inputs.values()])
    gaps = (random.random(inputs.shape) < 0.3) & takes_gaps
    try:
        expected = predict(own.mask(gaps))
    except ValueError:
        return  # A forest refuses gaps in a sparse matrix, for one, which leaves nothing to compare.
    _compare(model, inputs.mask(gaps), expected)


def _compare(model: ComposedModel, inputs: pd.DataFrame, expected: Floats) -> None:
    found = model.risk(inputs, [None])[:, 0] if model.gives_risk and not model.times else model.score(inputs)
    if not np.allclose(found, expected, rtol=1e-6, atol=1e-6):
        raise unsupported(f"{model.learner} with these settings: its own predictions could not be reproduced")
