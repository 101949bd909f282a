"""Conditional formats that update a number format when an edit changes the magnitude."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sheetfit.formula import ABS, AND, IF, ISNUMBER, OR, CellRange, Expr, Values

from .conditional_formats import FormulaRule
from .number_formats import MAGNITUDE_FORMATS, MagnitudeFormat, choose_shared_format
from .styles import DifferentialStyle


def build_magnitude_rules(blocks: Sequence[tuple[CellRange, Values]]) -> Iterator[FormulaRule]:
    """A column or a matrix shares one format. Only numbers outside its range get another."""
    for area, parts in _merge_adjacent_blocks(blocks):
        numbers = np.concatenate([part.select_numbers() for part in parts])
        yield from build_fallback_rules(
            area, choose_shared_format(numbers) if area.height > 1 else None
        )


def build_fallback_rules(area: CellRange, shared: MagnitudeFormat | None) -> Iterator[FormulaRule]:
    """Formats each number outside the `shared` range by magnitude. The first true rule applies."""
    if shared:
        yield FormulaRule(
            area, partial(_is_in_range, shared), DifferentialStyle(number=shared.code)
        )
    for magnitude_format in MAGNITUDE_FORMATS:
        yield FormulaRule(
            area,
            partial(_is_at_least, magnitude_format.start),
            DifferentialStyle(number=magnitude_format.code),
        )


def _is_in_range(band: MagnitudeFormat, cell: Expr) -> Expr:
    is_within_limits = AND(ABS(cell) >= band.min_magnitude, ABS(cell) < band.max_magnitude)
    return IF(ISNUMBER(cell), OR(is_within_limits, cell == 0), False)


def _is_at_least(size: float, cell: Expr) -> Expr:
    return IF(ISNUMBER(cell), ABS(cell) >= size if size else cell != 0, False)


def _merge_adjacent_blocks(
    blocks: Sequence[tuple[CellRange, Values]],
) -> list[tuple[CellRange, list[Values]]]:
    """Merges vertically adjacent blocks that span the same columns."""
    runs: list[tuple[CellRange, list[Values]]] = []
    for area, values in sorted(blocks, key=lambda b: (b[0].column, b[0].width, b[0].row)):
        run, parts = runs[-1] if runs else (area, [])
        if replace(run, row=run.last_row + 1, height=area.height) == area:
            runs[-1] = replace(run, height=run.height + area.height), [*parts, values]
        else:
            runs.append((area, [values]))
    return runs
