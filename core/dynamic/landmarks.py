"""The landmarks that a study asks for."""

import math
import re

import numpy as np

from ...data.durations import Duration, TimeUnit
from ...data.errors import InputError
from ...data.landmarks import MOST_LANDMARKS, History, regular_landmarks
from ...validation.arrays import Floats
from ..study.explanation import LandmarkSettings


def chosen_landmarks(study: LandmarkSettings, history: History) -> Floats:
    if study.landmarks and study.landmark_step:
        raise InputError("Give either --every or --landmark, not both.")
    unit: TimeUnit = study.time_unit or "days"
    if study.landmarks:
        return np.array([_length("--landmark", text, unit) for text in study.landmarks])
    step = _length("--every", study.landmark_step, unit) if study.landmark_step else _usual_step(history)
    if not step:
        raise InputError("--every needs a length of time above zero, like 1d or 6h.")
    return regular_landmarks(history, step)


def _length(option: str, text: str, unit: TimeUnit) -> float:
    if re.fullmatch(r"0+\.?0*\s*[a-z]*", text.strip().lower()):
        return 0.0
    try:
        return Duration.parse(text, unit).to(unit)
    except InputError:
        raise InputError(f"{option} '{text}' is not a length of time. Write it like 1d, 6h or 2y.") from None


def _usual_step(history: History) -> float:
    """The median gap between a patient's records, to one significant figure."""
    gaps = np.diff(history.measured_at)[np.diff(history.patient) == 0]
    if not (gaps > 0).any():
        raise InputError("No patient was measured at two different times. Check --id and --measured-at.")
    shortest = 2 * float(history.outcome.time.max()) / MOST_LANDMARKS
    step = max(float(np.median(gaps[gaps > 0])), shortest)
    return round(step, -math.floor(math.log10(step)))
