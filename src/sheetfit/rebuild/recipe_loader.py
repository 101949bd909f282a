"""Reconstructs a recipe from a saved workbook."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path
from typing import Any

from sheetfit.book.number_formats import DATE_AND_TIME
from sheetfit.dataset import SPLIT
from sheetfit.errors import SheetfitError, quote_text
from sheetfit.preprocessing.data_sheet import SHEET_NAME as DATA
from sheetfit.readers.cells import normalize_text, to_cell, to_text
from sheetfit.readers.names import deduplicate_names, match_names
from sheetfit.readers.source import read_limited
from sheetfit.readers.stray_cells import remove_stray_cells
from sheetfit.recipe import (
    REFRESH_OPTIONS,
    FeaturesRecipe,
    LogisticRecipe,
    Recipe,
    SavedState,
    TermsRecipe,
)
from sheetfit.recipe.file import from_settings
from sheetfit.recipe.options import to_flag
from sheetfit.version import FORMAT_VERSION
from sheetfit.xlsx.reader import PREDICTION_INPUTS_NAME, WorkbookReader

_MISSING_RECIPE_MESSAGE = (
    "It has no sheetfit recipe on an About sheet. To fit its table, use: sheetfit linear FILE "
    "--y COL"
)
_MAX_LISTED_ADDRESS_COUNT = 8


class RebuildRequest:
    def __init__(self, path: Path, data: Any, options: Mapping[str, Any]) -> None:
        self.path, self.swaps_data = path, data is not None
        try:
            content, self.stray_cells = remove_stray_cells(read_limited(path))
            self.saved = WorkbookReader(content)
            self.recipe = self._build_recipe(data, options)
        except SheetfitError as error:
            raise error.add_source(path) from error

    def replace_unusable_hints(self, error: SheetfitError) -> SheetfitError:
        """The error without the hints that name an option which `refresh` lacks."""
        cause, *hints = error.args
        flags = set(map(to_flag, REFRESH_OPTIONS))
        usable_hints = [
            hint for hint in hints if set(re.findall(r"(?<!\S)--[a-z][a-z0-9-]*", hint)) <= flags
        ]
        if usable_hints == hints:
            return error
        rebuild_hint = f"Correct the data, or fit it anew with sheetfit {self.recipe.model}."
        return SheetfitError(cause, *usable_hints, rebuild_hint)

    def _build_recipe(self, data: Any, options: Mapping[str, Any]) -> Recipe:
        stored_recipe = self._read_stored_recipe()
        *features, y = headers = self._read_headers()
        changes: dict[str, Any] = {
            "data": self.path if data is None else data,
            "y": y[1],
            "inputs": {},
        }
        saved_categories = {
            key: self.saved.read_named_cells(f"{key}_categories") for key, _ in headers
        }
        if isinstance(stored_recipe, FeaturesRecipe):
            categories = [name for key, name in features if saved_categories[key]]
            changes |= {"x": [name for _, name in features], "drop": (), "category": categories}
            changes["pool"] = bool(categories) and (stored_recipe.pool or not stored_recipe.x)
        else:
            changes["x"] = features[0][1]
        if isinstance(stored_recipe, LogisticRecipe) and self.saved.read_named_cells(
            "penalty_c"
        ) == [[None]]:
            changes["c"] = None
        # A column that was not fitted is not on Data.
        names = [name for _, name in headers]
        changes["case_sensitive"] = [
            name for name in stored_recipe.case_sensitive if match_names(name, names)
        ]
        if id_header := self.get_scalar("id_header"):
            changes["id"] = str(id_header)
        # Reset a small `spare_rows` to the default, because those rows may have run out.
        changes["spare_rows"] = (
            stored_recipe.spare_rows if (stored_recipe.spare_rows or 0) > 100 else None
        )
        used_columns = [
            SPLIT,
            *(name for _, name in headers),
            *([str(id_header)] if id_header else []),
        ]
        columns = self._read_data(used_columns)
        labels = {
            name: frozenset(to_text(to_cell(row[0])) for row in saved_categories[key] or ())
            for key, name in headers
        }
        self._is_tuned = isinstance(stored_recipe, TermsRecipe) and stored_recipe.tune
        saved_state = SavedState(
            self.read_input,
            labels,
            columns if data is None else None,
            self._row_numbers,
            self.extras,
        )
        overrides = {key: value for key, value in options.items() if value not in (None, ())}
        recipe = replace(stored_recipe, saved_state=saved_state, **changes | overrides)
        case_sensitive = dict.fromkeys([*changes["case_sensitive"], *recipe.case_sensitive])
        return replace(recipe, case_sensitive=tuple(case_sensitive))

    def _read_stored_recipe(self) -> Recipe:
        version, lines = self.get_scalar("format_version"), self.saved.read_named_cells("recipe")
        if not isinstance(version, int | float) or lines is None:
            raise SheetfitError(_MISSING_RECIPE_MESSAGE)
        if version > FORMAT_VERSION:
            raise SheetfitError(
                f"It has format version {version:g}, and this sheetfit reads up to "
                f"{FORMAT_VERSION}. Upgrade sheetfit."
            )
        try:
            settings = tomllib.loads("\n".join(str(row[0] or "") for row in lines))
            if settings.get("model") == "logistic" and settings.get("tune"):
                # Up to 0.5.0 the recipe had no such key, and tuning maximized accuracy.
                settings.setdefault("scoring", "accuracy")
            return from_settings(settings | {"data": ""}, Path())
        except (tomllib.TOMLDecodeError, SheetfitError) as error:
            raise SheetfitError(f"The recipe on its About sheet cannot be used: {error}") from error

    def _read_headers(self) -> list[tuple[str, str]]:
        """The key and the header of each feature, and then of y."""
        saved = self.saved
        areas = {name: saved.get_range(name) for name in saved.header_names}
        rows = sorted((area.row, name) for name, area in areas.items() if area)
        if len(rows) < max(2, len(areas)):
            raise SheetfitError(
                "Its Workings sheet no longer says which columns it fits. Build from it as from "
                "any table, with --y."
            )
        return [(name.removesuffix("_header"), str(self.get_scalar(name))) for _, name in rows]

    def _read_data(self, used: Sequence[str]) -> list[tuple[str, list[Any]]]:
        """Data's columns, without its empty rows. Sets the formats of those that are not used."""
        saved, self.extras = self.saved, dict[str, str]()
        if DATA not in saved.sheets:
            raise SheetfitError(f"It has no sheet named {DATA}. Restore that name.")
        if not self.swaps_data and (formulas := saved.list_uncomputed_addresses(DATA)):
            raise SheetfitError(
                f"The formulas on Data ({format_addresses(formulas)}) have no values. "
                "Open it and save it."
            )
        header, *rows = saved.read_rows(DATA) or [[]]
        canonical_names = {name.casefold(): name for name in used}
        names = [" ".join(to_text(to_cell(cell)).split()) for cell in header]
        names = [canonical_names.get(name.casefold(), name) for name in names]
        for name in () if self.swaps_data else used:
            if names.count(name) != 1:
                raise SheetfitError(
                    "Row 1 of Data must have exactly one column headed "
                    f"{quote_text(name)}. Restore "
                    "that header, or delete any rows above it."
                )
        names = deduplicate_names(
            [name or f"column {index}" for index, name in enumerate(names, 1)]
        )
        columns = []
        self._row_numbers = [index for index, row in enumerate(rows, 2) if row.count("") < len(row)]
        filled_rows = [rows[index - 2] for index in self._row_numbers]
        for index, name in enumerate(names):
            cells = [row[index] for row in filled_rows]
            if name not in used:
                first_non_text_index = next(
                    (
                        row_index
                        for row_index, row in enumerate(rows, 1)
                        if not isinstance(row[index], str)
                    ),
                    0,
                )
                if not (first_non_text_index or header[index] != "" or any(cells)):
                    continue
                number_format = (
                    saved.get_number_format(DATA, first_non_text_index, index)
                    if first_non_text_index
                    else "General"
                )
                # One format serves the column, so it must display any time of day.
                has_times = any(isinstance(c, datetime) and c.time() != time.min for c in cells)
                self.extras[name] = (
                    DATE_AND_TIME
                    if has_times and "h" not in number_format.lower()
                    else number_format
                )
            columns.append((name, cells))
        self.marks = {
            normalize_text(str(split_label)) for split_label in dict(columns).get(SPLIT, ())
        }
        if not self.swaps_data:
            # A row that holds only user notes must not become a row of the table.
            split, *other_columns = (dict(columns)[name] for name in used)
            split[:] = [
                split_label or "skip" * (set(other_cells) == {""})
                for split_label, *other_cells in zip(split, *other_columns, strict=True)
            ]
        return columns

    def read_input(self, name: str) -> list[list[Any]] | None:
        """None for an automatic penalty, or an empty untuned one, so that it is selected again."""
        rows = self.saved.read_named_cells(name)
        if name == PREDICTION_INPUTS_NAME and rows:
            columns = self.saved.find_feature_columns()
            return [[row[index] for index in columns] for row in rows]
        automatic_values = (
            [[[self.get_scalar("cv_best")]]]
            if self._is_tuned
            else [[[None]], [[self.get_scalar("automatic_c")]]]
        )
        return None if name in ("penalty_c", "penalty_alpha") and rows in automatic_values else rows

    def get_scalar(self, name: str) -> Any:
        return (self.saved.read_named_cells(name) or [[None]])[0][0]


def format_addresses(addresses: Sequence[str]) -> str:
    omitted_count = len(addresses) - _MAX_LISTED_ADDRESS_COUNT
    return ", ".join(addresses[:_MAX_LISTED_ADDRESS_COUNT]) + f" and {omitted_count:,} more" * (
        omitted_count > 0
    )
