"""The tables of a least-squares fit: coefficients, analysis of variance and fit statistics."""

from dataclasses import replace

from sheetfit.book import Panel
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.number_formats import FOUR_DECIMALS, INTEGER_FORMAT, P_VALUE
from sheetfit.book.panel import Entry
from sheetfit.book.styles import (
    AMBER,
    HEADER,
    LABEL,
    NOTE,
    NUMBER,
    NUMBER_HEADER,
    DifferentialStyle,
)
from sheetfit.formula import AND, ISNUMBER, Cells, concatenate_text
from sheetfit.inference.metrics import add_metrics_table

from .model import LinearModel

VALUE_STYLE = replace(NUMBER, size=10)
_COUNT_STYLE = VALUE_STYLE.replace_number_format(INTEGER_FORMAT)
INTERPRETATION_STYLE = replace(NOTE, color=LABEL.color)
_HIGH_VIF = 10


def add_regression_tables(left: Panel, model: LinearModel) -> int:
    """Returns the row at which the narrower tables start."""
    table_panel = replace(left, spans=[1, 1, 1, 1, 1, 2, 1, 1, 1, 1])
    _add_coefficients(table_panel, model)
    table_panel.add_spacer()
    table_panel.spans = [1, 1, 1, 2, 2, 1]
    _add_anova_table(table_panel, model)
    left.row = table_panel.row + 1
    _add_fit_statistics(left, model)
    left.add_spacer()
    left.spans = [1, 2, 2]
    left.add_heading(
        "Errors, in original units", "Rows marked test on Data are scored, but not fitted."
    )
    add_metrics_table(left, model.rows, model.statistics.train, model.statistics.test)
    return table_panel.row + 1


def build_interpretation_header(model: LinearModel) -> Entry:
    text = Cells(concatenate_text("What it means for ", model.rows.variables[-1].label))
    return text, replace(HEADER, indent=1, wrap=False, shrink=True)


def _add_coefficients(panel: Panel, model: LinearModel) -> None:
    table, has_interpretations = model.table, not model.penalized
    panel.add_heading(
        "Coefficients",
        "Each with the other terms held fixed. A small p-value says that it is not just noise. "
        "Beta is in standard deviations. A VIF over 10 marks a term that others nearly repeat.",
        table_span=sum(panel.spans) - (not has_interpretations),
    )
    numeric_headers = ("Estimate", "Std. error", "t", "p-value", "Lower", "Upper", "Beta", "VIF")
    panel.add_row(
        ("Term", HEADER),
        *((header, NUMBER_HEADER) for header in numeric_headers),
        *[build_interpretation_header(model)] * has_interpretations,
    )
    areas = panel.add_row(
        table.terms,
        (table.estimates, replace(VALUE_STYLE, bold=True)),
        (table.standard_errors, VALUE_STYLE),
        (table.t, VALUE_STYLE.to_ratio_style(2)),
        (table.p, VALUE_STYLE.replace_number_format(P_VALUE)),
        (table.lower, VALUE_STYLE),
        (table.upper, VALUE_STYLE),
        (table.standardized, VALUE_STYLE.to_ratio_style(2)),
        (table.vif, VALUE_STYLE.replace_number_format("[>=100000]0E+00;[>=1000]#,##0;0.0")),
        *[(model.messages.interpretations, INTERPRETATION_STYLE)] * has_interpretations,
    )
    vif_range = areas[8]
    if has_interpretations:
        panel.sheet.fit_row_heights(
            model.messages.longest[table.reported_terms, 0].values, areas[-1], NOTE
        )
    panel.sheet.rules.append(
        FormulaRule(
            vif_range,
            lambda cell: AND(ISNUMBER(cell), cell > _HIGH_VIF),
            DifferentialStyle(AMBER, bold=True),
        )
    )


def _add_anova_table(panel: Panel, model: LinearModel) -> None:
    statistics = model.statistics
    panel.add_heading(
        "Analysis of variance",
        "F asks whether the terms together explain more than chance would. df is the degrees of "
        "freedom.",
    )
    panel.add_header_row("Source", "df", "Sum of sq.", "Mean square", "F", "p-value")
    panel.add_row(
        "Regression",
        (statistics.model_df, _COUNT_STYLE),
        (statistics.regression_ss, VALUE_STYLE),
        (statistics.mean_explained, VALUE_STYLE),
        (statistics.f, VALUE_STYLE),
        (statistics.f_p_value, VALUE_STYLE.replace_number_format(P_VALUE)),
    )
    panel.add_row(
        "Residual",
        (statistics.residual_df, _COUNT_STYLE),
        (statistics.residual_ss, VALUE_STYLE),
        (statistics.variance, VALUE_STYLE),
        " ",
        " ",
    )
    panel.add_row(
        "Total", (statistics.total_df, _COUNT_STYLE), (statistics.total, VALUE_STYLE), " ", " ", " "
    )


def _add_fit_statistics(panel: Panel, model: LinearModel) -> None:
    statistics = model.statistics
    units = ", in the units of the logarithm" * model.fit.y.is_logged
    panel.add_heading("Measures of fit", f"On the training rows{units}.")
    four_decimal_style = NUMBER.replace_number_format(FOUR_DECIMALS)
    panel.add_row(
        "Residual std. error", statistics.residual_error, ("the scatter about the fit", NOTE)
    )
    panel.add_row("Log-likelihood", statistics.likelihood, ("with normal errors", NOTE))
    panel.add_row("AIC", statistics.aic, ("flip a switch: lower is better", NOTE))
    panel.add_row("BIC", statistics.bic, ("the same, but stricter", NOTE))
    panel.add_row(
        "Durbin–Watson",
        (statistics.durbin_watson, four_decimal_style),
        ("2 if neighbours err independently", NOTE),
    )
