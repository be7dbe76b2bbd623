"""Do effects stay the same over time, and are they straight lines?"""

from collections.abc import Iterator, Sequence

from ....analyses.model.assumptions import MOST_AFT_ROWS, Assumptions, Effect, Levels, Spline
from ....results import Results
from ....study.assumptions import MOST_PREDICTORS
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Table
from ...parts.charts import estimate_series, in_pairs, series_of, time_axis
from ...parts.significance import chi_square_text, p_clause, p_text
from ...parts.wording import NOT_APPLICABLE, at_horizon, listed, number, plain, reasons, with_limits

SIGNIFICANCE = 0.05
MOST_CURVES = 7


def _ratio_name(results: Results) -> str:
    names = {"binary": "Odds ratio", "survival": "Hazard ratio", "competing": "Cause-specific hazard ratio"}
    return names[results.kind]


def _small(p_value: float | None, tests: int = 1) -> bool:
    return p_value is not None and p_value < SIGNIFICANCE / tests


def _answer(results: Results, record: Assumptions) -> str:
    sentences = []
    if record.prediction and record.prediction.overall and (p_value := record.prediction.overall.p_value) is not None:
        finding = "changes" if _small(p_value) else "shows no clear change"
        sentences.append(f"The effect of the model's prediction {finding} over follow-up ({p_clause(p_value)}).")
    tests = record.predictors.proportional if record.predictors else {}
    if varying := [results.label(name) for name, test in tests.items() if _small(test.p_value, len(tests))]:
        sentences.append(f"Hazards are not proportional for: {listed(varying)}.")
    shapes = [(s.predictor, s.shape, len(s.shape.aic)) for s in record.splines]
    shapes += [(one.predictor, one.as_categories, 1) for one in record.levels if one.as_categories]
    if curved := [
        results.label(name) for name, shape, tried in shapes if _small(shape.nonlinear.p_value, tried * len(shapes))
    ]:
        sentences.append(f"A straight line does not describe the effect of: {listed(curved)}.")
    elif shapes:
        sentences.append("No predictor's effect departs clearly from a straight line.")
    return " ".join(sentences) or "No assumption could be tested."


def _assumptions(results: Results) -> Iterator[Block]:
    if (record := results.detail(Assumptions)) is None:
        return
    if record.obstacle:
        yield Paragraph(text=f"No assumption could be tested. {record.obstacle}", style="answer")
        return
    yield Paragraph(text=_answer(results, record), style="answer")
    yield from _effects(results, record)
    yield from _alternatives(results, record)
    for start in range(0, len(record.splines), 2):
        pair = record.splines[start : start + 2]
        yield Figure(charts=[_spline_chart(results, spline) for spline in pair], caption=_spline_caption(results, pair))
    if results.kind != "binary":
        charts = [chart for one in record.levels if (chart := _curves_chart(results, record, one))]
        yield from in_pairs(charts, "Observed risk by level, not adjusted for the other predictors.")
    if record.levels:
        yield _levels_table(results, record)
    if record.left_out:
        names = listed([results.label(name) for name in record.left_out], 30)
        yield Paragraph(text=f"Left out, as too rare or as determined by the others: {names}.")
    elif not record.predictors:
        yield Paragraph(text=f"To test predictors, name up to {MOST_PREDICTORS} columns in the study.")
    yield Paragraph(
        text=f"These regressions were fitted on the {record.rows} rows with no value missing. They "
        "describe this cohort, not the model's own coefficients, and the model may already allow for a curved effect. "
        "The opening sentences allow for the number of predictors and splines tried (Bonferroni); the p-values do not.",
        style="method",
    )


def _term(results: Results, effect: Effect) -> str:
    if effect.predictor == results.models[0].name and results.horizons[0] in results.models[0].risk_at:
        return "Predicted risk\nper 1 of ln(−ln(1 − risk))"
    if effect.level is None:
        return f"{results.label(effect.predictor)}\nper {plain(effect.unit)}"
    return f"{results.label(effect.predictor)}\n{effect.level} against {effect.reference}".replace("_", " ")


def _effects(results: Results, record: Assumptions) -> Iterator[Table]:
    ends, timed = record.period_ends, results.kind != "binary"
    periods = [
        f"{plain(start)} to {plain(end)} {results.study.time_unit}"
        for start, end in zip([0, *ends], ends, strict=False)
    ]
    rows, estimates = [], []
    for heading, fitted in (
        ("The prediction alone", record.prediction),
        ("The predictors together", record.predictors),
    ):
        if fitted is None:
            continue
        rows += [[heading]] if timed else []
        tests = dict(fitted.proportional)
        for effect in fitted.effects:
            estimates += (found := [effect.ratio, *effect.by_period])
            test = tests.pop(effect.predictor, None)
            cells = [with_limits(estimate, gap="\n" if ends else " ") for estimate in found]
            rows.append([_term(results, effect), *cells, *[p_text(test.p_value) if test else ""] * timed])
    overall = record.predictors and record.predictors.overall
    note = f"Schoenfeld test of all predictors together: {chi_square_text(overall)}. " if overall else ""
    if rows:
        yield Table(
            caption=f"{_ratio_name(results)}s{' over time' * bool(ends)} (95% limits)",
            columns=["", "Throughout" if ends else _ratio_name(results), *periods, *["Schoenfeld p"] * timed],
            rows=rows,
            widths=[1.7, *[1.0] * (1 + len(periods) + timed)],
            note=note + reasons(estimates),
        )


