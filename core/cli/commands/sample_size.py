"""`cohortlens sample-size`."""

from typing import Annotated

import typer

from ....data.errors import InputError
from ..output import print_table
from ..settings import Settings, option
from .validate import CohortFile, StudyFile, merged_settings, study_options


@study_options
def sample_size(
    settings: Settings,
    cohort: CohortFile = None,
    study: StudyFile = None,
    expected_risk: Annotated[
        float | None, option("--expected-risk", "P", "Without a cohort: the share who will have the event.")
    ] = None,
    expected_auc: Annotated[float | None, option("--expected-auc", "AUC", "Without a cohort; 0.75 by default.")] = None,
    expected_loss: Annotated[
        float | None, option("--expected-loss", "P", "Without a cohort: the chance of being lost before the horizon.")
    ] = None,
    patients: Annotated[int | None, option("--patients", "N", "Without a cohort: the number planned.")] = None,
) -> None:
    """The precision to expect and the patients needed, from a cohort with the options of validate, or without one."""
    from ....data.specifications import specify
    from ...assumptions.sample_size import Expectation, cohort_sample_size, planned_sample_size
    from ...intake.preparation import prepare
    from ...report.document import Paragraph
    from ...report.sections.measures.sample_size import sample_size_blocks
    from ...study.study import make_study

    plan = {"expected_risk": expected_risk, "expected_auc": expected_auc, "expected_loss": expected_loss}
    plan = {key: value for key, value in (plan | {"patients": patients}).items() if value is not None}
    if cohort or study:
        if plan:
            raise InputError("--expected-* and --patients are for planning without a cohort. Drop them, or the cohort.")
        found = cohort_sample_size(prepare(make_study(merged_settings(settings, cohort, study))))
    elif expected_risk is None:
        raise InputError("Give a cohort with the options of validate, or plan without one: --expected-risk 0.1.")
    elif set(settings) - {"thresholds"}:
        raise InputError("Without a cohort, only --expected-*, --patients and --threshold apply. Drop the others.")
    else:
        plan["threshold"] = settings.get("thresholds", [None])[0]
        found = planned_sample_size(specify(Expectation, plan, "The sample size cannot be worked out"))
    for block in sample_size_blocks(found):
        if isinstance(block, Paragraph):
            typer.echo(f"{block.text}\n")
        else:
            print_table(block.columns, block.rows, "")
            typer.echo()


def register(app: typer.Typer) -> None:
    app.command()(sample_size)
