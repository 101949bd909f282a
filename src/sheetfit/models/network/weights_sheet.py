"""The Weights sheet: the weights and biases as editable cells."""

from dataclasses import replace

from sheetfit.book import Book, Panel
from sheetfit.book.conditional_formats import Validation
from sheetfit.book.styles import AMBER, BORDER_COLOR, HEADER, INPUT, LABEL, NUMBER_HEADER
from sheetfit.formula import Cells, HStack, Values

from . import tabs
from .model import NetworkModel
from .weights import LIMITS

_COLUMN_WIDTH, _VISIBLE_COLUMN_COUNT = 84, 13


def _create_numbered_labels(prefix: str, count: int) -> Values:
    return Values.from_scalars([f"{prefix} {index}" for index in range(1, count + 1)])


def add_weights_sheet(book: Book, model: NetworkModel) -> None:
    layers = model.weights.layers
    column_count = max(_VISIBLE_COLUMN_COUNT, *(layer.weights.values.shape[1] for layer in layers))
    sheet = book.add_sheet(tabs.WEIGHTS, [16, 78, *[_COLUMN_WIDTH] * (column_count + 1)])
    sheet.pages, sheet.pages_wide, sheet.tab_color = 0, column_count // 20 + 1, AMBER
    sheet.frozen_columns = 2 * (column_count > _VISIBLE_COLUMN_COUNT)
    panel = Panel(
        sheet,
        model.status_header.add_to_sheet(
            sheet, "The weights (computed at build)", [1, _VISIBLE_COLUMN_COUNT]
        ),
        1,
        [1 + _VISIBLE_COLUMN_COUNT],
    )
    style = replace(INPUT, bold=False, size=10, box=BORDER_COLOR).to_ratio_style(4)
    input_labels = Values.from_scalars(model.features.names[1:])
    for layer in layers:
        unit_count = layer.biases.values.shape[0]
        panel.add_heading(
            layer.name,
            "A row for each unit, and a column for each of its inputs. Change any, and the "
            "predictions follow.",
            table_span=2 + layer.weights.values.shape[1],
        )
        sheet.add_cells(" ", panel.row, 1, HEADER)
        sheet.add_cells(
            HStack(["Bias", Cells(input_labels.transpose())]), panel.row, 2, NUMBER_HEADER
        )
        sheet.add_cells(
            Cells(_create_numbered_labels("Unit", unit_count)),
            panel.row + 1,
            1,
            replace(LABEL, wrap=False, size=10),
        )
        area = sheet.add_cells(HStack([layer.biases, layer.weights]), panel.row + 1, 2, style)
        sheet.validations.append(Validation(area, LIMITS, f"Type {LIMITS}."))
        panel.row, input_labels = area.last_row + 2, _create_numbered_labels("From", unit_count)
