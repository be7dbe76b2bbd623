"""Do the 95% limits hold the truth 95% of the time? Prints the tables of docs/coverage.md.

    python benchmarks/interval_coverage.py [--share 0.1] [--only 2]

Each simulated cohort has three groups. A and B are alike, and together are the cohort whose measures are judged.
The model serves C worse. The truth comes from numerical integration, not from the code under test.
"""

import argparse
import math
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

from cohortlens.core.metrics import METRICS
from cohortlens.data.imputation.multiple import impute_many
from cohortlens.validation.arrays import Floats
from cohortlens.validation.comparison.fairness import RULE_MEASURES, find_disparities
from cohortlens.validation.contrasts import gap
from cohortlens.validation.estimate import Estimate, Key
from cohortlens.validation.evaluation import Evaluation, Prediction, evaluate
from cohortlens.validation.measures.auc import Auc
from cohortlens.validation.measures.calibration import CalibrationSlope
from cohortlens.validation.measures.concordance import Concordance
from cohortlens.validation.measures.decisions import Classification, NetBenefit
from cohortlens.validation.measures.overall import Brier, ObservedOverExpected
from cohortlens.validation.outcome import Kind, Outcome
from cohortlens.validation.pooling import pool_evaluations
from cohortlens.validation.resampling import Resampling

SEED = 20240
PATIENTS_PER_GROUP, PATIENTS_PER_LARGE_GROUP = 500, 10_000
NATIONAL_ROWS = 5_000_000
RESAMPLES = 199
IMPUTATIONS = 5
CORRELATION = 0.8
COMPETING_SHARE = 0.25
BAND = (0.93, 0.98)
BATCH = 25

WHOLE = ("auc", "c_harrell", "c_uno", "brier", "oe_ratio", "calibration_slope", "net_benefit")
GAPS = ("auc", "oe_ratio", "calibration_slope", "net_benefit", "flag_rate", "sensitivity", "specificity")
RULE = "page one's finding that a group is served worse"
_OF_WHOLE = (Auc, Concordance, Brier, ObservedOverExpected, CalibrationSlope, NetBenefit)
_OF_GROUPS = (Auc, ObservedOverExpected, CalibrationSlope, Classification, *RULE_MEASURES)


@dataclass(frozen=True)
class Group:
    """For a standard normal x, the true risk is link(level + spread x) and the model's is link(x + shift)."""

    level: float
    spread: float
    shift: float

    def risks(self, x: Floats, kind: Kind) -> tuple[Floats, Floats]:
        link = expit if kind == "binary" else lambda eta: -np.expm1(-np.exp(eta))
        return link(self.level + self.spread * x), link(x + self.shift)


@dataclass(frozen=True)
class Scenario:
    """`lost` is the share of rows censored before the horizon, which is at time 1. `large` groups are resampled as
    groups of a national cohort are, m out of n."""

    kind: Kind
    lost: float
    repeated: bool
    cohorts: int
    large: bool = False
    imputed: bool = False
    few_events: bool = False

    @property
    def alike(self) -> Group:
        return Group(-1.0 - 2.8 * self.few_events, 0.8, -1.3 - 2.8 * self.few_events)

    @property
    def worse(self) -> Group:
        return Group(self.alike.level + 0.2, 0.55, self.alike.shift - 0.2)

    @property
    def threshold(self) -> float:
        return 0.03 if self.few_events else 0.3

    def risks(self, x: Floats, group: Floats) -> Floats:
        """The true risks and the model's."""
        return np.where(group == 2, self.worse.risks(x, self.kind), self.alike.risks(x, self.kind))

    def __str__(self) -> str:
        lost = "" if self.kind == "binary" else f", {self.lost:.0%} censored"
        traits = {"repeated rows": self.repeated, "m out of n": self.large}
        traits |= {"imputed": self.imputed, "few events": self.few_events}
        return ", ".join([f"{self.kind.capitalize()}{lost}", *(name for name, has in traits.items() if has)])


SCENARIOS = (
    Scenario("survival", 0.10, False, 3000),
    Scenario("survival", 0.65, False, 3000),
    Scenario("survival", 0.10, True, 2000),
    Scenario("survival", 0.65, True, 2000),
    Scenario("competing", 0.65, False, 3000),
    Scenario("binary", 0.0, False, 2000),
    Scenario("survival", 0.65, True, 1000, large=True),
    Scenario("survival", 0.10, False, 1000, imputed=True),
    Scenario("survival", 0.10, False, 2000, few_events=True),
)


def _normal_grid(points: int) -> Floats:
    return ndtri((np.arange(points) + 0.5) / points)


