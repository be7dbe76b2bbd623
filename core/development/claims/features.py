"""Each person's index date, conditions in the look-back, and outcome."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ....data.cohort import Cohort, content_digest
from ....data.columns import ColumnKind, label
from ....data.errors import InputError, nearest, quoted
from ....validation.arrays import Flags, Floats
from .definition import ClaimsSettings, code_key
from .events import EventTable, Survey

OUTCOME, AGE = "outcome_in_window", "age_at_index"
DEFAULT_GROUPS = 200
# Records seldom fall on the very first and last days that an extract covers.
SLACK_DAYS = 31
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class ClaimsTable:
    """`cohort` holds the people who were at risk on their index date. `settings` has its groups and date filled in."""

    cohort: Cohort
    settings: ClaimsSettings
    left_out: int


def build_claims_table(people: Cohort, settings: ClaimsSettings, *, with_outcome: bool, seed: int = 0) -> ClaimsTable:
    """No record on or after a person's index date reaches a predictor."""
    ids = _column(people, settings.id)
    if ids.isna().any():
        raise InputError(f"Some rows of the cohort have no '{settings.id}'. Fill it in, or remove those rows.")
    if with_outcome:
        _column(people, settings.outcome_date or "")
    onset, end = _dates(people, settings.outcome_date), _dates(people, settings.observed_until, required=True)
    with EventTable(Path(settings.events), [settings.id, settings.code, settings.date]) as events:
        survey = events.survey()
        settings = _completed(settings, survey, with_outcome)
        index = _index_dates(settings, survey, onset, end, seed)
        at_risk = ~np.isnat(index) & ~(onset < index) & ~(end < index)
        if not at_risk.any():
            raise InputError(
                "No one is still observed and free of the outcome on the index date. Choose an earlier one."
            )
        rows = np.flatnonzero(at_risk)
        listed = {"place": np.arange(len(rows), dtype=np.int32), "id": [label(v) for v in ids.take(rows).tolist()]}
        confirmed = events.confirmed(
            pd.DataFrame(listed | {"index_date": index[rows].astype("datetime64[s]")}),
            _members(settings, survey),
            settings.look_back_days,
            settings.least_records,
        )
    derived: dict[str, Floats | Flags] = {}
    if settings.birth_date:
        derived[AGE] = ((index - _dates(people, settings.birth_date, required=True)) / _DAY / 365.25)[rows]
    if with_outcome:
        derived[OUTCOME] = (onset < index + settings.outcome_days * _DAY)[rows]
    places = {name: confirmed.get(number, np.empty(0, int)) for number, name in enumerate(settings.groups)}
    if clashes := [name for name in (*derived, *places) if name in people.kinds]:
        raise InputError(f"The cohort already has the columns {quoted(clashes)}. Rename them, or the code groups.")
    kept = people.take(rows)

    def column(name: str) -> pd.Series:
        if name in places:
            return pd.Series(np.bincount(places[name], minlength=len(rows)).astype(float), name=name)
        return pd.Series(derived[name], name=name, dtype=float) if name in derived else kept.column(name)

    dated = {settings.outcome_date, settings.observed_until, settings.birth_date}
    kinds: dict[str, ColumnKind] = {name: kind for name, kind in people.kinds.items() if name not in dated}
    for name in (*derived, *places):
        kinds[name] = "number"
    cohort = replace(kept, digest=content_digest(column, kinds), kinds=kinds, column=column)
    return ClaimsTable(cohort, settings, people.rows - len(rows))


def _column(people: Cohort, name: str) -> pd.Series:
    if name not in people.kinds:
        raise InputError(f"The cohort has no column '{name}'. {nearest(name, people.kinds)}")
    return people.column(name)


def _dates(people: Cohort, name: str | None, *, required: bool = False) -> Floats:
    if name is None or (name not in people.kinds and not required) or _column(people, name).isna().all():
        return np.full(people.rows, np.datetime64("NaT"), "datetime64[D]")
    if people.kinds[name] != "date":
        raise InputError(f"With coded events, '{name}' must hold dates, written like 2020-01-31, or be empty.")
    return people.column(name).to_numpy().astype("datetime64[D]")


def _completed(settings: ClaimsSettings, survey: Survey, with_outcome: bool) -> ClaimsSettings:
    """Fill in the groups and the index date, and refuse windows that the events do not cover."""
    stems = Counter[str]()
    for code, records in survey.records.items():
        stems[code_key(code)[:3]] += records
    commonest = sorted(filter(None, stems), key=lambda stem: (-stems[stem], stem))[:DEFAULT_GROUPS]
    groups = settings.groups or {f"code_{stem}": (stem,) for stem in sorted(commonest)}
    ahead = settings.outcome_days if with_outcome and settings.design == "calendar" else 0
    index = np.datetime64(settings.as_of) if settings.as_of else np.datetime64(survey.last) + (1 - ahead) * _DAY
    span = f"The events run from {survey.first} to {survey.last}"
    if index - (settings.look_back_days - SLACK_DAYS) * _DAY < np.datetime64(survey.first):
        raise InputError(
            f"{span}, which does not cover {settings.look_back_days:,} days before {index}. Give earlier events, a "
            "later --as-of or a shorter look-back."
        )
    if index + (ahead - SLACK_DAYS) * _DAY > np.datetime64(survey.last):
        needed = f"the outcome window of {ahead:,} days from {index}" if ahead else f"the days before {index}"
        raise InputError(f"{span}, which does not cover {needed}. Give later events or an earlier --as-of.")
    return settings.model_copy(update={"groups": groups, "as_of": index.astype(object)})


def _index_dates(settings: ClaimsSettings, survey: Survey, onset: Floats, end: Floats, seed: int) -> Floats:
    """In the paper's design a case is indexed at its outcome, and anyone else at random; both need a full look-back."""
    latest = np.datetime64(settings.as_of, "D")
    if settings.design == "calendar":
        return np.full(len(onset), latest)
    earliest = np.datetime64(survey.first) + settings.look_back_days * _DAY
    days = (np.fmin(end, latest) - earliest) / _DAY
    drawn = earliest + np.floor(np.random.default_rng(seed).random(len(onset)) * (days + 1)).astype(int) * _DAY
    index = np.where(np.isnat(onset), drawn, onset)
    return np.where((days >= 0) & (index >= earliest) & (index <= latest), index, np.datetime64("NaT"))


def _members(settings: ClaimsSettings, survey: Survey) -> pd.DataFrame:
    """Every code that occurs, with the number of each group that it belongs to."""
    by_start: dict[str, set[int]] = defaultdict(set)
    for number, starts in enumerate(settings.groups.values()):
        for start in starts:
            by_start[code_key(start)].add(number)
    pairs = []
    for code in survey.records:
        key = code_key(code)
        numbers = set[int]().union(*(by_start.get(key[:end], ()) for end in range(1, len(key) + 1)))
        pairs += [(code, number) for number in numbers]
    if not pairs:
        raise InputError(
            f"No code in '{settings.code}' belongs to a code group. Check that both use one coding system."
        )
    return pd.DataFrame(pairs, columns=pd.Index(["code", "number"])).astype({"number": np.int16})
