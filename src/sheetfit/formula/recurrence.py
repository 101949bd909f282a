"""Rows that are each computed from the row above."""

from collections.abc import Mapping

import numpy as np

from .cells import Cells
from .expression import Expr, RenderContext
from .values import Values, combine_values


class RecurrenceState(Cells):
    """Columns of a recurrence, to be placed just below `first`."""

    def __init__(self, first: Cells) -> None:
        super().__init__(first.values)
        self.first, self.above = first, _PreviousRow(first)


class _PreviousRow(Expr):
    is_reference = True

    def __init__(self, first: Cells) -> None:
        self.arguments, self._first, self.values = (first,), first, first.values

    def evaluate(self) -> Values:
        return self.values

    def render_formula(self, site: RenderContext) -> str:
        area = self._first.locate(site.areas)
        return area.format_sheet_prefix(site.area.sheet) + area.format_first_cell()


class _CurrentRow(Expr):
    def __init__(self, column: Expr) -> None:
        self.arguments, self.precedence = (column,), column.precedence
        self.all = self.values = column.evaluate()

    def evaluate(self) -> Values:
        return self.values

    def render_formula(self, site: RenderContext) -> str:
        return self.arguments[0].render_formula(site)


class Recurrence:
    def __init__(self, condition: Expr) -> None:
        """`condition` has a value for each row. Formulas use it as `self.condition`."""
        self.condition = _CurrentRow(condition)

    def fill(self, formulas: Mapping[RecurrenceState, Expr]) -> None:
        """A formula may use any block's `above`, and the blocks that come before it here."""
        condition = self.condition.all
        rows: dict[RecurrenceState, list[Values]] = {block: [] for block in formulas}
        change_indices = np.flatnonzero(np.diff(condition.numbers[:, 0]))
        last_run_start = int(change_indices[-1]) + 1 if change_indices.size else 0
        is_fixed_point = False
        for row_index in range(condition.shape[0]):
            if not is_fixed_point:
                self.condition.values = condition[row_index : row_index + 1]
                for block, formula in formulas.items():
                    block.values = formula.evaluate()
                is_fixed_point = row_index >= last_run_start and all(
                    state.values.to_list() == state.above.values.to_list() for state in rows
                )
            for block, history in rows.items():
                history.append(block.values)
                block.above.values = block.values
        self.condition.values = condition
        for block, history in rows.items():
            block.formula, block.values = formulas[block], combine_values(np.vstack, history)