@cache
def censoring_rate(scenario: Scenario) -> float:
    """The exponential rate that censors the scenario's share of groups A and B before the horizon."""
    risk = scenario.alike.risks(_normal_grid(2000), scenario.kind)[0]
    hazard, competing = -np.log1p(-risk), COMPETING_SHARE * (scenario.kind == "competing")

    def lost(rate: float) -> float:
        by_any_event = rate / (rate + hazard) * -np.expm1(-rate - hazard)
        spared_by_competing = (1 - risk) * competing * (-math.expm1(-rate) / rate - math.exp(-rate))
        return float((by_any_event - spared_by_competing).mean())

    return cast(float, brentq(lambda rate: lost(rate) - scenario.lost, 1e-6, 20)) if scenario.lost else 0.0


def _concordance(risk: Floats, rate: float) -> float:
    """For risks in rising order. Harrell's C depends on the censoring rate; Uno's is that at a rate of 0."""
    hazard = -np.log1p(-risk)
    either = hazard[:, None] + hazard + 2 * rate
    first = hazard[:, None] / either * -np.expm1(-either)
    return float((np.tril(first, -1).sum() + np.trace(first) / 2) / first.sum())


@cache
def truth(group: Group, scenario: Scenario) -> dict[str, float]:
    risk, predicted = group.risks(_normal_grid(200_000), scenario.kind)
    spared, flagged = 1 - risk, predicted >= scenario.threshold
    coarse = group.risks(_normal_grid(1500), scenario.kind)[0]
    return {
        "auc": (risk * (np.cumsum(spared) - spared / 2)).sum() / risk.sum() / spared.sum(),
        "c_harrell": _concordance(coarse, censoring_rate(scenario)),
        "c_uno": _concordance(coarse, 0.0),
        "brier": (risk * (1 - predicted) ** 2 + spared * predicted**2).mean(),
        "oe_ratio": risk.mean() / predicted.mean(),
        "calibration_slope": group.spread,
        "net_benefit": (flagged * (risk - spared * scenario.threshold / (1 - scenario.threshold))).mean(),
        "flag_rate": flagged.mean(),
        "sensitivity": risk[flagged].sum() / risk.sum(),
        "specificity": spared[~flagged].sum() / spared.sum(),
    }


def simulate(scenario: Scenario, random: np.random.Generator) -> tuple[Outcome, Floats, Floats]:
    """The outcome, x and the group.

    A patient's repeated rows (one to three) share a censoring time and have correlated risks and event times.
    """
    patients = 3 * (PATIENTS_PER_LARGE_GROUP if scenario.large else PATIENTS_PER_GROUP)
    patient = np.repeat(np.arange(patients), random.integers(1, 4, patients) if scenario.repeated else 1)
    shared, own = random.normal(size=(2, patients))[:, patient], random.normal(size=(2, len(patient)))
    x, luck = math.sqrt(CORRELATION) * shared + math.sqrt(1 - CORRELATION) * own
    group, chance = patient % 3, ndtr(luck)
    risk = scenario.risks(x, group)[0]
    clusters = patient if scenario.repeated else None
    if scenario.kind == "binary":
        return Outcome.of(chance < risk, patient=clusters), x, group
    time, status = np.log1p(-chance) / np.log1p(-np.minimum(risk, 1 - 1e-15)), np.ones(len(patient), int)
    if scenario.kind == "competing":
        competing = (time > 1) & (random.random(len(time)) < COMPETING_SHARE)
        time, status = np.where(competing, random.random(len(time)), time), status + competing
    censored = random.exponential(1 / censoring_rate(scenario), patients)[patient]
    outcome = Outcome.of(status * (time <= censored), np.minimum(time, censored), patient=clusters)
    return outcome, x, group


def _imputed(x: Floats, outcome: Outcome, group: Floats, random: np.random.Generator) -> list[Floats]:
    """x is the sum of two inputs. The first is missing for about 40%, more often where the second is high."""
    first = (x + random.normal(size=len(x))) / 2
    inputs = pd.DataFrame({"first": first, "second": x - first})
    inputs.loc[random.random(len(x)) < expit(inputs["second"] - 0.45), "first"] = np.nan
    members = group == np.array([[1], [2]])
    groups = np.vstack([members, members & (outcome.status == 1)], dtype=np.float32)
    drawn = impute_many(inputs, IMPUTATIONS, outcome=outcome, further=groups, seed=int(random.integers(2**31)))
    return [(drawn.fill(inputs["first"], number) + inputs["second"]).to_numpy() for number in range(IMPUTATIONS)]


