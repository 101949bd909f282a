"""Conservative (high) estimates of text dimensions, in pixels."""

import math
import unicodedata
from functools import cache

from .styles import Style

ROW_HEIGHT = 20
_PADDING = 8
_INDENT = 9


def measure_text_width(text: str, style: Style) -> int:
    ems = sum(map(_get_em_width, text)) * (1.05 if style.bold else 1)
    return math.ceil(ems * style.size * 4 / 3)


def measure_cell_width(text: str, style: Style) -> int:
    return measure_text_width(text, style) + _PADDING + _INDENT * style.indent


@cache
def count_lines(text: str, style: Style, width: int) -> int:
    available_width = width - measure_cell_width("", style)
    line_count = 0
    for paragraph in text.split("\n"):
        line_count, used_width = line_count + 1, 0
        # Widths are rounded up, so summing word widths would wrap a paragraph that just fits.
        for word in (
            paragraph.split(" ") if measure_text_width(paragraph, style) > available_width else ()
        ):
            word_width = measure_text_width(word, style)
            if used_width and used_width + word_width > available_width:
                line_count, used_width = line_count + 1, 0
            # A word wider than the cell wraps mid-word.
            break_count, used_width = divmod(used_width + word_width, available_width + 1)
            line_count += break_count
            used_width += measure_text_width(" ", style)
    return line_count


def compute_row_height(lines: int, style: Style) -> int:
    return max(ROW_HEIGHT, math.ceil(lines * style.size * 1.7) + 1)


@cache
def _get_em_width(character: str) -> float:
    if character in " \u00a0.,:;'!|iIjl()ftr-":
        return 0.29
    if character in "mwMW%@":
        return 0.84
    if character.isascii():
        return 0.6 if character.isupper() else 0.51
    if unicodedata.category(character) == "Mn":
        return 0
    return 1.05 if unicodedata.east_asian_width(character) in "WF" else 0.66
