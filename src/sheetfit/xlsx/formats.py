"""Converts styles, conditional formats and validations to XlsxWriter options."""

from typing import Any

from sheetfit.book.conditional_formats import (
    BottomPercentRule,
    ColorScaleRule,
    FormulaRule,
    Rule,
    Validation,
)
from sheetfit.book.conditional_number_formats import build_magnitude_rules
from sheetfit.book.inputs import ListConstraint, NumericConstraint
from sheetfit.book.sheet import Sheet
from sheetfit.book.styles import FONT, DifferentialStyle, Style
from sheetfit.formula import Expr, RenderContext, Values


class Formats:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._made: dict[Style | DifferentialStyle, Any] = {}

    def __getitem__(self, style: Style | DifferentialStyle) -> Any:
        if style not in self._made:
            self._made[style] = self._workbook.add_format(_to_format_properties(style))
        return self._made[style]

    def get_index(self, style: Style) -> int:
        """The style's index in styles.xml. Only styles whose index was requested are written."""
        return int(self[style]._get_xf_index())


def _to_format_properties(style: Style | DifferentialStyle) -> dict[str, Any]:
    properties = {
        "font_color": style.color,
        "bg_color": style.fill,
        "bold": style.bold,
        "num_format": style.number != "General" and style.number,
        "border": bool(style.box) * 1,
        "border_color": style.box,
    }
    if isinstance(style, Style):
        properties |= {
            "font_name": FONT,
            "font_size": style.size,
            "underline": style.underline * 1,
            "align": style.align,
            "valign": style.valign,
            "indent": style.indent,
            "rotation": 90 * style.upright,
            "shrink": style.shrink,
            "text_wrap": style.wrap,
            "bottom": bool(style.rule_below) * 1,
            "bottom_color": style.rule_below,
        }
    return {key: value for key, value in properties.items() if value}


class _TestedCell(Expr):
    """In a conditional format, the cell being tested."""

    def evaluate(self) -> Values:
        raise TypeError("a conditional format has no cached value")

    def render_formula(self, site: RenderContext) -> str:
        return site.area.format_first_cell()


def add_rules(worksheet: Any, sheet: Sheet, formats: Formats) -> None:
    for rule in [*sheet.rules, *build_magnitude_rules(sheet.self_formatting)]:
        options = _build_rule_options(rule, RenderContext(rule.area, sheet.areas), formats)
        worksheet.conditional_format(rule.area.format_range(), options)
    for validation in sheet.validations:
        worksheet.data_validation(
            validation.area.format_range(), _build_validation_options(validation)
        )


def _build_rule_options(rule: Rule, site: RenderContext, formats: Formats) -> dict[str, Any]:
    match rule:
        case FormulaRule(test=test, mark=style):
            criteria = "=" + test(_TestedCell()).render_formula(site)
            return {
                "type": "formula",
                "criteria": criteria,
                "format": formats[style],
                "stop_if_true": bool(style.number),
            }
        case BottomPercentRule(percent=percent, mark=style):
            return {"type": "bottom", "criteria": "%", "value": percent, "format": formats[style]}
        case ColorScaleRule(_, min_color, mid_color, max_color, percentile):
            colors = {"min_color": min_color, "mid_color": mid_color, "max_color": max_color}
            points: dict[str, object] = {"mid_value": percentile}
            if percentile is None:
                points = {"min_value": -1, "mid_value": 0, "max_value": 1}
                points |= dict.fromkeys(("min_type", "mid_type", "max_type"), "num")
            return {"type": "3_color_scale", **points, **colors}


def _build_validation_options(validation: Validation) -> dict[str, Any]:
    error_options = {"error_title": "That does not fit here", "error_message": validation.message}
    error_options["error_type"] = "warning" if validation.is_warning else "stop"
    match validation.allowed:
        case NumericConstraint(low, high, is_integer):
            bounds = {"minimum": f"{low:.12G}", "maximum": f"{high:.12G}", "criteria": "between"}
            return {"validate": "integer" if is_integer else "decimal", **bounds, **error_options}
        case ListConstraint(cells):
            return {"validate": "list", "source": f"={cells.name}", **error_options}
        case choices:
            return {"validate": "list", "source": choices, **error_options}
