"""A condition that blanks dependent results while it is false."""

from collections.abc import Sequence
from dataclasses import dataclass

from sheetfit.formula import IF, ArrayFormula, Cells, Expr, Operand, ScalarIf

from .intermediates import ErrorRule, IntermediateSheet

# Beyond this magnitude or its reciprocal, a square can overflow or underflow.
MAX_MAGNITUDE = 1e50


@dataclass(frozen=True, eq=False)
class Guard:
    is_valid: Cells
    intermediates: IntermediateSheet

    def mask_value(self, value: Operand, name: str | None = None) -> Cells:
        """Guarded cells, not yet assigned to a sheet."""
        return Cells(IF(self.is_valid, value, ""), name)

    def add_intermediate(self, label: str, value: Operand, name: str | None = None) -> Cells:
        return self.intermediates.add(label, ScalarIf(self.is_valid, value, ""), name)

    def mask_array(self, value: Expr, name: str | None = None) -> Cells:
        """A block that one array formula fills."""
        return Cells(ArrayFormula(value, self.is_valid), name)

    def mask_chart_value(self, value: Operand, otherwise: float = 0) -> Cells:
        """Guarded chart data. The fallback is numeric, because text breaks a chart's axes."""
        return Cells(IF(self.is_valid, value, otherwise))

    @staticmethod
    def apply_rules(
        intermediates: IntermediateSheet,
        problems: Sequence[ErrorRule],
        after: Cells,
        key: str,
        label: str,
    ) -> tuple[Guard, Cells]:
        """A guard that is valid while no rule is violated, and the first violation's message."""
        problem = intermediates.add_error_chain(problems, f"{key}_problem", after)
        return Guard(
            intermediates.add(label, problem == "", f"{key}_exists"), intermediates
        ), problem

    def add_condition(self, label: str, condition: Expr, name: str | None = None) -> Guard:
        """A guard that requires both this guard and `condition`."""
        return Guard(
            self.intermediates.add(label, ScalarIf(self.is_valid, condition, False), name),
            self.intermediates,
        )
