"""From a run that updated its model to a new version of that model."""

import json
from typing import Any

from pydantic import TypeAdapter

from ...data.errors import InputError
from ...models.formula.building import term, weighted_terms
from ...models.model import Model
from ...models.updating import updated_model
from ..analyses.model.updating import STEP_NAMES, Updating
from ..report.report import Report
from ..sources.models import open_choice, with_time_unit
from ..store.models import StoredModel, register_model
from ..study.study import Study


def read_updating(results_json: bytes | str) -> Updating | None:
    record = json.loads(results_json).get("updating")
    return record and TypeAdapter(Updating).validate_python(record)


def why_nothing_to_save(updating: Updating) -> str | None:
    if not updating.stages:
        return " ".join(updating.obstacles.values())
    return None if updating.equation() else "The closed test found no need to update the model."


def _parent(study: Study, given: Model | None = None) -> Model:
    """The model under review, as the run saw it."""
    return with_time_unit(given or open_choice(study.models[0]), study.model_time_unit)


def _built(study: Study, results_json: bytes | str, parent: Model, name: str | None = None) -> Model:
    """The parent with the run's chosen step. It keeps the parent's name unless given another."""
    results: dict[str, Any] = json.loads(results_json)
    if (updating := read_updating(results_json)) is None:
        raise InputError("That run did not update its model. Run the study again with updating.")
    if (equation := updating.equation()) is None:
        raise InputError(f"There is no new version to save. {why_nothing_to_save(updating)}")
    if parent.digest != results["models"][0]["digest"]:
        raise InputError(f"The model '{parent.name}' has changed since that run. Run the update again.")
    extra = {term(t.input, t.level): value for t, value in zip(updating.terms, equation.coefficients, strict=False)}
    return updated_model(
        parent,
        scale="logit" if updating.horizon is None else "cloglog",
        intercept=equation.intercept,
        slope=equation.slope,
        cohort_digest=results["hashes"]["data"],
        at=study.duration(updating.horizon) if updating.horizon else study.models[0].own_horizon(study.time_unit),
        from_score=not updating.has_risk,
        extra=weighted_terms(extra) if extra else None,
        bounds=updating.bounds,
        name=(name or "").strip() or parent.name,
        title=f"{parent.title or parent.name}, updated locally",
        citation=f"{STEP_NAMES[updating.chosen]} for {parent.name}, SHA-256 {parent.digest}",
    )


def new_version(report: Report, parent: Model | None = None, name: str | None = None) -> Model:
    """The updated model of a report made with `update`. Give the `parent` if it was validated from memory."""
    study = report.results.study
    return _built(study, report.results.to_json(), _parent(study, parent), name)


def save_new_version(study: Study, results_json: bytes | str, name: str | None = None) -> tuple[Model, StoredModel]:
    """Enter the new version in the registry, under its parent."""
    parent = _parent(study)
    model = _built(study, results_json, parent, name)
    return model, register_model(model, parent=parent, note=model.citation)
