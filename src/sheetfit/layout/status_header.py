"""The title, status and warnings at the top of every report sheet."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Panel
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.sheet import Sheet
from sheetfit.book.styles import (
    AMBER,
    GREEN,
    MESSAGE,
    MUTED,
    RED,
    RED_TINT,
    TEXT,
    TITLE,
    DifferentialStyle,
    Style,
)
from sheetfit.errors import sanitize_text
from sheetfit.formula import IF, IFERROR, Cells, VStack

OK = "OK"
_FORMULA_ERROR_MESSAGE = (
    "A formula gives an error, so cells were changed or deleted: undo that, or run sheetfit "
    "refresh."
)
_CAPTION = Style(size=10, bold=True, color=MUTED)


class StatusHeader:
    """Adds a title and the status to a sheet. The first such sheet holds the named cell."""

    def __init__(self, problem: Cells, introduction: str | None) -> None:
        self._introduction = introduction and sanitize_text(introduction, 1000)
        self._status = Cells(
            IFERROR(IF(problem == "", OK, problem), _FORMULA_ERROR_MESSAGE), "status"
        )

    def add_to_sheet(
        self, sheet: Sheet, title: str, spans: Sequence[int], warnings: VStack | None = None
    ) -> int:
        """`spans` are the column spans of the caption and the message. Returns the next row."""
        panel = Panel(sheet, 0, 1, spans)
        sheet.set_min_row_height(0, 36)
        panel.add_text(title, TITLE)
        if warnings is not None and self._introduction:
            panel.add_text(self._introduction, TEXT)
        status = Cells(self._status) if self._status in sheet.areas else self._status
        _, area = panel.add_row(
            ("Status", _CAPTION), (status, replace(MESSAGE, bold=True, color=GREEN))
        )
        sheet.rules.append(
            FormulaRule(area, lambda cell: cell != OK, DifferentialStyle(RED, RED_TINT))
        )
        if warnings is not None:
            caption = IF(warnings.parts[0] == "", "", "Look at")
            _, area = panel.add_row((caption, _CAPTION), (warnings, replace(MESSAGE, color=AMBER)))
        return panel.row
