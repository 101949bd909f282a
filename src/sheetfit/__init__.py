"""sheetfit turns a table into an Excel workbook in which the model is ordinary, live formulas."""

from sheetfit.api import Workbook, line, linear, logistic, network, refresh
from sheetfit.decisions import Decision, DecisionKind
from sheetfit.errors import SheetfitError
from sheetfit.version import __version__

__all__ = [
    "Decision",
    "DecisionKind",
    "SheetfitError",
    "Workbook",
    "__version__",
    "line",
    "linear",
    "logistic",
    "network",
    "refresh",
]
