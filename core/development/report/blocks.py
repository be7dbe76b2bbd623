"""The sections on the data, the selection, the comparison and the finished model."""

import math
from collections import defaultdict
from collections.abc import Iterator

from ....models.training.budget import BUDGETS
from ....models.training.recipe import KEEPS_ROWS
from ...metrics import METRICS
from ...privacy import Count
from ...report.document import Block, Facts, FlowDiagram, Paragraph, Table
from ...report.parts.significance import chi_square_text, p_text
from ...report.parts.wording import (
    NOT_APPLICABLE,
    counted,
    listed,
    meanings,
    number,
    percent,
    plain,
    shown,
    with_limits,
    within,
)
from ...results import Results
from ..record import DevelopmentRecord, Split
from .figures import box_figure, heat_figure, label_of, mean_score, path_figure, rank_figures, score_name
from .methods import step_in_words

USUAL_EVENTS_PER_VARIABLE = 10
NOTABLE_GAP = 0.01
_SETTINGS = {"tried_power": "columns tried, as a power of their number", "rate": "learning rate", "leaf": "leaf size"}


def _labels(results: Results, names: list[str], most: int = 12) -> str:
    return listed([results.label(name) for name in names], most)


def data_blocks(results: Results, record: DevelopmentRecord) -> Iterator[Block]:
    def size(name: str, split: Split) -> str:
        rows = f" in {split.rows} rows" * (split.rows != split.patients)
        return f"{name}\n{split.patients} patients{rows}, {split.events} with the event"

    def per(events: Count, parameters: int) -> str:
        return f"{events.low / parameters:,.1f}"

    events = record.training.events
    few = events.low < USUAL_EVENTS_PER_VARIABLE * record.parameters
    yield Paragraph(
        text=f"The model was developed on {record.training.patients} patients and judged on {record.test.patients} "
        f"others. There were {per(events, record.parameters)} events for each candidate parameter"
        + (", below the usual minimum of 10, so the choice of variables may be unstable." if few else "."),
        style="answer",
    )
    excluded = [f"{reason}: {count}" for reason, count in record.exclusions]
    endings = [size("Training", record.training), size("Test", record.test)]
    analysed = record.training.rows + record.test.rows
    stages = [(f"Rows supplied\n{record.supplied}", excluded), *([(f"Analysed\n{analysed}", [])] if excluded else [])]
    yield FlowDiagram(stages=stages, endings=endings)
    yield Facts(
        items=[
            ("Candidate variables", f"{len(record.candidates)} ({counted(record.parameters, 'parameter')})"),
            ("Events per candidate parameter", per(events, record.parameters)),
            ("Variables in the model", f"{len(record.inputs)} ({counted(record.model_parameters, 'parameter')})"),
            ("Events per model parameter", per(events, record.model_parameters)),
        ]
    )
    reasons: dict[str, list[str]] = defaultdict(list)
    for name, reason in record.left_out.items():
        reasons[reason].append(name)
    rows = [
        [reason, _labels(results, names, 60)] for reason, names in {"Candidates": record.candidates, **reasons}.items()
    ]
    note = f"Training rows left out for too many gaps: {record.sparse_rows}." * bool(record.sparse_rows.high)
    caption = "Candidate variables, and why other columns were left out"
    yield Table(caption=caption, columns=["Role", "Columns"], rows=rows, widths=[1, 3], prose=[1], note=note)


def selection_blocks(results: Results, record: DevelopmentRecord) -> Iterator[Block]:
    recipe, budget, rows = record.recipe, BUDGETS[record.budget], []
    if not any(record.selected.values()):
        return
    best = {name: max(map(mean_score, row.values())) for name, row in record.fold_scores.items()}
    leader = max(best, key=best.__getitem__)
    gap = best[leader] - best[record.selection]
    notable = leader in recipe.checks and gap >= NOTABLE_GAP
    cost = f" The check '{leader}' scored {gap:.3f} higher in cross-validation." * notable
    yield Paragraph(
        text=f"Of {len(record.candidates)} candidates, {len(record.inputs)} went into the model: "
        f"{_labels(results, record.inputs)}.{cost}",
        style="answer",
    )
    for name, chain in (recipe.selections | recipe.checks).items():
        role = " (check)" if name in recipe.checks else " (chosen)" * (name == record.selection)
        rows.append([f"{name[:1].upper()}{name[1:]}{role}: best cross-validated {score_name(record)} {best[name]:.3f}"])
        for step, found in zip(chain, record.selected[name], strict=True):
            kept = "None passed; the strongest was kept: " * found.none_passed + _labels(results, found.kept)
            words = step_in_words(step, record, budget.within_folds if name in recipe.checks else budget)
            rows.append([words, f"{found.offered} to {len(found.kept)}", kept])
    columns = ["Step", "Variables", "Kept"]
    yield Table(caption="Selection on all training rows", columns=columns, rows=rows, widths=[3, 1, 4], prose=[2])
    for name in recipe.selections:
        yield from (path_figure(results, record, name, found.path) for found in record.selected[name] if found.path)
    for name, steps in record.selected.items():
        for found in steps:
            if found.ranks and len(found.ranks.variables) > 1:
                figures = rank_figures(results, record, name, found.ranks, len(found.kept))
                yield from figures[name in recipe.checks :]


