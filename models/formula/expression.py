"""Interprets a formula over a fixed list of syntax. Missing values stay missing, also through comparisons."""

import ast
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


class Expression:
    """A checked formula. Calling it gives a number for each row, NaN where it is missing or undefined."""

    def __init__(self, text: str, inputs: Mapping[str, Variable]) -> None:
        self.inputs = inputs
        if len(text) > LONGEST_FORMULA:
            raise InputError(f"the formula is longer than {LONGEST_FORMULA:,} characters")
        try:
            tree = ast.parse(" ".join(text.splitlines()).strip(), mode="eval")
        except (SyntaxError, ValueError) as error:
            raise InputError(
                f"the formula cannot be read ({getattr(error, 'msg', error)}); check it for typos"
            ) from None
        except (RecursionError, MemoryError):
            raise InputError("the formula has too many terms, or is nested too deeply") from None
        self._term = self._compile(tree.body, 0)

    def __call__(self, frame: pd.DataFrame) -> Floats:
        with np.errstate(all="ignore"):
            return _finite(np.broadcast_to(self._term(frame), len(frame)))

    def _compile(self, node: ast.expr, depth: int) -> Term:
        if depth > DEEPEST_NESTING:
            raise InputError(f"the formula is nested more than {DEEPEST_NESTING} deep")

        def inner(child: ast.expr) -> Term:
            return self._compile(child, depth + 1)

        match node:
            case ast.Constant(value=int() | float()):
                number = _number(node)
                return lambda _: number
            case ast.Name(id=name):
                if self._variable(name).type == "category":
                    raise InputError(f"'{name}' is a category; compare it with a level, as in ({name} == \"...\")")
                return lambda frame: frame[name].to_numpy(dtype=float)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()) | ast.BinOp(op=ast.Add() | ast.Sub()):
                terms = [(sign, inner(part)) for sign, part in _summands(node)]
                return lambda frame: sum(sign * term(frame) for sign, term in terms)
            case ast.BinOp(op=ast.BitXor()):
                raise InputError("write a power with ** rather than ^")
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
            case ast.Compare(left=ast.Name(id=name), ops=[op], comparators=[other]) if self._variable(name).levels:
                return self._is_level(name, op, other)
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
        functions = ", ".join([*_OF_ONE, *_OF_SEVERAL, "rcs"])
        raise InputError(f"the formula may hold only numbers, inputs, arithmetic, comparisons and {functions}")

    def _variable(self, name: str) -> Variable:
        if name not in self.inputs:
            raise InputError(f"the formula uses '{name}', which is not among its inputs. {nearest(name, self.inputs)}")
        return self.inputs[name]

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


def _summands(node: ast.expr) -> list[tuple[float, ast.expr]]:
    """The signed terms of a sum. A long sum is a deep tree, but is not nested in the writer's sense."""
    if isinstance(node, ast.UnaryOp):
        return [(-1.0 if isinstance(node.op, ast.USub) else 1.0, node.operand)]
    parts = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        parts.append((1.0 if isinstance(node.op, ast.Add) else -1.0, node.right))
        node = node.left
    return [(1.0, node), *reversed(parts)]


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
