"""Page one: a chair who reads nothing else can decide from it."""

from collections.abc import Iterator

from ...analyses.committee.acceptance import Acceptance
from ...analyses.measures.tiers import Tiers
from ...governance.trends import Monitoring, nothing_to_compare
from ...privacy import SUPPRESSED
from ...results import Results
from ..answers.headline import gives_risks, lead
from ..answers.questions import Answer, answers
from ..answers.sentences import competing_note, summary_sentences
from ..building import SectionPlan
from ..document import Block, Chart, Facts, Figure, Paragraph, Table
from ..parts.charts import calibration_chart, decision_chart
from ..parts.wording import counted, event_name, listed, meanings, model_name, percent, unit_of_analysis
from .committee.acceptance import criteria_met
from .measures.discrimination import ranking_charts
from .model.updating import updating_note

_HOW_TO_READ = {
    "Calibration": "Calibration: risks are right where the curve follows the diagonal, and too low where it is above.",
    "Decision curve": "Decision curve: the model helps where it is above flagging everyone and no one.",
    "ROC curve": "ROC curve: the further above the diagonal, the better the ranking.",
    "Risk by band": "Risk by band: the risk observed among patients with similar scores.",
}
_BANDS = "Shading and bars are 95% limits."
_LIMITS = "95% limits: the range in which the true value is likely to lie."
_FLAGGING = "Flagging: acting on each patient whose risk or score reaches the threshold."


def _summary(results: Results) -> Iterator[Block]:
    horizon = results.horizons[0]
    yield Facts(
        items=[
            ("Model", model_name(results)),
            ("Cohort", results.cohort_name),
            ("Outcome", event_name(results)),
            ("Time frame", _horizon_in_words(results)),
        ]
    )
    yield Paragraph(text=summary_sentences(results), style="answer")
    if notes := [*filter(None, [competing_note(results), *results.caveats, updating_note(results)])]:
        yield Paragraph(text=" ".join(notes))
    yield _questions(results)
    yield from per_thousand(results)
    charts = [chart for chart in (calibration_chart(results, horizon), decision_chart(results, horizon)) if chart]
    charts = charts if gives_risks(results) else ranking_charts(results, horizon)
    if charts:
        yield Figure(charts=charts, caption=" ".join([*filter(None, map(_how_to_read, charts)), _BANDS]))
    yield Paragraph(
        text="What this study does not show: that acting on the model improves care, that it works in other places or "
        "later years, or that it serves groups that were not examined. The software states evidence; people decide."
    )
    yield Facts(items=hashes(results))


def _questions(results: Results) -> Table:
    found = [*answers(results), *_committee_answers(results)]
    measures = ("auc", "oe_ratio", "calibration_slope", "net_benefit_gain") if gives_risks(results) else ("auc",)
    return Table(
        columns=["Question", "Answer", "Evidence (95% limits)"],
        rows=[[answer.question, answer.answer, answer.evidence] for answer in found],
        verdicts=[answer.verdict for answer in found],
        widths=[1, 2.05, 1.4],
        prose=[1, 2],
        note=" ".join([_LIMITS, _FLAGGING, meanings(measures)]),
    )


def _committee_answers(results: Results) -> Iterator[Answer]:
    if acceptance := results.detail(Acceptance):
        yield Answer("Are our criteria met?", *criteria_met(results, acceptance))
    if (monitoring := results.detail(Monitoring)) and monitoring.compared:
        alerts = monitoring.alerts
        why = nothing_to_compare(monitoring)
        calm = f"Cannot be judged: {why}." if why else "No clear worsening: where limits are wide, one could go unseen."
        answer = f"{counted(len(alerts), 'alert')}. {alerts[0]}" if alerts else calm
        yield Answer("Has it changed over time?", answer, "See Monitoring")


def _horizon_in_words(results: Results) -> str:
    if not (horizons := [str(results.study.duration(time)) for time in results.study.horizon_times()]):
        return "None stated"
    return horizons[0] + (f" (for {listed(horizons[1:], 3)}, see inside)" if horizons[1:] else "")


def _how_to_read(chart: Chart) -> str | None:
    return next((text for title, text in _HOW_TO_READ.items() if chart.title.startswith(title)), None)


def hashes(results: Results) -> list[tuple[str, str]]:
    """Short forms; Methods gives them whole."""
    own = {"Data": results.cohort_digest, "Model": results.models[0].digest, "Settings": results.study.digest()}
    return [(f"{name} hash", digest[:16]) for name, digest in own.items()] + [
        (name, digest[:16]) for name, digest in results.stamps.items()
    ]


def flagging_rule(results: Results) -> tuple[float, str]:
    """The leading threshold, or for a score its highest cut-off, and the same in words."""
    tiers, threshold = results.detail(Tiers), results.thresholds[0]
    if tiers and not gives_risks(results):
        side = "up to" if results.study.is_lower_worse() else "from"
        return tiers.cutoffs[-1], f"the highest tier, {side} a score of {tiers.cutoffs[-1]:.10g}"
    chosen = "" if results.study.thresholds else " (a stand-in: no threshold was chosen)"
    return threshold, f"at a risk of {percent(threshold)} or more{chosen}"


def per_thousand(results: Results) -> Iterator[Block]:
    model, horizon, (at, rule) = results.models[0].name, results.horizons[0], flagging_rule(results)
    rates = [
        lead(results, "observed_risk"),
        *(results.get(metric, model, horizon, at=at) for metric in ("sensitivity", "specificity")),
    ]
    if None in rates:
        return
    yield Paragraph(text=f"Per 1,000 {unit_of_analysis(results)}, flagging {rule}", style="heading")
    values = [rate.value for rate in rates if rate and rate.value is not None]
    if len(values) < len(rates):
        absent = next(rate for rate in rates if rate and rate.value is None)
        hidden = (
            "Not shown: one of the four groups (flagged or not, with or without the event) is too small to publish."
        )
        yield Paragraph(text=hidden if absent == SUPPRESSED else f"Not shown. {absent.reason or ''}".strip())
        return
    risk, sensitivity, specificity = values
    places = 0 if risk >= 0.02 else 1 if risk >= 0.002 else 2
    events = round(1000 * risk, places)
    found, false_alarms = round(events * sensitivity, places), round((1000 - events) * (1 - specificity), places)
    cells = {
        "flagged, and have the event": found,
        "flagged needlessly": false_alarms,
        "have the event, but missed": events - found,
        "rightly not flagged": 1000 - events - false_alarms,
    }
    yield Facts(items=[(label, f"{count:,.{places}f}") for label, count in cells.items()], large=True)


SECTION = SectionPlan("summary", 0, "Summary", ("1", "26"), _summary)
