"""Step 4's two grids."""

from dataclasses import replace

from sheetfit.book import Book, DataTable, Panel
from sheetfit.book.conditional_formats import BottomPercentRule, ColorScaleRule, FormulaRule
from sheetfit.book.styles import (
    ACCENT,
    ACCENT_SOFT,
    DESCRIPTION_STYLE,
    MESSAGE,
    MUTED,
    RED,
    RED_DARK,
    RED_TINT,
    WHITE,
    DifferentialStyle,
    Style,
)
from sheetfit.formula import AND, ISNUMBER, Cells, make_volatile

from . import tabs
from .fit import TrialLine
from .grid import LossGrid
from .model import LineModel

_CELL_WIDTH = 53
GRID_WIDTHS = [16, 78, *[_CELL_WIDTH] * 21]

_CELL_STYLE = Style(size=9, align="center", number="[<100]0.0000;[<100000]#,##0;0.0E+00")
_HELPER_STYLE = replace(_CELL_STYLE, color=MUTED)
# An intercept may be negative, and LibreOffice drops the sign in a format with conditions.
_OPTIMAL_INTERCEPT_STYLE = replace(_HELPER_STYLE, number="0.0000", largest=100, shrink=True)
_HELPER_LABEL_STYLE = replace(_CELL_STYLE, color=MUTED, bold=True, number="General")
_AXIS_STYLE = Style(size=9, bold=True, align="center", color=WHITE, fill=ACCENT, number="0.00####")
_AXIS_TITLE_STYLE = Style(size=10, bold=True, color=ACCENT)
_ROW_HEIGHT = 16
_BEST_FILL = "#F5A9A4"


def add_grid_sheets(book: Book, model: LineModel, data_table_panel: Panel | None) -> None:
    """A Data Table must share a sheet with its inputs, so it goes in `data_table_panel`."""
    for sheet_name, grid in ((tabs.GRID, model.grid), (tabs.FINE_GRID, model.fine_grid)):
        title = f"Step 4: what if? {grid.size} × {grid.size} lines"
        if grid is model.grid and data_table_panel is not None:
            data_table_panel.add_heading(
                title,
                "A Data Table: it tries each pair in your guess cells and reads the MSE cell.",
            )
            _add_grid(data_table_panel, grid, model.guess)
            continue
        sheet = book.add_sheet(sheet_name, GRID_WIDTHS + [_CELL_WIDTH] * (grid.size - 21))
        sheet.frozen_columns = 2 * (grid is model.fine_grid)
        _add_grid(
            Panel(sheet, model.status_header.add_to_sheet(sheet, title, [1, 21]), 1, [22]),
            grid,
            None,
        )
        if grid is model.fine_grid:
            sheet.frozen_rows = sheet.areas[grid.mse].row
            sheet.landscape, sheet.pages_wide = False, 5


def _add_grid(panel: Panel, grid: LossGrid, data_table_of: TrialLine | None) -> None:
    sheet = panel.sheet
    controls = replace(panel, spans=[1, 2, 19])
    sheet.set_min_row_height(panel.row, 24)
    controls.add_row(
        ("Step", replace(DESCRIPTION_STYLE, bold=True, valign="vcenter")),
        grid.step,
        (grid.description, replace(MESSAGE, bold=True, indent=1)),
    )
    row = controls.row
    sheet.add_cells("Intercept ↓", row, 1, _AXIS_TITLE_STYLE)
    sheet.add_cells("Slope →", row, 2, _AXIS_TITLE_STYLE)
    message = (
        "Each cell is the MSE of one line, in normalized units. The lowest 10% are red, and the "
        "very lowest is boxed, where the two red headings meet."
    )
    sheet.add_cells(
        message, row, 3, replace(DESCRIPTION_STYLE, valign="vcenter", indent=1), span=20
    )

    row += 1
    if data_table_of is None:
        corner, table = Cells("MSE"), None
    else:
        trial_line = data_table_of
        corner = trial_line.guard.mask_value(make_volatile(trial_line.mse))
        table = DataTable(trial_line.slope, trial_line.intercept)
    sheet.add_cells(corner, row, 1, _AXIS_STYLE.replace_number_format('"MSE";"MSE"'))
    sheet.add_cells(grid.slopes, row, 2, _AXIS_STYLE)
    sheet.add_cells(grid.intercepts, row + 1, 1, _AXIS_STYLE)
    area = sheet.add_cells(grid.mse, row + 1, 2, _CELL_STYLE, data_table=table)
    for row_index in range(row, area.last_row + 1):
        sheet.set_min_row_height(row_index, _ROW_HEIGHT)
    helper_panel = replace(panel, row=area.last_row + 1, spans=[1, 1])
    helper_panel.add_spacer(8)
    for label, cells in (
        ("Lowest", grid.minima),
        ("Centre", grid.optimal_intercepts),
        ("Floor", grid.profile_mse),
    ):
        helper_panel.add_row(
            (label, _HELPER_LABEL_STYLE),
            (
                cells,
                _OPTIMAL_INTERCEPT_STYLE if cells is grid.optimal_intercepts else _HELPER_STYLE,
            ),
        )
    explanation = (
        "Lowest is the best cell in each column. For each slope, Centre is the ideal intercept and "
        "Floor is the MSE there, so that any line's MSE is Floor + (intercept − Centre)²."
    )
    replace(panel, row=helper_panel.row).add_text(explanation, DESCRIPTION_STYLE)
    best_style = DifferentialStyle(WHITE, RED)
    sheet.rules += [
        FormulaRule(
            sheet.areas[grid.slopes],
            lambda cell: AND(ISNUMBER(cell), cell == grid.best_slope),
            best_style,
        ),
        FormulaRule(
            sheet.areas[grid.intercepts],
            lambda cell: AND(ISNUMBER(cell), cell == grid.best_intercept),
            best_style,
        ),
        FormulaRule(
            area,
            lambda cell: AND(ISNUMBER(cell), cell == grid.best_mse),
            DifferentialStyle(RED_DARK, _BEST_FILL, bold=True, box=RED),
        ),
        BottomPercentRule(area, 10, DifferentialStyle(RED, RED_TINT, bold=True)),
        # LibreOffice draws a color scale over any other fill, so the scale starts red too.
        ColorScaleRule(area, _BEST_FILL, WHITE, ACCENT_SOFT, middle_percentile=10),
    ]
