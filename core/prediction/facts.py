"""What a model is, for someone about to use it."""

from collections.abc import Iterator

from ...data.variables import Variable
from ...models.model import Model
from ..intake.candidates import offered_times
from ..report.document import Table
from .labels import label_with_unit, range_in_words


def model_facts(model: Model) -> Iterator[tuple[str, str]]:
    """Labelled facts, leaving out those that its file does not give."""
    if (about := model.description) is None:
        return
    development = about.development
    patients = development and development.patients and f"{development.patients:,} patients"
    events = development and development.events and f"{development.events:,} events"
    times = "any time on its own scale, whose unit is not recorded" if model.lacks_time_unit else offered_times(model)
    facts = {
        "Predicts": about.outcome,
        "Risk by": times if model.gives_risk else "None: it only ranks patients",
        "Intended use": about.intended_use,
        "Developed on": ", ".join(
            str(part) for part in (patients, events, development and development.setting) if part
        ),
        "Source": about.citation,
        "Checked against": about.checked_against,
        "Worked examples": about.examples and f"{len(about.examples)}, all reproduced",
        "Patient data": model.holds_patient_data and "This file holds patients' values.",
    }
    yield from ((label, str(text)) for label, text in facts.items() if text)


def inputs_table(model: Model) -> Table:
    rows = [
        [label_with_unit(model, name), name, ", ".join(variable.levels) or range_in_words(variable), _rule(variable)]
        for name, variable in model.inputs.items()
    ]
    return Table(columns=["Input", "Column", "Values", "If missing"], rows=rows, prose=[1, 2, 3])


def _rule(variable: Variable) -> str:
    rules = {"exclude": "No prediction", "default": f"Taken as {variable.default}", "model": "The model copes"}
    return rules[variable.missing]
