"""Reads the Data sheet by row, robustly against inserted, deleted and moved cells."""

from collections.abc import Callable

import numpy as np

from sheetfit.book import Book
from sheetfit.core.guard import Guard
from sheetfit.core.intermediates import ErrorRule, IntermediateSheet
from sheetfit.core.value_formatting import shorten_name
from sheetfit.dataset import SPLIT, SPLITS, Column, Dataset
from sheetfit.formula import (
    AND,
    COLUMN,
    COUNTA,
    COUNTBLANK,
    COUNTIF,
    EXACT,
    FIXED,
    IF,
    IFERROR,
    INDEX,
    ISBLANK,
    LEFT,
    LOWER,
    MATCH,
    MAX,
    ROWS,
    SUM,
    SUMPRODUCT,
    TRIM,
    Cells,
    Expr,
    Operand,
    VStack,
    compute_maximum,
    compute_minimum,
    concatenate_text,
    count_equal,
    count_ones,
    select_column,
    select_first_row,
    sum_ignoring_errors,
)
from sheetfit.recipe.models import MAX_FOLD_COUNT

from .cell_parsing import (
    UNREADABLE,
    CategoryLevels,
    ParsedCells,
    add_levels,
    add_text_index,
    convert_to_text,
)
from .data_sheet import add_data_sheet, compute_capacity
from .summary_row import build_summary_row_problem

TRAIN, TEST, SKIP = SPLITS
INVALID = "left out"
# INDEX fails on this, whereas it would take 0 to mean every column.
_NOT_FOUND = -1


class DataColumn:
    """One column of Data, found by its header wherever it has been moved."""

    def __init__(
        self, column: Column, key: str, levels: CategoryLevels | None, rows: DataRows
    ) -> None:
        self.column, self.key = column, key
        self.short_name = shorten_name(column.name)
        self.label = rows.intermediates.add(f"Short name of {key}", self.short_name, f"{key}_label")
        self.header, self.position = rows.find_column(column.name, key)
        self.on_data = select_column(rows.data, self.position)
        self.levels = levels
        cell = INDEX(rows.data, rows.numbers, self.position)
        may_be_boolean = None
        if levels is None:
            may_be_boolean = rows.intermediates.add(
                "It has a 0 or 1, which could be FALSE or TRUE",
                IFERROR(count_equal(self.on_data, 0) + count_equal(self.on_data, 1) > 0, False),
                f"{key}_may_be_boolean",
            )
        self._may_be_boolean: Operand = False if may_be_boolean is None else may_be_boolean
        self.parsed = ParsedCells(
            cell, column, levels, f"{key}_values", may_be_boolean, rows.is_off_grid
        )
        self.values = self.parsed.values

    def compute_totals(self) -> tuple[Expr, Expr]:
        """The column's sum on Data and as read. LibreOffice sums an unread TRUE as 1."""
        unread_ones = count_ones(self.on_data) - count_ones(self.values)
        true_count = compute_maximum(
            0, compute_minimum(unread_ones, COUNTIF(self.values, UNREADABLE))
        )
        on_data = sum_ignoring_errors(self.on_data, self.column.is_logged)
        return on_data - IF(self._may_be_boolean, true_count, 0), SUM(self.values)

    def count_unread_cells(self) -> Expr:
        """The count of cells below the header that no formula row reads."""
        display_values = self.parsed.display_values
        return COUNTA(self.on_data) - 1 - (ROWS(display_values) - COUNTBLANK(display_values))


