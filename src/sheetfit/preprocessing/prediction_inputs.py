"""Rows of new cases, each with a cell for every feature."""

from collections.abc import Sequence
from dataclasses import replace

from sheetfit.book import Book, Inputs, Panel, text_metrics
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.number_formats import FOUR_DECIMALS
from sheetfit.book.styles import LABEL, MUTED, NUMBER, NUMBER_HEADER, DifferentialStyle, Style
from sheetfit.core.guard import Guard
from sheetfit.formula import (
    ABS,
    IF,
    INDEX,
    MATCH,
    MAX,
    OR,
    SUMPRODUCT,
    Cells,
    Expr,
    HStack,
    Operand,
    SameRowReference,
    concatenate_text,
    map_rows,
)
from sheetfit.layout.status_header import StatusHeader

from .cell_parsing import ParsedCells, get_constraint
from .data_rows import DataColumn
from .data_sheet import choose_column_style, compute_column_width
from .design_matrix import DesignMatrix
from .feature_mask import FeatureMask
from .prediction_defaults import IN_RANGE_FLAG, PredictionFrame, get_default_value

SHEET_NAME = "Predict"

_ROW_COUNT = 15
_IN_RANGE, _OUT_OF_RANGE, _INVALID = range(3)
_RESULT_WIDTH, _FLAG_WIDTH, _SCREEN = 104, 220, 1215


