"""Selects the feature columns of a table, and how each is read."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sheetfit.decisions import Decision, DecisionKind
from sheetfit.errors import SheetfitError, format_list, quote_text
from sheetfit.readers.cells import MissingValueMarkers
from sheetfit.readers.names import find_name, match_names
from sheetfit.readers.table import Table
from sheetfit.recipe import FeaturesRecipe, LogisticRecipe, NetworkRecipe, TermsRecipe
from sheetfit.recipe.options import to_flag

from .categories import drop_unused_levels, pool_rare_levels, read_categories
from .classes import read_classes
from .columns import Column, is_usable, read_column, require_usable
from .feature_screening import (
    find_sparse_columns,
    get_exclusion_reason,
    has_grades,
    is_code,
    is_shared_code,
)
from .leakage import LEAKAGE_R_SQUARED, find_closest_relation
from .split import find_split_position

_UNDO_POOLING = "To fit every level, build again and name each feature with --x."


class FeatureSelection:
    """`features` are in the order of --x, or else in the table's."""

    def __init__(self, table: Table, recipe: FeaturesRecipe) -> None:
        self._recipe, self.table = recipe, table
        self._has_classes = isinstance(recipe, LogisticRecipe)
        if recipe.y is None:
            headers = format_list(table.headers)
            raise SheetfitError(f"Name the column to predict with --y. There are {headers}.")
        self._y = find_name(recipe.y, table.headers)
        self._options = {key: self._find_positions(key) for key in ("x", "drop", "category", "log")}
        products = recipe.interact if isinstance(recipe, TermsRecipe) else ()
        self._pairs = list(
            {frozenset(p): p for p in map(self._parse_interaction, products)}.values()
        )
        self._options["interact"] = [index for pair in self._pairs for index in pair]
        self._refuse_contradictions()
        requested_indices = (
            index for key in ("x", "interact", "category", "log") for index in self._options[key]
        )
        self._named = [index for index in dict.fromkeys(requested_indices) if index != self._y]

        columns = self._read(self._named if recipe.x else self._list_candidates())
        self.y = columns.pop(self._y)
        if not recipe.x:
            columns = self._screen_features(columns)
        elif recipe.pool:
            undo = _UNDO_POOLING if recipe.saved_state else None
            columns = {
                index: pool_rare_levels(c, undo) if c.categories else c
                for index, c in columns.items()
            }
        self.features = list(columns.values())
        self.interactions = [
            (list(columns).index(a), list(columns).index(b)) for a, b in self._pairs
        ]

    def _find_positions(self, option: str) -> list[int]:
        names: Sequence[str] = getattr(self._recipe, option)
        for name in names:
            parts = name.split(",")
            headers = self.table.headers
            if not match_names(name, headers) and all(match_names(part, headers) for part in parts):
                raise SheetfitError(
                    f"Give {to_flag(option)} once for each column of {quote_text(name)}."
                )
        return list(dict.fromkeys(find_name(name, self.table.headers) for name in names))

    def _parse_interaction(self, text: str) -> tuple[int, int]:
        headers = self.table.headers
        pairs = [
            (text[:index], text[index + 1 :]) for index, char in enumerate(text) if char == ":"
        ]
        valid_pairs = [pair for pair in pairs if all(match_names(name, headers) for name in pair)]
        if not valid_pairs and len(pairs) != 1:
            raise SheetfitError(f"--interact takes two columns, as in A:B, not {quote_text(text)}.")
        first, second = (find_name(name, headers) for name in (valid_pairs or pairs)[0])
        if first == second:
            raise SheetfitError(f"--interact {quote_text(text)} is a square. Use --degree 2.")
        return first, second

    def _refuse_contradictions(self) -> None:
        options = self._options | {"y": [self._y]}
        feature_only_options = ("x", "drop", "interact", "log" if self._has_classes else "category")
        conflicts = [("y", key) for key in feature_only_options]
        conflicts += [("drop", key) for key in ("x", "category", "log", "interact")]
        for first, second in [*conflicts, ("category", "log")]:
            for index in set(options[first]) & set(options[second]):
                raise SheetfitError(
                    f"{to_flag(first)} and {to_flag(second)} both name "
                    f"{quote_text(self.table.headers[index])}. Remove one."
                )
        for key in ("category", "log") if self._recipe.x else ():
            for index in set(options[key]) - {self._y, *options["x"], *options["interact"]}:
                name = quote_text(self.table.headers[index])
                raise SheetfitError(
                    f"{to_flag(key)} names {name}, which no --x does. Add --x {name}."
                )
        if self.table.holds_dates(self._y):
            name = quote_text(self.table.headers[self._y])
            raise SheetfitError(f"Column {name} holds dates.", "Use it as --x.")

    def _list_candidates(self) -> list[int]:
        table, id_column = self.table, self._recipe.id
        excluded = {self._y, find_split_position(table, self._recipe), *self._options["drop"]}
        if isinstance(self._recipe, TermsRecipe) and self._recipe.fold_column is not None:
            excluded.add(find_name(self._recipe.fold_column, table.headers))
        if id_column is not None:
            excluded |= {find_name(id_column, table.headers)} - set(self._named)
        for index in self._options["drop"]:
            table.notes.append(
                (f"Left out {quote_text(table.headers[index], 40)}", "--drop says so")
            )
        return [index for index in range(len(table.headers)) if index not in excluded]

    def _read(self, indices: Sequence[int]) -> dict[int, Column]:
        table, recipe, log_indices = self.table, self._recipe, self._options["log"]

        def is_numeric(index: int) -> bool:
            if recipe.saved_state is not None:
                # A refreshed workbook names its categories, so a numeric feature stays numeric.
                return index not in self._options["category"]
            if index not in table.quantities or index in (
                *self._options["category"],
                *table.categorical,
            ):
                return False
            if has_grades(table, index, MissingValueMarkers(recipe.missing)):
                return False
            return not (is_shared_code if index in self._named else is_code)(table, index)

        numeric_indices = [index for index in indices if index in log_indices or is_numeric(index)]
        if not self._has_classes:
            numeric_indices.insert(0, self._y)
        try:
            numeric = {index: read_column(table, index, recipe) for index in numeric_indices}
        except SheetfitError as error:
            hint = "A feature may also be left out with --drop, or read with --category."
            raise SheetfitError(*error.args, hint) from error
        columns = dict[int, Column]()
        for index in [self._y, *indices]:
            column = numeric.get(index)
            if index == self._y and self._has_classes:
                column = read_classes(table, index, recipe)
            elif column and (
                index in (self._y, *log_indices) or (index in self._named and not column.is_coded)
            ):
                require_usable(
                    column,
                    table,
                    index,
                    "For classes use sheetfit logistic."
                    if index == self._y
                    else f"For categories add --category {quote_text(column.name)}.",
                )
            elif not (column and is_usable(column)) or column.is_coded:
                # A note below the table must not become a category, especially not the reference.
                has_y = np.isfinite(columns[self._y].numbers)
                column = drop_unused_levels(read_categories(table, index, recipe), has_y)
                if index in table.quantities and index not in self._options["category"]:
                    column = replace(column, is_code=is_code(table, index))
            columns[index] = self._apply_log(column, index) if index in log_indices else column
        return columns

    def _apply_log(self, column: Column, column_index: int) -> Column:
        name = quote_text(column.name)
        if column.is_date or column.is_coded:
            raise SheetfitError(f"Column {name} does not hold amounts, so it has no logarithm.")
        is_nonpositive = column.numbers <= 0
        if is_nonpositive.any() and not self._recipe.reads_saved_data:
            cell = self.table.columns[column_index][int(np.argmax(is_nonpositive))]
            raise SheetfitError(
                f"A logarithm needs values above 0, but in column {name} "
                f"{self.table.describe_cell(column_index, cell)}.",
                "If that marks a missing value, give it to --missing.",
                "If not, leave out --log.",
            )
        return replace(
            column, is_logged=True, description=f"{column.description}, as natural logarithms"
        )

    def _screen_features(self, columns: dict[int, Column]) -> dict[int, Column]:
        reasons: dict[int, str] = {}
        for index, column in columns.items():
            reason = index not in self._named and get_exclusion_reason(
                column, self.y, len(columns) == 1
            )
            if column.is_date and isinstance(self._recipe, NetworkRecipe) and len(columns) > 1:
                reason = (
                    index not in self._named and "a network cannot carry a trend on to later dates"
                )
            if not reason and column.categories:
                columns[index] = column = pool_rare_levels(column, _UNDO_POOLING)
                if column.categories and len(column.categories.level_names) == 1:
                    reason = "each of its categories is too rare"
            if reason:
                reasons[index] = reason
        usable = {index: column for index, column in columns.items() if index not in reasons}
        reasons |= {
            index: cause
            for index, cause in find_sparse_columns(usable, self.y).items()
            if index not in self._named
        }
        undo = "To fit it, build again and name each feature with --x."
        self.table.decisions += [
            Decision(DecisionKind.EXCLUDED_COLUMN, columns[index].name, reasons[index], undo)
            for index in sorted(reasons)
        ]
        for index, column in columns.items():
            if len(columns) > 1 and index not in reasons and index not in self._named:
                self._record_leakage(column)
        if len(reasons) == len(columns):
            cause = "".join(
                f" {quote_text(columns[index].name)}: {reasons[index]}."
                for index in list(reasons)[:5]
            )
            raise SheetfitError(f"No column is left to predict from.{cause} Name one with --x.")
        return {index: column for index, column in columns.items() if index not in reasons}

    def _record_leakage(self, column: Column) -> None:
        if column.categories or column.is_date or self.y.categories:
            return
        r_squared, *_ = find_closest_relation(column.numbers, self.y.numbers)
        if r_squared > LEAKAGE_R_SQUARED:
            name = quote_text(column.name, 40)
            reason = f"alone it explains {math.floor(1e4 * r_squared) / 100:g}% of the variance"
            undo = (
                f"It is fitted. If it is computed from the target, build again with --drop {name}."
            )
            self.table.decisions.append(
                Decision(DecisionKind.POSSIBLE_LEAKAGE, column.name, reason, undo)
            )
