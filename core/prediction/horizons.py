"""The times at which a model is asked for a risk."""

import math
from collections.abc import Sequence

from ...data.durations import Duration
from ...data.errors import InputError
from ...models.model import Model
from ..intake.candidates import offered_times

_MOST_OFFERED = 12
_USUAL = ("24h", "7d", "30d", "90d", "6mo", "1y", "2y", "3y", "5y", "10y", "15y", "20y")


def asked_times(model: Model, horizons: Sequence[str]) -> list[Duration | None]:
    """A bare number is on the model's own time scale. None stands for a model's only risk, or for its ranking."""
    if not model.times:
        if horizons and (len(horizons) > 1 or not model.gives_risk):
            has = "one risk" if model.gives_risk else "no baseline and only ranks patients"
            raise InputError(f"The model '{model.name}' has {has}. Leave --horizon out{_baseline_hint(model)}.")
        return [None]
    if not horizons and len(model.times) == 1 and not model.continuous:
        return [model.times[0]]
    offered = f"any number up to {model.times[-1].amount:,.6g}" if model.lacks_time_unit else offered_times(model)
    if not horizons:
        raise InputError(f"The model '{model.name}' gives risks at several times. Choose with --horizon: {offered}.")
    times = [Duration.parse(text, model.times[0].unit) for text in horizons]
    for text, time in zip(horizons, times, strict=True):
        if model.lacks_time_unit and text.strip()[-1].isalpha():
            raise InputError(
                f"The model '{model.name}' does not record the unit of its times, so '{text}' cannot be placed. Give a "
                "bare number on the model's own scale, or the unit with --model-time-unit."
            )
        if not model.covers(time):
            raise InputError(
                f"The model '{model.name}' has no baseline at {time_name(model, time)}, and a baseline is never "
                f"interpolated or extended. Choose from {offered}."
            )
    return [*dict.fromkeys(times)]


def usual_times(model: Model) -> list[Duration]:
    """The times to offer someone: those listed, or round ones along a whole curve."""
    if not model.continuous:
        return list(model.times[:: -math.ceil(len(model.times) / _MOST_OFFERED) or 1])[::-1]
    end = model.times[-1]
    named = [] if model.lacks_time_unit else [Duration.parse(text, None) for text in _USUAL]
    step = 10 ** math.floor(math.log10(end.amount / 2))
    round_numbers = [Duration(step * count, end.unit) for count in (1, 2, 3, 5, 10, 15)]
    return [time for time in named if model.covers(time)][-5:] or [t for t in round_numbers if model.covers(t)]


def time_name(model: Model, time: Duration) -> str:
    return f"time {time.amount:,.6g}" if model.lacks_time_unit else str(time)


def _baseline_hint(model: Model) -> str:
    return ", or add one with: cohortlens model import FILE --baseline 5y=0.8" if model.link == "cox" else ""
