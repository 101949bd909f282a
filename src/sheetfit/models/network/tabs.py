"""The sheets of the workbook, in tab order."""

from sheetfit.core import intermediates
from sheetfit.layout import table_sheet
from sheetfit.preprocessing import cell_parsing, data_sheet, prediction_inputs
from sheetfit.reports import about, feature_blocks, summary

TRACE = "Trace"
BACK_TEST = "Back-test"
TRAINING = "Training"
WEIGHTS = "Weights"
ROWS = feature_blocks.SHEET_NAME
FORWARD = "Forward"
SOLVE = "Linear fit"
SHEET_ORDER = (
    summary.SHEET_NAME,
    data_sheet.SHEET_NAME,
    prediction_inputs.SHEET_NAME,
    TRACE,
    BACK_TEST,
    TRAINING,
    WEIGHTS,
    ROWS,
    about.SHEET_NAME,
    cell_parsing.CATEGORIES,
    FORWARD,
    SOLVE,
    intermediates.SHEET_NAME,
    table_sheet.CHART_DATA,
)
