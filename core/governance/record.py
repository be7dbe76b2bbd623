"""The decision record: the page that a committee files beside the report it signed."""

import hashlib
from datetime import date

from ...data.errors import InputError
from ..report.document import Block, Document, Facts, Paragraph, Section, Table
from ..store import audit
from ..store.decisions import Decision
from ..store.runs import HEAD_LABEL, find_run, run_evidence
from .inventory import find_standing


def signature(decision: Decision) -> str:
    how = "" if decision.signed_in else " (name typed, without sign-in)"
    return f"{decision.reviewer}{how}, {decision.time:%d %b %Y %H:%M}"


def decision_blocks(decision: Decision) -> list[Block]:
    review = f" To be reviewed by {decision.review_date:%d %b %Y}." if decision.review_date else ""
    terms = {"Intended use": decision.intended_use, "Reasons": decision.reasons, "Conditions": decision.conditions}
    rows = [
        ["" if place else heading, line]
        for heading, text in (terms | {"Signed": signature(decision)}).items()
        for place, line in enumerate(filter(str.strip, text.splitlines()))
    ]
    return [
        Paragraph(text=f"{decision.ruling.capitalize()}.{review}", style="answer"),
        Table(columns=["Item", "As recorded"], rows=rows, widths=[1, 5], prose=[1]),
    ]


def decision_record(identifier: str) -> bytes:
    """The run's latest decision as a PDF. Its hash is logged, so it can be verified like a report."""
    from ..report.render.pdf import render_pdf

    run = find_run(identifier)
    standing, evidence = find_standing(run.model), run_evidence(run.id)
    if (decision := next((found for found in standing.decisions if found.run == run.id), None)) is None:
        raise InputError(f"Run {run.id[:8]} has no decision yet. Record one first.")
    about = [("Model", standing.title), ("Cohort", run.cohort_name), ("Run", f"{run.id[:8]}, by {run.author}")]
    hashes = {"Data": decision.data_hash, "Model": decision.model_hash, "Study": decision.study_hash}
    hashes |= {"Report (PDF)": decision.report_hash, HEAD_LABEL: audit.head()[1]}
    blocks: list[Block] = [Facts(items=about)]
    if decision is not standing.decisions[0]:
        blocks.append(Paragraph(text=f"A later decision has replaced this one: the model is now {standing.status}."))
    blocks += [
        *decision_blocks(decision),
        Paragraph(text="The evidence", style="heading"),
        Paragraph(text=evidence.in_words()),
        Table(columns=["Bound to", "SHA-256"], rows=[[*pair] for pair in hashes.items()], widths=[1, 5], prose=[1]),
    ]
    document = Document(
        title=f"Decision on {standing.listing.name}",
        kind="Decision record",
        date=date.today().isoformat(),
        summary=f"{decision.ruling.capitalize()} by {decision.reviewer}.",
        sections=[Section(id="decision", title="Decision", blocks=blocks)],
    )
    pdf = render_pdf(document)
    audit.record("export", f"decision record of run {run.id}", record=hashlib.sha256(pdf).hexdigest())
    return pdf
