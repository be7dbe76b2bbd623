"""Pools the published results of several sites, whether they share one cohort or each sent a results file."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ...validation.comparison.meta_analysis import Pooled, pool
from ...validation.estimate import Estimate, not_estimable
from ...validation.scales import LOG, LOGIT, NATURAL
from ..results import Address

POOLED = "pooled"
SCALES = {
    "auc": LOGIT,
    "c_harrell": LOGIT,
    "c_uno": LOGIT,
    "oe_ratio": LOG,
    "calibration_intercept": NATURAL,
    "calibration_slope": NATURAL,
    "brier": LOGIT,
    "net_benefit": NATURAL,
}
_ABSENT = not_estimable("The site did not report it.")

# One site's values at one horizon, by metric and threshold.
SiteValues = Mapping[tuple[str, float | str | None], Estimate]


@dataclass(frozen=True)
class PooledMeasure:
    metric: str
    at: float | str | None
    by_site: list[Estimate]
    pooled: Pooled


@dataclass(frozen=True)
class SitePool:
    """Every list is in the order of `names`."""

    horizon: float | None
    names: list[str]
    patients: list[Estimate]
    events: list[Estimate]
    measures: list[PooledMeasure]

    def measure(self, metric: str) -> PooledMeasure | None:
        return next((measure for measure in self.measures if measure.metric == metric), None)

    def values(self, model: str) -> dict[Address, Estimate]:
        """Each pooled measure, and under its name plus `_new_site` its prediction interval."""
        return {
            Address(measure.metric + suffix, model, self.horizon, POOLED, measure.at): estimate
            for measure in self.measures
            for suffix, estimate in (("", measure.pooled.mean), ("_new_site", measure.pooled.new_site))
        }


def pool_sites(sites: Mapping[str, SiteValues], horizon: float | None) -> SitePool:
    """Only what the sites publish goes in, so a suppressed value cannot be worked back from the pooled one."""
    reported = Counter(key for values in sites.values() for key in values)
    measures = []
    for metric, scale in SCALES.items():
        for key in (key for key, count in reported.items() if key[0] == metric and count > 1):
            by_site = [values.get(key, _ABSENT) for values in sites.values()]
            usable = [_corrected_ratio(values) for values in sites.values()] if metric == "oe_ratio" else by_site
            measures.append(PooledMeasure(*key, by_site, pool(usable, scale)))
    patients, events = ([values.get((name, None), _ABSENT) for values in sites.values()] for name in ("n", "events"))
    return SitePool(horizon, list(sites), patients, events, measures)


def _corrected_ratio(values: SiteValues) -> Estimate:
    """A site without events counts as having half of one. Leaving it out would raise the pooled O/E."""
    ratio, rows, risk = (values.get((metric, None), _ABSENT) for metric in ("oe_ratio", "n", "expected_risk"))
    if ratio.value != 0 or not rows.value or not risk.value:
        return ratio
    corrected = 0.5 / (rows.value * risk.value)
    return Estimate(corrected, standard_error=corrected * math.sqrt(2))
