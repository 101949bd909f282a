"""Formulas that format numbers, dates and names as text."""

import re
import unicodedata
from collections.abc import Callable

from sheetfit.errors import sanitize_text
from sheetfit.formula import (
    ABS,
    AND,
    DAY,
    FIXED,
    IF,
    INT,
    LOG10,
    MONTH,
    ROUND,
    YEAR,
    Cells,
    Expr,
    compute_maximum,
    concatenate_text,
)
from sheetfit.serial_dates import FIRST_DAY, LAST_DAY

from .guard import Guard

# Stores an intermediate expression in labeled cells.
AddIntermediate = Callable[[str, Expr], Cells]

_MAX_NAME_LENGTH = 40


def shorten_name(name: str) -> str:
    """A column name, truncated for messages and charts."""
    name = sanitize_text(name)
    while (
        len(name) > _MAX_NAME_LENGTH and (bare := re.sub(r"(?<=.) ?\([^()]*\)$", "", name)) != name
    ):
        name = bare
    name = sanitize_text(name, _MAX_NAME_LENGTH)
    # Without bidirectional marks, a Persian or Arabic name reverses the equation around it.
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    return f"\u200e{name}\u200e" if right_to_left else name


def shorten_legend_name(name: str) -> str:
    """Truncates the middle, because term names differ at either end."""
    return name if len(name) <= 20 else f"{name[:9].rstrip()}…{name[-10:].lstrip()}"


def format_number(guard: Guard, label: str, value: Expr, digits: int = 6) -> Cells:
    return format_significant_digits(guard.add_intermediate, label, value, digits)


def format_significant_digits(keep: AddIntermediate, label: str, value: Expr, digits: int) -> Cells:
    """Numbers of any magnitude as text, with a maximum count of significant digits."""
    number = keep(label, value)
    power = keep("… its power of ten", IF(number == 0, 0, INT(ROUND(LOG10(ABS(number)), 9))))
    is_fixed_point = AND(power > max(-6, digits - 17), power < 12)
    max_decimals = keep(
        "… its decimals", IF(is_fixed_point, compute_maximum(0, digits - 1 - power), digits - 1)
    )
    rounded = keep("… rounded", ROUND(IF(is_fixed_point, number, number / 10**power), max_decimals))
    trimmed: Expr = max_decimals
    for cut in range(1, digits):
        trimmed -= ROUND(rounded, max_decimals - cut) == rounded
    decimals = keep("… decimals that are not trailing zeros", compute_maximum(0, trimmed))
    return keep(
        "… as text",
        concatenate_text(
            FIXED(rounded, decimals), IF(is_fixed_point, "", concatenate_text("E", power))
        ),
    )


def format_date(guard: Guard, label: str, value: Expr) -> Cells:
    """A serial date as 2024-01-31. TEXT is unsuitable: its format codes are localized."""
    day = guard.add_intermediate(label, INT(value))
    month, day_of_month = (
        concatenate_text(IF(part < 10, "-0", "-"), part) for part in (MONTH(day), DAY(day))
    )
    is_date = AND(day >= FIRST_DAY, day <= LAST_DAY)
    return guard.add_intermediate(
        "… as text",
        IF(
            is_date,
            concatenate_text(YEAR(day), month, day_of_month),
            concatenate_text("day ", FIXED(day, 0)),
        ),
    )
