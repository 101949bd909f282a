"""Scroll bars, which XlsxWriter lacks. It places buttons, and they are rewritten here."""

import re
from collections.abc import Iterator
from typing import Any

from sheetfit.book import Book, NumericConstraint, Sheet

_BUTTON = re.compile(r' o:button="t".*?(<x:Anchor>.*?</x:Anchor>).*?</x:ClientData>')
_HEIGHT, _MARGIN = 18, 4


def reserve_sliders(worksheet: Any, sheet: Sheet) -> None:
    for area, cell in sheet.sliders:
        width = sum(sheet.widths[area.column : area.last_column + 1]) - 2 * _MARGIN
        position = {"x_offset": _MARGIN, "y_offset": _MARGIN, "width": width, "height": _HEIGHT}
        worksheet.insert_button(area.format_first_cell(), position | {"description": cell.label})


def generate_scroll_bars(book: Book) -> Iterator[str]:
    """The VML after each shape's position, in the order in which the buttons were inserted."""
    for sheet in book.sheets:
        for _, cell in sheet.sliders:
            assert isinstance(cell.rule, NumericConstraint)
            settings = {
                "PrintObject": "False",
                # Without the sheet's name LibreOffice links the first bar to the first sheet.
                "FmlaLink": sheet.areas[cell].format_absolute(),
                "Val": f"{cell.values.to_scalar():.0f}",
                "Min": f"{cell.rule.low:.0f}",
                "Max": f"{cell.rule.high:.0f}",
                "Inc": 1,
                "Page": 10,
            }
            elements = "".join(f"<x:{tag}>{value}</x:{tag}>" for tag, value in settings.items())
            yield (
                ' o:insetmode="auto"><o:lock v:ext="edit" rotation="t" text="t"/>'
                rf'<x:ClientData ObjectType="Scroll">\1{elements}<x:Horiz/><x:Dx>16</x:Dx>'
                "</x:ClientData>"
            )


def replace_buttons(drawing: bytes, bars: Iterator[str]) -> bytes:
    text, count = _BUTTON.subn(lambda button: button.expand(next(bars)), drawing.decode())
    if count != text.count("<v:shape "):
        raise ValueError("XlsxWriter's VML for a button no longer matches _BUTTON")
    return text.encode()
