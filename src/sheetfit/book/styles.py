"""Cell styles, and the predefined styles that all workbooks share."""

from dataclasses import dataclass, replace
from typing import Literal

from .number_formats import INTEGER_FORMAT

FONT = "Calibri"

TEXT_COLOR = "#1F2933"
MUTED = "#5A6673"
BORDER_COLOR = "#D5DBE3"
WHITE = "#FFFFFF"
ACCENT = "#1F5C99"
ACCENT_SOFT = "#A9C6E4"
ACCENT_TINT = "#EAF1F9"
# The other colors each have one meaning: input (amber), valid (green), error or minimum (red).
AMBER = "#B86E00"
AMBER_TINT = "#FFF6D9"
GREEN = "#1E7145"
RED = "#B71C1C"
RED_DARK = "#6B0000"
RED_TINT = "#FBD9D7"


@dataclass(frozen=True)
class Style:
    size: int = 11
    bold: bool = False
    color: str = TEXT_COLOR
    fill: str | None = None
    align: Literal["left", "center", "right"] | None = "left"
    valign: Literal["top", "vcenter", "bottom"] = "vcenter"
    # Only for text on the left: LibreOffice draws an indent on the right erratically.
    indent: int = 0
    wrap: bool = False
    # For computed text of unknown length.
    shrink: bool = False
    underline: bool = False
    upright: bool = False
    rule_below: str | None = None
    box: str | None = None
    # None selects a format by magnitude, and updates it when the value changes.
    number: str | None = None
    # Whether a number that would display as 0 or overflow in that format gets a fallback format.
    is_adaptive: bool = False
    # For a narrow column: the magnitude from which scientific notation is used.
    largest: float | None = None

    def replace_number_format(self, number: str) -> Style:
        return replace(self, number=number)

    def replace_adaptive_format(self, number: str) -> Style:
        return replace(self, number=number, is_adaptive=True)

    def to_ratio_style(self, decimals: int) -> Style:
        """For a dimensionless value, which is nearly always small."""
        return replace(self, number="0." + "0" * decimals, largest=1000)

    def add_emphasis(self) -> Style:
        return replace(self, bold=True, fill=ACCENT_TINT)


@dataclass(frozen=True)
class DifferentialStyle:
    """What a conditional format changes."""

    color: str | None = None
    fill: str | None = None
    bold: bool = False
    box: str | None = None
    number: str | None = None


TITLE = Style(size=18, bold=True, color=ACCENT, wrap=True)
HEADING = Style(size=12, bold=True, color=ACCENT, rule_below=ACCENT, valign="bottom", wrap=True)
DESCRIPTION_STYLE = Style(size=10, color=MUTED, wrap=True, valign="top")
CAPTION = replace(DESCRIPTION_STYLE, wrap=False, shrink=True)
TEXT = Style(wrap=True)
MESSAGE = Style(shrink=True)
ANSWER = Style(size=16, bold=True, fill=ACCENT_TINT, wrap=True, indent=1)
NOTE = Style(size=10, color=MUTED, rule_below=BORDER_COLOR, wrap=True, indent=1)
LINK = Style(color=ACCENT, underline=True, rule_below=BORDER_COLOR)

LABEL = Style(rule_below=BORDER_COLOR, wrap=True)
NUMBER = Style(align="right", rule_below=BORDER_COLOR)
COUNT_STYLE = NUMBER.replace_number_format(INTEGER_FORMAT)
HEADER = Style(size=10, bold=True, color=MUTED, rule_below=MUTED, wrap=True, valign="bottom")
NUMBER_HEADER = replace(HEADER, align="right")
INPUT = Style(align="right", bold=True, fill=AMBER_TINT, box=AMBER, number="General")

# Long tables keep the gridlines, so their cells need no borders.
COLUMN_HEADER = Style(bold=True, color=WHITE, fill=ACCENT, align="right", wrap=True)
COLUMN = Style(align="right")
