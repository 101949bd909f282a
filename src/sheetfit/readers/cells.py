"""Raw cells, before any column is parsed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from numbers import Number

# Text as it was written, or a number that the source had already typed.
type Cell = str | float
type Row = Sequence[Cell]

_DEFAULT_MARKERS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nil", "missing", "\\n"}
)
_MARKER_PATTERN = re.compile(r"[-–—?*._]+|#(n/a|n/v|div/0!|value!|ref!|name\?|num!|null!)")


@dataclass(frozen=True)
class RawTable:
    """Rows of cells as a source holds them, the first being row 1."""

    rows: Sequence[Row]
    # How the cells were found, for the report.
    origin: str
    separator: str | None = None
    # The addresses of cells that were too far from the others to be read.
    stray_cells: Sequence[str] = ()


def to_cell(value: object) -> Cell:
    """A value from a workbook or a frame. Dates become ISO text, which is unambiguous."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, Number) and not isinstance(value, bool | complex):
        number = float(value)  # type: ignore[arg-type]
        return number if number == number else ""
    return value.isoformat() if isinstance(value, datetime) else str(value)


def to_text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def normalize_text(text: str) -> str:
    """A comparison key that ignores case and whitespace."""
    return "".join(text.casefold().split())


class MissingValueMarkers:
    """The default missing-value markers, and those of --missing."""

    def __init__(self, extra_markers: Sequence[str] = ()) -> None:
        self._markers = _DEFAULT_MARKERS | {normalize_text(marker) for marker in extra_markers}
        self._has_numeric_markers = any(marker[:1].isdecimal() for marker in self._markers)
        self.numbers = [float(m) for m in extra_markers if re.fullmatch(r"\s*-?\d+(\.\d+)?\s*", m)]

    def __contains__(self, cell: Cell) -> bool:
        text = to_text(cell)
        if text[:1].isdecimal() and not self._has_numeric_markers:
            return False
        text = normalize_text(text)
        return text in self._markers or _MARKER_PATTERN.fullmatch(text) is not None


DEFAULT_MISSING_MARKERS = MissingValueMarkers()


def find_symbol_levels(cells: Iterable[Cell]) -> set[str]:
    """The missing-value markers that are levels among text: star ratings, and - beside +."""
    texts = {text for text in map(to_text, cells) if text}
    symbols = "*-" if any(not text.strip("+") for text in texts) else "*"
    return {text for text in texts if text[0] in symbols and not text.strip(text[0])}
