"""The questions on page one, each answered from the results by a fixed rule."""

import textwrap
from dataclasses import dataclass

from ....validation.estimate import Estimate
from ...analyses.patients.flow import Flow
from ...balance.tallies import is_imbalanced
from ...comparisons.comparator import NAME as SIMPLE_COMPARATOR
from ...results import Results
from ..parts.wording import (
    counted,
    event_name,
    lies_within,
    listed,
    model_name,
    number,
    percent,
    plain,
    shown,
    side,
    within,
)
from .groups import served_worse

EVENT_FLOOR = 100
# Limits that reach beyond these leave room for an error that would matter.
CLOSE_RATIO, CLOSE_SLOPE = (0.8, 1.25), (0.7, 1.3)
_CANNOT = "This cannot be shown."


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    evidence: str


def lead(results: Results, metric: str, *, at_threshold: bool = False, model: str | None = None) -> Estimate | None:
    """The model under review, at the leading horizon and threshold."""
    at = results.thresholds[0] if at_threshold else None
    return results.get(metric, model or results.models[0].name, results.horizons[0], at=at)


def _in_a_hundred(share: float) -> str:
    return "over 99" if 0.99 < share < 1 else "under 1" if 0 < share < 0.01 else f"{100 * share:.0f}"


def runs_backwards(results: Results) -> bool:
    return side(lead(results, "auc"), 0.5) < 0


def ranking(results: Results) -> Answer:
    question, auc = "Does it rank patients?", lead(results, "auc")
    if auc is None or auc.value is None:
        return Answer(question, _CANNOT, (auc and auc.reason) or "")
    verdict = {1: "Yes, better than chance", 0: "Not clearly better than chance", -1: "No, it runs backwards"}
    pairs = f"it puts the patient with the event higher in {_in_a_hundred(auc.value)} of 100 pairs (chance gives 50)"
    opening = "There are no limits to judge by" if auc.lower is None else verdict[side(auc, 0.5)]
    return Answer(question, f"{opening}: {pairs}.", f"AUC {shown('auc', auc)}")


def _relative(ratio: float) -> str:
    """'17% more' or '9.8 times as many'."""
    if ratio >= 2:
        return f"{plain(float(f'{ratio:.2g}'))} times as many"
    difference = 100 * abs(ratio - 1)
    return f"{difference:.{int(difference < 1 or 99 < difference < 100)}f}% {'more' if ratio > 1 else 'fewer'}"


def _calibration_in_words(ratio: Estimate, slope: Estimate | None) -> str:
    if ratio.value is None:
        return _CANNOT
    level = {1: "too low", -1: "too high"}.get(side(ratio, 1))
    spread = {1: "are too close together", -1: "are too extreme at both ends"}.get(side(slope, 1))
    spread = "run backwards" if side(slope, 0) < 0 else spread
    slight = lies_within(ratio, *CLOSE_RATIO) and lies_within(slope, *CLOSE_SLOPE)
    opening = "Not quite" if slight else "No"
    if level:
        events = f"{_relative(ratio.value)} events {'as' if ratio.value >= 2 else 'than'} expected"
        return f"{opening}, they are {level}: there were {events}." + (f" Also, they {spread}." if spread else "")
    if spread:
        return f"{opening}, they {spread}."
    if ratio.lower is None or ratio.upper is None:
        return "Unclear: there are no limits to judge by."
    span = f"from {_relative(ratio.lower)} events than expected to {_relative(ratio.upper)}"
    if not lies_within(ratio, *CLOSE_RATIO):
        return f"Unclear: the limits allow a large error, {span}."
    if not slight:
        return "Close on average, but unclear for the patients at lowest and highest risk."
    return f"Close, on average and in spread: the limits run {span}."


def calibration(results: Results) -> Answer:
    question, ratio, slope = "Are its risks right?", lead(results, "oe_ratio"), lead(results, "calibration_slope")
    if ratio is None:
        return Answer(question, "It gives a ranking, not risks, so this cannot be judged.", "")
    evidence = f"Observed/expected {shown('oe_ratio', ratio)}; slope {shown('calibration_slope', slope)}"
    return Answer(question, _calibration_in_words(ratio, slope), evidence)


def _flags_all_or_none(results: Results) -> str | None:
    rate = lead(results, "flag_rate", at_threshold=True)
    if rate is None or rate.value is None or 0 < rate.value < 1 - 1e-12:
        return None
    return "everyone, so it tells no one apart" if rate.value else "no one, so it misses every event"


def usefulness(results: Results) -> Answer:
    question = "Is it better than flagging everyone or no one?"
    if (gain := lead(results, "net_benefit_gain", at_threshold=True)) is None:
        return Answer(question, "This needs risks, not a ranking.", "")
    if gain.value is None:
        return Answer(question, _CANNOT, gain.reason or "")
    at, default = f"at a threshold of {percent(results.thresholds[0])}", _better_default(results)
    if flagged := _flags_all_or_none(results):
        answer = f"No: {at} it flags {flagged}."
    elif side(gain, 0) > 0:
        found = plain(float(f"{1000 * gain.value:.{2 if gain.value < 0.1 else 3}g}"))
        answer = f"Yes, {at}: as good as finding {found} more events per 1,000 with no more false alarms."
    elif side(gain, 0) < 0:
        answer = f"No: {at} it does worse than flagging {default}."
    else:
        answer = f"Unclear: {at} it is not shown to beat flagging {default}."
    return Answer(question, answer, f"Net benefit gained {shown('net_benefit_gain', gain, signed=True)}")


def _better_default(results: Results) -> str:
    everyone = lead(results, "net_benefit_all", at_threshold=True)
    return "everyone" if everyone and (everyone.value or 0) > 0 else "no one"


