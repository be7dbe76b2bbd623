"""The data checks, what was done to the file, and what is missing from it, as a report may show them."""

from dataclasses import dataclass, field, replace

import numpy as np

from ....data.checks.check import Finding, Status
from ....data.checks.missingness import gaps_per_row, incomplete_by_group
from ....data.checks.structure import MOST_GROUPS
from ...intake.preparation import Preparation
from ...privacy import Count, Privacy
from ...results import Results
from ...run import Run
from ..analysis import Analysis

MOST_NOTES, MOST_BARS = 40, 15


@dataclass(frozen=True)
class CheckStatus:
    code: str
    title: str
    status: Status


@dataclass(frozen=True)
class Missingness:
    """Shares of eligible rows, for the columns in use; a share that rests on a small count is left out.

    `by_row` counts the rows that lack none, one, two and more of those columns."""

    by_column: dict[str, float] = field(default_factory=dict)
    by_row: list[Count] = field(default_factory=list)
    by_group: list[tuple[str, str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Quality:
    checks: list[CheckStatus]
    notes: list[str]
    missingness: Missingness


def used_columns(preparation: Preparation) -> list[str]:
    study, inputs = preparation.study, [name for candidate in preparation.candidates for name in candidate.model.inputs]
    return [
        name for name in dict.fromkeys([study.event, study.time, *inputs]) if name and name in preparation.cohort.kinds
    ]


def missingness(preparation: Preparation, privacy: Privacy) -> Missingness:
    cohort = preparation.cohort
    counts = {name: int(cohort.column(name).isna().sum()) for name in used_columns(preparation)}
    names = sorted((name for name in counts if counts[name]), key=lambda name: -counts[name])
    shown = [name for name in names if not privacy.is_small(counts[name], cohort.rows - counts[name])][:MOST_BARS]
    if not shown:
        return Missingness()
    gaps, by_group = gaps_per_row(cohort, names), []
    # Beside a small count that is hidden elsewhere, exact figures here would give it back by subtraction.
    blurred = privacy.is_small(*counts.values(), *(step.rows for step in preparation.exclusions))
    step = privacy.min_cell if blurred else 1

    def share(count: int, size: int) -> float:
        return float(f"{min(round(count / step) * step / size, 1):.{2 if blurred else 3}g}")

    for grouping in (name for name in preparation.study.groupings() if name in cohort.kinds):
        levels, sizes, lacking = incomplete_by_group(cohort, grouping, gaps)
        # One hidden group could be had from the others by subtraction, so the whole grouping goes.
        ungrouped = int((gaps > 0).sum() - lacking.sum())
        if len(levels) <= MOST_GROUPS and not privacy.is_small(*lacking, *(sizes - lacking), ungrouped):
            by_group += [(grouping, *pair) for pair in zip(levels, map(share, lacking, sizes), strict=True)]
    by_row = privacy.parts(np.bincount(np.minimum(gaps, 3), minlength=4).tolist())
    by_row = [
        Count(count.low // step * step, (count.high // step + 1) * step - 1) if count.low >= step else count
        for count in by_row
    ]
    return Missingness({name: share(counts[name], cohort.rows) for name in shown}, by_row, by_group[:MOST_BARS])


def _notes(run: Run) -> list[str]:
    """Those on the whole file, on mappings and on the columns in use come first."""
    used = {None, *used_columns(run.preparation), *run.study.groupings(), *run.study.date_columns()}
    notes = sorted(run.preparation.cohort.notes, key=lambda note: note.kind != "mapping" and note.column not in used)
    texts = [str(replace(note, count=None) if run.privacy.is_small(note.count or 0) else note) for note in notes]
    rest = [f"{len(texts) - MOST_NOTES:,} more are listed by 'cohortlens check'."] if len(texts) > MOST_NOTES else []
    return texts[:MOST_NOTES] + rest


def _publishable(run: Run, finding: Finding) -> Finding:
    """Without a count that is small, leaves a small one, or is of an outcome whose counts the flow hides."""
    count, privacy = finding.count or 0, run.privacy
    hidden = privacy.is_small(count, run.preparation.cohort.rows - count, len(run.outcome) - count)
    if finding.column in (run.study.event, run.study.time) and finding.column:
        hidden |= any(privacy.is_small(*np.bincount(run.outcome.state_at(horizon))) for horizon in run.horizons)
    return replace(finding, count=None if hidden else finding.count, remedies=())


def _quality(run: Run, results: Results) -> Quality:
    results.findings = [_publishable(run, finding) for finding in run.preparation.findings]
    if overridden := sum(finding.override is not None for finding in results.findings):
        which = "A check that stops the run was" if overridden == 1 else f"{overridden} checks that stop the run were"
        results.caveats.append(f"{which} overridden; see Data checks for the reason.")
    for name, text in run.cohort.labels.items():
        results.labels.setdefault(name, text)
    checks = [CheckStatus(check.code, check.title, check.status) for check in run.preparation.checks]
    return Quality(checks, _notes(run), missingness(run.preparation, run.privacy))


ANALYSIS = Analysis("quality", 10, "Recording the checks", _quality)
