"""A one-page card for the clinicians who will see the model's output (after Sendak et al. 2020)."""

from ..results import Results
from ..store.inventory import listings, model_key
from .answers.headline import runs_backwards
from .answers.questions import answers
from .answers.sentences import based_on
from .document import Block, Bullets, Document, Facts, Paragraph, Section, Table
from .parts.wording import event_name, listed, model_name, shown, within
from .sections.summary import flagging_rule, hashes, per_thousand


def model_facts(results: Results, report: Document) -> Document:
    model, horizon = results.models[0], results.horizons[0]
    output = "estimates the risk of" if horizon in model.risk_at else "ranks patients, without giving a risk, for"
    listing = next((listing for listing in listings() if listing.key == model_key(results)), None)
    stated = (listing and listing.intended_use) or model.intended_use
    use = stated or results.study.answers.get("3b") or "Not stated. Ask the model's owner before using it."
    at, _ = flagging_rule(results)
    rates = [
        (label, shown(metric, estimate).partition(" (")[0])
        for metric, label in (("ppv", "of the flagged have the event"), ("sensitivity", "of events are flagged"))
        if (estimate := results.get(metric, model.name, horizon, at=at)) and estimate.value is not None
    ]
    warnings = [
        *["On our patients it runs backwards: higher values went with fewer events."] * runs_backwards(results),
        *results.caveats,
        "A patient who is not flagged can still have the event. The model does not replace your judgement.",
        f"It was tested on {results.cohort_name}, and may not hold for other patients, places or years.",
        "Nothing here shows that acting on it improves care.",
    ]
    found = answers(results)
    blocks: list[Block] = [
        Paragraph(
            text=f"This model {output} the event ({event_name(results)}){within(results, horizon)}.", style="answer"
        ),
        Paragraph(text="Intended use", style="heading"),
        Paragraph(text=use),
        Paragraph(text="What it is based on", style="heading"),
        Paragraph(text=f"{based_on(results, 20)} {model.citation or ''}".strip()),
        Paragraph(text="How it did on our patients", style="heading"),
        Paragraph(text=report.summary),
        Table(
            columns=["Question", "Answer"],
            rows=[[a.question, a.answer] for a in found],
            verdicts=[a.verdict for a in found],
            widths=[1, 2],
            prose=[1],
        ),
        *per_thousand(results),
    ]
    if rates:
        blocks.append(Paragraph(text=f"That is, {listed([f'{rate} {words}' for words, rate in rates])}."))
    blocks += [Paragraph(text="Warnings", style="heading"), Bullets(items=warnings), Facts(items=hashes(results))]
    card = Section(id="facts", title="Model facts", blocks=blocks)
    return report.model_copy(update={"kind": "Model facts", "title": model_name(results), "sections": [card]})
