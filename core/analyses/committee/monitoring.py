"""The model under review in each period, and this extract as one point for later extracts to be compared with."""

from dataclasses import replace

import numpy as np

from ....data.columns import numbers_of
from ....validation.arrays import Flags, Floats, Ints
from ....validation.estimate import Estimate, Key, not_estimable, wilson
from ....validation.evaluation import MEASURES
from ...governance.case_mix import Profile, coded, summarise
from ...governance.periods import Periods, split_by_period
from ...governance.trends import (
    ENOUGH_EVENTS,
    ENOUGH_PATIENTS,
    OUTCOME_MEASURES,
    Monitoring,
    Point,
    alerts,
    with_shifts,
)
from ...intake.rows import patient_numbers
from ...privacy import SUPPRESSED, Count, Privacy
from ...results import Results
from ...run import Run
from ..analysis import Analysis
from ..measures.tiers import Tiers
from ..publishing import outcome_counts

IMMATURE = "No outcome is known yet."
_MEASURES = [measure for measure in MEASURES if set(measure.metrics) & set(OUTCOME_MEASURES)]


class _Watch:
    """Workload, missing inputs and case mix need no outcome, so they count every row of the cohort."""

    def __init__(self, run: Run) -> None:
        self.run, cohort = run, run.preparation.cohort
        self.inputs = run.candidates[0].model.read_inputs(cohort)
        self.lacking: Flags = self.inputs.isna().any(axis=1).to_numpy()
        weight = run.study.weight
        self.weights = np.nan_to_num(numbers_of(cohort.column(weight))) if weight else np.ones(cohort.rows)
        # A case-control sample's weights hang on the outcome, so only analysed rows have them.
        self.weights[run.preparation.analysed] = run.outcome.weight
        self.patients = (
            patient_numbers(cohort.column(run.study.id)) if run.study.id and not run.outcome.independent else None
        )

    def predictions(self) -> Floats:
        """Risks, or scores on the scale on which higher is worse."""
        run, horizon, analysed = self.run, self.run.horizons[0], self.run.preparation.analysed
        values, others = np.full(len(analysed), np.nan), ~analysed & ~self.lacking
        values[analysed] = run.predictions(horizon)[0].values
        if others.any():
            at = None if horizon is None else run.study.duration(horizon)
            values[others] = run.candidates[0].predict(self.inputs.loc[others].reset_index(drop=True), [at])[:, 0]
        return values

    def profiles(self, groups: list[Ints], privacy: Privacy) -> list[Profile]:
        profiles: list[Profile] = [{} for _ in groups]
        for name in self.inputs:
            values, levels = coded(self.inputs[name])
            for profile, rows in zip(profiles, groups, strict=True):
                profile[str(name)] = summarise(values[rows], levels, self.weights[rows], privacy)
        return profiles

    def shares(self, marked: Flags, groups: list[Ints]) -> list[Estimate]:
        """Wilson limits, on the number of patients where rows repeat. The groups and the rest add up to a total."""
        privacy, counts = self.run.privacy, [int(marked[rows].sum()) for rows in groups]
        unmarked = privacy.parts([len(rows) - count for rows, count in zip(groups, counts, strict=True)])
        shown = privacy.parts([*counts, int(marked.sum()) - sum(counts)])
        return [
            self._share(marked, rows, count, other) for rows, count, other in zip(groups, shown, unmarked, strict=False)
        ]

    def _share(self, marked: Flags, rows: Ints, count: Count, other: Count) -> Estimate:
        weights = self.weights[rows]
        if not weights.any():
            return not_estimable("No patient has a prediction.")
        size = weights.sum() ** 2 / (weights @ weights)
        size = size if self.patients is None else size * len(np.unique(self.patients[rows])) / len(rows)
        if other.exact is None or self.run.privacy.is_small(len(rows)):
            return SUPPRESSED
        if count.exact is None:
            most = wilson(min(count.high / len(rows), 1), size).upper
            return replace(SUPPRESSED, lower=0.0, upper=most)
        return wilson(float(weights @ marked[rows] / weights.sum()), size)


