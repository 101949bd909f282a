"""A workbook as plain data: sheets, blocks, names, styles and chart descriptions."""

from .book import Book
from .inputs import Input, Inputs, ListConstraint, NumericConstraint
from .panel import Panel
from .sheet import DataTable, Sheet

__all__ = [
    "Book",
    "DataTable",
    "Input",
    "Inputs",
    "ListConstraint",
    "NumericConstraint",
    "Panel",
    "Sheet",
]
