"""Ready-made studies on public cohorts. Their data are public, so nothing in them is suppressed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.errors import InputError, nearest
from ..data.examples import example_cohort
from ..data.landmarks import History, landmark_table, regular_landmarks
from ..models.formula.model import formula_model
from ..models.model import Model
from ..validation.arrays import Floats
from ..validation.outcome import CASE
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
            "event_value": "1",
            "time": "years",
            "time_unit": "years",
            "horizons": ["5"],
            "models": [{"kind": "model", "source": "rotterdam_pgr"}, {"kind": "model", "source": "rotterdam"}],
            "thresholds": [0.5, 0.23, 0.35, 0.6],
            "subgroups": ["menopause", "hormone_therapy"],
            "explain": True,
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
            "event_value": "1",
            "time": "days",
            "time_unit": "days",
            "horizons": ["10y", "5y"],
            "models": [{"kind": "model", "source": "example:flchain"}],
            "thresholds": [0.3, 0.5],
            "subgroups": ["sex", "age_group"],
            "min_cell": 0,
        },
    ),
    "pbcseq": Example(
        "Does a risk that is updated every six months warn of death in patients with liver disease, and how early?",
        "Mayo Clinic trial in primary biliary cholangitis (Murtaugh et al. 1994), through the examples extra.",
        {
            "title": "Following liver patients from visit to visit",
            "outcome_label": "death",
            "cohort": "example:pbcseq",
            "id": "id",
            "measured_at": "visit_year",
            "event": "outcome",
            "event_value": "death",
            "competing_values": ["transplant"],
            "time": "years",
            "time_unit": "years",
            "horizons": ["2y", "1y"],
            "landmark_step": "0.5",
            "models": [{"kind": "model", "source": "example:pbcseq"}],
            "thresholds": [0.3, 0.5],
            "subgroups": ["sex"],
            "min_cell": 0,
        },
    ),
}


def example(name: str) -> Example:
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. {nearest(name, EXAMPLES)}")
    return EXAMPLES[name]


def example_model(name: str) -> Model:
    """Fitted afresh on other patients than the example's."""
    builders = {"flchain": _flchain_model, "pbcseq": _pbcseq_model}
    if name not in builders:
        raise InputError(f"There is no example model '{name}'. {nearest(name, builders)}")
    return builders[name]()


def _flchain_model() -> Model:
    earlier = example_cohort("flchain-earlier").frame().dropna()
    terms = {
        "age": earlier["age"],
        '(sex == "M")': earlier["sex"] == "M",
        "log(light_chains)": np.log(earlier["light_chains"]),
        "log(creatinine)": np.log(earlier["creatinine"]),
    }
    about = {
        "name": "mortality",
        "title": "Cox model of death in older adults",
        "citation": f"Fitted on {len(earlier):,} Olmsted County residents sampled in 1995 and 1996",
        "inputs": {
            "age": {"label": "Age"},
            "sex": {"type": "category", "levels": ["F", "M"], "label": "Sex"},
            "light_chains": {"label": "Free light chains"},
            "creatinine": {"label": "Creatinine", "unit": "mg/dL"},
        },
    }
    return _cox_model(about, terms, earlier["days"].to_numpy() / 365.25, earlier["death"] == 1, np.arange(1.0, 11.0))


def _pbcseq_model() -> Model:
    """One Cox model for all landmarks, each followed for two years."""
    visits = example_cohort("pbcseq-development").frame()
    status = visits["outcome"].astype(str).map({"alive": 0, "death": 1, "transplant": 2}).to_numpy()
    patient, measured_at, end = (visits[name].to_numpy() for name in ("id", "visit_year", "years"))
    history = History.of(patient, measured_at, visits, status, end)
    table = landmark_table(history, regular_landmarks(history, 0.5))
    known, outcome = table.inputs, table.outcome
    terms = {
        "age_at_entry": known["age_at_entry"],
        "log(bilirubin)": np.log(known["bilirubin"]),
        "log(albumin)": np.log(known["albumin"]),
        "log(prothrombin_time)": np.log(known["prothrombin_time"]),
        '(edema == "mild")': known["edema"] == "mild",
        '(edema == "resistant")': known["edema"] == "resistant",
    }
    units = {"age_at_entry": "years", "bilirubin": "mg/dL", "albumin": "g/dL", "prothrombin_time": "s"}
    inputs = {name: {"unit": unit, "default": known[name].median()} for name, unit in units.items()}
    about = {
        "name": "liver",
        "title": "Landmark Cox model of death",
        "citation": f"Fitted on the other {len(history.outcome)} patients of the trial",
        "inputs": inputs | {"edema": {"type": "category", "levels": ["none", "mild", "resistant"], "default": "none"}},
    }
    died = outcome.state_at(2.0) == CASE
    return _cox_model(about, terms, np.minimum(outcome.time, 2.0), died, np.arange(1, 9) / 4)


def _cox_model(about: dict[str, Any], terms: dict[str, Any], years: Floats, event: Any, times: Floats) -> Model:
    fit = fit_cox(np.column_stack(list(terms.values())), years, event)
    parts = zip(terms, fit.coefficients, fit.centre, strict=True)
    equation = {
        "format": 1,
        "link": "cox",
        "linear_predictor": " + ".join(f"{beta:.6g} * ({term} - {centre:.6g})" for term, beta, centre in parts),
        "time_unit": "years",
        "baseline_survival": dict(zip(times, np.exp(-fit.hazard_at(times)).round(6), strict=True)),
    }
    return formula_model(about | equation)
