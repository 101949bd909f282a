"""Logical and type-testing worksheet functions."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from .expression import Call, Expr, Operand, RenderContext
from .values import BLANK, BOOLEAN, ERROR, NUMBER, TEXT, Mask, Values, select_values


def _is_invalid_condition(condition: Values) -> Mask:
    return ~(condition.has_kind(BOOLEAN) | condition.has_kind(NUMBER))


def IF(condition: Operand, then: Operand, otherwise: Operand) -> Expr:
    """An error in the branch that is not taken does not propagate."""

    def compute(test: Values, first: Values, second: Values) -> Values:
        if test.shape == (1, 1) and test.kinds[0, 0] == BOOLEAN:
            taken, other = (first, second) if test.numbers[0, 0] else (second, first)
            if other.shape in (taken.shape, (1, 1)):
                return taken
        return select_values(test.numbers != 0, first, second).set_errors(
            _is_invalid_condition(test)
        )

    return Call("IF", compute, condition, then, otherwise)


class ScalarIf(Expr):
    """IF over single cells. Only the branch that is taken is evaluated."""

    def __init__(self, condition: Expr, then: Operand, otherwise: Operand) -> None:
        self._call = IF(condition, then, otherwise)
        self.arguments = (self._call,)

    def evaluate(self) -> Values:
        condition, then, otherwise = self._call.arguments
        values = (then if condition.evaluate().to_scalar() else otherwise).evaluate()
        if values.shape != (1, 1):
            raise ValueError(f"expected a single cell, not the shape {values.shape}")
        return values

    def render_formula(self, site: RenderContext) -> str:
        return self._call.render_formula(site)


def IFERROR(attempt: Operand, fallback: Operand) -> Expr:
    def compute(first: Values, second: Values) -> Values:
        has_no_error = first.is_numeric and second.shape == (1, 1)
        return first if has_no_error else select_values(first.has_kind(ERROR), second, first)

    return Call("IFERROR", compute, attempt, fallback)


def _define_connective(name: str, connect: Callable[[Any, Any], Any]) -> Callable[..., Expr]:
    def compute(*conditions: Values) -> Values:
        result = reduce(connect, (condition.numbers != 0 for condition in conditions))
        is_error = reduce(np.logical_or, map(_is_invalid_condition, conditions))
        return Values.from_booleans(result).set_errors(is_error)

    return lambda *conditions: Call(name, compute, *conditions)


# There is no short-circuiting, so one condition cannot guard the next: nest IFs for that.
AND = _define_connective("AND", np.logical_and)
OR = _define_connective("OR", np.logical_or)


def NOT(condition: Operand) -> Expr:
    return Call(
        "NOT",
        lambda a: Values.from_booleans(a.numbers == 0).set_errors(_is_invalid_condition(a)),
        condition,
    )


def ISNUMBER(value: Operand) -> Expr:
    return Call("ISNUMBER", lambda a: Values.from_booleans(a.has_kind(NUMBER)), value)


def ISBLANK(cell: Expr) -> Expr:
    return Call("ISBLANK", lambda a: Values.from_booleans(a.has_kind(BLANK)), cell)


def ISTEXT(value: Operand) -> Expr:
    return Call("ISTEXT", lambda a: Values.from_booleans(a.has_kind(TEXT)), value)


def ISLOGICAL(cell: Expr) -> Expr:
    """LibreOffice's ISNUMBER accepts TRUE, so a cell that must be a number needs this test too."""
    return Call("ISLOGICAL", lambda a: Values.from_booleans(a.has_kind(BOOLEAN)), cell)
