"""The options that every model takes."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from datetime import date
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

from sheetfit.errors import SheetfitError, quote_text
from sheetfit.serial_dates import to_serial_date

from .options import Option, declare_option


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...


@dataclass(frozen=True)
class SavedState:
    """The state preserved from the workbook that is being refreshed."""

    # The rows of a named range, or None. An empty cell is None.
    cells_named: Callable[[str], list[list[Any]] | None]
    # Its category levels, by header.
    categories: Mapping[str, frozenset[str]]
    # The headers and columns of its Data sheet, or None if another file replaces them.
    columns: Sequence[tuple[str, Sequence[Any]]] | None
    # The row number of each of those rows on Data, which may contain empty rows.
    row_numbers: Sequence[int]
    # The number format of each column that the model does not use.
    extras: Mapping[str, str]


@dataclass(frozen=True)
class Recipe:
    model: ClassVar[str]

    # A path, a pandas or Polars frame, or a mapping of columns.
    data: str | os.PathLike[str] | Mapping[str, Any] | Frame
    _: KW_ONLY
    y: str | None = declare_option(None, str, "COL", "The column to predict.")
    title: str | None = declare_option(None, str, "TEXT", "The heading of the first sheet.")
    introduction: str | None = declare_option(
        None, str, "TEXT", "A sentence or two below that heading."
    )
    test: float = declare_option(
        0.0, float, "FRACTION", "Hold out this share of the rows.", below=1
    )
    seed: int = declare_option(0, int, "N", "The seed for choosing test rows.")
    split: str | None = declare_option(None, str, "COL", "A column that says train, test or skip.")
    spare_rows: int | None = declare_option(
        None, int, "N", "Room for new rows.  [default: 10% of the data, at least 100]"
    )
    id: str | None = declare_option(
        None, str, "COL", "A column of labels to carry along and to name rows by."
    )
    sheet: str | None = declare_option(
        None, str, "NAME", "The sheet to read, if DATA is a workbook."
    )
    missing: Sequence[str] = declare_option(
        (), str, "TEXT", "Another mark for a missing value. Repeats.", repeats=True
    )
    case_sensitive: Sequence[str] = declare_option(
        (), str, "COL", "A column in which each spelling is its own level. Repeats.", repeats=True
    )
    header_row: int | None = declare_option(
        None, int, "N", "The row that names the columns, or 0 for none."
    )
    decimal: Literal["point", "comma"] | None = declare_option(
        None, str, "point|comma", "The mark before decimals.", choices=("point", "comma")
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = declare_option(
        None,
        str,
        "dmy|mdy|ymd",
        "How to read a date such as 01/02/2024.",
        choices=("dmy", "mdy", "ymd"),
    )
    separator: str | None = declare_option(
        None, str, "CHAR", "What divides the fields: a character, tab or space."
    )
    encoding: str | None = declare_option(None, str, "NAME", "The text's encoding, such as cp874.")
    # Initial values of input cells, by name. The command line has no flag for them.
    inputs: Mapping[str, Any] = field(default_factory=dict)
    # Set by `refresh`, and by nothing else.
    saved_state: SavedState | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name, (option, default) in self.get_options().items():
            if (value := getattr(self, name)) is not default:
                object.__setattr__(self, name, option.validate_value(name, value))
        if self.separator is not None and not re.fullmatch(
            r'[^"\r\n]|tab|space|\\t', self.separator
        ):
            raise SheetfitError("--separator must be one character, or the word tab or space.")
        if not isinstance(self.inputs, Mapping):
            raise SheetfitError("inputs must be a table of names and numbers.")
        object.__setattr__(
            self, "inputs", {k: _normalize_input(k, v) for k, v in self.inputs.items()}
        )

    @classmethod
    def get_options(cls) -> dict[str, tuple[Option, object]]:
        """Each option's declaration and its default."""
        return {f.name: (f.metadata["option"], f.default) for f in fields(cls) if f.metadata}

    @property
    def path(self) -> Path | None:
        return Path(self.data) if isinstance(self.data, str | os.PathLike) else None

    @property
    def source_name(self) -> str:
        return "The table" if self.path is None else str(self.path)

    @property
    def reads_saved_data(self) -> bool:
        """Whether the rows are those of a Data sheet, which are all kept as they are."""
        return self.saved_state is not None and self.saved_state.columns is not None

    def to_toml_lines(self) -> list[str]:
        """The recipe as TOML, with explicit defaults and only the file name of the data path."""
        settings: dict[str, object] = {"model": self.model, "data": self.path and self.path.name}
        settings |= {name: getattr(self, name) for name in self.get_options()}
        settings |= {f"inputs.{name}": value for name, value in self.inputs.items()}
        return [
            f"{key} = {_to_toml(value)}"
            for key, value in settings.items()
            if value not in (None, ())
        ]


# The options that `refresh` takes too.
REFRESH_OPTIONS = (
    "spare_rows",
    *"sheet missing case_sensitive header_row decimal date_order separator encoding".split(),
)


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _normalize_input(name: str, value: Any) -> list[Any]:
    """A list of numbers and strings, or of rows of them. A date becomes a serial date."""

    def to_input_value(item: Any) -> float | str:
        item = to_serial_date(item) if isinstance(item, date) else item
        if not isinstance(item, Real | str):
            raise SheetfitError(
                f"The input {quote_text(name)} takes numbers, dates or text, not "
                f"{quote_text(item)}."
            )
        return item if isinstance(item, str) else float(item)

    items = value if _is_sequence(value) else [value]
    return [
        list(map(to_input_value, item)) if _is_sequence(item) else to_input_value(item)
        for item in items
    ]


def _to_toml(value: object) -> str:
    if isinstance(value, str):
        escapes = {c: f"\\u{c:04X}" for c in (*range(0x20), 0x7F)} | {0x22: '\\"', 0x5C: "\\\\"}
        return f'"{value.translate(escapes)}"'
    if isinstance(value, Sequence):
        return f"[{', '.join(map(_to_toml, value))}]"
    return str(value).lower()
