"""The sheets of the workbook, in tab order."""

from sheetfit.core import intermediates
from sheetfit.layout import table_sheet
from sheetfit.preprocessing import cell_parsing, data_sheet, prediction_inputs
from sheetfit.reports import (
    about,
    feature_blocks,
    summary,
    term_descriptions,
    tuning_sheet,
)

from . import roc_curve

SCORES = "Scores"
BOUNDARIES = "Boundaries"
CLASSES = "Classes"
STEPS = "Steps"
ROWS = feature_blocks.SHEET_NAME
SOLVE = "Solve"
NEWTON = "Newton"
SHEET_ORDER = (
    summary.SHEET_NAME,
    data_sheet.SHEET_NAME,
    prediction_inputs.SHEET_NAME,
    SCORES,
    BOUNDARIES,
    CLASSES,
    tuning_sheet.SHEET_NAME,
    STEPS,
    ROWS,
    about.SHEET_NAME,
    cell_parsing.CATEGORIES,
    SOLVE,
    NEWTON,
    roc_curve.SHEET_NAME,
    intermediates.SHEET_NAME,
    term_descriptions.SHEET_NAME,
    table_sheet.CHART_DATA,
)
