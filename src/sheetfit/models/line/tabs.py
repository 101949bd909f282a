"""The sheets of the workbook, in tab order."""

from sheetfit.core import intermediates
from sheetfit.layout import table_sheet
from sheetfit.preprocessing import data_sheet
from sheetfit.reports import about, descent_sheets, manual_fit, true_coefficients

SUMMARY = "Summary"
STEPS = "Steps 1-3"
GRID = "Step 4 Grid"
FINE_GRID = "Step 4 Fine grid"
SURFACE = "Step 4 Surface"
CHECK = "Step 5 Check"

SHEET_ORDER = (
    SUMMARY,
    data_sheet.SHEET_NAME,
    STEPS,
    GRID,
    FINE_GRID,
    SURFACE,
    CHECK,
    manual_fit.SHEET_NAME,
    true_coefficients.SHEET_NAME,
    descent_sheets.SHEET_NAME,
    descent_sheets.LOG,
    about.SHEET_NAME,
    descent_sheets.POWERS,
    intermediates.SHEET_NAME,
    table_sheet.CHART_DATA,
)
