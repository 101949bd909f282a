"""The error rules that determine `status`."""

from collections.abc import Sequence

from sheetfit.book import Inputs
from sheetfit.core.intermediates import ErrorRule, IntermediateSheet, build_input_rule
from sheetfit.errors import SheetfitError
from sheetfit.formula import Cells
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.data_rows import DataRows
from sheetfit.recipe import Recipe


def require_fit(problem: Cells, rows: DataRows, recipe: Recipe, suggestion: str = "") -> None:
    """Raises if there is no fit at build time. A later edit may still invalidate it."""
    if message := problem.values.to_scalar():
        test_row_count = rows.test_row_count.values.to_scalar()
        hint = f" {test_row_count:.0f} are held out for testing." if test_row_count else ""
        raise SheetfitError(f"{message}{hint}", suggestion).add_source(recipe.source_name)


def build_status(
    intermediates: IntermediateSheet,
    inputs: Inputs,
    problems: Sequence[ErrorRule],
    fit_problem: Cells,
    recipe: Recipe,
) -> StatusHeader:
    """`problems` are the rules whose violation leaves the fit valid."""
    inputs.refuse_unknown()
    rules = [*map(build_input_rule, inputs.watched), *problems]
    return StatusHeader(
        intermediates.add_error_chain(rules, "any_problem", fit_problem), recipe.introduction
    )
