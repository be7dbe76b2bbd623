"""What was really run."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from itertools import groupby

from ...metrics import METRICS
from ...results import Results
from ..answers.headline import gives_risks
from ..building import SectionPlan, section_plans
from ..document import Block, Paragraph, Table
from ..parts.wording import event_name, listed, model_name, percent

_SMOOTHERS = {
    "binary": "logistic regression on the logit of the risk",
    "survival": "Cox regression (Efron ties, follow-up cut at the horizon) on the complementary log-log of the risk",
    "competing": "least squares of Aalen-Johansen pseudo-values on the complementary log-log of the risk",
}


def _outcome(results: Results) -> str:
    study = results.study
    column = study.outcome_column()
    source = f"{'' if column == study.event else 'a date in '}the column '{column}'"
    text = f"The event was “{event_name(results)}”, read from {source}."
    if study.competing_values:
        text += f" Competing events, coded {listed([*study.competing_values])}, counted as not having the event."
    if results.kind == "binary":
        return f"{text} It was analysed as a yes or no outcome."
    estimator = "Aalen-Johansen" if results.kind == "competing" else "Kaplan-Meier"
    horizons = listed([str(study.duration(horizon)) for horizon in study.horizon_times()], 20)
    return (
        f"{text} Performance was judged at {horizons}, with observed risk from the {estimator} estimator. Patients "
        "lost earlier were allowed for by inverse probability of censoring weights from the Kaplan-Meier curve of "
        "censoring, with events before censorings at tied times. This assumes that being lost is unrelated to risk."
    )


def _measures(results: Results) -> str:
    text = "Discrimination was measured by the AUC" + (
        ", Harrell's C and Uno's C." if results.kind == "survival" else "."
    )
    if not any(model.risk_at for model in results.models):
        return text
    text += (
        f" The calibration slope came from {_SMOOTHERS[results.kind]}, and the smooth curve, ICI, E50 and E90 from the "
        "same with a restricted cubic spline (knots at the 10th, 50th and 90th percentiles; a straight line "
        "if they tie)."
    )
    if results.kind != "binary":
        text += " The calibration intercept came from pseudo-values, with the slope fixed at 1."
    thresholds = listed([percent(threshold) for threshold in results.thresholds], 20)
    origin = "" if results.study.thresholds else ", near the cohort's overall risk, since no threshold was chosen"
    return f"{text} A patient counted as flagged at a risk of at least {thresholds}{origin}."


def _limits(results: Results) -> str:
    by_method: dict[str, dict[str, None]] = defaultdict(dict)
    for address, estimate in results.values.items():
        if estimate.method and address.metric in METRICS and address.metric != "net_benefit_all" and not address.group:
            by_method[estimate.method][METRICS[address.metric].label] = None
    if not by_method:
        return "No confidence limits could be given."
    methods = "; ".join(f"{method} for {listed([*labels], 30)}" for method, labels in by_method.items())
    text = f"Limits are 95% confidence limits: {methods}."
    text += " An AUC or C of exactly 0 or 1 has Newcombe's score limits."
    if gives_risks(results):
        text += " Where all the flagged, or all the rest, had one outcome, Wilson's limit widens that of net benefit."
    if any("bootstrap" in (estimate.method or "") for estimate in results.values.values()):
        afresh = "" if results.kind == "binary" else ", estimating the censoring weights afresh in each"
        study = results.study
        text += f" The bootstrap drew {study.bootstrap:,} Poisson resamples of patients with seed {study.seed}{afresh}."
    if any("m-out-of-n" in method for method in by_method):
        text += " The cohort being large, it resampled a random part of it, and rescaled the spread to the whole."
    return text


def method_blocks(parts: dict[str, str]) -> Iterator[Block]:
    """Each text under its heading, a paragraph to a line. Lines with a tab in them are a formula's terms."""
    for heading, text in parts.items():
        yield Paragraph(text=heading, style="heading")
        for is_term, lines in groupby(text.split("\n"), key=lambda line: "\t" in line):
            if is_term:
                terms = [line.rsplit("\t", 1) for line in lines]
                yield Table(columns=["Term", "Coefficient"], rows=terms, widths=[4, 1])
            else:
                yield from (Paragraph(text=line.strip()) for line in lines)


def _methods(results: Results) -> Iterator[Block]:
    study = results.study
    parts = {
        "Outcome": _outcome(results),
        "Predictions": "\n".join(
            f"{model_name(results, model.name)}{f' ({model.citation})' if model.citation else ''}: {model.method}"
            for model in results.models
        ),
        "Measures": _measures(results),
        "Uncertainty": _limits(results),
    }
    for plan in section_plans():
        parts |= plan.methods(results)
    if study.min_cell > 1:
        parts["Privacy"] = (
            f"Counts from 1 to {study.min_cell - 1} are suppressed, with the figures that would reveal them."
        )
    parts["Software"] = f"CohortLens {version('cohortlens')}. The study file saved with this report reruns it."
    yield from method_blocks(parts)
    hashes = [
        ["Data", results.cohort_digest],
        *([f"Model: {model_name(results, m.name)}", m.digest] for m in results.models),
        ["Settings", study.digest()],
        *map(list, results.stamps.items()),
    ]
    yield Table(columns=["Input", "SHA-256"], rows=hashes, widths=[1, 3.2], prose=[1])


SECTION = SectionPlan("methods", 200, "Methods", ("8a", "11", "12e", "12g", "18f"), _methods)
