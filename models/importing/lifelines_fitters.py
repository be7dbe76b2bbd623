"""lifelines' Cox and accelerated failure time models, as formulas."""

import re
from typing import Any

import numpy as np

from ...data.columns import label
from ...data.durations import TimeUnit
from ...data.variables import Variable
from ..composed import ComposedModel
from ..formula.building import formula_from_coefficients, term
from ..model import Model
from .source import unsupported

# The distribution, the parameter that holds the linear predictor, the other one, and the sign of its log in the scale.
_ACCELERATED = {
    "WeibullAFTFitter": ("weibull", "lambda_", "rho_", -1),
    "LogNormalAFTFitter": ("lognormal", "mu_", "sigma_", 1),
    "LogLogisticAFTFitter": ("loglogistic", "alpha_", "beta_", -1),
}
_LONGEST_WRITTEN_CURVE = 5_000


def lifelines_model(fitter: Any, name: str, time_unit: TimeUnit | None) -> Model:
    kind = type(fitter).__name__
    if kind != "CoxPHFitter" and kind not in _ACCELERATED or not hasattr(fitter, "params_"):
        raise unsupported(f"a {kind}, or one that is not fitted")
    model = (_cox if kind == "CoxPHFitter" else _accelerated)(fitter, name, time_unit or "days")
    fits_a_formula = time_unit and len(model.times) <= _LONGEST_WRITTEN_CURVE
    return model if fits_a_formula else ComposedModel.of(model).described(time_unit=time_unit)


def _cox(fitter: Any, name: str, time_unit: TimeUnit) -> Model:
    if fitter.strata or fitter.baseline_estimation_method != "breslow":
        raise unsupported("a lifelines Cox model with strata or a smooth baseline")
    inputs, coefficients = _terms(fitter, "beta_", fitter.params_)
    hazard = fitter.baseline_cumulative_hazard_.iloc[:, 0]
    hazard = hazard[(hazard.index > 0) & ((hazard.diff() != 0) | (hazard.index == hazard.index[-1]))]
    curve = {float(time): float(np.exp(-value)) for time, value in hazard.items()}
    # lifelines' baseline is that of a patient at the mean of every term.
    centre = float(fitter.params_ @ fitter._norm_mean[fitter.params_.index])
    keys = {"time_unit": time_unit, "baseline_survival": curve, "full_baseline": True}
    return formula_from_coefficients(name, "cox", inputs, coefficients, intercept=-centre, **keys)


def _accelerated(fitter: Any, name: str, time_unit: TimeUnit) -> Model:
    distribution, main, other, sign = _ACCELERATED[type(fitter).__name__]
    if list(fitter.params_[other].index) != ["Intercept"]:
        raise unsupported("a lifelines model whose shape depends on the inputs")
    inputs, coefficients = _terms(fitter, main, fitter.params_[main].drop("Intercept", errors="ignore"))
    keys = {"time_unit": time_unit, "distribution": distribution, "longest_time": float(np.max(fitter.durations))}
    keys["scale"] = float(np.exp(sign * fitter.params_[other].iloc[0]))
    intercept = float(fitter.params_[main].get("Intercept", 0))
    return formula_from_coefficients(name, "aft", inputs, coefficients, intercept=intercept, **keys)


def _terms(fitter: Any, parameter: str, values: Any) -> tuple[dict[str, Variable], dict[str, float]]:
    design = fitter.regressors.mappings[parameter]
    if not hasattr(design, "encoder_state"):
        return {str(name): Variable() for name in values.index}, {term(str(name)): b for name, b in values.items()}
    inputs: dict[str, Variable] = {}
    written: dict[str, str] = {}
    for factor, (_, state) in design.encoder_state.items():
        if "categories" in state:
            column = re.sub(r"^C\((\w+)\)$", r"\1", factor)
            inputs[column] = Variable(type="category", levels=tuple(map(label, state["categories"])))
            for level in state["categories"]:
                written |= dict.fromkeys([f"{factor}[T.{level}]", f"{factor}[{level}]"], term(column, label(level)))
        elif found := re.fullmatch(r"(?:np\.)?(log|log2|log10|sqrt|exp)\((\w+)\)", factor):
            inputs[found[2]], written[factor] = Variable(), f"{found[1]}({term(found[2])})"
        elif found := re.fullmatch(r"I\((\w+) ?\*\* ?(\d)\)", factor):
            inputs[found[1]], written[factor] = Variable(), f"{term(found[1])} ** {found[2]}"
        elif "(" not in factor:
            inputs[factor], written[factor] = Variable(), term(factor)
    factors = {name: re.split(r":(?![^\[]*\])", name) for name in values.index}
    if unknown := [part for parts in factors.values() for part in parts if part not in written]:
        raise unsupported(f"the lifelines term '{unknown[0][:60]}' (compute it as a column before fitting)")
    return inputs, {" * ".join(written[part] for part in factors[name]): b for name, b in values.items()}
