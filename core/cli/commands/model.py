"""`cohortlens model`: list, show and register models."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ....data.errors import InputError
from ..options.models import ModelTimeUnit
from ..output import print_table
from ..settings import option

if TYPE_CHECKING:
    from ....models.model import Model

Source = Annotated[str, typer.Argument(metavar="MODEL", help="A model file, or a library or registered name.")]
Texts = list[str] | None
Baseline = Annotated[Texts, option("--baseline", "TIME=S", "The chance of no event at a score of 0, like 5y=0.804.")]
Outcome = Annotated[str | None, option("--outcome", "TEXT", "The event that it predicts.")]
Use = Annotated[str | None, option("--intended-use", "TEXT", "For which patients, and what decision.")]
OutFile = Annotated[Path | None, option("--out", "FILE", "Also save it here, as .yaml or .clmodel.")]


def list_all() -> None:
    """List the library and the registered models."""
    from ....models.library import library_titles
    from ...store.models import list_models

    rows = [[name, title, "library"] for name, title in library_titles().items()]
    rows += [[f"{m.name}:{m.version}", m.title or "", f"registered {m.added:%Y-%m-%d}"] for m in list_models()]
    print_table(["Give to --model", "Title", "From"], rows, "")


def show(source: Source) -> None:
    """Say what a model predicts and which columns it needs."""
    from ...prediction.facts import inputs_table, model_facts
    from ...sources.models import open_model

    model = open_model(source)
    typer.echo("\n".join([model.title or model.name, *(f"{label}: {text}" for label, text in model_facts(model)), ""]))
    print_table((table := inputs_table(model)).columns, table.rows, "It has no inputs.")


def import_file(
    source: Source,
    name: Annotated[str | None, option("--name", "NAME", "What to register it as.")] = None,
    model_time_unit: ModelTimeUnit = None,
    baseline: Baseline = None,
    inputs: Annotated[Texts, option("--input", "NAME", "Its inputs in order, if the file has no names.")] = None,
    event_class: Annotated[str | None, option("--event-class", "CLASS", "The class that means the event.")] = None,
    outcome: Outcome = None,
    intended_use: Use = None,
    out: OutFile = None,
) -> None:
    """Check a model file and register it as the next version of its name."""
    from ...sources.models import completed, open_model

    model = open_model(source, input_names=inputs, event_class=event_class)
    _keep(completed(model, model_time_unit, baseline or [], name=name, outcome=outcome, intended_use=intended_use), out)


def from_table(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A text file: the table as it was printed.")],
    name: Annotated[str, option("--name", "NAME", "What to register it as.")],
    link: Annotated[str, option("--link", "LINK", "logistic, cox or fine_gray.")],
    patient: Annotated[list[str], option("--patient", "INPUT=VALUE", "A worked patient's values.")],
    answer: Annotated[str, option("--answer", "RISK", "That patient's printed risk, at the first baseline time.")],
    baseline: Baseline = None,
    centre: Annotated[float | None, option("--centre", "LP", "The mean linear predictor; 0 if not centred.")] = None,
    reference: Annotated[Texts, option("--reference", "INPUT=LEVEL", "A level that the table leaves out.")] = None,
    outcome: Outcome = None,
    intended_use: Use = None,
    out: OutFile = None,
) -> None:
    """Build a formula model from a table of coefficients, prove it on one patient and register it."""
    from ....models.formula.coefficient_table import read_table
    from ....models.formula.transcription import proved, table_inputs, transcribed_model

    try:
        rows = read_table(table.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"'{table.name}' is not UTF-8 text. Save it as UTF-8.") from None
    for row in rows:
        typer.echo(f"{row.coefficient:12.6g}  {row.term}")
    references: dict[str, list[str]] = {}
    for key, level in _pairs(reference or [], "--reference"):
        references.setdefault(key, []).append(level)
    about = {"outcome": outcome, "intended_use": intended_use}
    inputs = table_inputs(rows, references)
    model = transcribed_model(name, link, rows, inputs, baseline=baseline or [], centre=centre, **about)
    first_time = re.split("[=:]", baseline[0])[0] if baseline else None
    _keep(proved(model, dict(_pairs(patient, "--patient")), answer, first_time), out)


def _pairs(texts: list[str], name: str) -> list[tuple[str, str]]:
    if not all("=" in text for text in texts):
        raise InputError(f"{name} takes an input and its value. Write it like {name} sex=F.")
    return [(key.strip(), value.strip()) for key, _, value in (text.partition("=") for text in texts)]


def _keep(model: "Model", out: Path | None) -> None:
    from ....models.loading import in_format_of
    from ...store.models import register_model

    if out:
        saved, out = in_format_of(model, out)
        if out.exists():
            raise InputError(f"--out '{out}' exists already. Choose another name.")
        saved.write(out)
    stored = register_model(model)
    typer.echo(f"Registered. Use it with --model {stored.name}:{stored.version}" + (f"\nFile: {out}" if out else ""))


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="List, show and register models.", no_args_is_help=True, rich_markup_mode=None)
    for name, command in (("list", list_all), ("show", show), ("import", import_file), ("from-table", from_table)):
        group.command(name)(command)
    app.add_typer(group, name="model")
