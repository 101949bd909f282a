"""Layout invariants of every sheet, checked on the in-memory workbook."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from sheetfit.book.styles import ACCENT, MUTED
from sheetfit.book.text_metrics import ROW_HEIGHT, measure_cell_width
from sheetfit.recipe import LinearRecipe, NetworkRecipe
from support.samples import EVERY_SHAPE

SCREEN_WIDTH = 1300


def make_measurements(count):
    numbers = np.random.default_rng(0).normal(50, 9, (count + 1, 60)).round(1)
    return {f"mean reading {index}": column for index, column in enumerate(numbers)}


RECIPES = EVERY_SHAPE | {
    "seven features": LinearRecipe(make_measurements(7), y="mean reading 0"),
    "twenty features": LinearRecipe(make_measurements(20), y="mean reading 0"),
    "wide network": NetworkRecipe(make_measurements(14), y="mean reading 0", layers=[40], epochs=2),
}


@pytest.fixture(scope="module")
def books():
    return {
        recipe_name: import_module(f"sheetfit.models.{recipe.model}").build(recipe)
        for recipe_name, recipe in RECIPES.items()
    }


@pytest.fixture
def sheets(books):
    return [sheet for book in books.values() for sheet in book.sheets]


def get_sheet(book, name):
    return next(sheet for sheet in book.sheets if sheet.name == name)


def get_first_text(block):
    return str(block.cells.values[:1, :1].to_scalar() or "").strip()


def is_header(block):
    return block.style.bold and (block.style.rule_below == MUTED or block.style.fill == ACCENT)


def get_occupied_columns(blocks, row):
    areas = (block.area for block in blocks if block.area.row == row)
    return {column for area in areas for column in range(area.column, area.last_column + 1)}


def test_freeze_pane_boundary_splits_no_text(sheets):
    frozen = [sheet for sheet in sheets if sheet.frozen_columns]
    assert {sheet.name for sheet in frozen} == {
        "Predict", "Rows", "Descent log", "Weights", "Step 4 Fine grid",
    }  # fmt: skip
    assert not {
        (sheet.name, area.format_range())
        for sheet in frozen
        for area in sheet.merges
        if area.column < sheet.frozen_columns <= area.last_column
    }


def test_long_and_wide_tables_keep_their_headers_in_view(sheets):
    for sheet in sheets:
        if sheet.name in ("Back-test", "Trace", "Rows", "Steps 1-3", "Descent log", "Chart data"):
            tallest = max(sheet.blocks, key=lambda block: block.area.height).area
            headers = get_occupied_columns(filter(is_header, sheet.blocks), sheet.frozen_rows - 1)
            assert tallest.column in headers, sheet.name
        if sheet.name in ("Rows", "Descent log", "Weights"):
            last = max(block.area.last_column for block in sheet.blocks)
            assert sheet.frozen_columns or sum(sheet.widths[: last + 1]) <= SCREEN_WIDTH


def test_a_heading_ends_where_its_table_does(sheets):
    uneven, checked_count = set(), 0
    for sheet in sheets:
        ends = {(area.row, area.column): area.last_column for area in sheet.merges}
        headers = list(filter(is_header, sheet.blocks))
        for block in sheet.blocks:
            row, column = block.area.row, block.area.column
            if block.style.rule_below == ACCENT and get_first_text(block):
                below = get_occupied_columns(headers, row + 2)
                if column in below:
                    checked_count, end = checked_count + 1, ends.get((row, column), column)
                    bordered_columns = get_occupied_columns(
                        (b for b in sheet.blocks if b.style.rule_below == ACCENT), row
                    )
                    if (
                        not below >= set(range(column, end + 1))
                        or end + 1 in below - bordered_columns
                    ):
                        uneven.add((sheet.name, get_first_text(block)))
    assert checked_count > 500
    assert not uneven


def test_cases_and_their_results_share_the_first_screen(books):
    for recipe_name, book in books.items():
        cases, flags = (book.areas[book.names[n]] for n in ("predict_inputs", "prediction_flags"))
        widths = get_sheet(book, flags.sheet).widths
        assert sum(widths[: flags.column + 1]) <= SCREEN_WIDTH
        results_lead = recipe_name in ("twenty features", "wide network")
        assert (flags.column < cases.column) == results_lead, recipe_name


def test_every_intermediate_on_predict_has_a_header(sheets):
    for sheet in (sheet for sheet in sheets if sheet.name == "Predict"):
        top = max(sheet.blocks, key=lambda block: block.area.height).area.row
        assert get_occupied_columns(sheet.blocks, top) == get_occupied_columns(
            filter(is_header, sheet.blocks), top - 1
        )


def test_no_computed_column_is_filled_with_decimals(sheets):
    assert not {
        (sheet.name, block.area.format_range())
        for sheet in sheets
        if sheet.name in ("Rows", "Steps 1-3", "Back-test", "Predict")
        for block in sheet.blocks
        if block.cells.formula is not None and block.style.number == "General"
        if not np.allclose(
            numbers := block.cells.values.select_numbers(), numbers.round(4), 0, 1e-9
        )
    }


def test_a_residual_is_the_actual_less_the_prediction_and_is_never_called_an_error(books):
    matches = set()
    for recipe_name in ("line", "linear", "logs", "ridge", "network"):
        book, actual = books[recipe_name], np.array(RECIPES[recipe_name].data["price"])
        for sheet in book.sheets:
            blocks_by_position = {
                (block.area.row, block.area.column): block for block in sheet.blocks
            }
            for (row, column), header in blocks_by_position.items():
                assert get_first_text(header) not in ("Error", "Its error")
                if get_first_text(header) == "Residual" and sheet.name == "Rows":
                    predicted, residual = (
                        blocks_by_position[row + 1, column + step].cells.values.select_numbers()
                        for step in (-1, 0)
                    )
                    assert residual == pytest.approx(actual - predicted)
                    matches.add(recipe_name)
    assert matches == {"linear", "logs", "ridge", "network"}


def compute_extents(series):
    return np.array(
        [
            np.ptp(np.concatenate([getattr(item, axis).values.select_numbers() for item in series]))
            for axis in "xy"
        ]
    )


@pytest.mark.parametrize("inputs", [{}, {"start_weights": [3, -2]}, {"learning_rate": 2}])
def test_the_path_of_descent_fills_its_chart(inputs):
    book = import_module("sheetfit.models.line").build(replace(EVERY_SHAPE["line"], inputs=inputs))
    (chart,) = (c for _, c in get_sheet(book, "Descent").charts if "The path" in c.description)
    path = [item for item in chart.series if isinstance(item.name, str) and item.name == "Descent"]
    assert (compute_extents(path) / compute_extents(chart.series)).max() > 0.45


def test_training_and_test_boundaries_share_their_axes(books):
    train, test = (chart for _, chart in get_sheet(books["boundaries"], "Boundaries").charts)
    assert compute_extents(train.series) == pytest.approx(compute_extents(test.series))


def test_a_column_that_is_sized_for_its_labels_does_not_wrap_them(books):
    book = books["twenty features"]
    switches = book.areas[book.names["feature_switches"]]
    heights = get_sheet(book, "Summary").heights
    assert heights[switches.last_row] == heights[switches.row] == ROW_HEIGHT


def test_term_labels_of_every_class_fit(books):
    sheet = get_sheet(books["softmax"], "Summary")
    (terms,) = (block for block in sheet.blocks if get_first_text(block).endswith("· Intercept"))
    rows = range(terms.area.row + 1, terms.area.row + 6)
    assert {sheet.heights[row] for row in rows} == {ROW_HEIGHT}


def test_text_column_with_blanks_is_not_clipped(sheets):
    for sheet in (sheet for sheet in sheets if sheet.name == "Wording"):
        for block in sheet.blocks:
            longest = max(block.cells.values.strings or [""], key=len)
            if block.area.row >= sheet.frozen_rows and not block.style.shrink:
                assert (
                    measure_cell_width(longest, block.style) <= sheet.widths[block.area.column]
                ), longest
