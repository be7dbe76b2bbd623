"""The statistics alone, beside the fastest of R and Python. R runs when `Rscript` is on the path."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import survival_cohort
from harness import Peer, Row, measured, timed

import cohortlens
from cohortlens.validation.evaluation import Evaluation, Prediction, evaluate
from cohortlens.validation.measures.auc import Auc
from cohortlens.validation.measures.calibration import CalibrationSlope
from cohortlens.validation.measures.concordance import Concordance
from cohortlens.validation.measures.decisions import Classification, DecisionCurve
from cohortlens.validation.measures.overall import Brier, ObservedOverExpected
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.resampling import Resampling

HORIZONS, RESAMPLES = (1, 3, 5), 1000
Timings = dict[str, tuple[float, float]]


def from_r(kind: str, cohort: pd.DataFrame) -> Timings:
    if not (rscript := shutil.which("Rscript")):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        cohort[["years", "death", "died_5y", "risk"]].to_csv(path := Path(folder, "cohort.csv"), index=False)
        command = [rscript, Path(__file__).with_name("peers.R"), kind, path]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {name: (float(value), float(seconds)) for name, seconds, value in map(str.split, lines)}


def from_python(cohort: pd.DataFrame) -> Timings:
    from lifelines import CoxPHFitter
    from lifelines.utils import concordance_index
    from sksurv.metrics import brier_score, cumulative_dynamic_auc
    from sksurv.nonparametric import kaplan_meier_estimator
    from sksurv.util import Surv

    years, death, risk = cohort.years.to_numpy(), cohort.death.to_numpy(bool), cohort.risk.to_numpy()
    outcome = Surv.from_arrays(death, years)
    cut = [
        pd.DataFrame({"t": np.minimum(years, h), "e": death & (years <= h), "x": np.log(-np.log1p(-risk))})
        for h in HORIZONS
    ]

    def ratio() -> float:
        times, survival = kaplan_meier_estimator(death, years)
        return (1 - survival[times <= HORIZONS[-1]][-1]) / risk.mean()

    work: dict[str, Callable[[], float]] = {
        "c_harrell": lambda: [concordance_index(rows.t, -risk, rows.e) for rows in cut][-1],
        "auc": lambda: cumulative_dynamic_auc(outcome, outcome, risk, HORIZONS)[0][-1],
        "brier": lambda: brier_score(outcome, outcome, np.tile(1 - risk[:, None], 3), HORIZONS)[1][-1],
        "oe_ratio": ratio,
        "calibration_slope": lambda: [CoxPHFitter().fit(rows, "t", "e").params_.iloc[0] for rows in cut][-1],
    }
    return {name: timed(compute) for name, compute in work.items()}


def resampling(rows: int) -> Row:
    cohort = survival_cohort(rows)
    # Weights, even of one, make every limit come from resampling.
    outcome = Outcome.of(cohort.death, cohort.years, weight=np.ones(rows))
    measures = [Concordance, Auc, Brier, ObservedOverExpected, CalibrationSlope]
    predictions = [Prediction("m", cohort.risk.to_numpy())]

    def ours() -> Evaluation:
        return [
            evaluate(outcome, h, predictions, measures=measures, resampling=Resampling(RESAMPLES)) for h in HORIZONS
        ][-1]

    found, cost = measured(ours, 2)
    python, r = from_python(cohort), from_r("survival", cohort)
    for name, (value, _) in [*python.items(), *r.items()]:
        assert abs(found.get(name, "m").value - value) < 1e-4, name
    best = sum(min(peers[name][1] for peers in (python, r) if peers) for name in python)
    work = f"1,000 resamples of C, AUC, Brier, O/E and slope at 3 horizons, {rows:,} rows"
    return Row(work, cost, Peer("best of R and Python" if r else "best of Python", best * RESAMPLES, True, 50))


def delong() -> Iterator[Row]:
    from sklearn.metrics import roc_auc_score

    cohort = survival_cohort(4_000_000)
    events, risk = cohort.died_5y.to_numpy(), cohort.risk.to_numpy()
    ours, cost = measured(lambda: cohortlens.auc(events, risk), 3)
    theirs, peer = timed(lambda: roc_auc_score(events, risk), 2)
    assert abs(ours.value - theirs) < 1e-9
    yield Row("AUC with DeLong limits, 4,000,000 rows", cost, Peer("scikit-learn, no limits", peer, target=10))
    for lower, peer in from_r("binary", cohort).values():
        assert abs(ours.lower - lower) < 1e-7
        yield Row("AUC with DeLong limits, 4,000,000 rows", cost, Peer("pROC", peer))


def decision_curve() -> Row:
    from dcurves import dca

    cohort, grid = survival_cohort(100_000), np.arange(1, 51) / 100
    outcome, predictions = Outcome.of(cohort.death, cohort.years), [Prediction("m", cohort.risk.to_numpy())]
    ours, cost = measured(
        lambda: evaluate(
            outcome, 5, predictions, curve_thresholds=grid, measures=[DecisionCurve], resampling=Resampling(0)
        ),
        2,
    )
    frame = cohort[["years", "death", "risk"]]
    theirs, peer = timed(lambda: dca(frame, "death", ["risk"], grid, time=5, time_to_outcome_col="years"))
    benefits = theirs[theirs.model == "risk"].net_benefit.to_numpy()
    assert np.allclose([ours.get("decision_curve", "m", at).value for at in grid], benefits, atol=1e-6)
    return Row("Decision curve with censoring, 50 thresholds, 100,000 rows", cost, Peer("dcurves", peer))


def subgroup_rates() -> Row:
    from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate

    cohort, few = survival_cohort(10_000), 10

    def ours() -> list[Evaluation]:
        return [
            evaluate(
                Outcome.of(g.died_5y),
                None,
                [Prediction("m", g.risk.to_numpy())],
                thresholds=[0.3],
                measures=[Classification],
            )
            for _, g in cohort.groupby("region", observed=True)
        ]

    rates = {"sensitivity": true_positive_rate, "false alarms": false_positive_rate, "flagged": selection_rate}
    columns = {
        "y_true": cohort.died_5y,
        "y_pred": 1 * (cohort.risk >= 0.3),
        "sensitive_features": cohort.region.astype(str),
    }
    found, cost = measured(ours, 2)
    theirs, peer = timed(
        lambda: MetricFrame(metrics=rates, **columns, n_boot=few, ci_quantiles=[0.025, 0.975], random_state=0)
    )
    assert np.allclose([group.get("sensitivity", "m", 0.3).value for group in found], theirs.by_group.sensitivity)
    return Row(
        "Rates in 5 subgroups, 1,000 resamples, 10,000 rows",
        cost,
        Peer("fairlearn", peer * RESAMPLES / (few + 1), True),
    )


def rows() -> Iterator[Row]:
    yield from map(resampling, (10_000, 100_000))
    yield from delong()
    yield decision_curve()
    yield subgroup_rates()
