"""With two numeric features, the rows and the fit in three dimensions."""

from sheetfit.book import Book, Panel
from sheetfit.formula import Cells

from . import tabs
from .model import LinearModel


def add_view_sheet(book: Book, model: LinearModel) -> None:
    plane, chart = model.charts.plane, model.charts.view
    if plane and chart:
        sheet = book.add_sheet(tabs.PLANE, [16, 78, 402, 106, 66, 106, 66, 376])
        top = model.status_header.add_to_sheet(
            sheet, "The rows and the fit in three dimensions", [1, 6]
        )
        panel = Panel(sheet, top, 1, [2, 1, 1, 1, 1])
        panel.add_heading("Height is the target", Cells(model.charts.caption))
        plane.view.add_controls(panel)
        panel.add_chart(chart, last_row=panel.row + 18)
