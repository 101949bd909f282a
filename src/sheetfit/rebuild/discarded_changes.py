"""Lists the user changes that a rebuild discards."""

from collections.abc import Iterator

from sheetfit.book import Book, Input
from sheetfit.book.inputs import remove_inserted_rows
from sheetfit.errors import format_list, quote_text
from sheetfit.formula import ArrayFormula, CellGroup
from sheetfit.preprocessing.data_sheet import SHEET_NAME as DATA
from sheetfit.xlsx.changes import find_changed_cells
from sheetfit.xlsx.checksum import is_unedited
from sheetfit.xlsx.formula_map import FormulaMap, list_label_digests

from .recipe_loader import RebuildRequest, format_addresses


def list_discarded_changes(job: RebuildRequest, book: Book) -> list[str]:
    """`book` is the rebuilt workbook."""
    saved, generated_sheets = job.saved, [sheet.name for sheet in book.sheets]
    messages = [
        f"your sheet {quote_text(name)}"
        for name in saved.sheets
        if name not in (*generated_sheets, *(saved.map.rectangles if saved.map else ()))
    ]
    messages += [
        f"cells far from the rest of {name} ({format_addresses(addresses)})"
        for name, addresses in job.stray_cells.items()
        if name in generated_sheets
    ]
    if job.swaps_data:
        messages += _list_discarded_row_data(job, book)
    if not job.swaps_data and (formulas := saved.list_formula_addresses(DATA)):
        messages.append(
            f"the formulas on Data ({format_addresses(formulas)}); their values are kept"
        )
    if saved.get_range("true_weights") and "true_weights" not in book.names:
        messages.append("what was typed in true_weights, which does not fit this model")
    for name, cells in book.names.items():
        is_input = isinstance(cells.parts[0] if isinstance(cells, CellGroup) else cells, Input)
        if is_input and (rows := job.read_input(name)):
            saved_values, new_values = (
                [item for row in rows for item in row],
                cells.values.to_list(),
            )
            saved_values = remove_inserted_rows(saved_values, len(new_values))
            if saved_values != new_values[: len(saved_values)] and (
                any(saved_values) or len(saved_values) == len(new_values)
            ):
                messages.append(f"what was typed in {name}, which does not fit this model")
    if job.get_scalar("weights_are_edited"):
        messages.append("your changes to the weights, as the network is trained afresh")
    if not is_unedited(job.path):
        messages += _list_attachments(job, book)
        messages += _list_changed_cells(job, book)
    return messages


def _list_changed_cells(job: RebuildRequest, book: Book) -> Iterator[str]:
    saved = job.saved
    formula_map = saved.map or _map_named_formulas(job, book)
    labels = formula_map.labels or {sheet.name: list_label_digests(sheet) for sheet in book.sheets}
    for name, rectangles in formula_map.rectangles.items():
        if name == DATA or name not in saved.sheets:
            continue
        if addresses := find_changed_cells(saved, name, rectangles, set(labels.get(name, ()))):
            yield f"what was typed over, added or moved on {name} ({format_addresses(addresses)})"


def _list_discarded_row_data(job: RebuildRequest, book: Book) -> Iterator[str]:
    (data_sheet,) = (sheet for sheet in book.sheets if sheet.name == DATA)
    headers = {block.cells.values.to_scalar() for block in data_sheet.blocks if block.area.row == 0}
    if discarded_columns := [name for name in job.extras if name not in headers]:
        yield f"the columns {format_list(discarded_columns)} on Data, which belong to the old rows"
    if "skip" in job.marks or ("test" in job.marks and not job.recipe.test):
        yield "which of the old rows were marked test or skip"


def _list_attachments(job: RebuildRequest, book: Book) -> Iterator[str]:
    for sheet in book.sheets:
        if sheet.name in job.saved.sheets:
            counts = job.saved.count_attachments(sheet.name)
            counts["chart"] -= len(sheet.charts)
            for kind, count in counts.items():
                if count > 0:
                    yield f"your {kind.removesuffix('s')}s on {sheet.name}"


def _map_named_formulas(job: RebuildRequest, book: Book) -> FormulaMap:
    """A fallback map, built from defined names, for a workbook that has none."""
    rectangles: dict[str, list[list[int]]] = {}
    for name, cells in book.names.items():
        if cells.formula is not None and (area := job.saved.get_range(name)) and name != "grid_mse":
            height, width = (
                (1, 1) if isinstance(cells.formula, ArrayFormula) else (area.height, area.width)
            )
            rectangles.setdefault(area.sheet, []).append([area.row, area.column, height, width, 1])
    return FormulaMap(rectangles)
