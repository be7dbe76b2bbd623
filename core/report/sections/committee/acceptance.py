"""The evidence against the committee's criteria."""

from collections.abc import Iterator

from ....analyses.committee.acceptance import Acceptance, CriteriaLock, Judgement
from ....metrics import Style
from ....results import Results
from ....study.criteria import Criterion, metric_of
from ...building import SectionPlan
from ...document import Block, Bullets, Paragraph, Table
from ...parts.wording import at_horizon, group_name, listed, number, percent, table_note, with_limits

_MOST_ON_PAGE_ONE = 2


def requirement(criterion: Criterion) -> str:
    metric = metric_of(criterion.metric)
    bounds = [("at least", criterion.minimum), ("at most", criterion.maximum)]
    return f"{metric.label} " + " and ".join(f"{word} {_limit(v, metric.style)}" for word, v in bounds if v is not None)


def _limit(value: float, style: Style) -> str:
    """Printed like the evidence beside it, unless that would round it to another limit than the one that is judged."""
    exact, unit = (f"{100 * value:.10g}", "%") if style == "percent" else (f"{value:.10g}", "")
    usual = number(value, style)
    is_exact = float(usual.strip("−%").replace(",", "")) == abs(float(exact))
    return usual if is_exact else f"{exact}{unit}".replace("-", "−")


def _flagging_from(at: float, *, is_risk: bool) -> str:
    return f"threshold {percent(at)}" if is_risk else f"cut-off {at:.10g}"


def in_words(criterion: Criterion) -> str:
    """The requirement, with whatever narrows it."""
    scope = f"in {criterion.group or 'every subgroup'}" if criterion.scope == "subgroups" else None
    at = criterion.threshold
    threshold = None if at is None else _flagging_from(at, is_risk=0 < at < 1)
    return ", ".join(
        filter(None, [requirement(criterion), threshold, criterion.horizon and f"at {criterion.horizon}", scope])
    )


def conditions(results: Results, found: Judgement) -> str:
    """'threshold 20% at 5 years'."""
    is_risk = found.horizon in results.models[0].risk_at
    threshold = "" if found.threshold is None else _flagging_from(found.threshold, is_risk=is_risk)
    return f"{threshold}{at_horizon(results, found.horizon)}".strip()


def tally_in_words(tally: dict[str, int]) -> str:
    return listed([f"{count} {verdict}" for verdict, count in tally.items()])


def criteria_met(results: Results, acceptance: Acceptance) -> tuple[str, str]:
    """Page one's answer and evidence: what was asked and found where the model falls short, or else is in doubt."""
    tally = acceptance.tally()
    if (worst := next((verdict for verdict in ("not met", "inconclusive") if verdict in tally), None)) is None:
        return f"{tally_in_words(tally)}.", "See Acceptance criteria"
    short = [found for found in acceptance.judgements if found.verdict == worst]
    asked, measured = [], []
    for found in short[:_MOST_ON_PAGE_ONE]:
        metric, group = metric_of(found.criterion.metric), found.group and f"in “{group_name(results, found.group)}”"
        asked.append(", ".join(filter(None, [requirement(found.criterion), conditions(results, found), group])))
        measured.append(f"{metric.label} {with_limits(found.estimate, metric.style)}")
    if more := len(short) - len(asked):
        asked.append(f"and {more} more")
    return f"{tally_in_words(tally)}. {worst.capitalize()}: {'; '.join(asked)}.", "; ".join(measured)


def _acceptance(results: Results) -> Iterator[Block]:
    acceptance, lock = results.detail(Acceptance), results.detail(CriteriaLock)
    if acceptance:
        source = f" They come from the policy “{results.study.policy}”." if results.study.policy else ""
        yield Paragraph(text=f"Criteria: {tally_in_words(acceptance.tally())}.{source}", style="answer")
    if lock and lock.changed:
        before = "These were in force then:" if lock.criteria else "There were no criteria then."
        yield Paragraph(text=f"The criteria were changed after results were first seen, on {lock.date}. {before}")
        yield from [Bullets(items=lock.criteria)] if lock.criteria else []
    elif lock:
        yield Paragraph(
            text=f"The criteria were locked on {lock.date}, before this installation showed any result for the model "
            "on this cohort, and have not changed."
        )
    elif acceptance:
        yield Paragraph(text="This run was not stored, so nothing shows that the criteria came before the results.")
    if acceptance:
        yield _table(results, acceptance)
        yield Paragraph(
            text="A criterion is met when its whole 95% interval is acceptable, not met when none of it is, and "
            "inconclusive otherwise, also when there is no estimate."
        )


def _table(results: Results, acceptance: Acceptance) -> Table:
    rows = [
        [
            f"{requirement(found.criterion)}\n{conditions(results, found)}".strip(),
            group_name(results, found.group) if found.group else "All" if found.criterion.scope == "overall" else "–",
            with_limits(found.estimate, metric_of(found.criterion.metric).style),
            found.verdict.capitalize(),
        ]
        for found in acceptance.judgements
    ]
    measures = [found.criterion.metric.removesuffix("_gap") for found in acceptance.judgements]
    return Table(
        columns=["Criterion", "Patients", "Evidence (95% limits)", "Finding"],
        rows=rows,
        widths=[2.2, 1.2, 1.5, 0.9],
        prose=[1],
        note=table_note(measures, [found.estimate for found in acceptance.judgements]),
    )


SECTION = SectionPlan("acceptance", 5, "Acceptance criteria", (), _acceptance)
