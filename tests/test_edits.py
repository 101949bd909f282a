"""After any user edit, the workbook gives correct results or reports the cause."""

import re
from dataclasses import replace

import openpyxl
import pytest

import sheetfit
from support.ironcalc_engine import IronCalc
from support.oracle import assert_matches_oracle, compute_expected
from support.recalculation import read_value
from support.samples import EVERY_SHAPE, build_sample
from support.sheet_table import get_cell_address, read_column

CASES = [2200, 3000]


def read_distinct_values(engine, name):
    return {cell for row in engine.read(name) for cell in row}


def assert_no_fit(engine, house_rows, reason):
    assert reason in read_value(engine, "status")
    for name in compute_expected(house_rows, cases=CASES).keys() - {"rows_used"}:
        assert read_distinct_values(engine, name) == {""}, name
    assert engine.find_errors() == []


@pytest.mark.parametrize(
    ("changes", "ignored"),
    [
        pytest.param({"A4": 5000}, 0, id="a new highest x"),
        pytest.param({"B2": 900_000, "B3": 800_000}, 0, id="a falling line"),
        pytest.param({"B5": 0}, 0, id="a zero"),
        pytest.param({"B2": None}, 1, id="a blank"),
        pytest.param({"A11": "big"}, 1, id="text"),
        pytest.param({"A3": "1400"}, 1, id="a number as text"),
        pytest.param({"A3": "=1/0", "C5": "=1/0"}, 2, id="error values"),
        pytest.param({"A6": None, "B6": None, "C6": None}, 0, id="an empty row"),
        pytest.param({"A12": 3000, "B12": 500_000}, 0, id="an appended row"),
        pytest.param({"A111": 900, "B111": 150_000}, 0, id="the last spare row"),
        pytest.param({"A12": 3000}, 1, id="half a row"),
        pytest.param({"C11": "skip"}, 0, id="skip"),
        pytest.param({"C11": "skip", "A11": 1e80}, 0, id="an absurd row skipped"),
        pytest.param({"C2": "test", "C10": " Test "}, 0, id="test"),
        pytest.param({"C4": None}, 0, id="an empty split"),
        pytest.param({"C4": "tset", "C5": 1}, 2, id="an unknown split"),
    ],
)
def test_typing_on_data(changes, ignored, house_prices_path, house_rows, engine):
    engine.load(house_prices_path)
    rows = house_rows + [[None] * 3 for _ in range(100)]
    for cell, content in changes.items():
        engine.write(f"Data!{cell}", content)
        rows[int(cell[1:]) - 2]["ABC".index(cell[0])] = (
            "?" if cell[0] == "C" and content == 1 else content
        )
    assert read_value(engine, "rows_ignored") == ignored
    assert ("left out" in read_value(engine, "warnings")[0]) == bool(ignored)
    assert_matches_oracle(engine, rows, cases=CASES)


def test_typing_in_the_inputs(house_prices_path, house_rows, engine):
    engine.load(house_prices_path)
    typed = {"guess_intercept": -0.2, "guess_slope": 0.7, "grid_step": 0.025, "fine_step": 0.5}
    for name, number in (typed | {"confidence_level": 0.9}).items():
        engine.write(name, number)
    assert_matches_oracle(
        engine, house_rows, guess=(-0.2, 0.7), steps=(0.025, 0.5), cases=CASES, level=0.9
    )


@pytest.mark.parametrize("content", [None, "one", 1e200])
@pytest.mark.parametrize(
    ("name", "blanked"),
    [("guess_slope", "guess_mse"), ("fine_step", "fine_mse"), ("confidence_level", "lower_bounds")],
)
def test_a_bad_input_blanks_only_what_needs_it(name, blanked, content, house_prices_path, engine):
    engine.load(house_prices_path)
    engine.write(name, content)
    assert "must be a number from" in read_value(engine, "status")
    assert read_distinct_values(engine, blanked) == {""}
    assert read_value(engine, "best_slope") == pytest.approx(0.701461716)
    assert engine.find_errors() == []


def test_a_case_that_is_not_a_number_gets_no_prediction(house_prices_path, engine):
    engine.load(house_prices_path)
    engine.write("predict_inputs", "large")
    assert read_value(engine, "predictions")[0] == ""
    assert read_value(engine, "prediction_flags")[0] == "Type a number"
    assert engine.find_errors() == []


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({f"A{row}": 7 for row in range(2, 12)}, "the same size"),
        ({f"B{row}": 0 for row in range(2, 12)}, "the same price"),
        ({"A4:C11": None}, "at least three"),
        ({"A2:C11": None}, "at least three"),
        ({f"C{row}": "test" for row in range(2, 12)}, "at least three"),
        ({"A112": 2000, "B112": 300_000}, "do not reach"),
        ({"B5000": 300_000}, "do not reach"),
        ({"A1": "area"}, 'one column headed "size"'),
        ({"E1": "Price"}, 'one column headed "price"'),
        ({"C1": None}, 'one column headed "split"'),
        ({"B3": 1e200}, "too large"),
    ],
)
def test_invalid_data_sets_status_and_blanks_results(
    changes, reason, house_prices_path, house_rows, engine
):
    engine.load(house_prices_path)
    for cells, content in changes.items():
        engine.write(f"Data!{cells}", content)
    assert_no_fit(engine, house_rows, reason)


