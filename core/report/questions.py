"""The questions on page one, each answered from the results by a fixed rule."""

from dataclasses import dataclass

from ...validation.estimate import Estimate
from ..analyses.flow import Flow
from ..balance.tallies import is_imbalanced
from ..comparisons.comparator import NAME as SIMPLE_COMPARATOR
from ..results import Results
from .group_answers import served_worse
from .wording import event_name, listed, number, percent, shown, side, within

EVENT_FLOOR = 100


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    evidence: str


def lead(results: Results, metric: str, *, at_threshold: bool = False, model: str | None = None) -> Estimate | None:
    """The model under review, at the leading horizon and threshold."""
    at = results.thresholds[0] if at_threshold else None
    return results.get(metric, model or results.models[0].name, results.horizons[0], at=at)


def ranking(results: Results) -> Answer:
    auc = lead(results, "auc")
    if auc is None or auc.value is None:
        answer = "This cannot be shown."
    else:
        verdict = {1: "Better than chance", 0: "Not clearly better than chance", -1: "Backwards"}[side(auc, 0.5)]
        answer = f"{verdict}: it puts the patient with the event higher in {auc.value * 100:.0f} of 100 pairs."
    return Answer("Does it rank patients?", answer, f"AUC {shown('auc', auc)}")


def calibration(results: Results) -> Answer:
    question, ratio, slope = "Are its risks right?", lead(results, "oe_ratio"), lead(results, "calibration_slope")
    if ratio is None:
        return Answer(question, "It gives a ranking, not risks, so this cannot be judged.", "")
    level = {1: "too low on average", -1: "too high on average"}.get(side(ratio, 1))
    spread = {1: "too close together", -1: "too extreme at both ends"}.get(side(slope, 1))
    if ratio.value is None:
        answer = "This cannot be shown."
    elif level or spread:
        answer = f"They are {' and '.join(filter(None, [level, spread]))}."
    else:
        answer = "No clear error in their average" + (" or their spread." if slope and slope.value is not None else ".")
    evidence = f"Observed/expected {shown('oe_ratio', ratio)}; slope {shown('calibration_slope', slope)}"
    return Answer(question, answer, evidence)


def usefulness(results: Results) -> Answer:
    question, gain = (
        "Is it better than flagging everyone or no one?",
        lead(results, "net_benefit_gain", at_threshold=True),
    )
    if gain is None:
        return Answer(question, "This needs risks, not a ranking.", "")
    if gain.value is None:
        return Answer(question, "This cannot be shown.", gain.reason or "")
    words = {1: "Yes", -1: "No, it is worse", 0: "No better" if gain.value == 0 else "Unclear"}[side(gain, 0)]
    evidence = f"Net benefit gained {shown('net_benefit_gain', gain, signed=True)}"
    return Answer(question, f"{words} at a threshold of {percent(results.thresholds[0])}.", evidence)


def comparison(results: Results) -> Answer:
    question = "Is it better than a comparator?"
    if len(results.models) < 2:
        return Answer(question, "No comparator was given.", "")
    reviewed, others = results.models[0].name, [model.name for model in results.models[1:]]
    differences = {other: lead(results, "auc", model=f"{reviewed}-{other}") for other in others}
    wordings = {1: "It ranks better than {}.", -1: "It ranks worse than {}.", 0: "No clear difference from {}."}
    spoken = {other: f"the {other}" if other == SIMPLE_COMPARATOR else other for other in others}
    named = {sign: [spoken[other] for other in others if side(differences[other], 0) == sign] for sign in wordings}
    answer = " ".join(wordings[sign].format(listed(names, 3)) for sign, names in named.items() if names)
    closest = min(others, key=lambda other: getattr(differences[other], "value", None) or 0)
    against = f" from {spoken[closest]}" if len(others) > 1 else ""
    return Answer(question, answer, f"AUC difference{against} {shown('auc', differences[closest], signed=True)}")


def imbalanced(results: Results, metric: str, horizon: float | None) -> list[str]:
    """The columns whose standardised difference is clearly above the usual mark of 0.1."""
    return [
        results.label(str(address.at))
        for address, estimate in results.values.items()
        if (address.metric, address.horizon) == (metric, horizon) and is_imbalanced(estimate)
    ]


def trust(results: Results) -> Answer:
    flow, count = results.detail(Flow), len(results.findings)
    assert flow is not None
    answer = (
        f"The checks gave {count} {'warning' if count == 1 else 'warnings'}." if count else "All data checks passed."
    )
    differing = [
        who
        for who, metric, horizon in (("excluded", "smd", None), ("lost", "smd_lost", results.horizons[0]))
        if imbalanced(results, metric, horizon)
    ]
    if differing:
        answer += f" {listed(differing).capitalize()} patients differ from the rest."
    evidence = f"{flow.analysed} of {flow.supplied} rows analysed"
    if results.kind != "binary":
        evidence += f"; {flow.fates[0].lost} not followed to the end"
    return Answer("Can the data be trusted?", answer, evidence)


def sample_size(results: Results) -> Answer:
    flow = results.detail(Flow)
    assert flow is not None
    fate = flow.fates[0]
    without = fate.event_free + fate.competing
    enough = min(fate.events.low, without.low) >= EVENT_FLOOR
    floor = f"the usual floor of {EVENT_FLOOR} with and {EVENT_FLOOR} without the event"
    answer = f"Above {floor}." if enough else f"No: below {floor}."
    return Answer("Were there enough events?", answer, f"{fate.events} with the event; {without} without")


def answers(results: Results) -> list[Answer]:
    groups = Answer("Who is served worse?", *served_worse(results))
    before = [ranking(results), calibration(results), usefulness(results), comparison(results)]
    return [*before, groups, trust(results), sample_size(results)]


def analysed_words(flow: Flow) -> str:
    return f"{flow.analysed} rows from {flow.patients} patients" if flow.patients else f"{flow.analysed} patients"


def summary_sentences(results: Results) -> str:
    flow, horizon = results.detail(Flow), results.horizons[0]
    assert flow is not None
    first = (
        f"Of {analysed_words(flow)}, {flow.fates[0].events} had the event "
        f"({event_name(results)}){within(results, horizon)}"
    )
    observed, expected, auc = (lead(results, metric) for metric in ("observed_risk", "expected_risk", "auc"))
    if observed and observed.value is not None:
        allowing = " once lost patients are allowed for" if flow.fates[0].lost.high else ""
        first += f", a risk of {number(observed.value, 'percent')}{allowing}"
    if expected and expected.value is not None:
        first += f"; the model expected {number(expected.value, 'percent')}"
    sentences = [f"{first}."]
    if auc and auc.value is not None:
        sentences.append(
            f"Given one patient with the event and one without, it ranks them correctly {auc.value:.0%} of the time."
        )
    if (gain := lead(results, "net_benefit_gain", at_threshold=True)) and gain.value is not None:
        wording = {1: "does better than", -1: "does worse than", 0: "is not shown to do better than"}[side(gain, 0)]
        everyone = lead(results, "net_benefit_all", at_threshold=True)
        default = "everyone" if everyone and (everyone.value or 0) > 0 else "no one"
        sentences.append(
            f"Flagging those with a risk of {percent(results.thresholds[0])} or more {wording} flagging {default}."
        )
    return " ".join(sentences)
