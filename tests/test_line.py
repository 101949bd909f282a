"""`line` workbooks, unedited and recalculated by an engine."""

import re

import numpy as np
import openpyxl
import pytest
from openpyxl.utils import get_column_letter

import sheetfit
from support.oracle import assert_matches_oracle
from support.package import read_parts
from support.recalculation import find_cache_mismatches, read_value


def make_noisy_rows(count, intercept, slope, noise, x_scale=1, x_offset=0):
    rng = np.random.default_rng(count)
    x = rng.uniform(0, 10, count)
    y = intercept + slope * x + rng.normal(0, noise, count)
    return [
        [a, b, "train"] for a, b in zip((x * x_scale + x_offset).tolist(), y.tolist(), strict=True)
    ]


def insert_gaps(rows):
    for position, row in enumerate(rows):
        row[2] = {3: "test", 7: "skip"}.get(position % 10, "train")
    rows[0][0] = rows[5][1] = None
    return rows


TABLES = {
    "falling": make_noisy_rows(40, 50, -3, 4),
    "three rows": [[1, 2, "train"], [2, 1, "train"], [4.5, 6, "train"]],
    "tiny and huge": make_noisy_rows(30, 3e14, 2e13, 4e13, x_scale=1e-9),
    "timestamps": make_noisy_rows(25, 1, 2, 1, x_scale=100, x_offset=1.7e9),
    "long, with gaps": insert_gaps(make_noisy_rows(700, 1, 0.5, 2)),
}


def test_house_prices_give_expected_values(house_prices_path, engine):
    engine.load(house_prices_path)
    expected = {
        "guess_mse": 1.0219,
        "grid_best_intercept": 0.15,
        "grid_best_slope": 0.70,
        "grid_best_mse": 0.0264,
        "fine_best_intercept": 0.14,
        "fine_best_slope": 0.70,
        "fine_best_mse": 0.0264,
        "best_intercept": 0.1421,
        "best_slope": 0.7015,
    }
    assert {name: round(read_value(engine, name), 4) for name in expected} == expected
    assert round(read_value(engine, "predictions")[0]) == 346_013
    assert read_value(engine, "prediction_flags") == [
        "Within the data",
        "Extrapolation",
        "",
        "",
        "",
    ]
    assert read_value(engine, "terms") == ["Intercept", "size"]
    assert read_value(engine, "equation") == "price = 110,530 + 107.038 × size"
    assert read_value(engine, "normalized_equation") == "y = 0.1421 + 0.7015 × x"
    assert read_value(engine, "grid_verdict") == (
        "The best cell is intercept 0.15 and slope 0.70, with MSE 0.0264."
    )


def test_house_prices_equal_their_cache_and_numpy(house_prices_path, house_rows, engine):
    assert find_cache_mismatches(house_prices_path, engine) == []
    assert_matches_oracle(engine, house_rows, cases=[2200, 3000])


@pytest.mark.parametrize("name", TABLES)
def test_other_tables_equal_their_cache_and_numpy(name, write_csv, engine, tmp_path):
    path = sheetfit.line(write_csv(TABLES[name]), x="x", y="y").save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, engine) == []
    assert_matches_oracle(engine, TABLES[name], cases=read_value(engine, "predict_inputs")[:1])


def test_inputs_from_a_recipe_are_in_the_cached_values(write_csv, house_rows, engine, tmp_path):
    inputs = {"guess_slope": -0.5, "grid_step": 0.02, "confidence_level": 0.8}
    book = sheetfit.line(
        write_csv(house_rows), x="x", y="y", inputs=inputs | {"predict_inputs": [5]}
    )
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine) == []
    assert_matches_oracle(
        engine, house_rows, guess=(1, -0.5), steps=(0.02, 0.01), cases=[5], level=0.8
    )


def test_a_perfect_fit_has_no_p_values_and_says_why(write_csv, engine, tmp_path):
    book = sheetfit.line(write_csv([[x / 10, 0.3 * x] for x in range(1, 9)]), x="x", y="y")
    engine.load(book.save(tmp_path / "book.xlsx"))
    assert engine.find_errors() == []
    assert read_value(engine, "status") == "OK"
    assert read_value(engine, "equation") == book["equation"] == "y = 0 + 3 × x"
    assert read_value(engine, "p_values") == ["", ""]
    assert "lies on the line" in read_value(engine, "warnings")[0]
    assert np.min(read_value(engine, "fine_mse")) >= 0
    assert read_value(engine, "grid_slopes")[0] == 0
    assert "on the edge" in read_value(engine, "grid_verdict")


@pytest.mark.parametrize(
    ("odd_row", "reason"),
    [
        ([4000, 9], "its x, 4,000, is far from the rest"),
        ([10, -25], "without it the slope would be"),
        ([5, 90], "% of the squared error"),
    ],
)
def test_influential_row_is_reported(odd_row, reason, write_csv, engine, tmp_path):
    rows = [row[:2] for row in make_noisy_rows(60, 1, 2, 1)]
    assert sheetfit.line(write_csv(rows), x="x", y="y")["warnings"] == [None, None]
    book = sheetfit.line(write_csv([*rows[:20], odd_row, *rows[20:]]), x="x", y="y")
    assert find_cache_mismatches(book.save(tmp_path / "book.xlsx"), engine) == []
    warning = read_value(engine, "warnings")[0]
    assert warning.startswith("Row 22 of Data dominates the fit")
    assert reason in warning


