"""User-editable input cells and their constraints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sheetfit.errors import SheetfitError, format_list, quote_text
from sheetfit.formula import (
    AND,
    COUNT,
    IF,
    INT,
    ISBLANK,
    ISLOGICAL,
    ISNUMBER,
    MAX,
    MIN,
    NOT,
    SUMPRODUCT,
    Cells,
    CellValue,
    Expr,
    HStack,
    Values,
)
from sheetfit.recipe import Recipe


@dataclass(frozen=True)
class NumericConstraint:
    low: float
    high: float
    is_integer: bool = False
    may_be_empty: bool = False

    def __str__(self) -> str:
        low, high = (f"{limit:,.12g}".upper() for limit in (self.low, self.high))
        if self.is_integer and self.high == self.low + 1:
            return f"{high} or {low}"
        return (
            f"a {'whole ' * self.is_integer}number from {low} to {high}"
            + ", or nothing" * self.may_be_empty
        )

    def is_allowed(self, item: object) -> bool:
        if item is None:
            return self.may_be_empty
        if isinstance(item, bool) or not isinstance(item, float | int):
            return False
        return self.low <= item <= self.high and not (self.is_integer and item % 1)


@dataclass(frozen=True, eq=False)
class ListConstraint:
    """The cells of a drop-down list."""

    cells: Cells

    def __str__(self) -> str:
        return format_list(
            [_format_item(item) for item in self.cells.values.to_list()], "or", max_count=4
        )

    def is_allowed(self, item: object) -> bool:
        return _format_item(item) in map(_format_item, self.cells.values.to_list())


class Input(Cells):
    """One column of input values and the constraint that they must satisfy."""

    def __init__(
        self,
        name: str | None,
        label: str,
        items: Sequence[CellValue],
        rule: NumericConstraint | ListConstraint,
    ) -> None:
        super().__init__(Values.from_scalars(items), name)
        self.label, self.rule = label, rule
        # Whether values restored from a saved workbook differ from the initial values.
        self.is_restored = False

    def __str__(self) -> str:
        items = ["empty" if item is None else _format_item(item) for item in self.values.to_list()]
        return f"{self.name} = {', '.join(items)}"

    def is_valid(self) -> Expr:
        """Data validation rejects typed values but not pasted ones, so formulas check again."""
        assert isinstance(self.rule, NumericConstraint)
        rule, row_count = self.rule, self.values.shape[0]
        not_boolean = [NOT(ISLOGICAL(self[index, 0])) for index in range(row_count)]
        if row_count == 1:
            conditions = [
                self >= rule.low,
                self <= rule.high,
                *[self == INT(self)] * rule.is_integer,
            ]
            conditions += not_boolean
            return IF(
                ISNUMBER(self), AND(*conditions), ISBLANK(self) if rule.may_be_empty else False
            )
        conditions = [MIN(self) >= rule.low, MAX(self) <= rule.high, *not_boolean]
        conditions += [SUMPRODUCT(self - INT(self)) == 0] * rule.is_integer
        return IF(COUNT(self) == row_count, AND(*conditions), False)


class Inputs:
    """Creates a workbook's input cells, with a recipe's values in place of the defaults."""

    def __init__(self, recipe: Recipe) -> None:
        self._chosen = recipe.inputs
        self._read_saved_cells = (
            recipe.saved_state.cells_named if recipe.saved_state else lambda _: None
        )
        self._known_names: list[str] = []
        # The inputs that `status` validates.
        self.watched: list[Input] = []

    def add(self, name: str, label: str, default: float | None, limits: NumericConstraint) -> Input:
        return self.add_column(name, label, [default], limits)

    def add_column(
        self, name: str, label: str, defaults: Sequence[float | None], limits: NumericConstraint
    ) -> Input:
        self._known_names.append(name)
        items = [None if item == "" else item for item in self._chosen.get(name, defaults)]
        if name in self._chosen and not (
            len(items) == len(defaults) and all(map(limits.is_allowed, items))
        ):
            count_prefix = f"{len(defaults)} values, each " * (len(defaults) > 1)
            raise SheetfitError(
                f"The input {name} must be {count_prefix}{limits}, not {_format_items(items)}."
            )
        saved_values = remove_inserted_rows(
            [row[0] for row in self._read_saved_cells(name) or ()], len(defaults)
        )
        merged_values = items
        if len(saved_values) == len(defaults):
            merged_values = [
                saved_value if limits.is_allowed(saved_value) else initial_value
                for saved_value, initial_value in zip(saved_values, items, strict=True)
            ]
        self.watched.append(cell := Input(name, label, merged_values, limits))
        cell.is_restored = merged_values != items
        return cell

    def add_rows(
        self,
        name: str,
        rules: Sequence[NumericConstraint | ListConstraint],
        first_row: Sequence[CellValue],
        rows: int,
    ) -> HStack:
        """A table with a rule for each column. Its parts are the columns."""
        self._known_names.append(name)
        recipe_rows = self._chosen.get(name, [list(first_row)])
        if len(rules) > 1 and recipe_rows and not any(isinstance(row, list) for row in recipe_rows):
            recipe_rows = [list(recipe_rows)]
        table = [row if isinstance(row, list) else [row] for row in recipe_rows]
        for row in table if name in self._chosen else ():
            if len(row) != len(rules):
                expected = f"{len(rules)} values" if len(rules) > 1 else "one value"
                raise SheetfitError(
                    f"Each row of the input {name} takes {expected}, not {_format_items(row)}."
                )
            for item, rule in zip(row, rules, strict=True):
                if not rule.is_allowed(item):
                    raise SheetfitError(
                        f"The input {name} must be {rule}, not {_format_items([item])}."
                    )
        # The workbook flags an invalid prediction input, so saved values are restored unchecked.
        if (saved_values := self._read_saved_cells(name)) and len(saved_values[0]) == len(rules):
            table = list(saved_values)
        table += [[None] * len(rules)] * (rows - len(table))
        columns = zip(zip(*table, strict=True), rules, strict=True)
        return HStack([Input(None, name, items, rule) for items, rule in columns], name)

    def refuse_unknown(self) -> None:
        for name in self._chosen:
            if name not in self._known_names:
                raise SheetfitError(
                    f"There is no input cell {quote_text(name)}. Use one of: "
                    f"{', '.join(self._known_names)}."
                )


def remove_inserted_rows(items: list[Any], count: int) -> list[Any]:
    """Drops the empty rows inserted into an input column that originally had `count` cells."""
    return [item for item in items if item is not None] if len(items) > count else items


def _format_item(item: object) -> str:
    return f"{item:.15g}" if isinstance(item, float) else str(item)


def _format_items(items: Sequence[object]) -> str:
    return f"[{', '.join(quote_text(i) if isinstance(i, str) else _format_item(i) for i in items)}]"
