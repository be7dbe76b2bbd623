"""The questions on page one, each answered from the results by a fixed rule."""

import re
import textwrap
from dataclasses import dataclass

from ....validation.estimate import Estimate
from ...balance.tallies import is_imbalanced
from ...comparisons.comparator import NAME as SIMPLE_COMPARATOR
from ...results import Results
from ..parts.wording import (
    counted,
    lies_within,
    listed,
    model_name,
    percent,
    plain,
    shown,
    side,
)
from .groups import served_worse
from .headline import (
    EVENT_FLOOR,
    better_default,
    flags_all_or_none,
    flow_of,
    has_enough_events,
    in_a_hundred,
    lead,
    miscalibration,
    ranks_weakly,
)

# Limits that reach beyond these leave room for an error that would matter.
CLOSE_RATIO, CLOSE_SLOPE = (0.8, 1.25), (0.7, 1.3)
_WARNINGS_LENGTH = 130
_CANNOT = "Cannot be shown."
_ONLY_A_SCORE = "Cannot be judged: it gives a score, not a risk."
_SPREAD_MEANS = {
    "too extreme": ", and overstate how much patients differ",
    "too close together": ", and understate how much patients differ",
}


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    evidence: str

    @property
    def verdict(self) -> str:
        """Every answer opens with one, of a few words."""
        return re.split("[.:]", self.answer)[0]


def ranking(results: Results) -> Answer:
    question, auc = "Does it rank patients?", lead(results, "auc")
    if auc is None or auc.value is None:
        return Answer(question, _CANNOT, (auc and auc.reason) or "")
    verdicts = {1: "Only weakly" if ranks_weakly(auc) else "Yes", 0: "Not clearly", -1: "No, it runs backwards"}
    pairs = f"it puts the patient with the event higher in {in_a_hundred(auc.value)} of 100 pairs (chance gives 50)"
    opening = "No limits to judge by" if auc.lower is None else verdicts[side(auc, 0.5)]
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
    level, spread = miscalibration(ratio, slope)
    slight = lies_within(ratio, *CLOSE_RATIO) and lies_within(slope, *CLOSE_SLOPE)
    opening = "Not quite" if slight else "No"
    if level:
        events = f"{_relative(ratio.value)} events {'as' if ratio.value >= 2 else 'than'} expected"
        also = f" They are also {spread}." if spread else ""
        return f"{opening}: they are {level} on average, with {events}.{also}"
    if spread:
        return f"{opening}: they are {spread}{_SPREAD_MEANS.get(spread, '')}."
    if ratio.lower is None or ratio.upper is None:
        return "Unclear: there are no limits to judge by."
    span = f"from {_relative(ratio.lower)} events than expected to {_relative(ratio.upper)}"
    if not lies_within(ratio, *CLOSE_RATIO):
        return f"Unclear: the error could be large, {span}."
    if not slight:
        return "Partly unclear: they are close on average, but could be well out at low and high risk."
    return f"Close: the limits run {span}."


def calibration(results: Results) -> Answer:
    question, ratio, slope = "Are its risks right?", lead(results, "oe_ratio"), lead(results, "calibration_slope")
    if ratio is None:
        return Answer(question, _ONLY_A_SCORE, "")
    evidence = f"O/E ratio {shown('oe_ratio', ratio)}; calibration slope {shown('calibration_slope', slope)}"
    return Answer(question, _calibration_in_words(ratio, slope), evidence)