def _outcomes(run: Run, chosen: Flags) -> tuple[dict[str, Estimate], bool]:
    """The measures that need outcomes, on the analysed rows among those chosen, and whether they had enough events."""
    rows, horizon = np.flatnonzero(chosen[run.preparation.analysed]), run.horizons[0]
    if not len(rows):
        return dict.fromkeys(OUTCOME_MEASURES, not_estimable(IMMATURE)), False
    counts, found = (
        outcome_counts(run, horizon, rows),
        run.evaluate(horizon, rows, models=slice(1), measures=_MEASURES).estimates,
    )
    keys = [key for metric in OUTCOME_MEASURES if (key := Key(metric, run.candidates[0].name)) in found]
    small = run.privacy.is_small(*counts)
    return {key.metric: SUPPRESSED if small else found[key] for key in keys}, not small and min(counts) >= ENOUGH_EVENTS


def _flagging_from(run: Run, results: Results) -> float | None:
    """The leading threshold or, for a score, its top tier's cut-off on the scale that is analysed."""
    horizon, tiers = run.horizons[0], results.detail(Tiers)
    if run.predictions(horizon)[0].is_risk:
        return run.thresholds[0]
    # Where the tiers withhold the share flagged, it would give a small count away here too.
    rate = tiers and results.get("flag_rate", run.candidates[0].name, horizon, at=tiers.cutoffs[-1])
    return run.study.turned(tiers.cutoffs[-1]) if tiers and rate and rate != SUPPRESSED else None


def _points(watch: _Watch, groups: list[Ints], labels: list[str], flag_from: float | None) -> list[Point]:
    """Without the measures that need outcomes."""
    run, measures = watch.run, {"missing": watch.shares(watch.lacking, groups)}
    if flag_from is not None:
        values = watch.predictions()
        measures["flag_rate"] = watch.shares(values >= flag_from, [g[np.isfinite(values[g])] for g in groups])
    sizes = run.privacy.parts([*map(len, groups), len(watch.lacking) - sum(map(len, groups))])
    return [
        Point(
            label,
            str(size),
            {name: shares[place] if size.exact else SUPPRESSED for name, shares in measures.items()},
            [*measures, "shift"] if len(groups[place]) >= ENOUGH_PATIENTS else [],
        )
        for place, (label, size) in enumerate(zip(labels, sizes, strict=False))
    ]


def _with_outcomes(point: Point, measures: dict[str, Estimate], enough: bool, note: str = "") -> Point:
    return replace(
        point, measures=measures | point.measures, solid=[*point.solid, *(measures if enough else [])], note=note
    )


def _by_period(watch: _Watch, periods: Periods, flag_from: float | None) -> list[Point]:
    groups = [np.flatnonzero(periods.codes == code) for code in range(len(periods.labels))]
    points = []
    for code, point in enumerate(_points(watch, groups, periods.labels, flag_from)):
        matured = periods.matured[groups[code]]
        note = "" if matured.all() else "partly matured" if matured.any() else "not matured"
        points.append(_with_outcomes(point, *_outcomes(watch.run, periods.matured & (periods.codes == code)), note))
    return with_shifts(points, watch.profiles(groups, watch.run.privacy))


def _monitoring(run: Run, results: Results) -> Monitoring:
    watch, horizon, flag_from = _Watch(run), run.horizons[0], _flagging_from(run, results)
    everyone = [np.arange(run.preparation.cohort.rows)]
    periods = split_by_period(run, run.study.monitor_by) if run.study.monitor_by else None
    # A threshold that was taken from this extract's data would not be the next one's.
    is_fixed = run.study.thresholds or not run.predictions(horizon)[0].is_risk
    [whole] = _points(watch, everyone, [results.cohort_name], flag_from if is_fixed else None)
    if periods and periods.matured_by:
        whole = _with_outcomes(whole, *_outcomes(run, periods.matured), "partly matured")
        if horizon is None:
            results.caveats.append(
                "The latest patients' outcomes have not matured, so whole-cohort figures may count too few events; "
                "Monitoring leaves those outcomes out."
            )
    else:
        found = {m: estimate for m in OUTCOME_MEASURES if (estimate := results.get(m, run.candidates[0].name, horizon))}
        whole = _with_outcomes(whole, found, min(outcome_counts(run, horizon)) >= ENOUGH_EVENTS)
    monitoring = Monitoring(whole, watch.profiles(everyone, run.privacy)[0])
    if periods is None:
        return monitoring
    points = _by_period(watch, periods, flag_from)
    return replace(monitoring, periods=points, matured_by=periods.matured_by, compared=True, alerts=alerts(points))


ANALYSIS = Analysis("monitoring", 85, "Looking for change over time", _monitoring)