class PredictionInputs:
    def __init__(
        self, features: DesignMatrix, switches: FeatureMask | None, guard: Guard, inputs: Inputs
    ) -> None:
        self._features, self._guard, variables = features, guard, features.variables
        self.cells = inputs.add_rows(
            "predict_inputs",
            [get_constraint(variable.column, variable.levels) for variable in variables],
            [get_default_value(variable.column) for variable in variables],
            _ROW_COUNT,
        )
        parsed_inputs = [
            ParsedCells(SameRowReference(cells), variable.column, variable.levels)
            for cells, variable in zip(self.cells.parts, variables, strict=True)
        ]
        self._display_values = HStack([parsed.display_values for parsed in parsed_inputs])
        self._levels = {
            index: r.values for index, r in enumerate(parsed_inputs) if variables[index].levels
        }

        def mask_switched_off(index: int, value: Expr) -> Expr:
            return IF(switches.cells[index, 0] == 1, value, 0) if switches else value

        self._states = HStack(
            [
                guard.mask_value(mask_switched_off(index, self._compute_state(index, parsed)))
                for index, parsed in enumerate(parsed_inputs)
            ]
        )
        filled = SUMPRODUCT(1 * (map_rows(self._display_values) != "")) > 0
        self._worst = guard.mask_value(IF(filled, MAX(map_rows(self._states)), ""))
        ones = Cells(IF(OR(self._worst == _IN_RANGE, self._worst == _OUT_OF_RANGE), 1, 0))
        self.is_complete = ones == 1

        values = [
            features.scales[index].apply_log(r.values) if index in features.scales else r.values
            for index, r in enumerate(parsed_inputs)
        ]
        terms = features.build_term_columns(
            values,
            lambda term, index: Cells(IF(self.is_complete, mask_switched_off(index, term), 0)),
        )
        self.terms = HStack([ones, *terms])
        self.names = Cells.from_row([v.short_name for v in variables], "feature_names")

    def build_flags(self, has_result: Expr, inside: Operand = IN_RANGE_FLAG) -> Cells:
        """`inside` is the flag of a case whose values are each in range."""
        feature_name: Expr = self.names
        if len(self._features.variables) > 1:
            feature_name = INDEX(self.names, MATCH(self._worst, map_rows(self._states)))
        extent = IF(
            self._worst == _OUT_OF_RANGE, concatenate_text("Extrapolation: ", feature_name), inside
        )
        usable = IF(has_result, extent, "Too far outside the data")
        flag = IF(self.is_complete, usable, concatenate_text("Needs a valid ", feature_name))
        return Cells(IF(self._worst == "", "", flag), "prediction_flags")

    def add_sheet(
        self,
        book: Book,
        status_header: StatusHeader,
        message: Expr | str,
        results: Sequence[tuple[str | Cells, Cells, Style]],
        flags: Cells,
        intermediates: Sequence[tuple[str | Cells, Cells]],
    ) -> None:
        """Results follow the input columns, or precede them if those exceed the screen width."""
        variables = self._features.variables
        widths = [max(84, min(190, compute_column_width(v.column) - 14)) for v in variables]
        result_widths = [_RESULT_WIDTH] * sum(c.values.shape[1] for _, c, _ in results) + [
            _FLAG_WIDTH
        ]
        if sum(widths + result_widths) > _SCREEN:
            widths = [
                min(width, _compute_min_width(v))
                for width, v in zip(widths, variables, strict=True)
            ]
        cases_first = sum(widths + result_widths) <= _SCREEN
        front = [*widths, *result_widths] if cases_first else [*result_widths, *widths]
        steps = [*self._list_steps(), *intermediates]
        hidden_width = sum(cells.values.shape[1] for _, cells in steps)
        gap = max(24, _SCREEN + 150 - sum(front))
        sheet = book.add_sheet(SHEET_NAME, [16, *front, gap, *[150] * hidden_width])
        sheet.printed_columns, sheet.pages_wide = len(front) + 1, sum(front) // 1800 + 1
        # The prediction stays in view while the last features are typed.
        sheet.frozen_columns = 0 if cases_first else 2
        on_screen = sum(sum(front[: index + 1]) <= _SCREEN for index in range(len(front)))
        extent = on_screen + (on_screen == len(front))
        top = status_header.add_to_sheet(sheet, "Predict new cases", [1, extent - 1])
        frame = PredictionFrame(flags)
        Panel(sheet, top, 1, [on_screen]).add_heading(
            "Type a case in each row", message, table_span=len(front)
        )
        Panel(sheet, top, len(front) + 2, [hidden_width]).add_heading(
            "Workings",
            "Each case is read, checked and scaled. A fault is 1 if outside the data, and 2 if "
            "unusable.",
        )

        def put(column: int, header: str | Cells, cells: Cells, style: Style) -> int:
            cell_style = replace(NUMBER_HEADER, align=style.align, indent=style.indent)
            if column > len(front):
                cell_style = replace(cell_style, wrap=False, shrink=True)
            span = cells.values.shape[1] if isinstance(header, str) else 1
            if span > 1:
                cell_style = replace(cell_style, align="center")
            sheet.add_cells(header, top + 2, column, cell_style, span=span)
            return column + sheet.add_cells(cells, top + 3, column, style).width

        column = 1 if cases_first else 1 + len(result_widths)
        for variable, cells in zip(variables, self.cells.parts, strict=True):
            style = choose_column_style(variable.column)
            style = style if variable.levels or variable.column.is_date else NUMBER
            column = put(column, Cells(variable.label), cells, style)
        sheet.register_group(self.cells)
        column = column if cases_first else 1
        for index, (header, cells, style) in enumerate(results):
            column = put(column, header, cells, replace(style, bold=index == 0))
        put(column, frame.header, flags, replace(LABEL, indent=1, wrap=False, shrink=True))
        frame.close(sheet, "right" if cases_first else "left")
        column = len(front) + 2
        for heading, cells in steps:
            column = put(column, heading, cells, self._choose_step_style(cells))
        steps_area = replace(sheet.areas[self._display_values], width=hidden_width)
        sheet.rules.append(
            FormulaRule(steps_area, lambda _: self._worst == "", DifferentialStyle(number=";;;"))
        )

    def _choose_step_style(self, cells: Cells) -> Style:
        """Input values and counts keep the General format."""
        has_decimals = (
            cells is not self._display_values and (cells.values.select_numbers() % 1).any()
        )
        code = FOUR_DECIMALS if has_decimals or cells is self.terms else "General"
        return replace(NUMBER, color=MUTED, number=code, shrink=True)

    def _list_steps(self) -> list[tuple[str | Cells, Cells]]:
        names = [variable.short_name for variable in self._features.variables]

        return [
            (self.names, self._display_values),
            *((f"Level of {names[index]}", levels) for index, levels in self._levels.items()),
            (Cells.from_row([f"Fault in {name}" for name in names]), self._states),
            ("Worst fault", self._worst),
            (Cells.from_row([f"Scaled {name}" for name in self._features.names]), self.terms),
        ]

    def _compute_state(self, feature: int, parsed: ParsedCells) -> Expr:
        features, value = self._features, parsed.values
        if feature in features.scales:
            extent = features.scales[feature].extent
            outside = OR(value < extent.minimum, value > extent.maximum)
            state = IF(ABS(value) > extent.limit, _INVALID, 1 * outside)
        else:
            state = 1 * (INDEX(features.level_counts[feature], value) == 0)
        return IF(parsed.is_read, state, _INVALID)


def _compute_min_width(variable: DataColumn) -> int:
    """The width of a column whose header wraps."""
    tokens = (
        text_metrics.measure_cell_width(word, NUMBER_HEADER) for word in variable.short_name.split()
    )
    return max(84, *tokens, compute_column_width(replace(variable.column, name="")) - 24)
