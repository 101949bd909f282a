"""The table of error metrics that Summary and Back-test share."""

from dataclasses import replace

from sheetfit.book import Panel
from sheetfit.book.number_formats import choose_format
from sheetfit.book.styles import COUNT_STYLE, NUMBER
from sheetfit.core.guard import Guard
from sheetfit.formula import FIXED, Cells, Operand, concatenate_text

from .measures import ModelComparison
from .model import NetworkModel

AT_BUILD = " (computed at build)"


def describe_coverage(model: NetworkModel) -> Operand:
    if model.test.is_complete:
        return "Live, on every row in use."
    rows = model.rows
    counts = (
        FIXED(count, 0) for count in (model.test.count, rows.train_row_count + rows.test_row_count)
    )
    return model.weights.guard.mask_value(
        concatenate_text(
            "Live, on an even sample of ",
            next(counts),
            " of the ",
            next(counts),
            " rows, to keep edits quick.",
        )
    )


def add_error_table(panel: Panel, comparison: ModelComparison, again: Guard | None = None) -> None:
    """If the cells are already on another sheet, pass the guard `again` to mask references."""
    panel.add_header_row(
        "In original units",
        "Network: training",
        "Network: test",
        "Linear: training",
        "Linear: test",
    )
    for label, key in (
        ("Mean squared error", "mse"),
        ("Its root, RMSE", "rmse"),
        ("Mean absolute error", "mae"),
    ):
        values = [getattr(column, key) for column in comparison.columns]
        if again:
            values = list(map(again.mask_value, values))
        panel.add_row(
            label,
            *(
                (
                    cells,
                    replace(
                        NUMBER,
                        bold=index == 1,
                        number=None if cells.formula is not None else choose_format(cells.values),
                    ),
                )
                for index, cells in enumerate(values)
            ),
        )
    counts = [Cells(count) if again else count for count in comparison.counts]
    panel.add_row(
        "Rows", *((count, COUNT_STYLE) for count in (*counts, *map(Cells, comparison.counts)))
    )