def comparison(results: Results) -> Answer:
    question = "Is it better than a comparator?"
    if len(results.models) < 2:
        return Answer(question, "Not examined: no comparator was given.", "")
    reviewed, others = results.models[0].name, [model.name for model in results.models[1:]]
    spoken = {o: f"the {o}" if o == SIMPLE_COMPARATOR else f"“{model_name(results, o)}”" for o in others}
    differences = {other: lead(results, "auc", model=f"{reviewed}-{other}") for other in others}
    benefits = {o: lead(results, "net_benefit", at_threshold=True, model=f"{reviewed}-{o}") for o in others}
    if not (known := {other: e.value for other, e in differences.items() if e and e.value is not None}):
        return Answer(question, _CANNOT, "")
    findings = (
        ("It ranks better than {}.", differences, 1),
        ("It ranks worse than {}.", differences, -1),
        ("It is not shown to rank better or worse than {}.", differences, 0),
        ("Its flags do more good than those of {}.", benefits, 1),
        ("Its flags do less good than those of {}.", benefits, -1),
    )
    answer = " ".join(
        wording.format(listed(names, 3))
        for wording, estimates, sign in findings
        if (names := [spoken[other] for other in others if side(estimates[other], 0) == sign])
    )
    closest = min(known, key=known.__getitem__)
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
    if any(finding.override is not None for finding in results.findings):
        answer = "In doubt: a check that stops the run was overridden."
    elif count:
        first = textwrap.shorten(results.findings[0].message, 130, placeholder=" …")
        answer = f"{counted(count, 'warning')}{', the first being' if count > 1 else ''}: {first}"
    else:
        answer = "The automatic checks found no fault."
    differing = [
        who
        for who, metric, horizon in (("excluded", "smd", None), ("lost", "smd_lost", results.horizons[0]))
        if imbalanced(results, metric, horizon)
    ]
    if differing:
        answer += f" {listed(differing).capitalize()} patients differ from the rest."
    whole = flow.analysed == flow.supplied
    evidence = f"All {flow.analysed} rows analysed" if whole else f"{flow.analysed} rows analysed, of {flow.supplied}"
    if flow.fates[0].lost.high:
        evidence += f"; {flow.fates[0].lost} not followed to the end"
    return Answer("Can the data be trusted?", answer, evidence)


def _has_enough_events(flow: Flow) -> bool:
    fate = flow.fates[0]
    return min(fate.events.low, (fate.event_free + fate.competing).low) >= EVENT_FLOOR


def sample_size(results: Results) -> Answer:
    flow = results.detail(Flow)
    assert flow is not None
    fate = flow.fates[0]
    floor = f"the usual minimum of {EVENT_FLOOR} with and {EVENT_FLOOR} without the event"
    answer = f"It meets {floor}." if _has_enough_events(flow) else f"No: it is below {floor}."
    evidence = (
        f"{fate.events}{' rows' if flow.patients else ''} with the event; {fate.event_free + fate.competing} without"
    )
    return Answer("Were there enough events?", answer, evidence)


def answers(results: Results) -> list[Answer]:
    groups = Answer("Who is served worse?", *served_worse(results))
    before = [ranking(results), calibration(results), usefulness(results), comparison(results)]
    return [*before, groups, trust(results), sample_size(results)]


def analysed_words(flow: Flow) -> str:
    return f"{flow.analysed} rows from {flow.patients} patients" if flow.patients else f"{flow.analysed} patients"


def based_on(results: Results, most: int) -> str:
    """A column of predictions is its own only input, which says nothing of what went into it."""
    model, choice = results.models[0], results.study.models[0]
    if choice.kind != "model":
        return "Its predictions were supplied ready-made, so its inputs are not known here."
    return f"The model uses {listed([results.label(name) for name in model.inputs], most)}."


def summary_sentences(results: Results) -> str:
    flow, horizon, study = results.detail(Flow), results.horizons[0], results.study
    assert flow is not None
    first = (
        f"Of {analysed_words(flow)}, {flow.fates[0].events} had the event "
        f"({event_name(results)}){within(results, horizon)}"
    )
    observed, expected, auc = (lead(results, metric) for metric in ("observed_risk", "expected_risk", "auc"))
    if observed and observed.value is not None:
        weighted = study.weight or study.prevalence is not None or study.control_fraction is not None
        allowed = ["the sampling"] * bool(weighted) + ["incomplete follow-up"] * bool(flow.fates[0].lost.high)
        allowing = f" after allowing for {listed(allowed)}" if allowed else ""
        first += f", a risk of {number(observed.value, 'percent')}{allowing}"
    if expected and expected.value is not None:
        first += f"; the model expected {number(expected.value, 'percent')}"
    sentences = [f"{first}."]
    if auc and auc.value is not None:
        opening, only = ("The model runs backwards: given", "only ") if runs_backwards(results) else ("Given", "")
        chance = ", which is not clearly better than chance" if auc.lower is not None and not side(auc, 0.5) else ""
        sentences.append(
            f"{opening} one patient with the event and one without, it ranks them correctly "
            f"{only}{_in_a_hundred(auc.value)}% of the time{chance}."
        )
    if (gain := lead(results, "net_benefit_gain", at_threshold=True)) and gain.value is not None:
        wording = {1: "does better than", -1: "does worse than", 0: "is not shown to do better than"}[side(gain, 0)]
        threshold = percent(results.thresholds[0])
        sentences.append(
            f"At a threshold of {threshold} it flags {flagged}."
            if (flagged := _flags_all_or_none(results))
            else f"Flagging those with a risk of {threshold} or more {wording} flagging {_better_default(results)}."
        )
    if not _has_enough_events(flow):
        sentences.append("The study is too small for these figures to be precise.")
    return " ".join(sentences)
