"""The figures of selection and comparison."""

import numpy as np

from ....models.training.learners.catalogue import learner_label
from ....models.training.sample import mean_over_folds
from ....models.training.selection.traces import PathTrace, RankTrace
from ...report.document import Axis, Chart, Figure, Series
from ...results import Results
from ..record import DevelopmentRecord

NAMED_PATHS, MOST_PATHS = 5, 40


def score_name(record: DevelopmentRecord) -> str:
    return "AUC" if record.metric == "auc" else "Harrell's C"


def label_of(record: DevelopmentRecord, learner: str) -> str:
    return learner_label(learner, record.metric == "auc")


def mean_score(scores: list[float]) -> float:
    return float(mean_over_folds(np.array(scores)))


def path_figure(results: Results, record: DevelopmentRecord, name: str, trace: PathTrace) -> Figure:
    x: list[float | None] = np.log10(trace.strengths).round(4).tolist()
    axis = Axis(label="Strength of the penalty (log10)", rules=[float(np.log10(trace.chosen))])
    at_choice = np.abs(trace.coefficients)[:, trace.strengths.index(trace.chosen)]
    leading = np.lexsort((-np.abs(trace.coefficients).max(axis=1), -at_choice))[:MOST_PATHS]
    lines = [
        Series(
            label=results.label(trace.columns[column]) if place < NAMED_PATHS else None,
            x=x,
            y=[*trace.coefficients[column]],
            colour=place if place < NAMED_PATHS else None,
        )
        for place, column in enumerate(leading)
    ]
    scores, errors = np.array(trace.scores), np.array(trace.errors)
    curve = Series(x=x, y=scores.tolist(), lower=(scores - errors).tolist(), upper=(scores + errors).tolist())
    measure = score_name(record) if trace.measure == "ranking" else "Gain in log-likelihood per row"
    return Figure(
        charts=[
            Chart(title=f"Path: {name}", x=axis, y=Axis(label="Standardised coefficient"), series=lines),
            Chart(title="Cross-validation of the penalty", x=axis, y=Axis(label=measure), series=[curve]),
        ],
        caption="The vertical line marks the chosen penalty, and the band one standard error.",
    )


def rank_figures(results: Results, record: DevelopmentRecord, name: str, trace: RankTrace, kept: int) -> list[Figure]:
    rows, points = np.arange(len(trace.variables)), []
    for place, (ranker, (mean, lower, upper)) in enumerate(trace.ranks.items()):
        y = (rows + 0.7 * ((place + 0.5) / len(trace.ranks) - 0.5)).tolist()
        label = label_of(record, ranker)
        points.append(Series(kind="points", label=label, x=[*mean], y=y, lower=[*lower], upper=[*upper], colour=place))
    colours = {ranker: place for place, ranker in enumerate(trace.ranks)}
    curves = [
        Series(
            label=label_of(record, learner),
            x=[*map(float, rows)],
            y=[*curve],
            colour=colours.get(learner, len(colours)),
        )
        for learner, curve in trace.curves.items()
    ]
    variables = Axis(names=[results.label(variable) for variable in trace.variables])
    ticks = [str(row + 1) if row % (1 + len(rows) // 15) == 0 else "" for row in rows]
    counts = Axis(label="Variables in the model", names=ticks, rules=[kept - 1])
    stability = Chart(title=f"Rank stability: {name}", x=Axis(label="Rank (1 is first)"), y=variables, series=points)
    top = Chart(
        title=f"Top-k curves, as variables are added: {name}", x=counts, y=Axis(label=score_name(record)), series=curves
    )
    return [
        Figure(charts=[stability], caption=f"Mean rank, and its central 95% over {trace.bootstraps} bootstraps."),
        Figure(
            charts=[top],
            caption="The vertical line marks the elbow. The order was learned on these same rows, so the curves guide "
            "the choice and overstate performance.",
        ),
    ]


def heat_figure(record: DevelopmentRecord) -> Figure:
    chart = Chart(
        title=f"Cross-validated {score_name(record)}, by selection and learner",
        x=Axis(names=[label_of(record, learner) for learner in record.recipe.learners]),
        y=Axis(names=[name + " (check)" * (name in record.recipe.checks) for name in record.fold_scores]),
        heat=[[round(mean_score(scores), 4) for scores in row.values()] for row in record.fold_scores.values()],
    )
    return Figure(charts=[chart], caption="Means over the folds. A check is shown for comparison and cannot win.")


def box_figure(record: DevelopmentRecord) -> Figure:
    """A box for each learner, drawn as lines, with each fold as a point."""
    series = []
    for row, scores in enumerate(record.fold_scores[record.selection].values()):
        if known := [score for score in scores if np.isfinite(score)]:
            least, low, middle, high, most = np.quantile(known, [0, 0.25, 0.5, 0.75, 1]).tolist()
            top, bottom = row - 0.28, row + 0.28
            x = [least, low, low, middle, middle, middle, high, high, most, high, high, low, low]
            y = [row, row, top, top, bottom, top, top, row, row, row, bottom, bottom, row]
            series += [Series(x=[*x], y=[*y]), Series(kind="points", x=[*known], y=[row] * len(known), colour=1)]
    chart = Chart(
        title=f"{score_name(record)} in each fold: {record.selection}",
        x=Axis(label=score_name(record)),
        y=Axis(names=[label_of(record, learner) for learner in record.recipe.learners]),
        series=series,
    )
    return Figure(charts=[chart], caption="Boxes span the quartiles, with the median inside. Each point is a fold.")
