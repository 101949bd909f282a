"""Formulas that parse a cell as a number or as a level."""

from collections.abc import Callable, Mapping

from sheetfit.book import Book, ListConstraint, NumericConstraint
from sheetfit.core.guard import MAX_MAGNITUDE
from sheetfit.core.intermediates import IntermediateSheet
from sheetfit.core.value_formatting import shorten_name
from sheetfit.dataset import Column
from sheetfit.errors import SheetfitError
from sheetfit.formula import (
    IF,
    IFERROR,
    INDEX,
    ISBLANK,
    ISLOGICAL,
    ISNUMBER,
    ISTEXT,
    SUBSTITUTE,
    TRIM,
    Cells,
    Expr,
    Operand,
    TextIndex,
    TextLookup,
    concatenate_text,
)
from sheetfit.layout.table_sheet import TableSheet
from sheetfit.readers.cells import to_text

CATEGORIES = "Categories"
UNREADABLE = "not a number"
# Each adds a term to the formula that finds a level.
_MAX_INDEX_CELL_COUNT = 32


def add_text_index(
    intermediates: IntermediateSheet, levels: Mapping[str, int], is_case_sensitive: bool, key: str
) -> Callable[[Expr], Expr]:
    """Returns a function from cells of text to their levels."""
    index = TextIndex(levels, is_case_sensitive)
    if len(index.strings) > _MAX_INDEX_CELL_COUNT:
        raise SheetfitError(
            "The names of a column's categories exceed the limit of 1,000,000 characters in all. "
            "Shorten them, or leave the column out."
        )
    index_cells = [
        intermediates.add(f"Search index of {key}", string, None if number else f"{key}_index")
        for number, string in enumerate(index.strings)
    ]
    return lambda text: TextLookup(text, index, index_cells)


def convert_to_text(cell: Expr) -> Expr:
    """The text of a cell, independent of the locale's decimal separator and word for TRUE."""
    other = IF(ISLOGICAL(cell), IF(cell, "TRUE", "FALSE"), SUBSTITUTE(TRIM(cell), ",", "."))
    return IF(ISTEXT(cell), IF(TRIM(cell) == "", "?", TRIM(cell)), other)


class CategoryLevels:
    """A column's valid labels, and the one-based level of each."""

    def __init__(
        self, column: Column, key: str, sheet: TableSheet, intermediates: IntermediateSheet
    ) -> None:
        assert column.categories is not None
        self.sheet, categories = sheet, column.categories
        labels = list(categories.labels)
        levels = [index + 1 for index in categories.levels]
        pool = categories.level_names[-1]
        if max(levels) < len(levels) and pool not in (str(label).lower() for label in labels):
            labels, levels = [*labels, pool], [*levels, max(levels)]
        self.spellings = Cells.from_column(labels, f"{key}_categories")
        table = {"Category": self.spellings, "Level": Cells.from_column(levels, f"{key}_levels")}
        sheet.add_table(shorten_name(column.name), table)
        keys = dict(zip(map(to_text, labels), levels, strict=True))
        if [text.lower() for text in keys] == ["false", "true"]:
            keys |= dict(zip("01", levels, strict=True))
        self.find_level = add_text_index(intermediates, keys, categories.is_case_sensitive, key)


def add_levels(
    book: Book, intermediates: IntermediateSheet, columns: dict[str, Column]
) -> dict[str, CategoryLevels]:
    """The levels of those columns, by key, that have categories."""
    columns = {key: column for key, column in columns.items() if column.categories}
    if not columns:
        return {}
    message = "The categories that the model knows. Level 1 is the reference."
    sheet = TableSheet(book, CATEGORIES, message)
    return {
        key: CategoryLevels(column, key, sheet, intermediates) for key, column in columns.items()
    }


def get_constraint(
    column: Column, levels: CategoryLevels | None
) -> NumericConstraint | ListConstraint:
    """The input constraint of a column."""
    if levels:
        return ListConstraint(levels.spellings)
    return NumericConstraint(
        1 / MAX_MAGNITUDE if column.is_logged else -MAX_MAGNITUDE, MAX_MAGNITUDE
    )


class ParsedCells:
    """`display_values` is "" only for an empty cell. `values` is valid where `is_read`."""

    def __init__(
        self,
        cell: Expr,
        column: Column,
        levels: CategoryLevels | None,
        name: str | None = None,
        may_be_boolean: Expr | None = None,
        is_off_grid: Expr | None = None,
    ) -> None:
        """The slow type test runs only if `may_be_boolean`. `is_off_grid` cells are empty."""
        self._levels = levels

        def mask_off_grid(text: str) -> Operand:
            return text if is_off_grid is None else IF(is_off_grid, "", text)

        if levels is None:
            value = IF(cell > 0, cell, "not above 0") if column.is_logged else cell
            number = IF(ISLOGICAL(cell), UNREADABLE, value)
            if may_be_boolean is not None:
                number = IF(may_be_boolean, number, value)
            other = IF(ISBLANK(cell), "", mask_off_grid(UNREADABLE))
            self.display_values = Cells(IF(ISNUMBER(cell), number, other), name)
            self.values, self.is_read = self.display_values, ISNUMBER(self.display_values)
        else:
            text = IFERROR(convert_to_text(cell), mask_off_grid("?"))
            self.display_values = Cells(IF(ISBLANK(cell), "", text))
            self.values = Cells(
                IF(self.display_values == "", 0, levels.find_level(self.display_values)), name
            )
            self.is_read = self.values > 0

    def describe_error(self, position: Expr, label: Expr) -> Expr:
        """The parse error of one row, or ""."""
        displayed = INDEX(self.display_values, position)
        is_read, description = ISNUMBER(displayed), concatenate_text(displayed, ".")
        if self._levels:
            is_read = INDEX(self.values, position) > 0
            description = concatenate_text(
                "no category that the model knows. A new one needs sheetfit refresh."
            )
        return IF(
            is_read,
            "",
            concatenate_text("its ", label, " is ", IF(displayed == "", "missing.", description)),
        )
