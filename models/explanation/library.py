"""SHAP for models with one risk, from the shap library."""

from functools import partial

import numpy as np

from ...validation.arrays import Floats
from .mixtures import Mixtures


def library_shap(mixtures: Mixtures) -> Floats:
    """Rows by variables by times. Kernel SHAP over every coalition, which is exact (Lundberg and Lee 2017).

    The library mixes row numbers in place of values, so that a category is one variable whatever its encoding.
    """
    import shap

    numbers = np.repeat(np.arange(len(mixtures.pool), dtype=float)[:, None], mixtures.variables, axis=1)
    explainer = shap.KernelExplainer(partial(_predict, mixtures), numbers[: mixtures.background])
    values = explainer.shap_values(
        numbers[mixtures.background :], nsamples=2**mixtures.variables, l1_reg=False, silent=True
    )
    return np.reshape(values, (-1, mixtures.variables, mixtures.times))


def _predict(mixtures: Mixtures, numbers: Floats) -> Floats:
    return mixtures.of(numbers.T.astype(np.int64))
