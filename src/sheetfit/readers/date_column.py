"""Reads a column of dates. The order of day and month, and the century, are inferred per column."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise

from sheetfit.serial_dates import FIRST_DAY, LAST_DAY, from_serial_date, to_serial_date

from .cells import Cell, to_text
from .dates import BUDDHIST_ERA, DateParts, parse_date
from .errors import AmbiguousColumnError, ColumnParseResult

_MAX_SHORT_YEAR = 2049
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def read_dates(cells: Sequence[Cell], order: str | None) -> ColumnParseResult:
    parts = {cell: parsed for cell in cells if (parsed := parse_date(to_text(cell)))}
    _require_years(parts)
    unordered = {cell: parsed for cell, parsed in parts.items() if parsed.is_open}
    _reject_partial_conversion(parts)
    order = order or _infer_date_order(unordered)
    for parsed in unordered.values():
        if order == "mdy":
            parsed.day, parsed.month = parsed.month, parsed.day
        elif order == "ymd":
            parsed.year, parsed.day = parsed.day, parsed.year or 0

    years = _resolve_years({parsed.year or 0 for parsed in parts.values()})
    days: dict[Cell, float] = {}
    for cell, parsed in parts.items():
        with suppress(ValueError):  # Such as 30 February, which is then reported as unreadable.
            day = date(years[parsed.year or 0], parsed.month, parsed.day)
            days[cell] = min(to_serial_date(day) + parsed.day_fraction, LAST_DAY)
    if not days:
        return days, "dates"
    earliest = min(days, key=days.__getitem__)
    if days[earliest] < FIRST_DAY:
        hint = "Use Western dates, or a column of years or day counts."
        raise AmbiguousColumnError(
            "has dates before March 1900, which Excel lacks", [earliest], hint
        )
    description = (
        f"dates from {from_serial_date(days[earliest])} to {from_serial_date(max(days.values()))}"
    )
    return days, description + f", {_ORDER_NAMES[order]}" * bool(unordered)


def _require_years(parts: Mapping[Cell, DateParts]) -> None:
    yearless = [cell for cell, parsed in parts.items() if parsed.year is None]
    # Jan 15 followed by Jan 22 is a week, whereas Jan 24 followed by Feb 24 is a month.
    yearless += [
        cell
        for (cell, parsed), (_, following) in pairwise(parts.items())
        if parsed.has_ambiguous_year and parsed.month == following.month
    ]
    if yearless:
        raise AmbiguousColumnError(
            "has dates without a clear year", yearless[:1], "Write the year in full."
        )


def _reject_partial_conversion(parts: Mapping[Cell, DateParts]) -> None:
    """A spreadsheet set to the other order swaps the dates it can, and leaves the rest as text."""
    texts = {
        cell: max(parsed.day, parsed.month) for cell, parsed in parts.items() if parsed.is_open
    }
    typed = {cell: parsed.day for cell, parsed in parts.items() if not parsed.is_open}
    if texts and len(typed) > 1 and max(typed.values()) <= 12 < min(texts.values()):
        examples = [next(iter(cells)) for cells in (typed, texts)]
        hint = "Their day and month may have been swapped on import: write all the dates one way."
        raise AmbiguousColumnError(
            "has real dates only where the day could be a month", examples, hint
        )


def _infer_date_order(parts: Mapping[Cell, DateParts]) -> str:
    first_fields = {parsed.day for parsed in parts.values()}
    last_fields = {parsed.year or 0 for parsed in parts.values()}
    # A year changes more slowly than a day, and 24-01-15 is written year first as often as not.
    may_be_year_first = len(last_fields) > 2 * len(first_fields) or (
        len(first_fields) == 1 and "-" in to_text(next(iter(parts)))
    )
    if may_be_year_first and max(last_fields) <= 31 and not first_fields <= {1, 28, 29, 30, 31}:
        hint = "Say which: --date-order ymd, dmy or mdy."
        raise AmbiguousColumnError("could have the year first or last", list(parts)[:1], hint)

    informative = [(cell, parsed) for cell, parsed in parts.items() if parsed.day != parsed.month]
    evidence = {
        "dmy" if parsed.day > 12 else "mdy": cell
        for cell, parsed in reversed(informative)
        if min(parsed.day, parsed.month) <= 12 < max(parsed.day, parsed.month)
    }
    if len(evidence) > 1:
        hint = "Write all its dates one way."
        raise AmbiguousColumnError("mixes day-first and month-first dates", evidence.values(), hint)
    # Where dates are written with dots, the day comes before the month.
    ambiguous = [cell for cell, _ in informative if "." not in to_text(cell)[:3]]
    if evidence or not ambiguous:
        return next(iter(evidence), "dmy")
    hint = "Say which: --date-order dmy or --date-order mdy."
    raise AmbiguousColumnError("could have the day or the month first", ambiguous[:1], hint)


def _resolve_years(years: Collection[int]) -> dict[int, int]:
    """The four-digit Gregorian year for each of `years`.

    Two-digit years take the shortest span that holds them all and ends by 2049, so that 14 to 68
    is 1914 to 1968. Years from 2400 to 2699 are of Thailand's Buddhist era.
    """
    full_years = {year: year - BUDDHIST_ERA * (2400 <= year < 2700) for year in years}
    if short := sorted(year for year in years if year < 100):
        last, _ = max(pairwise([*short, short[0] + 100]), key=lambda pair: pair[1] - pair[0])
        latest = _MAX_SHORT_YEAR - (_MAX_SHORT_YEAR - last) % 100
        full_years |= {year: latest - (last - year) % 100 for year in short}
    return full_years
