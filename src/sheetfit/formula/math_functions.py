"""Elementwise numeric worksheet functions."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce
from typing import Any

import numpy as np

from . import distributions
from .expression import Call, Expr, Operand
from .operators import wrap_numeric
from .values import NUMBER, Values


def _define_unary(name: str, function: Callable[[Any], Any]) -> Callable[[Operand], Expr]:
    return lambda value: Call(name, wrap_numeric(function), value)


ABS = _define_unary("ABS", np.abs)
SIGN = _define_unary("SIGN", np.sign)
TANH = _define_unary("TANH", np.tanh)
SQRT = _define_unary("SQRT", np.sqrt)
SIN = _define_unary("SIN", np.sin)
COS = _define_unary("COS", np.cos)
RADIANS = _define_unary("RADIANS", np.radians)
LN = _define_unary("LN", np.log)
EXP = _define_unary("EXP", np.exp)
LOG10 = _define_unary("LOG10", np.log10)
# Engines disagree just below an integer, as in INT(0.3/0.1): ROUND the argument first.
INT = _define_unary("INT", np.floor)


def round_half_up(number: float, decimals: float) -> Decimal:
    """Round as a spreadsheet does: from 15 significant digits, with ties away from zero."""
    quantum = Decimal(1).scaleb(-int(decimals))
    return Decimal(f"{number:.15g}").quantize(quantum, ROUND_HALF_UP, Context(prec=500))


def _apply_elementwise(function: Callable[..., Any]) -> Callable[..., Values]:
    def apply_unless_nan(*numbers: float) -> float:
        return np.nan if np.isnan(numbers).any() else float(function(*numbers))

    return wrap_numeric(np.vectorize(apply_unless_nan, otypes=[float]))


def ROUND(value: Operand, decimals: Operand) -> Expr:
    return Call("ROUND", _apply_elementwise(round_half_up), value, decimals)


def TDIST(t: Operand, degrees_of_freedom: Operand) -> Expr:
    """The two-sided p-value of a non-negative `t`."""
    return Call(
        "TDIST",
        _apply_elementwise(lambda t, df, _: distributions.compute_two_sided_p_value(t, df)),
        t,
        degrees_of_freedom,
        2,
    )


def TINV(p: Operand, degrees_of_freedom: Operand) -> Expr:
    return Call("TINV", _apply_elementwise(distributions.compute_critical_t), p, degrees_of_freedom)


def FDIST(f: Operand, numerator_df: Operand, denominator_df: Operand) -> Expr:
    """The probability P(F >= f)."""
    return Call(
        "FDIST",
        _apply_elementwise(distributions.compute_f_survival),
        f,
        numerator_df,
        denominator_df,
    )


def NORMSINV(p: Operand) -> Expr:
    return Call("NORMSINV", _apply_elementwise(distributions.compute_normal_quantile), p)


def NORMSDIST(z: Operand) -> Expr:
    return Call("NORMSDIST", _apply_elementwise(lambda z: math.erfc(-z / math.sqrt(2)) / 2), z)


def PI() -> Expr:
    return Call("PI", lambda: Values.from_scalars([np.pi]))


def _define_extremum(name: str, pick: Callable[[Any, Any], Any]) -> Callable[..., Expr]:
    def compute(*arguments: Values) -> Values:
        numbers = (
            np.where(values.has_kind(NUMBER), values.numbers, np.nan) for values in arguments
        )
        return Values.from_numbers(reduce(pick, numbers))

    return lambda *values: Call(name, compute, *values)


# Elementwise MIN and MAX of several arguments, as opposed to a reduction over a range.
compute_minimum = _define_extremum("MIN", np.minimum)
compute_maximum = _define_extremum("MAX", np.maximum)


def make_volatile(value: Expr) -> Expr:
    """The same value, made volatile. Without that LibreOffice shows a Data Table blank on load."""
    return value + 0 * Call("NOW", lambda: Values.from_scalars([0]))