def _holds(estimate: Estimate, value: float) -> bool:
    """Absent limits count as a miss."""
    return estimate.lower is not None and estimate.upper is not None and estimate.lower <= value <= estimate.upper


def one_cohort(scenario: Scenario, number: int) -> dict[tuple[str, str], bool]:
    """Whether each interval held the truth, by table and metric."""
    random = np.random.default_rng([SEED, SCENARIOS.index(scenario), number])
    outcome, x, group = simulate(scenario, random)
    completed = _imputed(x, outcome, group, random) if scenario.imputed else [x]
    horizon = None if scenario.kind == "binary" else 1.0
    resampling = Resampling(RESAMPLES, SEED + number * RESAMPLES, NATIONAL_ROWS if scenario.large else 0)

    def judge(rows: Floats, measures: tuple) -> Evaluation:
        found = []
        for place, own in enumerate(completed):
            predictions = [Prediction("model", scenario.risks(own[rows], group[rows])[1])]
            share = replace(resampling, resamples=math.ceil(RESAMPLES / len(completed)), seed=resampling.seed + place)
            settings = {"thresholds": [scenario.threshold], "resampling": share, "measures": measures}
            found.append(evaluate(outcome.take(rows), horizon, predictions, **settings))
        return pool_evaluations(found)

    whole, (a, b, c) = judge(group < 2, _OF_WHOLE), (judge(group == place, _OF_GROUPS) for place in range(3))
    keys = {key.metric: key for key in (*whole.estimates, *a.estimates) if key != Key(key.metric)}
    alike, worse = truth(scenario.alike, scenario), truth(scenario.worse, scenario)
    held = {("whole", name): _holds(whole.estimates[keys[name]], alike[name]) for name in WHOLE if name in keys}
    held |= {("gap", name): _holds(gap(c, a, keys[name]), worse[name] - alike[name]) for name in GAPS}
    held["no gap", RULE] = not find_disparities([{"A": a, "B": b}], "model", scenario.threshold).alarm
    return held | {("no gap", name): _holds(gap(b, a, keys[name]), 0.0) for name in GAPS}


def _batch(task: tuple[Scenario, range]) -> list[dict[tuple[str, str], bool]]:
    return [one_cohort(task[0], number) for number in task[1]]


def coverage(scenario: Scenario, cohorts: int, pool: ProcessPoolExecutor) -> dict[tuple[str, str], float]:
    tasks = [(scenario, range(start, min(start + BATCH, cohorts))) for start in range(0, cohorts, BATCH)]
    held = defaultdict(list)
    for batch in pool.map(_batch, tasks):
        for cohort in batch:
            for name, holds in cohort.items():
                held[name].append(holds)
    return {name: float(np.mean(values)) for name, values in held.items()}


def _cell(share: float | None, table: str) -> str:
    if share is None:
        return "–"
    text = f"{1 - share if table == 'no gap' else share:.1%}"
    return text if BAND[0] <= round(share, 3) <= BAND[1] else f"**{text}**"


def markdown(found: dict[Scenario, dict[tuple[str, str], float]], cohorts: dict[Scenario, int]) -> str:
    """One table. Figures outside the band are in bold."""
    rows = [["", *map(str, found)], ["---", *["---:"] * len(found)], ["Cohorts", *(f"{n:,}" for n in cohorts.values())]]
    for table, prefix, names in (("whole", "", WHOLE), ("gap", "Gap: ", GAPS), ("no gap", "False alarms: ", GAPS)):
        for name in names:
            rows.append([prefix + METRICS[name].label, *(_cell(f.get((table, name)), table) for f in found.values())])
    rows.append([f"False alarms: {RULE}", *(_cell(f["no gap", RULE], "no gap") for f in found.values())])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Coverage of the 95% limits in simulated cohorts.")
    parser.add_argument("--share", type=float, default=1.0, help="Simulate only this share of the cohorts.")
    parser.add_argument("--only", type=int, action="append", help="Run only this scenario, counted from 1.")
    given = parser.parse_args()
    chosen = [scenario for place, scenario in enumerate(SCENARIOS, 1) if not given.only or place in given.only]
    cohorts = {scenario: max(round(scenario.cohorts * given.share), 1) for scenario in chosen}
    with ProcessPoolExecutor() as pool:
        found = {scenario: coverage(scenario, count, pool) for scenario, count in cohorts.items()}
    print(markdown(found, cohorts))
    sys.exit(not all(BAND[0] <= round(share, 3) <= BAND[1] for shares in found.values() for share in shares.values()))


if __name__ == "__main__":
    main()
