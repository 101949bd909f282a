"""A sheet as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from sheetfit.formula import (
    ABS,
    IF,
    ISNUMBER,
    CellGroup,
    CellRange,
    Cells,
    Expr,
    HStack,
    Operand,
    RenderContext,
    Values,
    VStack,
    create_blank_cells,
)

from . import number_formats, text_metrics
from .charts import Chart
from .conditional_formats import FormulaRule, Rule, Validation
from .conditional_number_formats import build_fallback_rules
from .inputs import Input
from .styles import INPUT, WHITE, DifferentialStyle, Style


@dataclass(frozen=True)
class DataTable:
    """A what-if table: the application substitutes its headers into two input cells."""

    across_input: Cells
    down_input: Cells


@dataclass(frozen=True)
class Block:
    cells: Cells
    area: CellRange
    style: Style
    areas: Mapping[Expr, CellRange]
    data_table: DataTable | None = None

    @cached_property
    def text(self) -> str:
        """The formula of its first cell, once everything has been placed."""
        assert self.cells.formula is not None
        return self.cells.formula.render_formula(RenderContext(self.area, self.areas))


@dataclass(eq=False)
class Sheet:
    """Sizes are in pixels. Row and column indices are zero-based."""

    name: str
    widths: Sequence[int]
    # The range of all placed cells, shared by the workbook's sheets.
    areas: dict[Expr, CellRange]
    gridlines: bool = False
    frozen_rows: int = 0
    frozen_columns: int = 0
    tab_color: str | None = None
    landscape: bool = True
    # The maximum printed height in pages; 0 for no limit.
    pages: int = 1
    pages_wide: int = 1
    # How many columns are printed, if not all.
    printed_columns: int | None = None
    heights: dict[int, int] = field(default_factory=dict)
    column_styles: dict[int, Style] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    merges: list[CellRange] = field(default_factory=list)
    charts: list[tuple[CellRange, Chart]] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    validations: list[Validation] = field(default_factory=list)
    # The range and the linked cell of each scroll bar.
    sliders: list[tuple[CellRange, Input]] = field(default_factory=list)
    links: list[tuple[CellRange, str]] = field(default_factory=list)
    # Cells whose number format follows the magnitude of their value.
    self_formatting: list[tuple[CellRange, Values]] = field(default_factory=list)

    def add_cells(
        self,
        content: Operand,
        row: int,
        column: int,
        style: Style,
        *,
        span: int = 1,
        rows: int = 1,
        data_table: DataTable | None = None,
    ) -> CellRange:
        """Places `content` at (`row`, `column`), each cell merged across `span` columns.

        A single cell may also be merged down `rows` rows.
        """
        cells = content if isinstance(content, Cells) else Cells(content)
        if cells in self.areas:
            raise ValueError(f"cells placed twice: {cells.name}; repeat them with Cells(cells)")
        area = self.areas[cells] = CellRange(self.name, row, column, *cells.values.shape)
        if isinstance(cells, VStack):
            for part in cells.parts:
                row += self.add_cells(part, row, column, style, span=span).height
            return area
        if isinstance(cells, HStack):
            for part in cells.parts:
                column += self.add_cells(part, row, column, style).width
            return area
        if isinstance(cells, Input):
            style = replace(INPUT, align=style.align, indent=style.indent).replace_number_format(
                style.number or "General"
            )
            self.validations.append(Validation(area, cells.rule, f"Type {cells.rule}."))
        style = _apply_background(style, self.gridlines)
        if style.number is None:
            style = self._apply_number_format(cells, area, style)
        elif style.is_adaptive and (
            display_range := number_formats.get_display_range(style.number, cells.values)
        ):
            self.rules += build_fallback_rules(area, display_range)
        if max_magnitude := style.largest:
            scientific_style = DifferentialStyle(number="0E+00")
            self.rules.append(
                FormulaRule(
                    area,
                    lambda c: IF(ISNUMBER(c), ABS(c) >= max_magnitude, False),
                    scientific_style,
                )
            )
        self.blocks.append(Block(cells, area, style, self.areas, data_table))
        if span > 1:
            if cells.formula is not None and cells.formula.needs_array_entry():
                raise ValueError(
                    f"Excel forbids an array formula in merged {area.format_absolute()}"
                )
            self._merge(area, span, rows, style)
        if style.wrap and rows == 1:
            self.fit_row_heights(cells.values, area, style, span)
        return area

    def register_group(self, group: CellGroup) -> CellRange:
        """Registers a range, and its name, once its parts have been placed one by one."""
        self.areas[group] = group.locate(self.areas)
        return self.areas[group]

    @property
    def default_style(self) -> Style:
        """The style of an empty cell. White hides the page breaks that LibreOffice would draw."""
        return Style(align=None, fill=None if self.gridlines else WHITE, number="General")

    def set_min_row_height(self, row: int, height: int) -> None:
        max_height = 545
        self.heights[row] = min(max_height, max(height, self.heights.get(row, 0)))

    def _apply_number_format(self, cells: Cells, area: CellRange, style: Style) -> Style:
        if style.align != "right" or cells.formula is None:
            return _apply_general_format(style)
        self.self_formatting.append((area, cells.values))
        return style.replace_number_format(number_formats.choose_format(cells.values))

    def _merge(self, area: CellRange, span: int, rows: int, style: Style) -> None:
        for row in range(area.row, area.last_row + 1):
            self.merges.append(CellRange(self.name, row, area.column, rows, span))
        # Excel draws a merged cell's borders from the cells that it covers.
        adjacent = replace(area, column=area.column + 1, width=span - 1)
        below = CellRange(self.name, area.row + 1, area.column, rows - 1, span)
        for covered in (adjacent, below)[: min(rows, 2)]:
            self.blocks.append(
                Block(create_blank_cells(covered.height, covered.width), covered, style, self.areas)
            )

    def fit_row_heights(self, values: Values, area: CellRange, style: Style, span: int = 1) -> None:
        """No application autofits the row of a merged cell or of a formula's result."""
        width = sum(self.widths[area.column : area.column + span])
        for row in range(area.height):
            texts = [item for item in values[row : row + 1].to_list() if isinstance(item, str)]
            line_count = max(
                (text_metrics.count_lines(text, style, width) for text in texts), default=1
            )
            self.set_min_row_height(
                area.row + row, text_metrics.compute_row_height(line_count, style)
            )


# Hundreds of blocks share a few styles, and copying one is slow.
@cache
def _apply_background(style: Style, gridlines: bool) -> Style:
    return style if gridlines or style.fill else replace(style, fill=WHITE)


@cache
def _apply_general_format(style: Style) -> Style:
    return style.replace_number_format("General")
