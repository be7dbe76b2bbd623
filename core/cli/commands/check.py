"""`cohortlens check`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ..settings import Settings
from .validate import CohortFile, StudyFile, merged_settings, study_options

if TYPE_CHECKING:
    from ...intake.preparation import Rows


@study_options
def check(
    settings: Settings,
    cohort: CohortFile = None,
    study: StudyFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Run the data checks alone, with or without a model. Exit status 2 means that a check would stop the study."""
    from ...intake.checking import check_study

    rows = check_study(merged_settings(settings, cohort, study))
    typer.echo(_as_json(rows) if as_json else "\n".join(_lines(rows)))
    if any(finding.severity == "stop" for finding in rows.findings):
        raise typer.Exit(2)


def _lines(rows: "Rows") -> list[str]:
    lines = [f"{rows.supplied.name}: {rows.supplied.rows:,} rows, {len(rows.supplied.kinds):,} columns"]
    lines += [f"  {note}" for note in rows.cohort.notes]
    lines += [f"  Left out: {step.reason} ({step.rows:,})" for step in rows.exclusions]
    for result in rows.checks:
        lines.append(f"{result.status:<15}{result.code:<26}{result.title}")
        lines += [f"{'':<15}{finding}" for finding in result.findings]
    stops = sum(finding.severity == "stop" for finding in rows.findings)
    return [
        *lines,
        f"{stops} to fix before the study can run." if stops else f"{rows.analysed.sum():,} rows can be analysed.",
    ]


def _as_json(rows: "Rows") -> str:
    content = {
        "format": 1,
        "rows": rows.supplied.rows,
        "analysed": int(rows.analysed.sum()),
        "notes": list(map(asdict, rows.cohort.notes)),
        "exclusions": list(map(asdict, rows.exclusions)),
        "checks": [{"code": result.code, "status": result.status} for result in rows.checks],
        "findings": [{key: value for key, value in vars(f).items() if key != "remedies"} for f in rows.findings],
    }
    return json.dumps(content, indent=1)


def register(app: typer.Typer) -> None:
    app.command()(check)
