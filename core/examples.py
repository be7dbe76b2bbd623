"""Ready-made studies on public cohorts. Their data are public, so nothing in them is suppressed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.errors import InputError, nearest
from ..data.examples import example_cohort
from ..models.formula.model import Formula, FormulaModel
from ..models.model import Model
from ..validation.regression.fits import fit_cox


@dataclass(frozen=True)
class Example:
    summary: str
    credit: str
    settings: dict[str, Any]


EXAMPLES = {
    "gbsg": Example(
        "Does a published Dutch model predict recurrence or death within 5 years in German patients?",
        "German Breast Cancer Study Group (Schumacher et al. 1994), through scikit-survival.",
        {
            "title": "The Rotterdam breast cancer model in a German cohort",
            "outcome_label": "recurrence or death",
            "cohort": "example:gbsg",
            "id": "id",
            "event": "recurrence_or_death",
            "time": "years",
            "time_unit": "years",
            "horizons": ["5"],
            "models": [{"kind": "model", "source": "rotterdam_pgr"}, {"kind": "model", "source": "rotterdam"}],
            "thresholds": [0.5, 0.23, 0.35, 0.6],
            "subgroups": ["menopause", "hormone_therapy"],
            "min_cell": 0,
        },
    ),
    "flchain": Example(
        "Does a mortality model fitted on older adults of 1995 and 1996 still work for those sampled later?",
        "Olmsted County free light chain study (Dispenzieri et al. 2012), through scikit-survival.",
        {
            "title": "Mortality in older adults, in later years of the same county",
            "outcome_label": "death",
            "cohort": "example:flchain",
            "id": "id",
            "event": "death",
            "time": "days",
            "time_unit": "days",
            "horizons": ["10y", "5y"],
            "models": [{"kind": "model", "source": "example:flchain"}],
            "thresholds": [0.3, 0.5],
            "subgroups": ["sex", "age_group"],
            "min_cell": 0,
        },
    ),
}


def example(name: str) -> Example:
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. {nearest(name, EXAMPLES)}")
    return EXAMPLES[name]


def example_model(name: str) -> Model:
    """A Cox model of death, fitted on the flchain participants sampled in 1995 and 1996."""
    if name != "flchain":
        raise InputError(f"There is no example model '{name}'. Choose 'flchain'.")
    earlier = example_cohort("flchain-earlier").frame().dropna()
    terms = {
        "age": earlier["age"],
        '(sex == "M")': earlier["sex"] == "M",
        "log(light_chains)": np.log(earlier["light_chains"]),
        "log(creatinine)": np.log(earlier["creatinine"]),
    }
    fit = fit_cox(np.column_stack(list(terms.values())), earlier["days"].to_numpy() / 365.25, earlier["death"] == 1)
    parts = zip(terms, fit.coefficients, fit.centre, strict=True)
    years = np.arange(1.0, 11.0)
    formula = {
        "format": 1,
        "name": "mortality",
        "title": "Cox model of death in older adults",
        "citation": f"Fitted on {len(earlier):,} Olmsted County residents sampled in 1995 and 1996",
        "link": "cox",
        "inputs": {
            "age": {"label": "Age"},
            "sex": {"type": "category", "levels": ["F", "M"], "label": "Sex"},
            "light_chains": {"label": "Free light chains"},
            "creatinine": {"label": "Creatinine"},
        },
        "linear_predictor": " + ".join(f"{beta:.6g} * ({term} - {centre:.6g})" for term, beta, centre in parts),
        "time_unit": "years",
        "baseline_survival": dict(zip(years, np.exp(-fit.hazard_at(years)).round(6), strict=True)),
    }
    return FormulaModel(Formula.model_validate(formula))
