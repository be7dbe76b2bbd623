"""The preprocessing of a scikit-learn pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, cast, get_args

import numpy as np
import pandas as pd

from ...parts.features import Function, Products, Projection, Spline
from ...parts.part import Step
from ...parts.steps import Beside, Chain, Columns, Fill, Gaps, Lookup, Scale
from ..source import unsupported


@dataclass(frozen=True)
class Column:
    """A column on its way through the pipeline. `input` is set while it still holds that input's own values, and
    `gaps` are the inputs whose missing values would still show in it."""

    input: int | None
    gaps: frozenset[int]

    def derived(self) -> "Column":
        return replace(self, input=None)


Converted = tuple[Step, list[Column]]
_WITHOUT_GAPS = ("PolynomialFeatures", "PCA", "SplineTransformer")


class Preprocessing:
    """Which inputs are categories shows only when they reach an encoder, so convert twice: the first pass fills
    `levels`, and the second gives steps that take a category as the number of its level."""

    def __init__(self) -> None:
        self.levels: dict[int, list[Any]] = {}
        self.needed: set[int] = set()
        """The inputs whose gaps reach a step that refuses them, or that never saw one."""
        self.gap_is_none: set[int] = set()
        """The inputs whose gaps were None in training, which an imputer passes on and an encoder takes as a level."""
        self.centres: dict[int, Any] = {}
        """The mean, median or commonest value that a step learned for an input."""

    def _remember(self, columns: list[Column], centres: Any) -> None:
        pairs = zip(columns, centres, strict=True) if centres is not None else ()
        self.centres |= {column.input: at for column, at in pairs if column.input is not None and not pd.isna(at)}

    def chain(self, transformers: Sequence[Any], columns: list[Column]) -> Converted:
        steps = []
        for transformer in transformers:
            step, columns = self._convert(transformer, columns)
            steps.append(step)
        return Chain(steps=tuple(steps)), columns

    def as_numbers(self, columns: list[Column]) -> Step:
        """Puts back the values of an input that is a category in one branch and a number in this one."""
        coded = [place for place, column in enumerate(columns) if column.input in self.levels]
        if not coded:
            return Chain()
        values = [np.array(self.levels[cast(int, columns[place].input)], float)[:, None] for place in coded]
        order = np.arange(len(columns))
        order[coded] = len(columns) + np.arange(len(coded))
        decoded = _lookup(coded, values, [np.full(1, np.nan)] * len(coded))
        return Chain(steps=(Beside(steps=(Chain(), decoded)), Columns.chosen(order)))

    def _convert(self, fitted: Any, columns: list[Column]) -> Converted:
        kind = type(fitted).__name__
        if fitted in (None, "passthrough") or hasattr(fitted, "fit_resample"):
            return Chain(), columns
        if kind == "Pipeline":
            return self.chain([step for _, step in fitted.steps], columns)
        if kind == "ColumnTransformer":
            return self._branches(fitted, columns)
        if kind == "FunctionTransformer" and fitted.func is None:
            return Chain(), columns
        if kind == "SimpleImputer":
            return self._imputer(fitted, columns)
        if hasattr(fitted, "encoded_columns_"):
            return self._survival_encoder(fitted, columns)
        if kind in ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"):
            return self._encoder(fitted, columns)
        if hasattr(fitted, "get_support"):
            kept = fitted.get_support(indices=True)
            return Columns.chosen(kept), [columns[place] for place in kept]
        step = _numeric(fitted, len(columns))
        self._remember(columns, getattr(fitted, "mean_", getattr(fitted, "center_", None)))
        every = frozenset[int]().union(*(column.gaps for column in columns))
        if kind in _WITHOUT_GAPS:
            self.needed |= every
        made = [
            columns[at].derived() if at >= 0 else Column(None, every) for at in step.origins(np.arange(len(columns)))
        ]
        return Chain(steps=(self.as_numbers(columns), step)), made

    def _branches(self, fitted: Any, columns: list[Column]) -> Converted:
        if fitted.transformer_weights:
            raise unsupported("a ColumnTransformer with weights")
        steps, made = [], []
        for name, transformer, _ in fitted.transformers_:
            if transformer != "drop" and len(chosen := fitted._transformer_to_input_indices[name]):
                step, new = self._convert(transformer, [columns[place] for place in chosen])
                steps.append(Chain(steps=(Columns.chosen(chosen), step)))
                made += new
        return Beside(steps=tuple(steps)), made

    def _imputer(self, fitted: Any, columns: list[Column]) -> Converted:
        if not pd.isna(fitted.missing_values):
            raise unsupported("an imputer that takes a value to mean 'missing'")
        self._remember(columns, None if fitted.strategy == "constant" else fitted.statistics_)
        values = np.full(len(columns), np.nan)
        kept = [place for place, value in enumerate(fitted.statistics_) if value is None or not pd.isna(value)]
        made = list(columns)
        for place in kept:
            value, source = fitted.statistics_[place], columns[place].input
            levels = self.levels.get(cast(int, source))
            if source in self.gap_is_none or (levels is not None and value not in levels):
                continue  # The encoder meets the gap, or a filling that is as new to it.
            values[place] = levels.index(value) if levels else value if isinstance(value, Real) else np.nan
            made[place] = replace(columns[place], gaps=frozenset())
        filled, made = Chain(steps=(Fill(values=values), Columns.chosen(kept))), [made[place] for place in kept]
        if not fitted.add_indicator:
            return filled, made
        flagged = fitted.indicator_.features_
        flags = Chain(steps=(Columns.chosen(flagged), Gaps()))
        return Beside(steps=(filled, flags)), made + [Column(None, frozenset())] * len(flagged)

    def _levels_of(self, column: Column, categories: Sequence[Any]) -> list[Any]:
        if column.input is None:
            raise unsupported("a pipeline that encodes a column after computing it")
        return self.levels.setdefault(column.input, [level for level in categories if not pd.isna(level)])

    def _encoder(self, fitted: Any, columns: list[Column]) -> Converted:
        """Asks the encoder itself what each level becomes, which covers dropped and pooled levels."""
        widths = getattr(fitted, "_n_features_outs", [1] * len(columns))
        tables, gaps, made = [], [], []
        for place, (column, categories) in enumerate(zip(columns, fitted.categories_, strict=True)):
            levels = self._levels_of(column, categories.tolist())
            gap = [level for level in categories.tolist() if pd.isna(level)][:1]
            if not gap:
                self.needed |= column.gaps
            elif gap[0] is None:
                self.gap_is_none.add(cast(int, column.input))
            probe = pd.DataFrame({at: known[[0] * len(levels + gap)] for at, known in enumerate(fitted.categories_)})
            probe[place] = np.array(levels + gap, object if categories.dtype == object else None)
            probe.columns = getattr(fitted, "feature_names_in_", probe.columns)
            found = fitted.transform(probe)
            found = np.asarray(found.toarray() if hasattr(found, "toarray") else found, float)
            found = found[:, sum(widths[:place]) :][:, : widths[place]]
            tables.append(found[: len(levels)])
            gaps.append(found[-1] if gap else np.full(widths[place], np.nan))
            made += [Column(None, column.gaps if np.isnan(gaps[-1]).any() else frozenset())] * widths[place]
        return _lookup(range(len(columns)), tables, gaps), made

    def _survival_encoder(self, fitted: Any, columns: list[Column]) -> Converted:
        """scikit-survival's encoder drops each category's first level, and passes numbers through."""
        pairs = {}
        for place, name in enumerate(fitted.feature_names_in_):
            levels = self._levels_of(columns[place], fitted.categories_[name]) if name in fitted.categories_ else []
            pairs |= {f"{name}={level}": (place, code) for code, level in enumerate(levels)} or {name: (place, np.nan)}
        source, level = zip(*(pairs[name] for name in fitted.encoded_columns_), strict=True)
        return Columns(source=np.array(source), level=np.array(level)), [
            columns[at] if np.isnan(code) else columns[at].derived() for at, code in zip(source, level, strict=True)
        ]


def _lookup(source: Sequence[int], tables: list[Any], gaps: list[Any]) -> Lookup:
    """From a table of levels by new columns, and a row for a missing value, for each source column."""
    size = max(len(table) for table in tables)
    padded = np.hstack([np.pad(table, ((0, size - len(table)), (0, 0))) for table in tables]).T
    sources = np.repeat(source, [table.shape[1] for table in tables])
    return Lookup(
        source=sources, table=padded, otherwise=np.full(len(sources), np.nan), if_missing=np.concatenate(gaps)
    )


def _numeric(fitted: Any, width: int) -> Step:
    zeros, ones = np.zeros(width), np.ones(width)
    match type(fitted).__name__:
        case "StandardScaler":
            return Scale(
                centre=fitted.mean_ if fitted.with_mean else zeros, scale=fitted.scale_ if fitted.with_std else ones
            )
        case "RobustScaler":
            centre = fitted.center_ if fitted.with_centering else zeros
            return Scale(centre=centre, scale=fitted.scale_ if fitted.with_scaling else ones)
        case "MinMaxScaler" if not fitted.clip:
            return Scale(centre=-fitted.min_ / fitted.scale_, scale=1 / fitted.scale_)
        case "MaxAbsScaler" if not getattr(fitted, "clip", False):
            return Scale(centre=zeros, scale=fitted.scale_)
        case "PolynomialFeatures":
            return Products(powers=fitted.powers_)
        case "PCA":
            weights = fitted.components_ / (np.sqrt(fitted.explained_variance_)[:, None] if fitted.whiten else 1)
            return Chain(steps=(Scale(centre=fitted.mean_, scale=ones), Projection(weights=weights)))
        case "SplineTransformer" if fitted.extrapolation == "constant" and fitted.degree > 0:
            count = fitted.n_features_out_ // width
            splines = enumerate(fitted.bsplines_)
            return Beside(steps=tuple(Spline(source=at, knots=s.t, degree=s.k, columns=count) for at, s in splines))
        case "FunctionTransformer" if not fitted.kw_args:
            for name in get_args(Function.model_fields["name"].annotation):
                if fitted.func is getattr(np, name):
                    return Function(name=name)
    raise unsupported(f"a pipeline with this {type(fitted).__name__}")
