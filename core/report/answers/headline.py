"""The results that lead: those of the model under review, at the first horizon and the first threshold."""

from ....validation.estimate import Estimate
from ...analyses.patients.flow import Flow
from ...results import Results
from ..parts.wording import side

EVENT_FLOOR = 100
# An AUC below this is called weak even where its limits exclude chance, as in a large cohort they nearly always do.
WEAK_AUC = 0.6


def lead(results: Results, metric: str, *, at_threshold: bool = False, model: str | None = None) -> Estimate | None:
    at = results.thresholds[0] if at_threshold else None
    return results.get(metric, model or results.models[0].name, results.horizons[0], at=at)


def flow_of(results: Results) -> Flow:
    flow = results.detail(Flow)
    assert flow is not None
    return flow


def gives_risks(results: Results) -> bool:
    return results.horizons[0] in results.models[0].risk_at


def has_enough_events(results: Results) -> bool:
    fate = flow_of(results).fates[0]
    return min(fate.events.low, (fate.event_free + fate.competing).low) >= EVENT_FLOOR


def runs_backwards(results: Results) -> bool:
    return side(lead(results, "auc"), 0.5) < 0


def ranks_weakly(auc: Estimate) -> bool:
    return side(auc, 0.5) > 0 and auc.value is not None and auc.value < WEAK_AUC


def in_a_hundred(share: float) -> str:
    return "over 99" if 0.99 < share < 1 else "under 1" if 0 < share < 0.01 else f"{100 * share:.0f}"


def miscalibration(ratio: Estimate | None, slope: Estimate | None) -> tuple[str | None, str | None]:
    """What is clearly wrong with the risks' level, and with their spread."""
    level = {1: "too low", -1: "too high"}.get(side(ratio, 1))
    spread = {1: "too close together", -1: "too extreme"}.get(side(slope, 1))
    return level, "in the wrong order" if side(slope, 0) < 0 else spread


def flags_all_or_none(results: Results) -> str | None:
    rate = lead(results, "flag_rate", at_threshold=True)
    if rate is None or rate.value is None or 0 < rate.value < 1 - 1e-12:
        return None
    return "everyone, so it tells no one apart" if rate.value else "no one, so it misses every event"


def better_default(results: Results) -> str:
    """Whom it is better to flag without a model."""
    everyone = lead(results, "net_benefit_all", at_threshold=True)
    return "everyone" if everyone and (everyone.value or 0) > 0 else "no one"
