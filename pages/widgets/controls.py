"""Refusals and findings name options of the command line. In the app they name the control that does the same."""

import re
from dataclasses import dataclass

import streamlit as st

from ...data.errors import without_clauses
from .text import literal


@dataclass(frozen=True)
class Control:
    """`page` is the page's address, and `fold` the title that the control is folded away under.

    Without a `label` the app has no one control for it, so the advice that names it is left out.
    """

    label: str = ""
    page: str = ""
    fold: str = ""


PAGE_NAMES = {
    **{page: page.capitalize() for page in ("cohort", "model", "mapping", "study", "develop", "review")},
    "dynamic": "Follow patients",
    "monitor": "Monitoring",
    "pool": "Pool hospitals",
    "predict": "Predict for a cohort",
    "update": "Update the model",
}
_RULES = "New columns, bands, units and checks of your own"
_GROUPS = "Simple comparator, sites, combined groups and risk tiers"
_CASE_MIX = "Compare groups, or the development patients"
_SENSITIVITY = "Sample size, assumptions and sensitivity"
_MISSING = "Missing values and lost patients"
_DESIGN = "Case-control samples and inexact event times"
_UNNAMED = "If the file does not name its inputs or its event"


def _reading(label: str) -> list[Control]:
    return [Control(label, page, "How the file is written") for page in ("cohort", "monitor", "predict")]


CONTROLS: dict[str, list[Control]] = {
    "--sheet": _reading("Sheet"),
    "--header-row": _reading("Row of the column names"),
    "--encoding": _reading("Encoding"),
    "--date-order": _reading("Dates"),
    "--decimal": _reading("Decimal mark"),
    "--event-value": [Control("Code for the event", "cohort")],
    "--competing-value": [Control("Codes for competing events", "cohort")],
    "--time": [Control("Follow-up time", "cohort")],
    "--time-unit": [Control("Its unit", "cohort")],
    "--id": [Control("Patient id", "cohort")],
    "--repeated-rows": [Control("Some patients have several rows. Which should be kept?", "cohort")],
    "--index-date": [Control("Index date", "cohort")],
    "--last-contact": [Control("Last contact", "cohort")],
    "--extract-date": [Control("Extract date", "cohort"), Control("Its follow-up closed on", "monitor")],
    "--risk": [Control("A column of risks", "model")],
    "--score": [Control("A column of scores", "model")],
    "--model": [Control("A formula file, or a fitted model", "model")],
    "--lower-is-worse": [Control("Which scores mean more at risk?", "model")],
    "--input": [Control("Its inputs in order, separated by commas", "model", _UNNAMED)],
    "--event-class": [Control("The class that means the event", "model", _UNNAMED)],
    "--derive": [Control("New columns", "mapping", _RULES)],
    "--bands": [Control("Cut a number into bands", "mapping", _RULES)],
    "--convert": [Control("Convert a unit, multiplying by", "mapping", _RULES)],
    "--valid": [Control("Set values outside a range to missing", "mapping", _RULES)],
    "--map": [Control(page="mapping")],
    "--recode": [Control(page="mapping")],
    "--horizon": [
        Control("Risk by when? (horizon)", "study"),
        Control("Risk by when? (horizon)", "develop"),
        Control("Risk within the next", "dynamic"),
    ],
    "--subgroup": [Control("Subgroups to compare", "study")],
    "--tier-cutoff": [Control("Risk tiers begin at (%)", "study", _GROUPS)],
    "--learn-tiers": [Control("Learn risk tiers on the development cohort", "study", _GROUPS)],
    "--comparator": [Control("Compare with a simple model built from", "study", _GROUPS)],
    "--intersect": [Control("Judge combinations of", "study", _GROUPS)],
    "--reference": [Control("Measure gaps from", "study", _GROUPS)],
    "--monitor-by": [Control("Split by date", "study", "Change over time")],
    "--period": [Control("Period", "study", "Change over time")],
    "--outcome-window": [Control("Time until the outcome is known", "study", "Change over time")],
    "--compare-by": [Control("Compare characteristics by", "study", _CASE_MIX)],
    "--development-cohort": [Control("Their data", "study", _CASE_MIX)],
    "--predictor": [Control("Predictors to test", "study", _SENSITIVITY), Control(page="develop")],
    "--rerun-without": [Control("Without an eligibility rule", "study", _SENSITIVITY)],
    "--censoring-covariate": [Control("With loss to follow-up depending on", "study", _SENSITIVITY)],
    "--missing exclude": [Control("Leave those patients out", "study", _MISSING)],
    "--impute-with": [Control("Also impute from", "study", _MISSING)],
    "--prevalence": [Control("Share of the whole population with the event (%)", "study", _DESIGN)],
    "--control-fraction": [Control("Share of the controls that were sampled (%), if every case was", "study", _DESIGN)],
    "--last-event-free": [Control("Time of the visit before the event was found", "study", _DESIGN)],
    "--reviewer": [Control("Reviewer's name", "review")],
    "--review-by": [Control("Review again by", "review")],
    "--update": [Control("How far?", "update")],
    "--update auto": [Control("As far as the data support", "update")],
    "--measured-at": [Control("When each row was measured", page) for page in ("dynamic", "develop")],
    "--every": [Control("Predict every", page) for page in ("dynamic", "develop")],
    "--start": [Control("Time runs from", "dynamic")],
    "--censored-value": [
        Control("They were still at risk", "dynamic"),
        Control("Code of the patients who were still at risk when follow-up ended", "develop"),
    ],
    "--exclude": [Control("Columns that would not be known when predicting", "develop")],
    "--severity": [Control("Severity, as numbers", "develop")],
    "--budget paper": [Control("The papers' full counts (up to hours)", "develop")],
    "--allow-patient-data": [
        Control("Let KNN or SVM win, although its model file holds patient rows", "develop", "More options")
    ],
    "--events": [Control("Start from a table of coded events", "develop")],
    "--external": [Control("Validate it on a second cohort too", "develop")],
    "--as-of": [Control("Index date", "develop", "Windows and code groups")],
    "--name": [Control("Site names", "pool")],
    "--same-model": [
        Control("The files judged one model, though it has different names in them", "pool", "Site names")
    ],
    # A finding has buttons for the first three. The Model page asks for a time unit when a file is brought.
    **{option: [Control()] for option in ("--override", "--missing-code", "--beyond-limit", "--model-time-unit")},
    **{f"cohortlens {command}": [Control()] for command in ("check", "claims", "model import")},
}

