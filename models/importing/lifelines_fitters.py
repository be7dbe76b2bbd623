"""lifelines' Cox and accelerated failure time models, as formulas."""

import re
from typing import Any

import numpy as np

from ...data.columns import label
from ...data.durations import TimeUnit
from ...data.variables import Variable
from ..composed import ComposedModel
from ..formula.building import formula_from_coefficients, term, weighted_terms
from ..formula.model import formula_model
from ..model import Model
from .source import not_fitted, unsupported

# The distribution, the parameter that holds the linear predictor, the other one, and the sign of its log in the scale.
_ACCELERATED = {
    "WeibullAFTFitter": ("weibull", "lambda_", "rho_", -1),
    "LogNormalAFTFitter": ("lognormal", "mu_", "sigma_", 1),
    "LogLogisticAFTFitter": ("loglogistic", "alpha_", "beta_", -1),
}
# Indicators against one level. Other contrasts have other columns.
_CATEGORY = re.compile(r"([^(]+)|C\((\w+)(?:, (?:contr\.treatment|Treatment)\b.*)?\)")
_LONGEST_WRITTEN_CURVE = 5_000


def lifelines_model(fitter: Any, name: str, time_unit: TimeUnit | None) -> Model:
    kind = type(fitter).__name__
    if kind not in ("CoxPHFitter", *_ACCELERATED):
        raise unsupported(f"a {kind}")
    if not hasattr(fitter, "params_"):
        raise not_fitted(fitter)
    model = (_cox if kind == "CoxPHFitter" else _accelerated)(fitter, name, time_unit or "days")
    fits_a_formula = time_unit and len(model.times) <= _LONGEST_WRITTEN_CURVE
    return model if fits_a_formula else ComposedModel.of(model).described(time_unit=time_unit)


def _cox(fitter: Any, name: str, time_unit: TimeUnit) -> Model:
    if fitter.baseline_estimation_method != "breslow":
        raise unsupported("a lifelines Cox model with a smooth baseline")
    inputs, coefficients = _terms(fitter, "beta_", fitter.params_)
    # lifelines' baseline is that of a patient at the mean of every term.
    predictor = weighted_terms(coefficients, -float(fitter.params_ @ fitter._norm_mean[fitter.params_.index]))
    curves = fitter.baseline_cumulative_hazard_.items()
    causes = {stratum: {"linear_predictor": predictor, "baseline_survival": _steps(curve)} for stratum, curve in curves}
    content = {"format": 1, "name": name, "link": "cox", "time_unit": time_unit, "full_baseline": True}
    if not fitter.strata:
        return formula_model(content | {"inputs": inputs} | next(iter(causes.values())))
    columns = [fitter.strata] if isinstance(fitter.strata, str) else fitter.strata
    strata = [tuple(map(label, key if isinstance(key, tuple) else [key])) for key in causes]
    for column, levels in zip(columns, zip(*strata, strict=True), strict=True):
        inputs[column] = Variable(type="category", levels=tuple(dict.fromkeys(levels)))
    groups = (" and ".join(map(term, columns, stratum)) for stratum in strata)
    equations = [{"when": when, **cause} for when, cause in zip(groups, causes.values(), strict=True)]
    return formula_model(content | {"inputs": inputs, "equations": equations})


def _steps(hazard: Any) -> dict[float, float]:
    """Survival wherever it falls, and at the end of follow-up."""
    hazard = hazard[hazard.index > 0]
    kept = hazard[(hazard.diff() != 0) | (hazard.index == hazard.index[-1])]
    return {float(time): float(np.exp(-value)) for time, value in kept.items()}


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
        if "categories" in state and (found := _CATEGORY.fullmatch(factor)):
            column = found[1] or found[2]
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
