"""Keeps curves, bands and sets of groups from revealing a small count, directly or by subtraction."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...validation.arrays import Floats, Ints
from ...validation.estimate import Key
from ...validation.outcome import CASE, LOST
from ..analyses.publishing import FROM_EVENT_COUNT
from ..privacy import Privacy

SIZE, EVENTS = Key("n"), Key("events")
# Net benefit gives the event count away where everyone is flagged, and the calibration fits nearly do.
_GIVE_EVENTS = FROM_EVENT_COUNT | {"net_benefit", "calibration_intercept", "calibration_curve"}


def merged_ends(privacy: Privacy, counts: Ints) -> list[int]:
    """Where each run of neighbouring bins ends (one past its last), once no run holds a small count.

    `counts` has one row a bin, and a column for each kind of patient. One run remains if even the total is small.
    """
    running = np.vstack([np.zeros(counts.shape[1]), np.cumsum(counts, axis=0)])
    ends = [0]
    for end in range(1, len(counts)):
        if not privacy.is_small(*(running[end] - running[ends[-1]]), *(running[-1] - running[end])):
            ends.append(end)
    return [*ends[1:], len(counts)]


def safe_thresholds(privacy: Privacy, state: Ints, values: Floats, thresholds: Sequence[float]) -> list[float]:
    """Those of the thresholds that leave no small number of cases or controls between, below or above them."""
    ordered = sorted(set(thresholds))
    cells = np.searchsorted(ordered, values, side="right") * 2 + (state == CASE)
    counts = np.bincount(cells[state != LOST], minlength=2 * len(ordered) + 2).reshape(-1, 2)
    return [ordered[end - 1] for end in merged_ends(privacy, counts)[:-1]]


def hide_complements(hidden: Mapping[str, set[Key]], sums: Sequence[Sequence[str]], keys: set[Key]) -> None:
    """Hide more, until no sum has exactly one unknown.

    Each sum lists groups whose counts are tied by addition, in the order in which to give them up.
    """
    with_events = {key for key in keys if key.metric in _GIVE_EVENTS}
    implied = {SIZE: with_events | {SIZE}, EVENTS: with_events}
    changed = True
    while changed:
        changed = False
        for key in [SIZE, EVENTS, *(key for key in with_events if key.metric in FROM_EVENT_COUNT)]:
            for groups in sums:
                shown = [name for name in groups if key not in hidden[name]]
                if shown and len(shown) == len(groups) - 1:
                    hidden[shown[0]].update(implied.get(key, ()), [key])
                    changed = True
