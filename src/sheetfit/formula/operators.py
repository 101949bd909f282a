"""Evaluation and precedence of the spreadsheet operators."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .values import BLANK, BOOLEAN, ERROR, NUMBER, TEXT, CellValue, Floats, Values, map_cells

COMPARISON, CONCATENATION, ADDITIVE, MULTIPLICATIVE, POWER, ATOM = range(6)


def wrap_numeric(function: Callable[..., Any]) -> Callable[..., Values]:
    """Lift a NumPy function to cells. A text operand or a non-finite result is an error."""

    def compute(*arguments: Values) -> Values:
        with np.errstate(all="ignore"):
            return Values.from_numbers(function(*(values.to_operands() for values in arguments)))

    return compute


def _compute_power(base: Floats, exponent: Floats) -> Floats:
    # NumPy returns 1 for NaN^0 and 1^NaN. Engines disagree on 0^0 and on roots of negatives.
    is_undefined = np.isnan(base + exponent) | ((base == 0) & (exponent == 0))
    return np.where(is_undefined, np.nan, base**exponent)


def _compare_equal(left: Values, right: Values) -> Any:
    """Text ignores case and never equals a number. A blank equals both 0 and ""."""
    string_codes = {"": 0}

    def encode_strings(values: Values) -> Any:
        codes = [
            string_codes.setdefault(string.lower(), len(string_codes)) for string in values.strings
        ]
        return values.map_strings(codes, 0)

    is_same_string = encode_strings(left) == encode_strings(right)
    either_is_text = left.has_kind(TEXT) | right.has_kind(TEXT)
    both_may_be_text = (left.has_kind(TEXT) | left.has_kind(BLANK)) & (
        right.has_kind(TEXT) | right.has_kind(BLANK)
    )
    return np.where(
        either_is_text, both_may_be_text & is_same_string, left.numbers == right.numbers
    )


def _define_equality(is_equality: bool) -> Callable[[Values, Values], Values]:
    def compute(left: Values, right: Values) -> Values:
        if left.is_numeric and right.is_numeric:
            return Values.from_booleans((left.numbers == right.numbers) == is_equality)
        # TRUE equals 1 in LibreOffice and not in Excel.
        is_engine_dependent = (left.has_kind(BOOLEAN) & right.has_kind(NUMBER)) | (
            left.has_kind(NUMBER) & right.has_kind(BOOLEAN)
        )
        is_error = left.has_kind(ERROR) | right.has_kind(ERROR) | is_engine_dependent
        return Values.from_booleans(_compare_equal(left, right) == is_equality).set_errors(is_error)

    return compute


def _define_ordering(compare: Callable[[Any, Any], Any]) -> Callable[[Values, Values], Values]:
    def compute(left: Values, right: Values) -> Values:
        if left.is_numeric and right.is_numeric:
            return Values.from_booleans(compare(left.numbers, right.numbers))
        # Any text sorts after any number. The order of two strings depends on the locale.
        sort_keys = [
            np.where(operand.has_kind(TEXT), np.inf, operand.numbers) for operand in (left, right)
        ]
        is_error = (left.has_kind(TEXT) & ~right.has_kind(NUMBER)) | (
            right.has_kind(TEXT) & ~left.has_kind(NUMBER)
        )
        for operand in (left, right):
            is_error = is_error | operand.has_kind(ERROR) | operand.has_kind(BOOLEAN)
        return Values.from_booleans(compare(*sort_keys)).set_errors(is_error)

    return compute


def _to_text(item: CellValue) -> str:
    if item is None or isinstance(item, str):
        return item or ""
    if isinstance(item, bool) or item != int(item) or abs(item) >= 1e9:
        raise ValueError("only small whole numbers are spelled alike everywhere; use FIXED")
    return str(int(item))


def _concatenate_values(left: Values, right: Values) -> Values:
    return map_cells(lambda first, second: _to_text(first) + _to_text(second), left, right)


OPERATORS: dict[str, tuple[int, Callable[[Values, Values], Values]]] = {
    "=": (COMPARISON, _define_equality(True)),
    "<>": (COMPARISON, _define_equality(False)),
    "<": (COMPARISON, _define_ordering(operator.lt)),
    "<=": (COMPARISON, _define_ordering(operator.le)),
    ">": (COMPARISON, _define_ordering(operator.gt)),
    ">=": (COMPARISON, _define_ordering(operator.ge)),
    "&": (CONCATENATION, _concatenate_values),
    "+": (ADDITIVE, wrap_numeric(operator.add)),
    "-": (ADDITIVE, wrap_numeric(operator.sub)),
    "*": (MULTIPLICATIVE, wrap_numeric(operator.mul)),
    "/": (MULTIPLICATIVE, wrap_numeric(operator.truediv)),
    "^": (POWER, wrap_numeric(_compute_power)),
}