class DataRows:
    def __init__(
        self,
        book: Book,
        intermediates: IntermediateSheet,
        dataset: Dataset,
        keys: list[str],
        spare_rows: int | None,
    ) -> None:
        """`keys` names each of the dataset's columns in the formulas."""
        self.intermediates = intermediates
        self.capacity = compute_capacity(len(dataset.splits), spare_rows)
        columns = dict(zip(keys, dataset.columns, strict=True))
        intermediates.add_section("Reading Data")
        levels = add_levels(book, intermediates, columns)
        self.data = add_data_sheet(book, dataset, list(map(levels.get, keys)), self.capacity)
        self.numbers = Cells.from_numbers(np.arange(self.capacity) + 2, "row_numbers")

        # In Google Sheets and Numbers a sheet ends where its rows do, and INDEX fails below that.
        last_row = compute_minimum(MAX(self.numbers), IFERROR(ROWS(self.data), 0))
        self.is_off_grid = self.numbers > intermediates.add(
            "Last row read", last_row, "last_data_row"
        )
        self.variables = [DataColumn(columns[key], key, levels.get(key), self) for key in keys]
        _, self._split_position = self.find_column(SPLIT, SPLIT)
        self._label_position = (
            self.find_column(dataset.labels.name, "id")[1] if dataset.labels else None
        )
        split_cell = INDEX(self.data, self.numbers, self._split_position)
        self.split = Cells(IFERROR(TRIM(split_cell), IF(self.is_off_grid, "", "?")))
        self.row_status = Cells(self._build_row_status(), "row_use")

        self.folds = self._read_folds(dataset.fold_header) if dataset.fold_header else None

        self.problem = intermediates.add_error_chain(self._list_error_rules(), "data_problem")
        self.all_read = Guard(
            intermediates.add("Data is read in full", self.problem == "", "data_read"),
            intermediates,
        )
        count = self.all_read.add_intermediate
        self.train_row_count = count("Training rows", COUNTIF(self.row_status, TRAIN), "rows_used")
        self.test_row_count = count("Test rows", COUNTIF(self.row_status, TEST), "rows_tested")
        self.skipped_row_count = count(
            "Rows marked skip", COUNTIF(self.row_status, SKIP), "rows_skipped"
        )
        self.invalid_row_count = count(
            "Rows that cannot be read", COUNTIF(self.row_status, INVALID), "rows_ignored"
        )
        self._all_train = count(
            "Every row trains",
            self.test_row_count + self.skipped_row_count + self.invalid_row_count == 0,
            "all_rows_train",
        )

    def aggregate_training(self, function: Callable[[Expr], Expr], column: Cells) -> Expr:
        """An aggregate of the training rows. Masking is slow, so it is skipped where possible."""
        return IF(self._all_train, function(column), function(self.mask_split(TRAIN, column)))

    def find_column(self, header: str, key: str) -> tuple[Cells, Cells]:
        """The cell that holds the header, and the one that finds its column."""
        # MATCH would read * and ? as patterns, and would not notice a second such column.
        header_cell = self.intermediates.add(f"Header of {key}", header, f"{key}_header")
        headers = select_first_row(self.data)
        position: Operand = _NOT_FOUND
        # Under the application's collation two different headers can be equal.
        for hits in (EXACT(LOWER(headers), LOWER(header_cell)), headers == header_cell):
            position = IF(SUMPRODUCT(1 * hits) == 1, SUMPRODUCT(hits * COLUMN(headers)), position)
        label = f"Its column on Data, or {_NOT_FOUND} if not exactly one"
        return header_cell, self.intermediates.add(
            label, IFERROR(position, _NOT_FOUND), f"{key}_column"
        )

    def mask_split(self, split: str, value: Operand) -> Expr:
        """`value` in the rows of one split, and "" elsewhere, which range functions ignore."""
        return IF(self.row_status == split, value, "")

    def describe_unfitted_rows(self) -> Cells:
        """A description of the rows that are not fitted."""
        counts = (
            FIXED(count, 0)
            for count in (self.test_row_count, self.skipped_row_count, self.invalid_row_count)
        )
        test, skipped, ignored = counts
        return self.all_read.mask_value(
            concatenate_text(test, " test, ", skipped, " skipped, ", ignored, " left out")
        )

    def format_row_label(self, position: Expr) -> Expr:
        """A row's number on Data, and its label if the rows have labels."""
        number = INDEX(self.numbers, position)
        if self._label_position is None:
            return number
        label = LEFT(concatenate_text(INDEX(self.data, number, self._label_position), ""), 40)
        return concatenate_text(
            number, IFERROR(IF(label == "", "", concatenate_text(" (", label, ")")), "")
        )

    def build_invalid_rows_warning(self) -> Cells:
        invalid_guard = self.all_read.add_condition(
            "Some are left out", self.invalid_row_count > 0, "rows_are_ignored"
        )
        position = invalid_guard.add_intermediate(
            "Position of the first", MATCH(INVALID, self.row_status)
        )
        first = invalid_guard.add_intermediate("The first of them", self.format_row_label(position))
        which = IF(
            self.invalid_row_count == 1,
            concatenate_text("Row ", first, " of Data is left out: "),
            concatenate_text(
                FIXED(self.invalid_row_count, 0),
                " rows of Data are left out. The first is row ",
                first,
                ": ",
            ),
        )
        reason: Operand = "its split is not train, test or skip."
        for variable in reversed(self.variables):
            error_message = invalid_guard.add_intermediate(
                f"Fault in its {variable.key}",
                variable.parsed.describe_error(position, variable.label),
            )
            reason = invalid_guard.add_intermediate(
                "… or else the next", IF(error_message == "", reason, error_message)
            )
        return invalid_guard.add_intermediate("Rows left out", concatenate_text(which, reason))

    def _build_row_status(self) -> Expr:
        split, parsed_columns = self.split, [variable.parsed for variable in self.variables]
        complete = AND(*(parsed.is_read for parsed in parsed_columns))
        empty = AND(split == "", *(parsed.display_values == "" for parsed in parsed_columns))
        otherwise = IF(split == SKIP, SKIP, INVALID)
        # The commonest case comes first, because this runs for every row after every edit.
        other_word = IF(split == "", TRAIN, IF(split == TEST, TEST, otherwise))
        return IF(complete, IF(split == TRAIN, TRAIN, other_word), IF(empty, "", otherwise))

    def _read_folds(self, header: str) -> Cells:
        """Each row's fold as a number, or 0 for one that no training row had at build."""
        cell = INDEX(self.data, self.numbers, self.find_column(header, "fold")[1])
        text = IFERROR(IF(ISBLANK(cell), "", convert_to_text(cell)), "?")
        written = {str(word) for word in self.mask_split(TRAIN, text).evaluate().to_list()}
        names = sorted(written - {""})[:MAX_FOLD_COUNT] or ["?"]
        folds = {name: number for number, name in enumerate(names, 1)}
        return Cells(add_text_index(self.intermediates, folds, True, "fold")(text), "row_folds")

    def _list_error_rules(self) -> list[ErrorRule]:
        def build_header_rule(key: str, position: Cells, label: Operand) -> ErrorRule:
            message = concatenate_text(
                'Row 1 of Data must have exactly one column headed "',
                label,
                '": restore that header, or delete any rows above it.',
            )
            return f"Problem so far: header of {key}", position == _NOT_FOUND, message

        add = self.intermediates.add
        unread_counts = [
            add(f"Unread cells of {v.key}", v.count_unread_cells()) for v in self.variables
        ]
        unread = add(
            "Cells on Data that no row here reads", SUM(VStack(unread_counts)), "cells_unread"
        )
        beyond = concatenate_text(
            "Data has values that the formulas do not reach (they read rows 2 to ",
            MAX(self.numbers),
            "): save, and run sheetfit refresh on this file.",
        )
        deleted = (
            "All of Data's cells were deleted at once, which cut the formulas off: "
            "undo that and clear the cells instead, or save and run sheetfit refresh on this file."
        )
        problems = [
            ("Problem so far: Data deleted", IFERROR(ROWS(self.data), 0) == 0, deleted),
            *(build_header_rule(v.key, v.position, v.label) for v in self.variables),
            build_header_rule(SPLIT, self._split_position, SPLIT),
            ("Problem so far: rows out of reach", unread != 0, beyond),
        ]
        # A total row has no level, so a model with categorical features already excludes it.
        if not any(variable.levels for variable in self.variables):
            is_unmarked = (self.split == "") * (self.row_status == TRAIN)
            has_unmarked = COUNTBLANK(self.split) > COUNTBLANK(self.row_status)
            is_scored = (self.row_status == TRAIN) + (self.row_status == TEST)
            *features, y = (variable.values for variable in self.variables)
            problems.append(
                build_summary_row_problem(
                    self.intermediates,
                    self.numbers,
                    is_unmarked,
                    is_scored,
                    has_unmarked,
                    [y, *features[:2]],
                )
            )
        return problems
