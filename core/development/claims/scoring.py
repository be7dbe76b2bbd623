"""The table of conditions at any date, with a model's risk if one is given."""

from datetime import date

import pandas as pd
import yaml

from ....data.cohort import Cohort
from ....data.errors import InputError
from ....data.mapping.rules import Shaping
from ....models.model import Model
from ...intake.inputs import checked_inputs
from ...prediction.files import csv_bytes
from ...sources.models import open_model
from ...store.runs import run_file
from .definition import ClaimsSettings
from .features import build_claims_table


def claims_frame(people: Cohort, settings: ClaimsSettings, model: Model | None) -> tuple[pd.DataFrame, ClaimsSettings]:
    """With a model: each person at risk on the date, and their risk. Without: the wide table, with the outcome if
    the settings name its date."""
    if model and (not settings.groups or settings.design != "calendar"):
        raise InputError(
            "Scoring needs the model's own code groups and one date. Give its claims.yaml as --definition."
        )
    if model and (not model.gives_risk or len(model.times) > 1):
        raise InputError(f"'{model.name}' does not give one risk. Build the table, and use 'cohortlens predict'.")
    table = build_claims_table(people, settings, with_outcome=model is None and settings.outcome_date is not None)
    if model is None:
        columns = ((name, table.cohort.column(name)) for name in table.cohort.kinds)
        narrow = {name: values.astype("int8") if name in table.settings.groups else values for name, values in columns}
        return pd.DataFrame(narrow), table.settings
    inputs = model.read_inputs(checked_inputs(table.cohort, Shaping(), [model]))
    risk = model.risk(inputs, model.times or [None])[:, 0]
    scores = table.cohort.frame([settings.id]).assign(as_of=pd.Timestamp(str(table.settings.as_of)), risk=risk)
    return scores, table.settings


def scores_of_run(run: str, model: str, people: Cohort, events: str, as_of: date | None) -> bytes:
    """The risks from a stored development's model, built by its own definition, as CSV."""
    settings = ClaimsSettings(**yaml.safe_load(run_file(run, "claims.yaml")), events=events, as_of=as_of)
    return csv_bytes(claims_frame(people, settings, open_model(model))[0])
