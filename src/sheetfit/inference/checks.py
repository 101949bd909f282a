"""Consistency checks: values computed in two ways, which differ if a formula is overwritten."""

from dataclasses import replace

from sheetfit.book import Panel
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.styles import GREEN, NUMBER, RED, RED_TINT, DifferentialStyle, Style
from sheetfit.core.guard import Guard
from sheetfit.core.intermediates import ErrorRule
from sheetfit.formula import ABS, COUNTIF, IF, IFERROR, Cells, Expr, VStack, compute_maximum

_PASS, _FAIL = "Pass", "FAIL"
# For scaled values, whose rounding error should display as 0.
SCALED = replace(NUMBER, number="#,##0.0000", largest=1e6)
_RESULT_STYLE = replace(NUMBER, bold=True, color=GREEN, number="General")


class Checks:
    def __init__(self, guard: Guard, noise: Expr) -> None:
        """`noise` is the relative size of a rounding error in this data."""
        self._intermediates = guard.intermediates
        self._intermediates.add_section("Checks")
        self._tolerance = guard.add_intermediate(
            "Largest difference that passes", 1e-9 + noise, "check_tolerance"
        )
        self._rows: list[tuple[str, Style | None, Cells, Cells, Cells]] = []

    def add(
        self,
        label: str,
        guard: Guard,
        first: Expr,
        second: Expr | float,
        scale: Expr | float = 1,
        style: Style | None = None,
    ) -> None:
        a, b = guard.mask_value(first), guard.mask_value(second)
        agree = ABS(a - b) <= self._tolerance * compute_maximum(scale, ABS(a))
        status = guard.mask_value(IFERROR(IF(agree, _PASS, _FAIL), _FAIL))
        self._rows.append((label, style, a, b, status))

    def build_error_rule(self, where: str) -> ErrorRule:
        """The error rule for all checks. No check may be added afterwards."""
        self._results = VStack([status for *_, status in self._rows], "checks")
        failures = COUNTIF(self._results, _FAIL)
        return (
            "Problem so far: a check fails",
            self._intermediates.add("Checks that fail", failures, "checks_failed") > 0,
            f"A check on {where} fails: press F9 to recalculate, undo any typing over a formula, "
            "or save and run sheetfit refresh.",
        )

    def add_table(self, panel: Panel, title: str, value: Style = SCALED) -> None:
        panel.add_heading(
            title, "Each figure is worked out in two ways. They differ if a formula is typed over."
        )
        panel.add_header_row("Figure", "One way", "The other", "Result")
        for label, own, first, second, status in self._rows:
            style = own or value
            panel.add_row(label, (first, style), (second, style), (status, _RESULT_STYLE))
        results = panel.sheet.register_group(self._results)
        panel.sheet.rules.append(
            FormulaRule(results, lambda c: c == _FAIL, DifferentialStyle(RED, RED_TINT))
        )