@pytest.mark.parametrize("cell", ["E9", "F9", "H9", "I9", "K9", "M9", "O9"])
def test_typing_over_a_step_fails_a_check(cell, house_prices_path, engine):
    engine.load(house_prices_path)
    engine.write(f"Steps 1-3!{cell}", 0.5)
    assert "FAIL" in read_value(engine, "checks")
    assert "A check on Step 5 fails" in read_value(engine, "status")


@pytest.mark.parametrize("grid", ["grid_mse", "fine_mse"])
def test_typing_a_false_minimum_into_a_grid_fails_a_check(grid, house_prices_path, engine):
    engine.load(house_prices_path)
    sheet = {"grid_mse": "Step 4 Grid", "fine_mse": "Step 4 Fine grid"}[grid]
    engine.write(f"{sheet}!F12", 0.001)
    assert read_value(engine, "checks").count("FAIL") == 1


class TestStructuralEdits:
    @pytest.fixture(autouse=True)
    def load_workbook(self, house_prices_path, libreoffice):
        libreoffice.load(house_prices_path)

    @pytest.mark.parametrize("index", [1, 5])
    def test_insert_a_row(self, index, libreoffice, house_rows):
        libreoffice.insert("Data", "Rows", index, 2)
        libreoffice.write(f"Data!A{index + 1}", 1000)
        libreoffice.write(f"Data!B{index + 1}", 260_000)
        assert_matches_oracle(libreoffice, [*house_rows, [1000, 260_000, None]], cases=CASES)

    @pytest.mark.parametrize("index", [1, 4, 9])
    def test_delete_rows(self, index, libreoffice, house_rows):
        libreoffice.delete("Data", "Rows", index, 2)
        del house_rows[index - 1 : index + 1]
        assert_matches_oracle(libreoffice, house_rows, cases=CASES)

    def test_sort(self, libreoffice, house_rows):
        libreoffice.write("Data!C3", "test")
        house_rows[1][2] = "test"
        libreoffice.sort("Data!A2:C11", 1)
        assert libreoffice.read("Data!B2") == [[405_000]]
        assert_matches_oracle(libreoffice, house_rows, cases=CASES)

    def test_cut_and_paste_rows(self, libreoffice, house_rows):
        libreoffice.cut_and_paste("Data!A2:C4", "Data!A30")
        assert_matches_oracle(libreoffice, house_rows, cases=CASES)

    def test_swap_the_columns(self, libreoffice, house_rows):
        for source, target in ("AE", "BA", "EB"):
            libreoffice.cut_and_paste(f"Data!{source}1:{source}1048576", f"Data!{target}1")
        assert libreoffice.read("Data!A1:B1") == [["price", "size"]]
        assert_matches_oracle(libreoffice, house_rows, cases=CASES)

    def test_move_a_case_to_another_row(self, libreoffice, house_rows):
        libreoffice.cut_and_paste("Step 5 Check!H15", "Step 5 Check!H16")
        libreoffice.write("Step 5 Check!H15", 1200)
        assert_matches_oracle(libreoffice, house_rows, cases=[2200, 1200, 3000])

    def test_delete_every_row(self, libreoffice, house_rows):
        libreoffice.delete("Data", "Rows", 0, 1_048_576)
        assert_no_fit(libreoffice, house_rows, "deleted at once")

    def test_insert_a_column(self, libreoffice, house_rows):
        libreoffice.insert("Data", "Columns", 0, 1)
        libreoffice.write("Data!A1", "notes")
        assert_matches_oracle(libreoffice, house_rows, cases=CASES)

    def test_delete_a_column(self, libreoffice, house_rows):
        libreoffice.delete("Data", "Columns", 0, 1)
        assert_no_fit(libreoffice, house_rows, 'headed "size"')

    def test_delete_the_header(self, libreoffice, house_rows):
        libreoffice.delete("Data", "Rows", 0, 1)
        assert_no_fit(libreoffice, house_rows, 'headed "size"')

    def test_delete_a_row_of_the_steps(self, libreoffice, house_rows):
        libreoffice.delete("Steps 1-3", "Rows", 9, 1)
        assert_no_fit(libreoffice, house_rows, "do not reach")

    def test_delete_a_column_of_the_steps(self, libreoffice):
        libreoffice.delete("Steps 1-3", "Columns", 4, 1)
        assert "undo that" in read_value(libreoffice, "status")

    def test_save_and_reopen(self, libreoffice, house_prices_path, house_rows, write_csv, tmp_path):
        path = tmp_path / "saved.xlsx"
        libreoffice.load_unmodified(house_prices_path)
        libreoffice.save(path, "Calc MS Excel 2007 XML")
        libreoffice.load_unmodified(path)
        libreoffice.write("Data!B2", 100_000)
        house_rows[0][1] = 100_000
        assert_matches_oracle(libreoffice, house_rows, cases=CASES)
        with pytest.raises(sheetfit.SheetfitError, match="it is open"):
            sheetfit.line(write_csv(house_rows)).save(path)
        libreoffice.open(house_prices_path)
        with pytest.raises(sheetfit.SheetfitError, match="it has been edited"):
            sheetfit.line(write_csv(house_rows), x="x", y="y").save(path)


