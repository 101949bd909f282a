"""Formula structure avoids two LibreOffice bugs that miscalculate a valid workbook.

It loads an array formula as "not yet computed", and propagates no change until its result
is requested. A cell that depends on an edit only through an array formula would stay stale.

It also computes adjacent filled columns together. If one of them needs a sum over another, it
may report a circular reference where there is none.
"""

from functools import cache
from importlib import import_module

import pytest

from sheetfit.book import Input
from sheetfit.formula import ArrayFormula, CellGroup, Cells
from sheetfit.formula.address import to_column_letters
from sheetfit.formula.cells import CellSlice
from sheetfit.xlsx import save
from support.recalculation import is_close, read_cached_sheets
from support.samples import EVERY_SHAPE


@pytest.fixture(scope="module", params=EVERY_SHAPE)
def book(request):
    recipe = EVERY_SHAPE[request.param]
    return import_module(f"sheetfit.models.{recipe.model}").build(recipe)


@cache
def find_blocks(cells):
    """Returns the constant blocks and filled formulas that make up `cells`."""
    if isinstance(cells, CellSlice):
        return split_part(cells)
    if isinstance(cells, CellGroup):
        return {block for part in cells.parts for block in find_blocks(part)}
    return {cells}


def split_part(part):
    def select_blocks(cells, rows, columns):
        if isinstance(cells, CellSlice):
            top, left = cells.corner
            shifted = (range(r.start + by, r.stop + by) for r, by in ((rows, top), (columns, left)))
            return select_blocks(cells.parent, *shifted)
        if not isinstance(cells, CellGroup):
            return {cells}
        blocks, start = set(), 0
        for member in cells.parts:
            size, requested_range = member.values.shape[cells.axis], (rows, columns)[cells.axis]
            if inside := range(
                max(requested_range.start - start, 0), min(requested_range.stop - start, size)
            ):
                blocks |= select_blocks(
                    member, *((rows, inside) if cells.axis else (inside, columns))
                )
            start += size
        return blocks

    return select_blocks(part, *map(range, part.values.shape))


@cache
def find_direct_precedents(block):
    nodes = () if block.formula is None else block.formula.walk()
    return {source for node in nodes if isinstance(node, Cells) for source in find_blocks(node)}


@cache
def find_all_precedents(block, through_arrays=True):
    direct = {
        source
        for source in find_direct_precedents(block)
        if through_arrays or source.formula is None or not source.formula.needs_array_entry()
    }
    return direct.union(*(find_all_precedents(source, through_arrays) for source in direct))


def test_no_cell_depends_on_an_edit_only_through_array_formulas(book):
    editable = {c for c, area in book.areas.items() if isinstance(c, Input) or area.sheet == "Data"}
    at_risk = [
        area.format_absolute()
        for cells, area in book.areas.items()
        if editable & find_all_precedents(cells) - find_all_precedents(cells, False)
        and not isinstance(cells.formula, ArrayFormula)
    ]
    assert at_risk == []


def test_status_does_not_depend_on_the_cases(book):
    """They are read through whole columns that also contain status, which would be a cycle."""
    assert not find_blocks(book.names["predict_inputs"]) & find_all_precedents(book.names["status"])


def test_no_column_depends_on_a_sum_over_its_neighbor(book):
    runs, at_risk = [], []
    filled = [(c, a) for c, a in book.areas.items() if c.formula is not None and a.height > 1]
    filled = [
        (cells, area) for cells, area in filled if not isinstance(cells.formula, ArrayFormula)
    ]
    next_position = None
    for cells, area in sorted(filled, key=lambda f: (f[1].sheet, f[1].row, f[1].column)):
        if (area.sheet, area.row, area.height, area.column) != next_position:
            runs.append(set())
        runs[-1].add(cells)
        next_position = (area.sheet, area.row, area.height, area.last_column + 1)
    for run in runs:
        for cells in run:
            sums = (
                member
                for member in find_all_precedents(cells)
                if member.values.shape[0] != cells.values.shape[0]
            )
            if any(find_all_precedents(member) & run for member in sums):
                at_risk.append(book.areas[cells].format_absolute())
    assert at_risk == []


def test_edit_propagates_without_full_recalculation(book, libreoffice, tmp_path):
    save(book, path := tmp_path / "book.xlsx", force=False)
    sheets = list(read_cached_sheets(path))

    def read_all_values():
        return [value for sheet in sheets for row in libreoffice.read(sheet) for value in row]

    edits = {"Data!A3": None, "guess_slope": 0.5, "grid_step": 0.02, "feature_switches": 0}
    edits |= {
        "penalty_c": 0.1,
        "threshold": 0.7,
        "penalty_alpha": 3,
        "l1_ratio": 0.5,
        "weights_1": 2,
    }
    edits[f"Data!{to_column_letters(int(book.names['split_column'].values.to_scalar()) - 1)}4"] = (
        "test"
    )
    for cell, content in edits.items():
        if "!" in cell or cell in book.names:
            libreoffice.open(path)
            libreoffice.write(cell, content)
            incremental_values = read_all_values()
            libreoffice.recalculate()
            assert [
                p
                for p in zip(incremental_values, read_all_values(), strict=True)
                if not is_close(*p)
            ] == []
