"""Locks a study's criteria when its results are first computed, and notices when later runs depart from them."""

import json
from datetime import date

from ..analyses.committee.acceptance import Acceptance, CriteriaLock
from ..report.sections.committee.acceptance import conditions, requirement
from ..results import Results
from . import audit
from .database import query, transaction

CHANGED = "The acceptance criteria were changed after results for this model and cohort had been seen."
TABLES = {
    "criteria_locks": "cohort TEXT, model TEXT, event TEXT, day TEXT, terms TEXT, PRIMARY KEY (cohort, model, event)"
}


def _terms(results: Results) -> dict[str, str]:
    """What is judged, exactly and in words. Another threshold, horizon or set of subgroups is another criterion."""
    acceptance = results.detail(Acceptance)
    terms = {}
    for found in acceptance.judgements if acceptance else []:
        rule = found.criterion
        where = rule.group or ", ".join(sorted(results.study.groupings())) if rule.scope == "subgroups" else None
        exact = json.dumps([rule.metric, rule.minimum, rule.maximum, where, found.horizon, found.threshold])
        terms[exact] = ", ".join(filter(None, [requirement(rule), conditions(results, found), where and f"by {where}"]))
    return terms


def lock_criteria(results: Results) -> None:
    """Note in the results whether their criteria are the first ones. A comparator's results count as seen too."""
    terms, cohort, event = _terms(results), results.cohort_digest, results.study.outcome_column()
    with transaction() as connection:
        for model in results.models:
            row = [cohort, model.digest, event, date.today().isoformat(), json.dumps(terms)]
            connection.execute("INSERT OR IGNORE INTO criteria_locks VALUES (?, ?, ?, ?, ?)", row)
        sql = "SELECT day, terms FROM criteria_locks WHERE cohort = ? AND model = ? AND event = ?"
        [(day, kept)] = query(sql, cohort, results.models[0].digest, event)
        first: dict[str, str] = json.loads(kept)
        if changed := first.keys() != terms.keys():
            about = {"data": cohort, "before": list(first.values()), "after": list(terms.values())}
            audit.record("override", f"criteria for {results.models[0].name}", **about)
    if changed and CHANGED not in results.caveats:
        results.caveats.append(CHANGED)
    if changed or terms:
        results.details["criteria_lock"] = CriteriaLock(day, list(first.values()), changed)
