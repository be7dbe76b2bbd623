"""Formulas and conditions over a cohort's own columns, for derived columns, eligibility and users' checks."""

import ast
import re
from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.columns import days_of, kind_of, level_key, levels_of, match_names
from ...data.errors import InputError, nearest, quoted
from ...data.mapping.applying import numbers_for
from ...data.variables import Variable
from ...models.formula.expression import Expression
from ...validation.arrays import Flags, Floats

LONGEST = 5_000
_DATE = r"\d{4}-\d\d-\d\d"
_TOKEN = re.compile(rf"""["']?{_DATE}["']?|"[^"]*"|'[^']*'|`[^`]*`|[<>!=]=|<>|[=≥≤]|\b(?i:and|or|not|in)\b""")
_AS_PYTHON = {"=": "==", "<>": "!=", "≥": ">=", "≤": "<="}


def _parsed(text: str) -> tuple[ast.expr, dict[str, str]]:
    """The syntax tree, and the column that each of its names stands for."""
    quoted_names: dict[str, str] = {}

    def translate(found: re.Match[str]) -> str:
        token = found[0]
        if re.fullmatch(_DATE, day := token.strip("\"'")):
            return f"_day({np.datetime64(day, 'D').astype(int)})"
        if token[0] == "`":
            quoted_names[stand_in := f"_quoted{len(quoted_names)}"] = token[1:-1]
            return stand_in
        return token if token[0] in "\"'" else _AS_PYTHON.get(token, token.lower())

    if len(text) > LONGEST:
        raise InputError(f"The rule '{text[:60]}...' is over the limit of {LONGEST:,} characters. Split it up.")
    try:
        plain = " ".join(re.sub("[“”]", '"', text).split())
        tree = ast.parse(_TOKEN.sub(translate, plain), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"The rule '{text[:200]}' cannot be read. Write it like age >= 18 and sex == \"F\", with a column name "
            "that has spaces between backticks (`)."
        ) from None
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]
    return tree, {name: quoted_names.get(name, name) for name in names}


def columns_in(text: str) -> list[str]:
    return list(_parsed(text)[1].values())


def compute(text: str, cohort: Cohort) -> Floats:
    """A number for each row: 1 or 0 for a condition, and NaN where missing values leave it open. Dates count days."""
    tree, names = _parsed(text)
    found = match_names(names.values(), cohort.kinds)
    for name in (name for name in names.values() if name not in found):
        raise InputError(
            f"The rule '{text}' names '{name}', which is not a column. {nearest(name, cohort.kinds)} "
            "A level goes in quotes."
        )
    columns = {name: cohort.column(found[column]) for name, column in names.items()}
    try:
        return _Reducer(columns, cohort.rows, whole_days=bool(re.search(_DATE, text))).number(tree)
    except (InputError, RecursionError) as error:
        problem = str(error).rstrip(".") if isinstance(error, InputError) else "it is nested too deeply"
        raise InputError(f"The rule '{text}' cannot be applied: {problem}.") from None


def judge(text: str, cohort: Cohort) -> tuple[Flags, Flags]:
    """The rows for which a condition fails, and those for which it cannot be told."""
    values = compute(text, cohort)
    if not np.isin(values[~np.isnan(values)], (0, 1)).all():
        raise InputError(f"The rule '{text}' is not true or false for each row. Write a comparison, like age >= 18.")
    return values == 0, np.isnan(values)


class _Reducer(ast.NodeTransformer):
    """Works out what a model's formula has no need of (levels of the file, `missing(x)`, and logic that a missing
    value need not block), and leaves the arithmetic to the one interpreter."""

    def __init__(self, columns: dict[str, pd.Series], rows: int, *, whole_days: bool) -> None:
        self.columns, self.rows, self.whole_days = columns, rows, whole_days
        self.made: dict[str, Floats] = {}

    def number(self, node: ast.expr) -> Floats:
        text = ast.unparse(self.visit(node))
        frame = pd.DataFrame({name: self.made[name] for name in re.findall(r"made\d+", text) if name in self.made})
        return Expression(text, dict.fromkeys(map(str, frame), Variable()))(frame.reindex(pd.RangeIndex(self.rows)))

    def _kept(self, values: Floats) -> ast.Name:
        self.made[name := f"made{len(self.made)}"] = values
        return ast.Name(name)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        column = self.columns[node.id]
        if kind_of(column) == "date":
            days = days_of(column)
            return self._kept(np.floor(days) if self.whole_days else days)
        return self._kept(numbers_for(str(column.name), column, "this rule (a level goes in quotes)"))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        match node:
            case ast.Call(func=ast.Name(id="missing"), args=[ast.Name(id=name)]):
                return self._kept(self.columns[name].isna().to_numpy(dtype=float))
            case ast.Call(func=ast.Name(id="_day"), args=[days]):
                return days
        return ast.Call(node.func, [self.visit(argument) for argument in node.args], node.keywords)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        decisive = 0.0 if isinstance(node.op, ast.And) else 1.0
        parts = [np.sign(np.abs(self.number(part))) for part in node.values]
        settled, unknown = (
            reduce(np.logical_or, tests) for tests in ([p == decisive for p in parts], map(np.isnan, parts))
        )
        return self._kept(np.where(settled, decisive, np.where(unknown, np.nan, 1 - decisive)))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self._require_dates_beside_dates([node.left, *node.comparators])
        match node:
            case ast.Compare(left=ast.Name(id=name), ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn() as op]):
                other, column = node.comparators[0], self.columns[name]
                listed = other.elts if isinstance(other, ast.List | ast.Tuple) else [other]
                wanted = [item.value for item in listed if isinstance(item, ast.Constant)]
                by_level = (
                    kind_of(column) == "category" or isinstance(op, ast.In | ast.NotIn) or str in map(type, wanted)
                )
                if by_level and len(wanted) == len(listed):
                    among = _among(column, wanted)
                    return self._kept(among if isinstance(op, ast.Eq | ast.In) else 1 - among)
        return self.generic_visit(node)

    def _require_dates_beside_dates(self, sides: list[ast.expr]) -> None:
        """31/12/2020 would be worked out as a division, and 2020 taken for a number of days."""
        named = (self.columns[side.id] for side in sides if isinstance(side, ast.Name))
        dated = next((column.name for column in named if kind_of(column) == "date"), None)
        if dated and not all(any(isinstance(part, ast.Name) for part in ast.walk(side)) for side in sides):
            raise InputError(f"'{dated}' holds dates, so compare it with a date written like 2024-01-31")


def _among(column: pd.Series, wanted: Sequence[object]) -> Floats:
    """A level that no row has is refused: mistyped, it would keep or exclude everyone unnoticed."""
    rows, levels = levels_of(column)
    keys, asked = list(map(level_key, levels)), set(map(level_key, wanted))
    if absent := [level for level in wanted if level_key(level) not in keys and kind_of(column) == "category"]:
        known = f"; its levels are {quoted(levels, 20)}" if len(levels) <= 20 else ""
        raise InputError(f"no row of '{column.name}' is {quoted(absent)}{known}")
    return np.array([*(key in asked for key in keys), np.nan])[rows]
