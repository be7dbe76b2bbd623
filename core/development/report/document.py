"""A development report: the validation of the test rows, with the sections on how the model was made."""

from dataclasses import replace
from functools import cached_property

from ....data.cohort import Cohort
from ....data.specifications import to_yaml
from ....models.loading import write_model
from ....models.model import Model
from ...report.building import build_document
from ...report.document import Block, Document, Facts, Paragraph, Section, Table
from ...report.report import Report
from ...report.sections.methods import method_blocks
from ...report.standards.checklist import checklist_section
from ...results import Address, Results
from ...store.database import scratch
from ..claims.definition import ClaimsDefinition
from ..plan import Plan
from ..record import DevelopmentRecord
from . import blocks
from .methods import methods

_OWN_SECTIONS = (
    ("development", "Development data", ("9a", "10", "12a", "20a", "21"), blocks.data_blocks),
    ("selection", "Choice of variables", ("9a", "12b", "12c"), blocks.selection_blocks),
    ("learners", "Choice of learner", ("12c", "13", "23a"), blocks.comparison_blocks),
    ("model", "The model", ("15", "22", "27a", "27b"), blocks.model_blocks),
    ("admission", "Admission models", (), blocks.companion_blocks),
)
_FROM_EXTERNAL = ("summary", "baseline", "tiers")
_OF_OTHER_REPORTS = ("report.pdf", "results.json", "study.yaml", "formula.yaml")


class DevelopmentReport(Report):
    """`results` are those of the test rows. `companions` are admission models, by the folder that each is saved in."""

    def __init__(
        self, results: Results, cohort: Cohort, plan: Plan, model: Model, formula: Model | None, external: Report | None
    ) -> None:
        super().__init__(results, cohort)
        self.plan, self.model, self.formula, self.external = plan, model, formula, external
        self.comparator: Model | None = None
        self.companions: dict[str, DevelopmentReport] = {}

    @property
    def record(self) -> DevelopmentRecord:
        return self.results.details["development"]

    @property
    def filed(self) -> Results:
        """Each value under its split. The comparator's go under a key of their own, leaving one model in `values`."""

        def under(split: str, group: str | None) -> str:
            return f"split={split}" + (f",{group}" if group else "")

        splits = {"test": self.results} | ({"external": self.external.results} if self.external else {})
        found = {a._replace(group=under(s, a.group)): e for s, own in splits.items() for a, e in own.values.items()}
        curves = [replace(c, group=under(s, c.group)) for s, own in splits.items() for c in own.curves]

        def is_own(address: Address) -> bool:
            return address.model in (None, self.results.models[0].name)

        others = replace(self.results, values={a: e for a, e in found.items() if not is_own(a)}).value_rows()
        details = self.results.details | {"comparator_values": others}
        return replace(
            self.results, values={a: e for a, e in found.items() if is_own(a)}, curves=curves, details=details
        )

    @cached_property
    def document(self) -> Document:
        base, results = build_document(self.results), self.results
        built = ((key, title, items, list(build(results, self.record))) for key, title, items, build in _OWN_SECTIONS)
        own = [Section(id=key, title=title, tripod=[*items], blocks=made) for key, title, items, made in built if made]
        first, *rest = (self._adapted(section) for section in base.sections)
        sections = [first, *self._external_sections(), *own, *rest]
        place = next(place for place, section in enumerate(sections) if section.id == "checklist")
        sections[place] = checklist_section(sections[:place], results.study.answers, development=True)
        title = self.plan.title or f"Development of {self.model.name} on {self.cohort.name}"
        return base.model_copy(update={"title": title, "kind": "Model development report", "sections": sections})

    def _adapted(self, section: Section) -> Section:
        """Methods and the abstract also tell of the development."""
        if section.id == "methods":
            return section.model_copy(update={"blocks": [*method_blocks(methods(self.results)), *section.blocks]})
        if section.id in ("cohort", "baseline", "quality"):
            return section.model_copy(update={"title": f"{section.title} (test rows)"})
        if section.id != "abstract" or not isinstance(table := section.blocks[0], Table):
            return section
        record = self.record
        made = (
            f"It was developed on {record.training.patients} patients, chosen by cross-validation among "
            f"{len(record.recipe.learners)} learners, and judged on {record.test.patients} held-out patients."
        )
        rows = [
            [part, f"{text} {made}" if part == "Methods" else text.replace("To evaluate", "To develop and evaluate", 1)]
            for part, text in table.rows
        ]
        return section.model_copy(update={"blocks": [table.model_copy(update={"rows": rows})]})

    def _external_sections(self) -> list[Section]:
        if self.external is None:
            return []
        first, *others = (section for section in self.external.document.sections if section.id in _FROM_EXTERNAL)
        made: list[Block] = [block for block in first.blocks[:-1] if not (isinstance(block, Facts) and block.large)]
        made = [block for block in made if not (isinstance(block, Paragraph) and block.style == "heading")]
        for section in others:
            made += [Paragraph(text=section.title, style="heading"), *section.blocks]
        made.append(Paragraph(text="The full validation is a run of its own, saved in the folder 'external'."))
        return [Section(id="external", title="External validation", tripod=["16", "20c", "23a"], blocks=made)]

    @cached_property
    def files(self) -> dict[str, bytes]:
        files = super().files | {"study.yaml": to_yaml(self.plan).encode()}
        with scratch() as place:
            for stem, model in (("model", self.model), ("formula", self.formula), ("comparator", self.comparator)):
                if model:
                    path = write_model(model, place, stem)
                    files[path.name] = path.read_bytes()
        if claims := self.plan.claims:
            kept = claims.model_dump(include=set(ClaimsDefinition.model_fields))
            files["claims.yaml"] = to_yaml(ClaimsDefinition(**kept)).encode()
        others: dict[str, Report] = {**self.companions, **({"external": self.external} if self.external else {})}
        for folder, report in others.items():
            wanted = (name for name in report.files if name in _OF_OTHER_REPORTS or name.startswith("model."))
            files |= {f"{folder}/{name}": report.files[name] for name in wanted}
        return files