_OPTION = rf"(?<![\w-])({'|'.join(sorted(CONTROLS, key=len, reverse=True))})(?![\w-])"
_WORD = r"(?:hours|days|months|years|day-first|month-first|point|comma|\d+[a-z]?)\b"
_WITH_VALUE = re.compile(rf'{_OPTION}(?: ("[^"]*"|{_WORD}(?:(?:, | or ){_WORD})*))?')


def advice(message: object) -> str:
    """A refusal or other message, as Markdown that names the app's controls and says where they are."""
    text = without_clauses(str(message), lambda clause: not all(c.label for c in controls_named(clause)))
    places: dict[str, list[str]] = {}
    for control in dict.fromkeys(controls_named(text)):
        if place := control.label and _place(control):
            places.setdefault(place, []).append(f"“{control.label}”")
    where = [f"{' and '.join(labels)} {'are' if labels[1:] else 'is'} {place}." for place, labels in places.items()]
    return literal(f"{_WITH_VALUE.sub(_by_label, text)}\n{' '.join(where)}".strip())


def controls_named(text: str) -> list[Control]:
    return [_control(option) for option in re.findall(_OPTION, text)]


def _by_label(found: re.Match[str]) -> str:
    label = f"“{_control(found[1]).label}”"
    return f"{found[2]} under {label}" if found[2] else label


def _control(option: str) -> Control:
    """The one on this page, or else the usual one."""
    return next((c for c in CONTROLS[option] if c.page == st.session_state.get("open page")), CONTROLS[option][0])


def _place(control: Control) -> str:
    page = "" if control.page == st.session_state.get("open page") else f"on the {PAGE_NAMES[control.page]} page"
    return ", ".join(filter(None, [page, control.fold and f"under “{control.fold}”"]))
