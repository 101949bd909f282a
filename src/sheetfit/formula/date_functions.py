"""Worksheet functions on serial dates, from 1 March 1900 on."""

from collections.abc import Callable

from sheetfit.serial_dates import FIRST_DAY, LAST_DAY, from_serial_date

from .expression import Call, Expr, Operand
from .values import CellValue, map_cells


def _define_date_part(name: str) -> Callable[[Operand], Expr]:
    def get_part(day: CellValue) -> int:
        if not (isinstance(day, float) and FIRST_DAY <= day <= LAST_DAY):
            raise ValueError("not a date in every application")
        return int(getattr(from_serial_date(day), name.lower()))

    return lambda day: Call(name, lambda days: map_cells(get_part, days), day)


YEAR, MONTH, DAY = map(_define_date_part, ("YEAR", "MONTH", "DAY"))
