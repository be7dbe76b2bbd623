"""What was done about missing inputs, and what the complete cases alone would have shown."""

from collections.abc import Iterator

from ....analyses.patients.flow import Flow
from ....analyses.patients.imputation import Imputation, ImputedColumn
from ....results import Results
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Series, Table
from ...parts.group_tables import group_blocks
from ...parts.tables import rerun_table
from ...parts.wording import NOT_APPLICABLE, listed, number, with_share

TRACED_COLUMNS = 3
_LEARNERS = {
    "regression": "predictive mean matching for numbers and logistic regression for categories",
    "cart": "donors from the leaves of a classification or regression tree",
    "forest": "donors from the leaves of a random forest",
}
_SINGLE = {"median": "the cohort's median or commonest level", "missforest": "a random forest's best guess"}


def _imputation(results: Results) -> Iterator[Block]:
    found, flow = results.detail(Imputation), results.detail(Flow)
    if found is None or flow is None:
        return
    multiple = results.study.missing == "multiple"
    text = f"Model inputs were missing for {with_share(found.incomplete, flow.analysed)} of the patients. "
    if multiple:
        text += (
            "The results in this report show how the model would do if inputs were complete. Where they are missing in "
            "use, expect it to do less well."
        )
    else:
        text += f"Each gap took {_SINGLE[results.study.missing]}, without the outcome, as it could in use."
    yield Paragraph(text=text, style="answer")
    if found.complete_cases:
        heads = ("If inputs were complete" if multiple else "With gaps filled, as in use", "Complete cases only")
        note = (
            "Complete cases may be sicker or healthier than the rest, so the two can differ without either being wrong."
        )
        if found.missing_information is not None:
            share = f"{found.missing_information:.0%}" if found.missing_information >= 0.01 else "under 1%"
            note += f" Missing values cause {share} of the variance of the AUC."
        yield rerun_table(results, found.complete_cases, "With and without the incomplete patients", heads, note)
    traced = sorted((c for c in found.columns if c.traces), key=lambda c: (not c.drifting, -(c.scale_reduction or 0)))
    rows = [
        [results.label(c.column), with_share(c.imputed, flow.analysed), _reduction(c)][: 3 if traced else 2]
        for c in found.columns
    ]
    yield Table(
        caption="Imputed inputs",
        columns=["Input", "Values imputed", "Convergence (R-hat)"][: len(rows[0])],
        rows=rows,
        note="An R-hat near 1 means that the imputations mix well." if traced else "",
    )
    if found.unsettled:
        names = listed([results.label(name) for name in found.unsettled])
        yield Paragraph(text=f"The imputation of {names} had not settled. Run the study again with more sweeps.")
    if traced:
        caption = "Each line is one imputation. Lines that mingle without a trend have settled."
        caption += f" The {TRACED_COLUMNS} least settled inputs are shown." if len(traced) > TRACED_COLUMNS else ""
        yield Figure(charts=[_trace(results, c) for c in traced[:TRACED_COLUMNS]], caption=caption, compact=True)
    yield from group_blocks(results, ("incomplete",))


def _reduction(column: ImputedColumn) -> str:
    return NOT_APPLICABLE if column.scale_reduction is None else number(column.scale_reduction)


def _trace(results: Results, column: ImputedColumn) -> Chart:
    label = "Imputed as a less common level" if column.is_category else "Mean imputed value"
    return Chart(
        title=results.label(column.column),
        x=Axis(label="Sweep"),
        y=Axis(label=label, percent=column.is_category),
        series=[Series(x=[*range(1, len(y) + 1)], y=[*y], colour=place) for place, y in enumerate(column.traces)],
    )


def _methods(results: Results) -> dict[str, str]:
    study, found = results.study, results.detail(Imputation)
    text = (
        "Rows without an outcome or a prediction were excluded, and all models share the same rows. Outcomes were "
        "never imputed. A model's own rule for a missing input was applied where it had one."
    )
    if found and study.missing != "multiple":
        text += (
            f" Other missing inputs were filled in once with {_SINGLE[study.missing]}, without the outcome. Limits "
            "take the filled-in values as given."
        )
    elif found:
        predictors = listed(
            [results.label(name) for name in dict.fromkeys([*found.predictors, *study.groupings()])], 20
        )
        outcome = "the outcome"
        if results.kind != "binary":
            outcome += " (event indicator, Nelson-Aalen hazard, and each patient's hazard given their other inputs)"
        text += (
            f" Other missing inputs were imputed {found.imputations} times by chained equations, with "
            f"{_LEARNERS[study.imputation_learner]}, from {predictors} and {outcome}. This assumes that values are "
            "missing at random given those. Estimates were pooled by Rubin's rules: the AUC and C on the logit scale, "
            "O/E on the log scale, and the others as they are. The resamples were shared out among the imputations. "
            "The ROC curve, histograms, grouped calibration points and explanations are drawn from the first one."
        )
    return {"Missing data": text}


SECTION = SectionPlan("imputation", 78, "Missing inputs", ("11", "20b"), _imputation, _methods)
