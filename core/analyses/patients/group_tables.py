"""Baseline tables that set groups of patients side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....data.cohort import Cohort
from ....data.columns import levels_of, match_names, numbers_of
from ....data.errors import InputError, nearest, quoted
from ....data.variables import Summary, Variable
from ....validation.arrays import Flags, Floats
from ....validation.balance import still_at_risk_weights
from ....validation.comparison.baseline_tests import loss_test
from ...balance.development import published_pair, refuse_if_unreadable, spelled_alike, with_levels_of
from ...balance.losses import censored_before
from ...balance.tables import RARE_LEVELS, GroupTable, Row, TableKind, Tabulator, adjusted
from ...balance.tallies import Tally, tally_groups
from ...comparisons.development import development_cohort
from ...privacy import Count
from ...results import Results
from ...run import Run
from ..analysis import Analysis
from .characteristics import MOST_LEVELS, described_columns, rows_per_patient

_DEVELOPMENT_GROUPS = ["Development", "This cohort"]


@dataclass(frozen=True)
class GroupTables:
    tables: list[GroupTable]


class _Tables:
    def __init__(self, run: Run) -> None:
        self.run, self.columns = run, described_columns(run)
        self.tabulator = Tabulator(run.privacy, run.study.seed, rows_per_patient(run))
        self.variables: Mapping[str, Variable] = run.candidates[0].model.inputs

    def of_flags(
        self, kind: TableKind, subject: str, cohort: Cohort, groups: Mapping[str, Flags], without: str | None = None
    ) -> GroupTable:
        rows = [
            self.tabulator.row(name, self._tallies(cohort.column(name), name, [*groups.values()]))
            for name in self.columns
            if name != without and len(groups) > 1
        ]
        sizes = self.run.privacy.parts([int(flags.sum()) for flags in groups.values()])
        return GroupTable(kind, subject, [*groups], [*sizes], adjusted(rows))

    def by_column(self, column: str) -> GroupTable:
        """Small groups join the next smallest, since a hidden column could be had by subtraction."""
        run = self.run
        found = [group for group in run.groups(column) if len(group.rows)]
        if len(found) > MOST_LEVELS or column == run.study.id:
            raise InputError(
                f"'{column}' has {len(found):,} different values, too many for --compare-by. "
                f"Put them into at most {MOST_LEVELS} bands."
            )
        by_size, merged = sorted(found, key=lambda group: len(group.rows)), []
        while by_size and run.privacy.is_small(len(by_size[0].rows), sum(len(group.rows) for group in merged)):
            merged.append(by_size.pop(0))
        groups = {group.level: group.rows for group in found if group.level not in {other.level for other in merged}}
        groups |= {RARE_LEVELS: np.concatenate([group.rows for group in merged])} if merged else {}
        flags = {level: np.bincount(rows, minlength=run.cohort.rows) > 0 for level, rows in groups.items()}
        return self.of_flags("column", column, run.cohort, flags, without=column)

    def attrition(self) -> Iterator[GroupTable]:
        run, analysed, incomplete = self.run, self.run.preparation.analysed, self.run.completion.incomplete
        if not analysed.all():
            yield self.of_flags("excluded", "", run.preparation.cohort, {"Analysed": analysed, "Excluded": ~analysed})
        if incomplete.any() and not incomplete.all():
            yield self.of_flags("incomplete", "", run.cohort, {"Complete": ~incomplete, "Imputed": incomplete})
        if (horizon := run.horizons[0]) is not None and (lost := censored_before(run, horizon)[0]).any():
            weights, at_risk = still_at_risk_weights(run.outcome, lost)
            sampled = bool(np.ptp(run.outcome.weight))
            rows = [
                self.tabulator.row(
                    name,
                    self._tallies(run.cohort.column(name), name, [at_risk, weights if sampled else lost]),
                    ("Cox score", None if sampled else self._loss_p_value(name, is_category, lost)),
                )
                for name, is_category in self.columns.items()
                if weights.any()
            ]
            sizes = [None, run.privacy.count(int(lost.sum()))]
            yield GroupTable("lost", "", ["Still at risk", "Lost"], sizes, adjusted(rows))

    def _loss_p_value(self, name: str, is_category: bool, lost: Flags) -> float | None:
        column = self.run.cohort.column(name)
        x = numbers_of(column)[:, None]
        if is_category:
            codes, levels = levels_of(column)
            x = np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(min(len(levels), MOST_LEVELS)))
        if not (known := ~np.isnan(x).any(axis=1)).any():
            return None
        return loss_test(x[known], self.run.outcome.time[known], lost[known]).p_value

    def against_cohort(self, theirs: Cohort) -> GroupTable:
        names, rows = match_names(self.columns, theirs.kinds), []
        for name, is_category in self.columns.items():
            if (own := names.get(name)) is not None:
                if not is_category:
                    refuse_if_unreadable(theirs.column(own), theirs.name)
                ours = self._whole(self.run.cohort, name, name)
                rows.append(self.tabulator.row(name, [with_levels_of(self._whole(theirs, own, name), ours), ours]))
        if not rows:
            raise InputError(
                f"The development cohort '{theirs.name}' has none of the columns {quoted(self.columns)}. "
                "Give its columns the names that the model uses."
            )
        return self._development(theirs.name, self.run.privacy.count(theirs.rows), rows)

    def against_summaries(self, summaries: Mapping[str, Summary], patients: int | None, typed: bool) -> GroupTable:
        """Summaries that the user `typed` must all be usable; a model's own are taken where they are."""
        rows = []
        for name, summary in summaries.items():
            if typed and name not in self.columns:
                hint = nearest(name, self.columns)
                raise InputError(f"The development summaries name '{name}', which is no characteristic here. {hint}")
            ours = self._whole(self.run.cohort, name, name) if name in self.columns else None
            if pair := ours and published_pair(name, summary, patients, ours, self.variables.get(name)):
                rows.append(self.tabulator.row(name, pair))
            elif typed:
                wanted = "its 'shares' by level" if self.columns[name] else "a 'mean' and 'sd', or its quartiles"
                raise InputError(f"The development summary of '{name}' cannot be compared. Give {wanted}.")
        source = "published summaries" if typed else "the summaries in the model's file"
        return self._development(source, None if patients is None else Count(patients, patients), rows)

    def _tallies(self, column: pd.Series, name: str, groups: Sequence[Flags | Floats]) -> list[Tally]:
        """A model's input is spelled, and its levels are ordered, as the model has them."""
        variable, is_category = self.variables.get(name), self.columns[name]
        order = variable.levels if variable else ()
        return tally_groups(spelled_alike(column, is_category, variable), is_category, groups, order=order)

    def _whole(self, cohort: Cohort, own_name: str, name: str) -> Tally:
        return self._tallies(cohort.column(own_name), name, [np.ones(cohort.rows, bool)])[0]

    def _development(self, source: str, size: Count | None, rows: Sequence[Row]) -> GroupTable:
        sizes = [size, self.run.privacy.count(len(self.run.outcome))]
        return GroupTable("development", source, _DEVELOPMENT_GROUPS, sizes, adjusted(rows))


def _group_tables(run: Run, results: Results) -> GroupTables | None:
    study, model = run.study, run.candidates[0].model
    own = {name: variable.summary for name, variable in model.inputs.items() if variable.summary}
    if not (
        own or study.development_cohort or study.development_summaries or study.compare_by or study.attrition_tables
    ):
        return None
    maker, tables = _Tables(run), []
    if theirs := development_cohort(run):
        tables.append(maker.against_cohort(theirs))
        results.stamps["development data"] = theirs.digest
    if published := study.development_summaries:
        tables.append(maker.against_summaries(published.columns, published.patients, typed=True))
    if own and not tables:
        development = model.description and model.description.development
        tables.append(maker.against_summaries(own, development.patients if development else None, typed=False))
    tables += [maker.by_column(column) for column in dict.fromkeys(study.compare_by)]
    return GroupTables([*tables, *(maker.attrition() if study.attrition_tables else ())])


ANALYSIS = Analysis("group_tables", 26, "Comparing groups of patients", _group_tables)
