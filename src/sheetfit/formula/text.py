"""Worksheet functions that return text."""

import numpy as np

from .expression import Call, Expr, Operand
from .math_functions import round_half_up
from .values import BLANK, NUMBER, TEXT, CellValue, Values, map_cells, select_values


def has_portable_text(number: float) -> bool:
    """Whether all applications format `number` identically, apart from the decimal separator."""
    return number == 0 or (1e-4 <= abs(number) < 1e9 and float(f"{number:.9g}") == number)


def TRIM(text: Operand) -> Expr:
    def compute(values: Values) -> Values:
        values = select_values(values.has_kind(BLANK), Values.from_scalars([""]), values)
        if values.has_kind(NUMBER).any():
            numbers, codes = np.unique(values.numbers, return_inverse=True)
            formatted = Values.from_strings(
                codes, [f"{number + 0:.9g}" for number in numbers.tolist()]
            )
            is_portable = np.array(list(map(has_portable_text, numbers.tolist())))[codes]
            values = select_values(values.has_kind(NUMBER) & is_portable, formatted, values)
        strings = tuple(" ".join(filter(None, string.split(" "))) for string in values.strings)
        return Values(values.kinds, values.numbers, strings).set_errors(~values.has_kind(TEXT))

    return Call("TRIM", compute, text)


def FIXED(number: Operand, decimals: Operand) -> Expr:
    """A number as text with thousands separators. TEXT's format codes vary with the locale."""

    def format_fixed(number: CellValue, decimals: CellValue) -> str:
        if not (isinstance(number, float) and isinstance(decimals, float) and 0 <= decimals <= 15):
            raise ValueError("FIXED takes a number and 0 to 15 decimals")
        value = round_half_up(number, decimals)
        return f"{value or abs(value):,f}"

    return Call("FIXED", lambda a, b: map_cells(format_fixed, a, b), number, decimals)


def LEFT(text: Operand, count: int) -> Expr:
    def get_prefix(text: CellValue, _: CellValue) -> str:
        if not isinstance(text, str):
            raise ValueError("LEFT takes text")
        return text[:count]

    return Call("LEFT", lambda a, b: map_cells(get_prefix, a, b), text, count)


def SUBSTITUTE(text: Operand, old: str, new: str) -> Expr:
    def replace_substrings(values: Values, *_: Values) -> Values:
        strings = tuple(string.replace(old, new) for string in values.strings)
        return Values(values.kinds, values.numbers, strings).set_errors(~values.has_kind(TEXT))

    return Call("SUBSTITUTE", replace_substrings, text, old, new)


def EXACT(first: Operand, second: Operand) -> Expr:
    def compare_text(first: CellValue, second: CellValue) -> bool:
        return (first or "") == (second or "")

    return Call("EXACT", lambda a, b: map_cells(compare_text, a, b), first, second)


def LOWER(text: Operand) -> Expr:
    def compute(values: Values) -> Values:
        values = select_values(values.has_kind(BLANK), Values.from_scalars([""]), values)
        strings = tuple(string.lower() for string in values.strings)
        return Values(values.kinds, values.numbers, strings).set_errors(~values.has_kind(TEXT))

    return Call("LOWER", compute, text)
