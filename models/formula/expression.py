"""Interprets a formula over a fixed list of syntax. Missing values stay missing, also through comparisons."""

import ast
import keyword
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ...data.columns import level_key
from ...data.errors import InputError, nearest, quoted
from ...data.variables import Variable
from ...validation.arrays import Floats
from ...validation.regression.splines import spline_column

LONGEST_FORMULA = 100_000
DEEPEST_NESTING = 40

Term = Callable[[pd.DataFrame], Any]

_ARITHMETIC = {ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power}
_COMPARISONS = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_OF_ONE = {
    "log": np.log,
    "ln": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
_OF_SEVERAL = {"min": np.minimum, "max": np.maximum}
_OTHERS = ("hinge", "clip", "bins", "points", "rcs", "missing")
# Printers' minus signs and spaces, and the full-width characters of Chinese and Japanese text.
PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
    | {chr(code + 0xFEE0): chr(code) for code in range(ord("!"), ord("~") + 1)}
)
_AS_TYPED = PLAIN_SIGNS | str.maketrans(
    {"×": "*", "÷": "/", "^": "**", "²": "**2", "³": "**3", "≤": "<=", "≥": ">=", "≠": "!="}
)
# A level in straight or curly quotes, a name in backticks, or one sign that may be a printer's.
_PIECES = re.compile(
    r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“(?P<level>[^”]*)”|`(?P<name>[^`]+)`|(?P<sign>[^ -~]|\^)"""
)
_HOW_TO_WRITE = 'Write it like 0.34*age + 0.5*(sex == "M"), with decimal points and a * for every product'


def written_name(name: str) -> str:
    """An input's name as a formula writes it: in backticks, unless it is one plain word."""
    plain = name.isidentifier() and not keyword.iskeyword(name) and unicodedata.is_normalized("NFKC", name)
    return name if plain else f"`{name}`"


class Expression:
    """A checked formula. Calling it gives a number for each row, NaN where it is missing or undefined."""

    def __init__(self, text: str, inputs: Mapping[str, Variable]) -> None:
        self.inputs = inputs
        self._in_backticks: dict[str, str] = {}
        self._used: set[str] = set()
        if len(text) > LONGEST_FORMULA:
            raise InputError(f"the formula is longer than {LONGEST_FORMULA:,} characters")
        try:
            tree = ast.parse(_PIECES.sub(self._as_python, " ".join(text.splitlines())).strip(), mode="eval")
        except (SyntaxError, ValueError) as error:
            raise InputError(f"the formula cannot be read ({getattr(error, 'msg', error)}). {_HOW_TO_WRITE}") from None
        except (RecursionError, MemoryError):
            raise InputError("the formula has too many terms, or is nested too deeply") from None
        self._tree = tree.body
        self._addends: list[tuple[frozenset[str], float, Term]] = []
        for sign, part in _summands(tree.body):
            self._used = set()
            term = self._compile(part, 0)
            self._addends.append((frozenset(self._used), sign, term))
        self.names = frozenset[str]().union(*(names for names, _, _ in self._addends))

    def __call__(self, frame: pd.DataFrame) -> Floats:
        with np.errstate(all="ignore"):
            return _finite(np.broadcast_to(sum(sign * term(frame) for _, sign, term in self._addends), len(frame)))

    def addends(self, frame: pd.DataFrame) -> list[tuple[frozenset[str], Floats]]:
        """The terms of the outermost sum, each with the names that it uses."""
        with np.errstate(all="ignore"):
            return [(names, np.broadcast_to(sign * term(frame), len(frame))) for names, sign, term in self._addends]

    def weighted_terms(self) -> list[tuple[str, float]]:
        """Each term of the outermost sum as text, with the number that multiplies it. A constant's text is empty."""
        found = []
        for sign, part in _summands(self._tree):
            weight, rest = _leading_number(part)
            text = "" if rest is None else ast.unparse(rest)
            found.append((re.sub(r"_in_backticks_\d+", lambda word: self._in_backticks[word[0]], text), sign * weight))
        return found

    def _as_python(self, found: re.Match[str]) -> str:
        if found["name"]:
            self._in_backticks[word := f"_in_backticks_{len(self._in_backticks)}"] = found["name"]
            return word
        if found["level"] is not None:
            return repr(found["level"])
        return found[0].translate(_AS_TYPED) if found["sign"] else found[0]

    def _compile(self, node: ast.expr, depth: int) -> Term:
        if depth > DEEPEST_NESTING:
            raise InputError(f"the formula is nested more than {DEEPEST_NESTING} deep")

        def inner(child: ast.expr) -> Term:
            return self._compile(child, depth + 1)

        match node:
            case ast.Constant(value=int() | float()):
                number = _number(node)
                return lambda _: number
            case ast.Name():
                if self.inputs[name := self._input(node)].levels:
                    raise InputError(f"'{name}' is a category; compare it with a level, as in ({name} == \"...\")")
                return lambda frame: frame[name].to_numpy(dtype=float)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()) | ast.BinOp(op=ast.Add() | ast.Sub()):
                terms = [(sign, inner(part)) for sign, part in _summands(node)]
                return lambda frame: sum(sign * term(frame) for sign, term in terms)
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                return _applied(_ARITHMETIC[type(node.op)], inner(node.left), inner(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return _applied(np.logical_not, inner(node.operand))
            case ast.BoolOp():
                join = np.logical_and if isinstance(node.op, ast.And) else np.logical_or
                return _applied(lambda *values: reduce(join, values), *map(inner, node.values))
            case ast.IfExp():
                test, yes, no = inner(node.test), inner(node.body), inner(node.orelse)
                return lambda frame: np.where(
                    np.isnan(held := test(frame)), np.nan, np.where(held, yes(frame), no(frame))
                )
            case ast.Compare(left=ast.Name() as left, ops=[op], comparators=[other]) if self._is_category(left):
                return self._is_level(self._input(left), op, other)
            case ast.Compare() if all(type(op) in _COMPARISONS for op in node.ops):
                tests = [_COMPARISONS[type(op)] for op in node.ops]
                return _applied(
                    lambda *sides: reduce(np.logical_and, map(lambda test, a, b: test(a, b), tests, sides, sides[1:])),
                    *map(inner, [node.left, *node.comparators]),
                )
            case ast.Call(func=ast.Name(id=name), args=[only], keywords=[]) if name in _OF_ONE:
                return _applied(_OF_ONE[name], inner(only))
            case ast.Call(func=ast.Name(id=name), args=[_, _, *_], keywords=[]) if name in _OF_SEVERAL:
                return _applied(lambda *values: reduce(_OF_SEVERAL[name], values), *map(inner, node.args))
            case ast.Call(func=ast.Name(id="rcs"), args=[x, ast.List(elts=listed), column], keywords=[]):
                knots, which = [_number(knot) for knot in listed], _number(column)
                if which not in range(1, len(knots) - 1) or sorted(set(knots)) != knots:
                    raise InputError(
                        "rcs(x, knots, k) needs three or more rising knots, and k from 1 to their number less 2"
                    )
                return _applied(lambda values: spline_column(values, knots, int(which)), inner(x))
            case ast.Call(func=ast.Name(id="hinge"), args=[x, knot], keywords=[]):
                return _applied(lambda values, at: np.maximum(values - at, 0), inner(x), inner(knot))
            case ast.Call(func=ast.Name(id="clip"), args=[_, _, _], keywords=[]):
                return _applied(np.clip, *map(inner, node.args))
            case ast.Call(func=ast.Name(id="bins"), args=[x, ast.List() as edges, ast.List() as values], keywords=[]):
                return _applied(_binned(edges, values), inner(x))
            case ast.Call(func=ast.Name(id="points"), args=[ast.Name() as x, ast.Dict() as table], keywords=[]):
                return self._points(self._input(x), table)
            case ast.Call(func=ast.Name(id="missing"), args=[ast.Name() as x], keywords=[]):
                name = self._input(x)
                return lambda frame: frame[name].isna().to_numpy(dtype=float)
        functions = ", ".join([*_OF_ONE, *_OF_SEVERAL, *_OTHERS])
        raise InputError(
            f"the formula may hold only numbers, inputs, arithmetic, comparisons and {functions}. {_HOW_TO_WRITE}"
        )

    def _input(self, node: ast.Name) -> str:
        name = self._in_backticks.get(node.id, node.id)
        if name not in self.inputs:
            raise InputError(f"the formula uses '{name}', which is not among its inputs. {nearest(name, self.inputs)}")
        self._used.add(name)
        return name

    def _is_category(self, node: ast.Name) -> bool:
        return bool(self.inputs[self._input(node)].levels)

    def _points(self, name: str, table: ast.Dict) -> Term:
        levels = [level_key(level) for level in self.inputs[name].levels]
        keys = [level_key(key.value) if isinstance(key, ast.Constant) else "" for key in table.keys]
        if not levels or sorted(keys) != sorted(levels):
            raise InputError(f"points({name}, ...) needs a category, and one number for each of its levels")
        points = np.array([*(_number(table.values[keys.index(level)]) for level in levels), np.nan])
        return lambda frame: points[frame[name].cat.codes.to_numpy()]

    def _is_level(self, name: str, op: ast.cmpop, other: ast.expr) -> Term:
        levels = self.inputs[name].levels
        listed = (
            other.elts if isinstance(other, ast.List | ast.Tuple) and isinstance(op, ast.In | ast.NotIn) else [other]
        )
        wanted = {level_key(item.value) if isinstance(item, ast.Constant) else None for item in listed}
        if not isinstance(op, ast.Eq | ast.NotEq | ast.In | ast.NotIn) or not wanted <= set(map(level_key, levels)):
            raise InputError(f"'{name}' can only be compared, by == or !=, with its levels {quoted(levels)} in quotes")
        table = np.array(
            [*((level_key(level) in wanted) == isinstance(op, ast.Eq | ast.In) for level in levels), np.nan]
        )
        return lambda frame: table[frame[name].cat.codes.to_numpy()]


def _binned(edges: ast.List, values: ast.List) -> Callable[[Floats], Floats]:
    """A value that equals a cut belongs to the bin above it."""
    cuts, points = [_number(cut) for cut in edges.elts], np.array([_number(value) for value in values.elts])
    if sorted(set(cuts)) != cuts or len(points) != len(cuts) + 1:
        raise InputError("bins(x, cuts, values) needs rising cuts, and one value more than there are cuts")
    return lambda x: points[np.searchsorted(cuts, x, side="right")]


def _summands(node: ast.expr) -> list[tuple[float, ast.expr]]:
    """The signed terms of a sum. A long sum is a deep tree, but is not nested in the writer's sense."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        return [(-1.0 if isinstance(node.op, ast.USub) else 1.0, node.operand)]
    parts = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        parts.append((1.0 if isinstance(node.op, ast.Add) else -1.0, node.right))
        node = node.left
    return [(1.0, node), *reversed(parts)]


def _leading_number(node: ast.expr) -> tuple[float, ast.expr | None]:
    """The number that a product begins with, or 1, and the rest of it."""
    match node:
        case ast.Constant():
            return _number(node), None
        case ast.UnaryOp(op=ast.USub()):
            number, rest = _leading_number(node.operand)
            return -number, rest
        case ast.BinOp(op=ast.Mult() | ast.Div()):
            number, rest = _leading_number(node.left)
            if rest is None and isinstance(node.op, ast.Mult):
                return number, node.right
            return number, ast.BinOp(rest or ast.Constant(1), node.op, node.right)
    return 1.0, node


def _number(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
            return float(value)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as operand):
            return -_number(operand)
    raise InputError("the formula has something else where a plain number is needed")


def _finite(values: Any) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _applied(function: Callable[..., Any], *terms: Term) -> Term:
    """Apply a function so that a missing argument, or an infinite result, gives a missing result."""

    def apply(frame: pd.DataFrame) -> Floats:
        arguments = [term(frame) for term in terms]
        result = function(*arguments)
        return np.where(reduce(np.logical_and, map(np.isfinite, [*arguments, result])), result, np.nan)

    return apply
