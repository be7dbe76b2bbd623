"""Does the model work at every site, and what can a new one expect?"""

from collections.abc import Iterator

from ....analyses.groups.sites import Sites
from ....results import Results
from ...building import SectionPlan
from ...document import Block, Paragraph
from ...parts.site_blocks import SITE_METHODS, pooled_answer, site_blocks
from ...parts.wording import at_horizon, measure_label


def _sites(results: Results) -> Iterator[Block]:
    if (sites := results.detail(Sites)) is None:
        return
    yield Paragraph(text=pooled_answer(sites.pools[0], at_horizon(results, results.horizons[0])), style="answer")
    for pool in sites.pools:
        if pool.names:
            yield from site_blocks(pool, at_horizon(results, pool.horizon), measure_label(results, "n"))


def _methods(results: Results) -> dict[str, str]:
    return {"Sites": f"{SITE_METHODS} Patients with no site were not pooled."} if results.detail(Sites) else {}


SECTION = SectionPlan("sites", 72, "Sites", ("12d", "23b"), _sites, _methods)
