"""Sites and their pooled result, for a validation report and for a report on pooled files."""

from collections.abc import Iterator

from ....validation.comparison.meta_analysis import Pooled
from ...comparisons.sites import PooledMeasure, SitePool
from ...metrics import METRICS
from ..document import Block, Table
from .charts import interval_series
from .group_charts import forest
from .wording import NOT_APPLICABLE, number, percent, reasons, shown, table_note

SITE_METHODS = (
    "Sites were pooled by random effects (REML), with Hartung-Knapp limits: the AUC, C and Brier score on the logit "
    "scale, O/E on the log scale, and the rest as they are. The 95% prediction interval, on k − 2 degrees of freedom "
    "for k sites, is the range of true performance to expect at a new site. A site without events was given half of "
    "one for O/E. A site was left out of a measure that it could not estimate or that was suppressed. With few sites, "
    "how much they differ is poorly known, and limits can be very wide or, if the sites happen to agree, too narrow."
)
_DRAWN = ("auc", "oe_ratio", "calibration_slope")


def pooled_answer(pool: SitePool, when: str) -> str:
    sentences, before = [], ""
    for metric, name in (("auc", "the AUC"), ("oe_ratio", "observed over expected risk")):
        if (measure := pool.measure(metric)) and (pooled := measure.pooled).mean.value is not None:
            sites = f"{pooled.sites}" + ("" if pooled.sites == len(pool.names) else f" of {len(pool.names)}")
            lower, upper, style = pooled.new_site.lower, pooled.new_site.upper, METRICS[metric].style
            opening = name.capitalize() if sentences and sites == before else f"Over {sites} sites{when}, {name}"
            sentence, before = f"{opening} averages {shown(metric, pooled.mean)}", sites
            if lower is not None and upper is not None:
                sentence += f"; a new site can expect {number(lower, style)} to {number(upper, style)}"
            sentences.append(f"{sentence}.")
    return " ".join(sentences) or "Fewer than two sites have results that can be pooled."


def site_blocks(pool: SitePool, when: str, counted: str = "Patients") -> Iterator[Block]:
    drawn = [measure for metric in _DRAWN if (measure := pool.measure(metric))]
    blank = [None] * len(pool.names)
    columns = {
        measure.metric: [
            interval_series([*measure.by_site, None, None]),
            interval_series([*blank, measure.pooled.mean, measure.pooled.new_site], colour=1),
        ]
        for measure in drawn
    }
    caption = f"Each site{when} and their average, with 95% limits, and the range to expect at a new site."
    yield from forest([*pool.names, "Pooled", "A new site"], columns, caption)
    if pool.measures:
        yield Table(
            caption=f"Pooled results{when}",
            columns=["Measure", "Sites", "Average (95% limits)", "Range at a new site", "I²"],
            rows=[[_label(measure), *_pooled_cells(measure.metric, measure.pooled)] for measure in pool.measures],
            widths=[1.8, 0.5, 1.6, 1.3, 0.5],
            note="I² is the share of the differences between sites that is more than chance. "
            + reasons([e for measure in pool.measures for e in (measure.pooled.mean, measure.pooled.new_site)]),
        )
    listed = [*drawn, *filter(None, [pool.measure("net_benefit")])]
    yield Table(
        caption=f"Results by site{when}",
        columns=["Site", counted, "Events", *map(_label, listed)],
        rows=[
            [name, shown("n", pool.patients[place]), shown("events", pool.events[place])]
            + [shown(measure.metric, measure.by_site[place], gap="\n") for measure in listed]
            for place, name in enumerate(pool.names)
        ],
        widths=[1.3, 0.8, 0.8, *[1.1] * len(listed)],
        note=table_note([m.metric for m in listed], [estimate for m in listed for estimate in m.by_site]),
    )


def _label(measure: PooledMeasure) -> str:
    return METRICS[measure.metric].label + (f" at {percent(measure.at)}" if isinstance(measure.at, float) else "")


def _pooled_cells(metric: str, pooled: Pooled) -> list[str]:
    ends = [
        number(end, METRICS[metric].style) for end in (pooled.new_site.lower, pooled.new_site.upper) if end is not None
    ]
    share = NOT_APPLICABLE if pooled.i_squared is None else f"{pooled.i_squared:.0%}"
    return [str(pooled.sites), shown(metric, pooled.mean), " to ".join(ends) or NOT_APPLICABLE, share]
