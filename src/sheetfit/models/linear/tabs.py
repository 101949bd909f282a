"""The sheets of the workbook, in tab order."""

from sheetfit.core import intermediates
from sheetfit.layout import table_sheet
from sheetfit.preprocessing import cell_parsing, data_sheet, prediction_inputs
from sheetfit.reports import (
    about,
    descent_sheets,
    feature_blocks,
    manual_fit,
    summary,
    term_descriptions,
    true_coefficients,
    tuning_sheet,
)

DIAGNOSTICS = "Diagnostics"
PLANE = "3-D view"
CORRELATIONS = "Correlations"
ROWS = feature_blocks.SHEET_NAME
SOLVE = "Solve"
UNPENALISED = "Unpenalised"
ROUNDS = "Rounds"

SHEET_ORDER = (
    summary.SHEET_NAME,
    data_sheet.SHEET_NAME,
    prediction_inputs.SHEET_NAME,
    tuning_sheet.SHEET_NAME,
    UNPENALISED,
    DIAGNOSTICS,
    PLANE,
    CORRELATIONS,
    ROWS,
    manual_fit.SHEET_NAME,
    true_coefficients.SHEET_NAME,
    descent_sheets.SHEET_NAME,
    descent_sheets.LOG,
    about.SHEET_NAME,
    cell_parsing.CATEGORIES,
    SOLVE,
    ROUNDS,
    descent_sheets.POWERS,
    intermediates.SHEET_NAME,
    term_descriptions.SHEET_NAME,
    table_sheet.CHART_DATA,
)
