"""Weights that make a case-control sample stand for the population it was drawn from."""

from dataclasses import replace

import numpy as np

from ..arrays import Flags
from ..outcome import CASE, Outcome


def rows_of_cases(outcome: Outcome) -> Flags:
    """Every row of a patient who had the event at any time."""
    return np.isin(outcome.patient, outcome.patient[outcome.status == CASE])


def control_fraction_for(outcome: Outcome, prevalence: float) -> float:
    """The chance that a control was sampled, relative to a case's, if this share of the population are cases."""
    of_cases = rows_of_cases(outcome)
    cases, controls = (len(np.unique(outcome.patient[rows])) for rows in (of_cases, ~of_cases))
    return controls / cases * prevalence / (1 - prevalence)


def with_controls_weighted(outcome: Outcome, control_fraction: float) -> Outcome:
    """Each control stands for 1 / fraction patients (Horvitz and Thompson 1952)."""
    return replace(outcome, weight=np.where(rows_of_cases(outcome), 1.0, 1 / control_fraction), independent=False)
