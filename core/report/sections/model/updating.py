"""Would the model do better if it were adjusted to this cohort?"""

from collections.abc import Iterator

from .....validation.updating import Equation
from ....analyses.model.updating import STEP_NAMES, Updating
from ....results import Results
from ...building import SectionPlan
from ...document import Block, Chart, Figure, Paragraph, Table
from ...parts.charts import against_ideal, series_of
from ...parts.significance import chi_square_text
from ...parts.tables import side_by_side
from ...parts.wording import at_horizon, number

_FINDINGS = {
    "none": "No update is shown to fit these patients better than the model as supplied.",
    "baseline": "The model fits better with a new baseline, which moves every risk the same way.",
    "slope": "The model fits better with a new baseline and slope, which shift and rescale its risks.",
    "refit": "The model fits better with the effects of its inputs estimated again.",
}


def _updating(results: Results) -> Iterator[Block]:
    if (record := results.detail(Updating)) is None:
        return
    if not record.stages:
        yield Paragraph(text=f"The model could not be updated. {' '.join(record.obstacles.values())}", style="answer")
        return
    yield Paragraph(text=_answer(record), style="answer")
    yield Paragraph(
        text="This is model updating, not validation: each update was fitted to these patients. The rest of the report "
        "judges the model as supplied. A new version needs its own validation, on other patients. Fitting flatters "
        "a model; that flattery, called optimism, has been estimated and taken off."
    )
    rows = [
        (STEP_NAMES[s.step] + ("\nchosen" if s.step == record.chosen else ""), s.performance) for s in record.stages
    ]
    yield side_by_side(results, record.horizon, "Before and after, with optimism removed,", rows)
    if chart := _chart(results, record):
        yield Figure(
            charts=[chart], caption="The updated curve is drawn on the patients it was fitted to, which flatters it."
        )
    if tested := [[STEP_NAMES[stage.step], chi_square_text(stage.test)] for stage in record.stages if stage.test]:
        yield Table(
            caption="Closed test: is each version as good as the fullest one?",
            columns=["Version", f"Does '{STEP_NAMES[record.stages[-1].step]}' fit better?"],
            rows=tested,
            note="The first version with p of 0.05 or more is kept. With few events, a real fault can pass this test.",
        )
    if equation := record.equation():
        yield _equation(results, record, equation)
    if record.obstacles:
        yield Paragraph(text=f"Steps left out: {' '.join(record.obstacles.values())}", style="method")


def updating_note(results: Results) -> str | None:
    """For page one, whose figures an update leaves as they were."""
    if (record := results.detail(Updating)) is None or not record.stages:
        return None
    return f"{_answer(record)} See Model updating: this page judges the model as supplied."


def _answer(record: Updating) -> str:
    if not any(stage.test for stage in record.stages):
        return (
            f"The model was given a local baseline{' and slope' * (record.chosen == 'slope')}, so that it gives risks."
        )
    text = ("" if record.has_risk else "The model only ranked patients, and now gives risks. ") + _FINDINGS[
        record.supported
    ]
    return (
        text if record.chosen == record.supported else f"{text} The study chose: {STEP_NAMES[record.chosen].lower()}."
    )


def _chart(results: Results, record: Updating) -> Chart | None:
    name, horizon = results.models[0].name, record.horizon
    if not (after := results.curve("updated_calibration", name, horizon)):
        return None
    before = results.curve("calibration_curve", name, horizon)
    series = [series_of(before, "As supplied", limits=False)] if before else []
    series.append(series_of(after, STEP_NAMES[record.chosen], 1, limits=False))
    return against_ideal(f"Calibration before and after{at_horizon(results, horizon)}", series)


def _equation(results: Results, record: Updating, equation: Equation) -> Table:
    linked = "ln(risk / (1 − risk))" if record.horizon is None else "ln(−ln(1 − risk))"
    terms = [
        ("Intercept", equation.intercept),
        (f"{linked} as supplied" if record.has_risk else "Score", results.study.turned(equation.slope)),
    ]
    terms += [
        (results.label(term.input) + ("" if term.level is None else f": {term.level.replace('_', ' ')}"), value)
        for term, value in zip(record.terms, equation.coefficients, strict=False)
    ]
    reversed_ranking = equation.slope < 0 and record.chosen == "slope"
    return Table(
        caption=f"The updated model{at_horizon(results, record.horizon)}",
        columns=["Term", "Coefficient"],
        rows=[[name, f"{value:.5g}".replace("-", "−")] for name, value in terms],
        note=f"The updated {linked} is the sum of each term times its coefficient."
        + (f" The slope is {number(equation.slope)}: the update reverses the model's ranking." * reversed_ranking),
    )


def _methods(results: Results) -> dict[str, str]:
    if (record := results.detail(Updating)) is None or not record.stages:
        return {}
    text = (
        "The baseline, then the slope, then the effect of each input were re-estimated, by the regression behind the "
        "calibration slope. A refit keeps the model's prediction as one term and adds each input as a straight line or "
        "as categories. A closed test at the 5% level chose between the steps (Vergouwe et al. 2017). Optimism was "
        f"estimated for each step by fitting it again in {record.resamples:,} resamples of patients, and subtracted "
        "from the estimate and its limits; it does not include the choice between steps."
    )
    return {"Model updating": text}


SECTION = SectionPlan("updating", 130, "Model updating", ("12f", "24"), _updating, _methods)