@pytest.mark.parametrize(
    ("price", "displayed_as"), [(1e-9, "0.000E+00"), (1, "#,##0.0000"), (1e6, "#,##0")]
)
def test_number_formats_follow_the_size_of_a_result(price, displayed_as, house_prices_path):
    engine = IronCalc()
    engine.load(house_prices_path)
    for row in range(2, 12):
        engine.write(f"Data!B{row}", row**2 * price)
    summary = openpyxl.load_workbook(house_prices_path)["Summary"]
    assert summary["B9"].value == "Mean absolute error"
    (rules,) = (
        formatting.rules for formatting in summary.conditional_formatting if "E9" in formatting
    )

    def evaluate_rule(rule):
        engine.write("Summary!Z1", f"={rule.formula[0]}")
        return engine.read("Summary!Z1") == [[True]]

    assert next(filter(evaluate_rule, rules)).dxf.numFmt.formatCode == displayed_as


@pytest.mark.parametrize(
    "footer",
    [
        {"A12": "=SUM(A2:A11)", "B12": "=SUM(B2:B11)"},
        {"A14": "=AVERAGE(A2:A11)", "B14": "=SUM(B2:B11)"},
        {
            "A12": "=SUM(A2:A11)",
            "B12": "=SUM(B2:B11)",
            "A13": 1715,
            "B13": 294_100,
            "A14": 10,
            "B14": 10,
        },
    ],
)
def test_a_row_of_totals_is_not_fitted_unless_it_is_marked(
    footer, house_prices_path, house_rows, engine
):
    engine.load(house_prices_path)
    for cell, content in footer.items():
        engine.write(f"Data!{cell}", content)
    assert_no_fit(engine, house_rows, "the sum or the mean of those above")
    rows = {cell[1:] for cell in footer}
    for row in rows:
        engine.write(f"Data!C{row}", "train")
    assert (read_value(engine, "status"), read_value(engine, "rows_used")) == ("OK", 10 + len(rows))
    for row in rows:
        engine.write(f"Data!C{row}", "skip")
    assert_matches_oracle(engine, house_rows, cases=CASES)


@pytest.mark.parametrize("recipe_name", ["line", "linear", "softmax", "network"])
def test_predictions_survive_row_insertion_and_deletion(recipe_name, libreoffice, tmp_path):
    sizes = [50, 190, 70, 170]
    cases = sizes if recipe_name == "line" else [[size, "Ayr", 5, "no"] for size in sizes]
    book = sheetfit.Workbook(replace(EVERY_SHAPE[recipe_name], inputs={"predict_inputs": cases}))
    libreoffice.load(path := book.save(tmp_path / "book.xlsx"))
    sheet, row = re.fullmatch(r"(.+)![A-Z]+(\d+)", get_cell_address(path, "predictions")).groups()
    _, second, third, fourth = book["predictions"][:4]
    libreoffice.delete(sheet, "Rows", int(row) - 1, 1)
    assert read_column(libreoffice, "predictions")[:3] == pytest.approx([second, third, fourth])
    libreoffice.insert(sheet, "Rows", int(row), 1)
    libreoffice.insert(sheet, "Rows", int(row) - 1, 1)
    libreoffice.recalculate()
    assert read_column(libreoffice, "predictions")[:4] == pytest.approx([second, "", third, fourth])


def test_deleting_a_row_of_the_back_test_fails_a_check(libreoffice, tmp_path):
    libreoffice.load(build_sample("network").save(tmp_path / "book.xlsx"))
    libreoffice.delete("Back-test", "Rows", 39, 1)
    assert "A check on Training fails" in read_value(libreoffice, "status")


def test_deleting_a_class_from_a_table_of_scores_leaves_the_auc(libreoffice, tmp_path):
    book = build_sample("softmax")
    libreoffice.load(path := book.save(tmp_path / "book.xlsx"))
    libreoffice.delete(
        "Scores", "Rows", int(re.search(r"\d+", get_cell_address(path, "train_class_auc"))[0]), 1
    )
    assert read_value(libreoffice, "train_auc") == pytest.approx(book["train_auc"])
