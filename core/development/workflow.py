"""The one path from a plan to a development report, for the app, the command line and the Python API."""

import hashlib
from dataclasses import replace

from threadpoolctl import threadpool_limits

from ...data.cohort import Cohort
from ...data.errors import InputError, quoted
from ...models.training.learners.catalogue import learner_label
from ..jobs.progress import Progress, unwatched
from ..sources.cohorts import open_cohort
from ..store.models import register_model
from ..store.runs import save_run
from .learning.formula import as_formula
from .learning.recording import record_of
from .learning.training import train
from .plan import SHAPING, Plan
from .record import Companion, DevelopmentRecord
from .report.document import DevelopmentReport
from .rows.checking import check_external, check_test_rows, judge
from .rows.dividing import divide
from .rows.predictors import GIVES_THE_OUTCOME, NAMED_LIKE_AN_OUTCOME
from .rows.problems import Problem, problems_of

# These have been applied by the time that the rows are split.
_APPLIED = {*SHAPING, "eligibility", "data_rules"}


def develop(plan: Plan, cohort: Cohort | None = None, progress: Progress = unwatched) -> DevelopmentReport:
    """Nothing is rendered or stored. A cohort in memory stands in for the plan's."""
    progress(0.01, "Reading the cohort")
    supplied = cohort or open_cohort(plan.cohort, plan)
    problems = problems_of(plan, supplied, open_cohort(plan.external, plan) if plan.external else None)
    reports, skipped = [], []
    for place, problem in enumerate(problems):

        def own(done: float, activity: str, place: int = place) -> None:
            counted = f" (model {place + 1} of {len(problems)})" * (len(problems) > 1)
            progress(0.02 + 0.88 * (place + done) / len(problems), activity + counted)

        try:
            reports.append((problem.folder, _develop_one(problem, plan, supplied, own)))
        except InputError as error:
            if not place:
                raise
            # The highest levels of a severity are often too rare, which is no reason to lose the other models.
            skipped.append(f"There is no model for {problem.plan.event}: {error}")
    main = reports[0][1]
    main.companions = dict(reports[1:])
    main.record.companions.extend(_companion(*found) for found in main.companions.items())
    main.results.caveats += skipped
    return main


def keep(report: DevelopmentReport) -> str:
    """Register the models and store the runs. Gives the identifier of the main run."""
    for companion in report.companions.values():
        keep(companion)
    register_model(report.model, note=f"Developed by the recipe {report.record.recipe.name}")
    if report.external:
        save_run(report.external)
    return save_run(report)


def _develop_one(problem: Problem, original: Plan, supplied: Cohort, progress: Progress) -> DevelopmentReport:
    progress(0.0, "Checking the cohort")
    division = divide(problem, supplied)
    plan, applied = division.plan, division.plan.changed(*_APPLIED)
    check_test_rows(applied, division.test.cohort)
    if problem.external:
        check_external(plan, problem.external, division.training.cohort, division.variables)
    # One BLAS thread each: the tasks already fill the cores, and sums then never depend on how many there are.
    with threadpool_limits(1):
        trained = train(plan, division.training, division.variables, lambda d, a: progress(0.05 + 0.8 * d, a))

    progress(0.85, "Judging the model on the test rows")
    record = record_of(division, trained)
    models = [trained.models[name] for name in dict.fromkeys([trained.learner, "regression"]) if name in trained.models]
    sources = [f"store:{model.digest}" for model in models]
    changes = {"tier_cutoffs": plan.tier_cutoffs or trained.cutoffs}
    changes |= {"explain": True} if plan.recipe.shap and plan.explain is None else {}
    results = judge(applied.study(sources, **changes), division.test.cohort, models).results
    results.details["development"] = record = replace(record, landmarks=problem.landmarks)
    results.cohort_digest = supplied.digest
    results.caveats[:0] = _caveats(record, bool(problem.external))
    results.stamps["Recipe hash"] = hashlib.sha256(plan.recipe.model_dump_json().encode()).hexdigest()

    external = None
    if problem.external:
        progress(0.93, "Validating on the external cohort")
        study = plan.study(sources[:1], cohort=plan.external, title=None, **changes)
        external = judge(study, problem.external, models[:1])
    rerun = original.changed(claims=plan.claims) if plan.claims else original
    report = DevelopmentReport(results, supplied, rerun, trained.model, as_formula(trained.model), external)
    report.comparator = as_formula(models[1]) if models[1:] else None
    return report


def _caveats(record: DevelopmentRecord, has_external: bool) -> list[str]:
    leaking = [name for name, reason in record.left_out.items() if reason == GIVES_THE_OUTCOME]
    named = [name for name, reason in record.left_out.items() if reason == NAMED_LIKE_AN_OUTCOME]
    caveats = [
        f"The model was developed on {record.training.patients} other patients from the same cohort. "
        + ("The external validation follows." if has_external else "It has not been validated elsewhere."),
        "No variable passed the selection, so the model holds only the strongest; expect no skill from it."
        * any(step.none_passed for step in record.selected[record.selection]),
        f"Left out for giving the outcome away: {quoted(leaking)}." * bool(leaking),
        f"Left out for being named like an outcome or its follow-up: {quoted(named)}." * bool(named),
        "Each row is one patient at one landmark, so a patient counts several times." * record.landmarks,
        "The model file holds patient rows." * record.holds_patient_data,
        "Cases were indexed at their outcome, which flatters the model; its risks belong to no fixed period."
        * bool(record.claims and record.claims.design == "paper"),
    ]
    return list(filter(None, caveats))


def _companion(folder: str, report: DevelopmentReport) -> Companion:
    results, name = report.results, report.results.models[0].name
    learner = learner_label(report.record.learner, True)
    return Companion(
        results.label(results.study.event), learner, results.get("auc", name), results.get("oe_ratio", name), folder
    )