def _alternatives(results: Results, record: Assumptions) -> Iterator[Table]:
    if not (record.accelerated and record.predictors):
        return
    fit = record.accelerated
    pairs = zip(record.predictors.effects, fit.time_ratios, strict=True)
    criteria = ", ".join(f"{name} {value:,.1f}" for name, value in fit.aic.items())
    sample = f" Fitted on {MOST_AFT_ROWS:,} rows drawn at random." * (record.rows.high > MOST_AFT_ROWS)
    yield Table(
        caption=f"An alternative to proportional hazards: a {fit.distribution} accelerated failure time model",
        columns=["", "Time ratio (95% limits)"],
        rows=[[_term(results, effect), with_limits(ratio)] for effect, ratio in pairs],
        note=f"Below 1, the event comes sooner. AIC: {criteria}.{sample} {reasons([*fit.time_ratios])}".strip(),
    )


def _spline_chart(results: Results, spline: Spline) -> Chart:
    return Chart(
        title=results.label(spline.predictor),
        x=Axis(label=results.label(spline.predictor)),
        y=Axis(label=f"{_ratio_name(results)} against {plain(spline.reference)}", log=True, rules=[1]),
        series=[estimate_series(spline.points, spline.shape.ratios)],
    )


def _spline_caption(results: Results, splines: Sequence[Spline]) -> str:
    found = "; ".join(
        f"{results.label(s.predictor)}, {s.shape.form}, {chi_square_text(s.shape.nonlinear)}" for s in splines
    )
    return f"Splines adjusted for the other predictors, with 95% limits. Departure from a straight line: {found}."


def _curves_chart(results: Results, record: Assumptions, one: Levels) -> Chart | None:
    curves = [
        (level, results.curve("risk_by_level", None, record.horizon, f"{one.predictor}={level}"))
        for level in one.levels
    ]
    series = [series_of(curve, level.replace("_", " "), place) for place, (level, curve) in enumerate(curves) if curve]
    if not 1 < len(series) <= MOST_CURVES:
        return None
    y = Axis(label="Share who have had the event", percent=True)
    return Chart(title=results.label(one.predictor), x=time_axis(results), y=y, series=series)


def _levels_table(results: Results, record: Assumptions) -> Table:
    ordinal, medians = any(one.as_categories for one in record.levels), results.kind == "survival"
    rows, notes = [], [reasons([e for one in record.levels for e in (*one.risks, *one.medians)])]
    for one in record.levels:
        test = f": log-rank {chi_square_text(one.log_rank)}" if one.log_rank else ""
        rows.append([results.label(one.predictor) + test])
        for place, level in enumerate(one.levels):
            row = [level.replace("_", " "), with_limits(one.risks[place], "percent")]
            if medians:
                row.append("not reached" if one.medians[place].value is None else with_limits(one.medians[place]))
            ratio = one.as_categories and (with_limits(one.as_categories.ratios[place]) if place else "1")
            rows.append(row + [ratio or NOT_APPLICABLE] * ordinal)
        if shape := one.as_categories:
            gain = number(shape.aic["categories"] - shape.aic["number"], signed=True)
            notes.append(
                f"{results.label(one.predictor)} as categories, against a straight line: "
                f"{chi_square_text(shape.nonlinear)}; change in AIC {gain}."
            )
    columns = ["Level", f"Observed risk{at_horizon(results, record.horizon)}"]
    columns += [f"Median survival ({results.study.time_unit})"] * medians
    columns += [f"Adjusted {_ratio_name(results).lower()}, as categories"] * ordinal
    return Table(caption="The outcome by level (95% limits)", columns=columns, rows=rows, note=" ".join(notes).strip())


def _methods(results: Results) -> dict[str, str]:
    if (record := results.detail(Assumptions)) is None or record.obstacle:
        return {}
    text = (
        "Continuous predictors were given restricted cubic splines with 3, 4 or 5 knots, chosen by AIC, and tested by "
        "Wald tests that take the knots as given. Numbers with up to seven values were also fitted as categories."
    )
    if results.kind != "binary":
        text = (
            "Proportional hazards were tested on Schoenfeld residuals against Kaplan-Meier time (Grambsch and Therneau "
            "1994), with follow-up cut at the last horizon. Time-varying coefficients were estimated in periods with "
            f"about equal numbers of events. {text}"
        )
    return {"Assumptions": text}


SECTION = SectionPlan("assumptions", 120, "Assumptions", ("12b", "12e"), _assumptions, _methods)
