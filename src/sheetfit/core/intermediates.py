"""The Workings sheet, which holds intermediate scalar values."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Book, Input, Panel
from sheetfit.book.styles import DESCRIPTION_STYLE, LABEL, MUTED, TITLE
from sheetfit.formula import IF, NOT, Cells, Operand

SHEET_NAME = "Workings"

_NAME = replace(LABEL, color=MUTED, size=10)

# The label, the condition of violation, and the message that `status` shows.
ErrorRule = tuple[str, Operand, Operand]


def build_input_rule(cell: Input) -> ErrorRule:
    which = "that cell" if cell.values.shape == (1, 1) else "the one that is not"
    message = f"{cell.label} must be {cell.rule}: correct {which}."
    return f"Problem so far: {cell.name}", NOT(cell.is_valid()), message


class IntermediateSheet:
    def __init__(self, book: Book) -> None:
        sheet = book.add_sheet(SHEET_NAME, [16, 340, 190, 680])
        sheet.set_min_row_height(0, 36)
        sheet.frozen_rows, sheet.pages, sheet.landscape, sheet.tab_color = 3, 0, False, MUTED
        self._panel = Panel(sheet, 0, 1, [1, 1, 1])
        self._panel.add_text(SHEET_NAME, TITLE)
        self._panel.add_text(
            "Values that the other sheets use. Nothing here needs changing.", DESCRIPTION_STYLE
        )
        self._panel.add_row(
            *((text, replace(LABEL, bold=True)) for text in ("What", "Name", "Value"))
        )

    def add_section(self, title: str) -> None:
        self._panel.sheet.set_min_row_height(self._panel.row, 34)
        self._panel.add_title(title)

    def add(self, label: str, content: Operand, name: str | None = None) -> Cells:
        cells = Cells(content, name)
        self._panel.add_row(label, (name or " ", _NAME), (cells, LABEL))
        return cells

    def add_error_chain(
        self, problems: Sequence[ErrorRule], name: str, after: Cells | None = None
    ) -> Cells:
        """The message of the first violated rule, or "".

        A condition is tested only if those before it are clear, so it may take them for granted.
        """
        for position, (label, arises, message) in enumerate(problems, 1):
            message_if_violated = IF(arises, message, "")
            so_far = (
                message_if_violated
                if after is None
                else IF(after == "", message_if_violated, after)
            )
            after = self.add(label, so_far, name if position == len(problems) else None)
        assert after is not None
        return after
