"""The plain sentences that open page one."""

from ...results import Results
from ..parts.wording import event_name, lies_within, listed, number, percent, side, unit_of_analysis, within
from .headline import (
    better_default,
    flags_all_or_none,
    flow_of,
    gives_risks,
    has_enough_events,
    in_a_hundred,
    lead,
    miscalibration,
    ranks_weakly,
    runs_backwards,
)
from .questions import CLOSE_RATIO, CLOSE_SLOPE


def summary_sentences(results: Results) -> str:
    return f"{_events(results)} {findings_in_words(results)}".strip()


def findings_in_words(results: Results) -> str:
    small = None if has_enough_events(results) else "The study is too small for these figures to be precise."
    return " ".join(filter(None, [_ranking(results), _risks(results), _flagging(results), small]))


def competing_note(results: Results) -> str | None:
    """Those who died of something else would otherwise be read as having done well."""
    if not (competing := flow_of(results).fates[0].competing).high:
        return None
    codes = results.study.competing_values
    named = f" ({listed([*codes], 3)})" if codes and not any(map(str.isdigit, codes)) else ""
    who = f"{competing} of the {unit_of_analysis(results)}"
    return f"For {who}, a competing event{named} came first and ruled this one out; they count as not having it."


def analysed_words(results: Results) -> str:
    flow = flow_of(results)
    return f"{flow.analysed} rows from {flow.patients} patients" if flow.patients else f"{flow.analysed} patients"


def based_on(results: Results, most: int) -> str:
    """A column of predictions is its own only input, which says nothing of what went into it."""
    model, choice = results.models[0], results.study.models[0]
    if choice.kind != "model":
        return "Its predictions were supplied ready-made, so its inputs are not known here."
    return f"The model uses {listed([results.label(name) for name in model.inputs], most)}."


def _events(results: Results) -> str:
    fate, study = flow_of(results).fates[0], results.study
    text = f"Of {analysed_words(results)}, {fate.events} had the event ({event_name(results)})"
    text += within(results, results.horizons[0])
    observed, expected = lead(results, "observed_risk"), lead(results, "expected_risk")
    if observed and observed.value is not None:
        weighted = study.weight or study.prevalence is not None or study.control_fraction is not None
        allowed = ["the sampling"] * bool(weighted) + ["incomplete follow-up"] * bool(fate.lost.high)
        text += f", a risk of {number(observed.value, 'percent')}"
        text += f" after allowing for {listed(allowed)}" if allowed else ""
    if expected and expected.value is not None:
        text += f"; the model expected {number(expected.value, 'percent')}"
    return f"{text}."


def _ranking(results: Results) -> str | None:
    if (auc := lead(results, "auc")) is None or auc.value is None:
        return None
    pair, often = "one patient with the event and one without", f"{in_a_hundred(auc.value)}% of the time"
    if runs_backwards(results):
        return f"The model runs backwards: given {pair}, it ranks them correctly only {often}."
    if ranks_weakly(auc):
        often += ", little better than chance"
    elif auc.lower is not None and not side(auc, 0.5):
        often += ", not clearly better than chance"
    return f"Given {pair}, the model ranks them correctly {often}."


def _risks(results: Results) -> str | None:
    if not gives_risks(results):
        return "It gives a score, not a risk, so only its ranking can be judged."
    ratio, slope = lead(results, "oe_ratio"), lead(results, "calibration_slope")
    level, spread = miscalibration(ratio, slope)
    if runs_backwards(results) or not (level or spread):
        return None
    slightly = "slightly " if lies_within(ratio, *CLOSE_RATIO) and lies_within(slope, *CLOSE_SLOPE) else ""
    faults = [level and f"{level} on average", spread]
    return f"Its risks are {listed([slightly + fault for fault in faults if fault])}."


def _flagging(results: Results) -> str | None:
    if (gain := lead(results, "net_benefit_gain", at_threshold=True)) is None or gain.value is None:
        return None
    threshold = percent(results.thresholds[0])
    if flagged := flags_all_or_none(results):
        return f"At a threshold of {threshold} it flags {flagged}."
    wording = {1: "does better than", -1: "does worse than", 0: "is not shown to do better than"}[side(gain, 0)]
    return f"Flagging those with a risk of {threshold} or more {wording} flagging {better_default(results)}."
