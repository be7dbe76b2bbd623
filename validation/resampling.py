"""Resamples as counts per patient (the Poisson bootstrap; Hanley and MacGibbon 2006).

A count depends only on the seed, the resample's number and the patient. So every model, horizon and subgroup
sees the same resamples, and the limits of any difference come from subtracting replicates.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Flags, Floats, Ints, kernel
from .outcome import Window

DEFAULT_SEED = 2024
LARGE_COHORT = 200_000
THINNED_ROWS = 100_000
FEWEST_THINNED_ROWS = 4_000

_POISSON_CDF = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(12)])
_POISSON = np.searchsorted(_POISSON_CDF, (np.arange(1 << 16) + 0.5) / (1 << 16)).astype(np.uint8)


@dataclass(frozen=True)
class Resampling:
    """`cohort_rows` is the size of the whole cohort when only part of it, such as a subgroup, is evaluated."""

    resamples: int = 1000
    seed: int = DEFAULT_SEED
    cohort_rows: int = 0

    def blocks(self, rows: int) -> list[range]:
        """Resample numbers in blocks that are wide enough for vector instructions and small enough for the cache."""
        width = int(np.clip((1 << 20) // max(rows, 1) // 32 * 32, 32, 128))
        return [range(start, min(start + width, self.resamples)) for start in range(0, self.resamples, width)]

    def plan(self, window: Window) -> "Plan":
        """Choose the rows to resample: all, or in a large cohort a sample that favours patients with the event."""
        cohort = max(self.cohort_rows, len(window))
        budget = max(THINNED_ROWS * len(window) / cohort, FEWEST_THINNED_ROWS)
        if cohort <= LARGE_COHORT or len(window) <= budget:
            return Plan(window, self.seed, None, None)
        affected = np.isin(window.patient, window.patient[window.case])
        share = np.where(affected, budget / 2 / max(affected.sum(), 1), budget / 2 / max((~affected).sum(), 1))
        share = np.minimum(share, 1.0)
        kept = np.random.default_rng(self.seed).random(window.patient.max() + 1)[window.patient] < share
        thinned = window.take(kept)
        return Plan(replace(thinned, weight=thinned.weight / share[kept]), self.seed, kept, np.sqrt(share[kept]))


@dataclass(frozen=True)
class Plan:
    """The rows to resample. Where a share f of patients was kept, each stands for 1/f patients and its count
    varies sqrt(f) times as much, which gives the sampling variance of the full cohort (m out of n)."""

    window: Window
    seed: int
    kept: Flags | None
    spread: Floats | None

    def counts(self, numbers: range) -> Floats:
        """Row weights for these resamples, one per column."""
        counts = poisson_counts(self.window.patient, self.seed, numbers)
        if self.spread is not None:
            counts *= self.spread[:, None]
            counts += 1 - self.spread[:, None]
        if (self.window.weight != 1).any():
            counts *= self.window.weight[:, None]
        return counts


def poisson_counts(patient: Ints, seed: int, numbers: range) -> Floats:
    """How often each row's patient is drawn in each of the numbered resamples."""
    streams = np.random.SeedSequence(seed).generate_state(1, np.uint64) + np.array(numbers, dtype=np.uint64)
    return _hashed_counts(patient, streams, _POISSON)


@kernel
def _mix(bits: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _hashed_counts(patient: Ints, streams: np.ndarray, table: np.ndarray) -> Floats:
    counts = np.empty((len(patient), len(streams)))
    starts = streams.copy()
    for lane in range(len(streams)):
        starts[lane] = _mix(streams[lane])
    for row in range(len(patient)):
        step = np.uint64(patient[row]) * np.uint64(0x9E3779B97F4A7C15)
        for lane in range(len(streams)):
            counts[row, lane] = table[_mix(starts[lane] + step) >> np.uint64(48)]
    return counts
