"""A report that only explains a model on a cohort, and so needs no outcome."""

import json
from collections.abc import Sequence
from datetime import date

from pydantic_core import to_jsonable_python

from ...data.cohort import Cohort
from ...data.columns import match_names
from ...data.durations import Duration
from ...data.errors import InputError, nearest
from ...models.model import Model
from ..privacy import Privacy
from ..report.document import Document, Facts, Paragraph, Section
from ..report.letterhead import read_letterhead
from .blocks import dependence_blocks, group_blocks, leading_sentence, method_text, overall_blocks, timing_sentence
from .sample import explain_sample
from .summary import MOST_DEPENDENCES, ExplanationSummary, summarise


def explain_cohort(
    model: Model, cohort: Cohort, horizon: str | None, subgroups: Sequence[str], privacy: Privacy, seed: int
) -> ExplanationSummary:
    """The horizon defaults to the model's last time, and a bare number is in the model's unit."""
    columns = match_names(subgroups, cohort.kinds)
    if absent := [name for name in subgroups if name not in columns]:
        raise InputError(f"The cohort has no column '{absent[0]}'. {nearest(absent[0], cohort.kinds)}")
    if horizon and not model.times:
        raise InputError(f"'{model.name}' gives one prediction, which names no time. Leave --horizon out.")
    horizons = [Duration.parse(horizon, model.times[0].unit)] if horizon else []
    explained = explain_sample(model, model.read_inputs(cohort), horizons, seed)
    summary = summarise(
        explained, {name.replace("_", " "): cohort.column(columns[name]) for name in subgroups}, privacy
    )
    if summary is None:
        raise InputError(f"Fewer than {privacy.min_cell} rows have a prediction, too few for a report. Give more rows.")
    return summary


def explanation_document(summary: ExplanationSummary, model: Model, cohort: Cohort) -> Document:
    facts = Facts(items=[("Model", summary.model), ("Cohort", cohort.name), ("Rows explained", f"{summary.rows:,}")])
    hashes = Facts(items=[("Data", cohort.digest[:16]), ("Model", model.digest[:16])])
    method = Paragraph(
        text=f"{model.method} {method_text(summary)} Rows without a prediction were left out.", style="method"
    )
    blocks = [*overall_blocks(summary), *dependence_blocks(summary, MOST_DEPENDENCES), *group_blocks(summary)]
    return Document(
        title=f"What drives {summary.model} in {cohort.name}",
        letterhead=read_letterhead(),
        kind="Model explanation",
        date=date.today().isoformat(),
        summary=f"{leading_sentence(summary)} {timing_sentence(summary)}".strip(),
        sections=[Section(id="explanations", title="Summary", blocks=[facts, *blocks, method, hashes])],
    )


def summary_json(summary: ExplanationSummary) -> bytes:
    return json.dumps({"format": 1, "explanations": to_jsonable_python(summary)}, ensure_ascii=False).encode()
