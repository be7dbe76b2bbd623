"""The committee's commands: `inventory`, `runs`, `decide`, `export`, `monitor` and `policy`."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from ..output import OutFolder, print_table, require_writable, run_and_save
from ..settings import option

RunName = Annotated[str, typer.Argument(metavar="RUN", help="From 'cohortlens runs'.", show_default=False)]


def inventory(
    model: Annotated[str | None, typer.Argument(metavar="KEY|NAME", help="The model to change.")] = None,
    name: Annotated[str | None, option("--name", "TEXT", "What to call it.")] = None,
    version: Annotated[str | None, option("--version", "TEXT", "Its version.")] = None,
    owner: Annotated[str | None, option("--owner", "TEXT", "Who answers for it.")] = None,
    intended_use: Annotated[str | None, option("--intended-use", "TEXT", "For whom and what decision.")] = None,
    submit: Annotated[bool, typer.Option("--submit", help="Put it under review.")] = False,
) -> None:
    """List the models, with those that need attention first, or change one's details."""
    from ...governance import inventory
    from ...store.database import transaction

    given = {"name": name, "version": version, "owner": owner, "intended_use": intended_use}
    if (changes := {field: text for field, text in given.items() if text is not None}) or submit:
        model = inventory.find_standing(model or "").listing.key
        with transaction():
            inventory.describe(model, **changes)
            if submit:
                inventory.submit(model)
    found = [inventory.find_standing(model)] if model else inventory.standings()
    rows = [
        [
            s.listing.key[:8],
            s.title,
            s.status,
            s.listing.owner,
            str(s.review_date or ""),
            s.runs[0].id[:8] if s.runs else "",
        ]
        for s in found
    ]
    print_table(["Key", "Model", "Status", "Owner", "Review by", "Latest run"], rows, "The store holds no model.")
    for standing in found:
        for concern in standing.concerns(date.today()):
            typer.echo(f"Alert for {standing.title}: {concern}")


def runs() -> None:
    """List the stored runs, latest first."""
    from ...store.runs import list_runs

    rows = [[run.id[:8], f"{run.finished:%Y-%m-%d %H:%M}", run.author, run.title] for run in list_runs()]
    print_table(["Run", "Finished", "By", "Title"], rows, "The store holds no run.")


def decide(
    run: RunName,
    decision: Annotated[str, typer.Argument(help="approved, approved-with-conditions, rejected or retired.")],
    reasons: Annotated[str, option("--reasons", "TEXT", "Why.")],
    reviewer: Annotated[str, option("--reviewer", "NAME", "Who decided; not whoever made the run.")],
    conditions: Annotated[str, option("--conditions", "TEXT", "What the approval depends on.")] = "",
    review_by: Annotated[
        datetime | None, typer.Option("--review-by", formats=["%Y-%m-%d"], help="When an approval is next reviewed.")
    ] = None,
) -> None:
    """Record a decision, bound to the hashes of a run's data, model, study and report."""
    from ...store import decisions

    day = review_by.date() if review_by else None
    made = decisions.decide(run, decision, reasons, conditions=conditions, review_date=day, reviewer=reviewer)
    typer.echo(f"Recorded: {made.ruling}, by {made.reviewer}, on the report with hash {made.report_hash[:16]}.")


def export(run: RunName, out: OutFolder) -> None:
    """Write a stored run's files, and its decision record if it has one."""
    from ...governance.record import decision_record
    from ...report.saving import write_files
    from ...store import audit
    from ...store.decisions import list_decisions
    from ...store.runs import find_run, run_contents

    found = find_run(run)
    require_writable(out)
    files = run_contents(found.id)
    if any(decision.run == found.id for decision in list_decisions(found.model)):
        files["decision.pdf"] = decision_record(found.id)
    write_files(out, files)
    audit.record("export", f"run {found.id}", to=out.resolve())
    typer.echo(f"Report: {out / 'report.pdf'}")


def monitor(
    run: Annotated[str, typer.Argument(metavar="RUN|STUDY", help="A run, or the study.yaml that it wrote.")],
    cohort: Annotated[Path, typer.Argument(metavar="COHORT", help="The new extract.", show_default=False)],
    out: OutFolder,
    extract_date: Annotated[str | None, option("--extract-date", "DATE", "When its follow-up closed.")] = None,
    fail_on: Annotated[str | None, option("--fail-on", "not-met|inconclusive", "As for validate.")] = None,
) -> None:
    """Run a stored run's study on a new extract, and compare it with the earlier ones."""
    from ...governance.reruns import rerun_settings, run_named

    earlier = run_named(run).id
    run_and_save(rerun_settings(earlier, str(cohort), extract_date) | {"fail_on": fail_on}, out, earlier)


def policy(source: Annotated[str | None, typer.Argument(metavar="FILE|NAME", show_default=False)] = None) -> None:
    """List the saved policies, print one (try 'example'), or save one from a file."""
    from ....data.specifications import to_yaml
    from ...governance import policies

    if source is None:
        typer.echo("\n".join(policies.list_policies()))
    elif Path(source).is_file():
        policies.save_policy(found := policies.read_policy(Path(source)))
        typer.echo(f"Saved the policy '{found.name}'.")
    elif source == policies.EXAMPLE:
        typer.echo(policies.EXAMPLE_FILE.read_text(encoding="utf-8"), nl=False)
    else:
        typer.echo(to_yaml(policies.open_policy(source)), nl=False)


def register(app: typer.Typer) -> None:
    for command in (inventory, runs, decide, export, monitor, policy):
        app.command()(command)
