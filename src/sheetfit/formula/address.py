"""Cell ranges and their A1 notation."""

from dataclasses import dataclass
from functools import cache

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384


@cache
def to_column_letters(column: int) -> str:
    quotient, remainder = divmod(column, 26)
    return (to_column_letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


@dataclass(frozen=True)
class CellRange:
    """A rectangle on a sheet. Row and column indices are zero-based."""

    sheet: str
    row: int
    column: int
    height: int = 1
    width: int = 1

    @property
    def last_row(self) -> int:
        return self.row + self.height - 1

    @property
    def last_column(self) -> int:
        return self.column + self.width - 1

    def format_first_cell(self, fix_row: bool = False, fix_column: bool = False) -> str:
        """The first cell, as in B3 or $B3."""
        return f"{'$' * fix_column}{to_column_letters(self.column)}{'$' * fix_row}{self.row + 1}"

    def format_range(self, fixed: bool = False) -> str:
        """All the cells, as in B3:C9 or $B$3:$C$9."""
        if self.width == SHEET_COLUMNS:
            return f"${self.row + 1}:${self.last_row + 1}"
        first = self.format_first_cell(fixed, fixed)
        last = CellRange(self.sheet, self.last_row, self.last_column).format_first_cell(
            fixed, fixed
        )
        return first if first == last else f"{first}:{last}"

    def format_sheet_prefix(self, seen_from: str | None = None) -> str:
        """The prefix, as in Data!, or "" if `seen_from` is the same sheet."""
        if seen_from == self.sheet:
            return ""
        return f"{self.sheet}!" if self.sheet.isalpha() else f"'{self.sheet}'!"

    def format_absolute(self, seen_from: str | None = None) -> str:
        return self.format_sheet_prefix(seen_from) + self.format_range(fixed=True)
