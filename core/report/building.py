"""Builds each section from the results, in order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from ...data.discovery import discover
from ..results import Results
from .answers.sentences import summary_sentences
from .document import Block, Document, Section
from .letterhead import read_letterhead
from .parts.wording import model_name
from .standards.abstract import abstract_section
from .standards.checklist import checklist_section
from .standards.probast import probast_section


@dataclass(frozen=True)
class SectionPlan:
    """A section whose `build` yields nothing stays out of the report. `methods` adds paragraphs, by their
    headings, to the Methods section."""

    id: str
    order: int
    title: str
    tripod: tuple[str, ...]
    build: Callable[[Results], Iterable[Block]]
    methods: Callable[[Results], dict[str, str]] = lambda _: {}


def section_plans() -> list[SectionPlan]:
    return sorted(discover(f"{__package__}.sections", "SECTION", nested=True), key=lambda plan: plan.order)


def build_sections(results: Results) -> list[Section]:
    built = ((plan, list(plan.build(results))) for plan in section_plans())
    return [
        Section(id=plan.id, title=plan.title, tripod=list(plan.tripod), blocks=blocks)
        for plan, blocks in built
        if blocks
    ]


def build_document(results: Results) -> Document:
    sections = [*build_sections(results), abstract_section(results)]
    sections += [checklist_section(sections, results.study.answers), probast_section(results)]
    return Document(
        title=results.study.title or f"Validation of {model_name(results)} on {results.cohort_name}",
        date=date.today().isoformat(),
        summary=summary_sentences(results),
        sections=sections,
        letterhead=read_letterhead(),
    )
