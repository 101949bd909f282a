"""The checks that the other tests rely on can fail."""

import re

import pytest

from sheetfit.formula.address import SHEET_ROWS
from support import structure
from support.ironcalc_engine import IronCalc
from support.oracle import assert_matches_oracle
from support.recalculation import find_cache_mismatches
from support.samples import build_sample

STEPS, CHECK = "xl/worksheets/sheet3.xml", "xl/worksheets/sheet7.xml"
INTERMEDIATES_PART = "xl/worksheets/sheet12.xml"
SCATTER, SURFACE = "xl/charts/chart1.xml", "xl/charts/chart3.xml"


@pytest.fixture
def inject_defect(house_prices_path, tmp_path):
    def patch_part(part, pattern, replacement):
        parts = structure.read_parts(house_prices_path)
        changed, count = re.subn(pattern, replacement, parts[part].decode(), count=1)
        assert count == 1
        return structure.write_parts(tmp_path / "planted.xlsx", parts | {part: changed.encode()})

    return patch_part


def test_a_wrong_formula_is_caught(inject_defect, engine, house_rows):
    path = inject_defect(STEPS, r"guess_intercept\+guess_slope", "guess_intercept-guess_slope")
    assert find_cache_mismatches(path, engine)
    with pytest.raises(AssertionError):
        assert_matches_oracle(engine, house_rows)


def test_a_wrong_formula_that_no_check_in_the_workbook_sees_is_caught(
    inject_defect, engine, house_rows
):
    engine.load(inject_defect(INTERMEDIATES_PART, r"ABS\(residuals\)", "residuals^2"))
    with pytest.raises(AssertionError, match="train_mae"):
        assert_matches_oracle(engine, house_rows)


def test_a_wrong_cached_value_is_caught(inject_defect, engine):
    path = inject_defect(
        CHECK, r'(SLOPE\(y_normalized,x_normalized\),""\)</f><v>)0\.7014', r"\g<1>0.7015"
    )
    ((*_, cached, computed),) = find_cache_mismatches(path, engine)
    assert cached - computed == pytest.approx(1e-4)


@pytest.mark.parametrize(
    ("part", "pattern", "replacement", "violation"),
    [
        (STEPS, '<f t="array" ref="[A-Z0-9]+">', "<f>", "needs to be an array formula"),
        (CHECK, r"SLOPE\(.*?\)", 'SUMPRODUCT(IF(row_use="a",1,0))', "needs to be an array formula"),
        (CHECK, r"SLOPE\(.*?\)", 'SUMPRODUCT(row_use="a")', "sums booleans"),
        (CHECK, r"SLOPE\(.*?\)", "SUMPRODUCT(A1:A1,B1:B1)", "a lone cell"),
        (CHECK, r"SLOPE\(", "(SLOPE(", "malformed"),
        (CHECK, r"SLOPE\(", "1E+308*SLOPE(", "too large to type"),
        (CHECK, r"SLOPE\(y_normalized,", "SLOPE(", "SLOPE with 1 arguments"),
        (CHECK, r"SLOPE\(", "XLOOKUP(", "XLOOKUP is not allowed"),
        (CHECK, r"SLOPE\(", "NOW()+SLOPE(", "NOW is not allowed"),
        (CHECK, "<f>status<", '<f t="array" ref="C2">status<', "is in merged cells"),
        (CHECK, r"SLOPE\(", "best_mse*SLOPE(", "is on a reference cycle"),
        (CHECK, r"SLOPE\(", "INDEX($A:$L,1,1)*SLOPE(", "is on a reference cycle"),
        (CHECK, "fit_exists", "fit_exits", "unknown reference"),
        (CHECK, '"Pass"', f'"{"x" * 256}"', "over 255"),
        (CHECK, "</f><v>[^<]*</v>", "</f><v>0</v><f>1</f>", "schema"),
        (STEPS, '<c r="B9"', '<c r="Z9"', "out of order"),
        (STEPS, r'<f t="shared" si="\d+"/>', '<f t="shared" si="999"/>', "does not cover"),
        ("xl/workbook.xml", 'name="recipe"', 'name="MSE1"', "looks like a cell"),
        (SURFACE, "<c:serAx>.*</c:serAx>", "", "an axis is missing"),
        (SURFACE, r'crossAx val="\d+"', 'crossAx val="7"', "crosses one that does not exist"),
        (SCATTER, "<c:v>1100.0</c:v>", "<c:v>1</c:v>", "not what the cells hold"),
        (SCATTER, r"<c:xVal><c:numRef><c:f>[^<]*", "<c:xVal><c:numRef><c:f>Data!$A$1", "not all"),
        ("xl/drawings/drawing1.xml", "<xdr:col>11<", "<xdr:col>1<", "covers a cell"),
        ("xl/drawings/drawing1.xml", ' descr="[^"]*"', "", "no alt text"),
    ],
)
def test_structural_validation_detects_defect(inject_defect, part, pattern, replacement, violation):
    violations = structure.find_violations(inject_defect(part, pattern, replacement))
    assert any(violation in message for message in violations), violations


@pytest.mark.parametrize("recipe_name", ["line", "linear", "logistic"])
def test_ironcalc_agrees_on_the_uncut_range_of_data_too(recipe_name, tmp_path):
    path = build_sample(recipe_name).save(tmp_path / "book.xlsx")
    assert find_cache_mismatches(path, IronCalc(data_rows=SHEET_ROWS)) == []
