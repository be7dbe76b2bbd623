"""Splits, folds and bootstraps that keep each patient's rows together."""

from dataclasses import replace

import numpy as np

from ...validation.arrays import Flags, Ints
from ...validation.outcome import Outcome

Fold = tuple[Ints, Ints]
"""The rows to learn from, and those held out."""


def seed_of(*parts: int) -> int:
    """A seed that depends on where a task stands in the work, and never on when it runs."""
    return int(np.random.SeedSequence([len(parts), *parts]).generate_state(1)[0] >> 1)


def _places(outcome: Outcome, seed: int) -> Ints:
    """Each row's patient's place in a random order that lists patients with the event first."""
    patient = np.unique(outcome.patient, return_inverse=True)[1]
    spared = np.bincount(patient, outcome.status == 1) == 0
    order = np.lexsort((np.random.default_rng(seed).random(len(spared)), spared))
    return np.argsort(order)[patient]


def share_of(outcome: Outcome, share: float, seed: int) -> Flags:
    """Flags a random share of the patients, the same among those with and without the event."""
    places = _places(outcome, seed)
    return np.floor((places + 1) * share + 1e-9) > np.floor(places * share + 1e-9)


def folds_of(outcome: Outcome, folds: int, seed: int, repeats: int = 1) -> list[Fold]:
    """Folds stratified by the event, one repeat after another. There are never more than patients with the event."""
    folds = max(min(folds, patients_with_event(outcome)), 2)
    dealt = [_places(outcome, seed_of(seed, repeat)) % folds for repeat in range(repeats)]
    return [(np.flatnonzero(deal != fold), np.flatnonzero(deal == fold)) for deal in dealt for fold in range(folds)]


def patients_with_event(outcome: Outcome) -> int:
    return len(np.unique(outcome.patient[outcome.status == 1]))


def bootstrap_of(outcome: Outcome, seed: int) -> tuple[Ints, Outcome]:
    """The rows of patients drawn with replacement, and their outcome weighted by how often each was drawn."""
    patient = np.unique(outcome.patient, return_inverse=True)[1]
    patients = patient.max() + 1
    counts = np.bincount(np.random.default_rng(seed).integers(patients, size=patients), minlength=patients)[patient]
    rows = np.flatnonzero(counts)
    return rows, replace(outcome, weight=outcome.weight * counts).take(rows)