def comparison_blocks(results: Results, record: DevelopmentRecord) -> Iterator[Block]:
    scores, winner = record.fold_scores[record.selection], record.learner
    ahead = [label_of(record, name) for name in scores if mean_score(scores[name]) > mean_score(scores[winner]) + 1e-9]
    passed_over = f" {listed(ahead)} scored higher, but cannot be saved without patient rows." * bool(ahead)
    yield Paragraph(
        text=f"{label_of(record, winner)} was chosen, with a cross-validated {score_name(record)} of "
        f"{mean_score(scores[winner]):.3f}.{passed_over} The test rows played no part in the choice.",
        style="answer",
    )
    if len(record.fold_scores) > 1:
        yield heat_figure(record)
    yield box_figure(record)
    metrics = [metric for metric in ("auc", "c_harrell", "brier", "oe_ratio") if metric in record.rivals[winner]]
    rows = [
        [
            label_of(record, name) + ("\nchosen" if name == winner else "\nneeds patient rows" * (name in KEEPS_ROWS)),
            f"{mean_score(scores[name]):.3f}",
            *(shown(metric, record.rivals.get(name, {}).get(metric), gap="\n") for metric in metrics),
            with_limits(record.rivals.get(name, {}).get("auc_difference"), "fine", signed=True, gap="\n"),
        ]
        for name in scores
    ]
    columns = ["Learner", f"Folds: {score_name(record)}", *(f"Test: {METRICS[metric].label}" for metric in metrics)]
    yield Table(
        caption="Every learner on the chosen variables (95% limits)",
        columns=[*columns, "Test: AUC minus the chosen"],
        rows=rows,
        widths=[1.2, 0.8, *[1.1] * len(metrics), 1.3],
        note=f"On its own training rows the chosen model's AUC was {shown('auc', record.apparent)}; training minus "
        f"test, a sign of overfitting, was {with_limits(record.optimism, 'fine', signed=True)}. " + meanings(metrics),
    )
    if len(scores) > 2:
        names = [label_of(record, name) for name in scores]
        cells = [[p_text(p if math.isfinite(p) else None) for p in row] for row in record.nemenyi]
        yield Table(
            caption="Do the learners differ across folds? Nemenyi p-values",
            columns=["Learner", *names[:-1]],
            rows=[[names[n], *cells[n][:n], *[NOT_APPLICABLE] * (len(names) - 1 - n)] for n in range(1, len(names))],
            note=f"Friedman's test: {chi_square_text(record.friedman)}.",
        )
    if record.runner_up and record.wilcoxon:
        yield Paragraph(
            text=f"{label_of(record, winner)} against the runner-up, {label_of(record, record.runner_up)}, over the "
            f"folds (Wilcoxon's signed-rank test): {chi_square_text(record.wilcoxon)}. Folds share training rows, so "
            "p-values across them describe and do not prove."
        )


def model_blocks(results: Results, record: DevelopmentRecord) -> Iterator[Block]:
    tiers = f" Higher risk groups begin at {listed([percent(cut) for cut in record.cutoffs])}." * bool(record.cutoffs)
    yield Paragraph(
        text=f"The model gives the risk of the event{within(results, results.horizons[0])} from "
        f"{counted(len(record.inputs), 'input')}.{tiers}",
        style="answer",
    )
    folds, counts = len(record.fold_scores[record.selection][record.learner]), record.fold_variables[record.selection]
    columns, rows = ["Input", "Chosen in folds"], [[results.label(n), f"{counts[n]} of {folds}"] for n in record.inputs]
    if record.coefficients:
        columns += ["Coefficient", "Odds ratio" if results.kind == "binary" else "Hazard ratio"]
        rows = [
            [
                results.label(name) + (f": {level}" if level else ""),
                f"{counts[name]} of {folds}",
                plain(value),
                number(math.exp(min(value, 50)), "fine"),
            ]
            for name, level, value in record.coefficients
        ]
    note = "Ratios are per unit, or against the first level. They follow selection, so they carry no limits."
    yield Table(caption="Inputs", columns=columns, rows=rows, note=note * bool(record.coefficients))
    rows = [
        [
            label_of(record, name),
            "; ".join(f"{_SETTINGS.get(k, k.replace('_', ' '))} {plain(v)}" for k, v in own.items()),
        ]
        for name, own in record.settings.items()
        if own
    ]
    if rows:
        yield Table(
            caption="Settings of the learners", columns=["Learner", "Settings"], rows=rows, widths=[1, 4], prose=[1]
        )
    held = (
        "It holds patient rows: guard it as you would the cohort."
        if record.holds_patient_data
        else "It holds no patient's row."
    )
    formula = " The file formula.yaml gives the equation in full; it has no imputer and no outlier rule."
    yield Paragraph(
        text="The model file saved with this report is the whole model, with its preprocessing and summaries of the "
        f"training rows. {held} Give inputs in the cohort's own units and levels; leave a missing or doubtful one "
        f"empty, and the model fills it in.{formula * bool(record.coefficients)}"
    )


def companion_blocks(results: Results, record: DevelopmentRecord) -> Iterator[Block]:
    if record.companions:
        yield Paragraph(
            text="Each threshold of severity has a model of its own, from the first record of each patient. Its full "
            "report lies in the folder named here, and in the list of runs.",
            style="answer",
        )
        rows = [
            [c.outcome, c.learner, shown("auc", c.auc), shown("oe_ratio", c.oe_ratio), c.folder]
            for c in record.companions
        ]
        columns = ["Outcome", "Chosen learner", "Test AUC", "Test O/E ratio", "Folder"]
        yield Table(caption="Admission models (95% limits)", columns=columns, rows=rows)