def usefulness(results: Results) -> Answer:
    question = "Is it better than flagging everyone or no one?"
    if (gain := lead(results, "net_benefit_gain", at_threshold=True)) is None:
        return Answer(question, _ONLY_A_SCORE, "")
    if gain.value is None:
        return Answer(question, _CANNOT, gain.reason or "")
    at, default = f"at a threshold of {percent(results.thresholds[0])}", better_default(results)
    if flagged := flags_all_or_none(results):
        answer = f"No: {at} it flags {flagged}."
    elif side(gain, 0) > 0:
        found = plain(float(f"{1000 * gain.value:.{2 if gain.value < 0.1 else 3}g}"))
        answer = f"Yes: {at} it is as good as finding {found} more events per 1,000 with no more false alarms."
    elif side(gain, 0) < 0:
        answer = f"No: {at} it does worse than flagging {default}."
    else:
        answer = f"Unclear: {at} it is not shown to beat flagging {default}."
    return Answer(question, answer, f"Net benefit gained {shown('net_benefit_gain', gain, signed=True)}")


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
    signs = {side(estimate, 0) for estimate in (*differences.values(), *benefits.values())}
    unbeaten = any(side(differences[other], 0) <= 0 and side(benefits[other], 0) <= 0 for other in others)
    verdict = "No" if -1 in signs else "Unclear"
    if 1 in signs:
        verdict = "In part" if -1 in signs or unbeaten else "Yes"
    closest = min(known, key=known.__getitem__)
    against = f" from {spoken[closest]}" if len(others) > 1 else ""
    return Answer(
        question, f"{verdict}. {answer}", f"AUC difference{against} {shown('auc', differences[closest], signed=True)}"
    )


def imbalanced(results: Results, metric: str, horizon: float | None) -> list[str]:
    """The columns whose standardised difference is clearly above the usual mark of 0.1."""
    return [
        results.label(str(address.at))
        for address, estimate in results.values.items()
        if (address.metric, address.horizon) == (metric, horizon) and is_imbalanced(estimate)
    ]


def _warnings(results: Results) -> str:
    """As many as there is room for. Missing values come last, since nearly every cohort has some."""
    messages = [found.message for found in sorted(results.findings, key=lambda found: found.code == "missing_values")]
    told = [textwrap.shorten(messages[0], _WARNINGS_LENGTH, placeholder=" …")]
    for message in messages[1:]:
        if len(" ".join([*told, message])) > _WARNINGS_LENGTH:
            break
        told.append(message)
    return f"{counted(len(messages), 'warning')}{', including' * (len(told) < len(messages))}: {' '.join(told)}"


def trust(results: Results) -> Answer:
    flow = flow_of(results)
    differing = [
        who
        for who, metric, horizon in (("excluded", "smd", None), ("lost", "smd_lost", results.horizons[0]))
        if imbalanced(results, metric, horizon)
    ]
    if any(finding.override is not None for finding in results.findings):
        answer = "In doubt: a check that stops the run was overridden."
    elif results.findings:
        answer = f"With care. {_warnings(results)}"
    else:
        answer = f"{'With care' if differing else 'It seems so'}: the automatic checks found no fault."
    if differing:
        answer += f" {listed(differing).capitalize()} patients differ from the rest."
    whole = flow.analysed == flow.supplied
    evidence = f"All {flow.analysed} rows analysed" if whole else f"{flow.analysed} rows analysed, of {flow.supplied}"
    if flow.fates[0].lost.high:
        evidence += f"; {flow.fates[0].lost} not followed to the end"
    return Answer("Can the data be trusted?", answer, evidence)


def sample_size(results: Results) -> Answer:
    flow = flow_of(results)
    fate = flow.fates[0]
    floor = f"{EVENT_FLOOR} with and {EVENT_FLOOR} without the event"
    answer = f"Minimum met: at least {floor}." if has_enough_events(results) else f"No: the usual minimum is {floor}."
    evidence = (
        f"{fate.events}{' rows' if flow.patients else ''} with the event; {fate.event_free + fate.competing} without"
    )
    return Answer("Were there enough events?", answer, evidence)


def answers(results: Results) -> list[Answer]:
    groups = Answer("Who is served worse?", *served_worse(results))
    before = [ranking(results), calibration(results), usefulness(results), comparison(results)]
    return [*before, groups, trust(results), sample_size(results)]
