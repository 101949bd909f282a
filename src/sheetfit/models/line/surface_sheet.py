"""Step 4's charts. They are slow to render, so they are on a separate sheet."""

from sheetfit.book import Book, Panel
from sheetfit.book.charts import Axis, Surface

from . import tabs
from .model import LineModel

_CHART_ROW_COUNT = 18


def add_surface_sheet(book: Book, model: LineModel) -> None:
    grid = model.grid
    sheet = book.add_sheet(tabs.SURFACE, [16, 78, 506, 24, 236, 106, 66, 106, 66])
    top = model.status_header.add_to_sheet(
        sheet, "Step 4: the MSE is a valley, and the best line is its lowest point", [1, 7]
    )
    left, right = Panel(sheet, top, 1, [2]), Panel(sheet, top, 4, [1] * 5)

    left.add_heading(
        "The grid as a surface", "Excel's own 3-D surface chart. LibreOffice draws it as columns."
    )
    surface = Surface(
        "3-D surface of MSE over intercept and slope.",
        grid.mse, grid.intercepts, grid.slopes,
        Axis("Intercept"), Axis("Slope", "0.00##"), Axis("MSE", "0.0###"),
    )  # fmt: skip
    left.add_chart(surface, last_row=left.row + _CHART_ROW_COUNT)

    right.add_title("The grid as a wireframe")
    model.view.add_controls(right)
    right.add_chart(model.wireframe, last_row=left.row - 1)

    contour_panel = Panel(sheet, left.row, 1, [8])
    contour_panel.add_heading(
        "The valley from above",
        "All the lines on one ring have the same MSE. Change your guess on Summary and watch it "
        "move.",
    )
    contour_panel.add_chart(model.contour_map, last_row=contour_panel.row + _CHART_ROW_COUNT)
