"""The sites' results, pooled by random effects."""

from collections import defaultdict
from dataclasses import dataclass

from ....validation.estimate import Estimate
from ...comparisons.sites import SitePool, pool_sites
from ...results import Results
from ...run import MISSING_LEVEL, Run
from ..analysis import Analysis


@dataclass(frozen=True)
class Sites:
    pools: list[SitePool]


def _sites(run: Run, results: Results) -> Sites | None:
    if run.study.site is None:
        return None
    names = {group.name: group.level for group in run.groups(run.study.site) if group.level != MISSING_LEVEL}
    pools = []
    for horizon in run.horizons:
        sites: dict[str, dict[tuple[str, float | str | None], Estimate]] = defaultdict(dict)
        for address, estimate in results.values.items():
            if address.horizon == horizon and address.group in names:
                sites[names[address.group]][address.metric, address.at] = estimate
        pools.append(pool_sites(sites, horizon))
        results.values |= pools[-1].values(run.candidates[0].name)
    return Sites(pools)


ANALYSIS = Analysis("sites", 42, "Pooling the sites", _sites)