def test_slope_without_influential_row_is_correct(house_prices_path, house_rows, engine):
    engine.load(house_prices_path)
    x, y, _ = zip(*house_rows[:-1], strict=True)
    slope = np.polyfit(x, y, 1)[0]
    assert f"without it the slope would be {slope:.3f}." in read_value(engine, "warnings")[0]


def read_plotted_points(path, chart, series):
    """The distinct points of a series, from the chart's own cache."""
    text = read_parts(path)[f"xl/charts/chart{chart}.xml"].decode()
    (xml,) = (part for part in text.split("<c:ser>") if f"<c:v>{series}</c:v>" in part)
    xs, ys = (
        re.findall("<c:v>(.*?)</c:v>", re.search(f"<c:{tag}>.*?</c:{tag}>", xml)[0])
        for tag in ("xVal", "yVal")
    )
    return set(zip(map(float, xs), map(float, ys), strict=True))


def test_a_short_table_is_drawn_in_full(write_csv, tmp_path):
    rows = insert_gaps(make_noisy_rows(290, 1, 2, 1))
    path = sheetfit.line(write_csv(rows), x="x", y="y").save(tmp_path / "book.xlsx")
    for split_name, series in (("train", "Training rows"), ("test", "Test rows")):
        expected = {(x, y) for x, y, split in rows if split == split_name and None not in (x, y)}
        assert read_plotted_points(path, 1, series) == expected


def test_a_long_table_is_sampled_with_its_extremes(write_csv, tmp_path):
    rows = make_noisy_rows(2000, 1, 2, 1)
    rows[1001][:2] = [5, 2]
    path = sheetfit.line(write_csv(rows), x="x", y="y").save(tmp_path / "book.xlsx")
    points = read_plotted_points(path, 1, "Training rows")
    assert 300 <= len(points) <= 306
    ends = [
        end(rows, key=lambda row, index=index: row[index]) for end in (min, max) for index in (0, 1)
    ]
    assert {(x, y) for x, y, _ in [*ends, rows[1001]]} <= points


def test_wireframe_rotates(house_prices_path, engine):
    sheet = openpyxl.load_workbook(house_prices_path, read_only=True)["Chart data"]
    (left,) = (cell.column for cell in next(sheet.iter_rows(3, 3)) if cell.value == "Wireframe")
    points = f"Chart data!{get_column_letter(left)}5:{get_column_letter(left + 4)}245"
    engine.load(house_prices_path)
    grid = np.array(read_value(engine, "grid_mse"))
    for turn, tilt in ((0, 0), (90, 90)):
        engine.write("view_turn", turn)
        engine.write("view_tilt", tilt)
        row_coordinates, column_coordinates, _, x, y = np.array(engine.read(points)).T
        heights = grid[
            np.rint(20 * row_coordinates).astype(int), np.rint(20 * column_coordinates).astype(int)
        ]
        # The front view plots slope against MSE; the top view plots the two grid axes.
        projected = (
            (column_coordinates, heights) if tilt == 0 else (-row_coordinates, column_coordinates)
        )
        assert [
            np.corrcoef(*pair)[0, 1] for pair in zip((x, y), projected, strict=True)
        ] == pytest.approx([1, 1])


def test_contours_join_lines_of_equal_mse(house_prices_path, house_rows):
    x, y = np.array([row[:2] for row in house_rows]).T
    x, y = ((v - v.min()) / np.ptp(v) for v in (x, y))
    ring = read_plotted_points(house_prices_path, 5, "MSE 0.1864")
    assert len(ring) >= 60
    assert {round(np.mean((b + m * x - y) ** 2), 4) for m, b in ring} == {0.1864}


def test_a_data_table_gives_the_same_grid(write_csv, house_rows, libreoffice, tmp_path):
    book = sheetfit.line(write_csv(house_rows), x="x", y="y", grid="data-table")
    path = book.save(tmp_path / "book.xlsx")
    libreoffice.open(path)
    assert read_value(libreoffice, "grid_mse")[3][14] == pytest.approx(book["grid_best_mse"])
    assert find_cache_mismatches(path, libreoffice) == []
    house_rows[2][1] = 900_000
    libreoffice.write("Data!B4", 900_000)
    libreoffice.write("guess_slope", 0.3)
    assert_matches_oracle(libreoffice, house_rows, guess=(1, 0.3))


def test_a_data_table_tries_its_headings_in_the_guess_cells(write_csv, house_rows, tmp_path):
    path = sheetfit.line(write_csv(house_rows), x="x", y="y", grid="data-table").save(
        tmp_path / "b.xlsx"
    )
    book = openpyxl.load_workbook(path)
    references = {
        name: next(book.defined_names[name].destinations)
        for name in ("grid_mse", "guess_slope", "guess_intercept")
    }
    (sheet,) = {sheet for sheet, _ in references.values()}
    grid, column_coordinates, row_coordinates = (
        address.replace("$", "") for _, address in references.values()
    )
    formula = book[sheet][grid][0][0].value
    assert (formula.t, formula.ref, formula.r1, formula.r2) == (
        "dataTable",
        grid,
        column_coordinates,
        row_coordinates,
    )


def test_advertising_gives_the_textbook_table(reference_directory, engine, tmp_path):
    book = sheetfit.line(reference_directory / "tables/advertising.csv", y="Sales", x="TV")
    assert find_cache_mismatches(book.save(tmp_path / "ads.xlsx"), engine) == []
    assert read_value(engine, "coefficients") == pytest.approx(
        [7.03259354913, 0.047536640433], 1e-10
    )
    assert read_value(engine, "standard_errors") == pytest.approx(
        [0.457842940273, 0.0026906071878], 1e-10
    )
