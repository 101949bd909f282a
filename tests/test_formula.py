"""The expression layer: its text, and its values against real engines."""

import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import sheetfit.formula as f
from sheetfit.book import Book
from sheetfit.book.styles import Style
from sheetfit.formula import CellRange, Cells, RenderContext, Values, distributions
from sheetfit.formula.expression import Call
from sheetfit.formula.values import ERROR
from sheetfit.xlsx import save
from support.formula_rules import FUNCTIONS
from support.recalculation import find_cache_mismatches

DEFAULT_STYLE = Style(number="General")


def make_column(*items):
    return Cells(Values.from_scalars(items))


def render_expression(expression, **cells):
    areas = {
        cell_range: CellRange("S", 0, index, *cell_range.values.shape)
        for index, cell_range in enumerate(cells.values())
    }
    return expression.render_formula(
        RenderContext(CellRange("S", 0, 9, *expression.evaluate().shape), areas)
    )


def assert_engine_agrees(engine, path, inputs, expressions):
    book = Book("Formulas", ["Inputs", "Results"])
    for name, contents in (("Inputs", inputs), ("Results", map(Cells, expressions))):
        sheet, row = book.add_sheet(name, [64]), 1
        for cells in contents:
            row += sheet.add_cells(cells, row, 1, DEFAULT_STYLE).height
    save(book, path, force=True)
    assert find_cache_mismatches(path, engine) == []


def test_parentheses_follow_spreadsheet_precedence():
    a, b, c = Cells(2, "a"), Cells(3, "b"), Cells(4, "cee")
    for expression, text in [
        (-(a**2), "0-a^2"),
        ((-a) ** 2, "(-a)^2"),
        ((-2) ** a, "(-2)^a"),
        (a ** (b**c), "a^(b^cee)"),
        ((a**b) ** c, "a^b^cee"),
        (a - (b - c), "a-(b-cee)"),
        (a / (b * c), "a/(b*cee)"),
        (1 * (a == b), "1*(a=b)"),
        (f.concatenate_text('say "', a + 1e-12), '"say """&a+1E-12'),
    ]:
        assert render_expression(expression, a=a, b=b, c=c) == text


def test_references_line_up_with_the_cell_that_uses_them():
    column_vector, row_vector = make_column(1, 2), Cells(Values.from_scalars([1, 2, 3]).transpose())
    assert render_expression(column_vector + row_vector, a=column_vector, b=row_vector) == "$A1+B$1"
    assert (
        render_expression(column_vector / f.SUM(column_vector), a=column_vector)
        == "A1/SUM($A$1:$A$2)"
    )


def test_a_formula_has_no_truth_value():
    with pytest.raises(TypeError, match="truth value"):
        bool(Cells(1) > 0)


@pytest.mark.parametrize("name", ["b0", "MSE1", "r", "rc", "two words"])
def test_a_name_that_could_be_a_cell_is_refused(name):
    with pytest.raises(ValueError, match="safe name"):
        Cells(1, name)


@pytest.mark.parametrize(
    "engine_dependent",
    [
        Cells(0) ** 0,
        Cells("1") + 1,
        Cells(True) == 1,
        Cells("a") < "b",
        f.concatenate_text(Cells(0.5), ""),
    ],
)
def test_engine_dependent_expressions_are_rejected(engine_dependent, tmp_path):
    book = Book("Disputed", ["Sheet"])
    sheet = book.add_sheet("Sheet", [64])
    for row, cells in enumerate([engine_dependent.arguments[0], Cells(engine_dependent)]):
        sheet.add_cells(cells, row, 0, DEFAULT_STYLE)
    with pytest.raises(ValueError, match="gives an error"):
        save(book, tmp_path / "disputed.xlsx", force=False)
    assert list(tmp_path.iterdir()) == []


def test_every_function_against_an_engine(engine, tmp_path):
    mixed = f.VStack([3.5, make_column(None), "Text", -2, Cells(f.TRIM("")), 0, 7.25])
    numbers = make_column(2.5, -2.5, 0.125, 1234567.891, 1.005, -0.6, 9)
    strings = make_column("train", "TRAIN", " two  words ", None, "test", "train", " ")
    grid = Cells(Values.from_numbers([[3, 1, 4], [1, 5, 0.5]]))
    patterns = make_column("a*", "ab", "<5", "é?", "AB ", "abc", None)
    levels = {"😀‹": 5, "a*": 1, "ab": 2, "<5": 3, "é?": 104}
    indexes = [f.TextIndex(levels, is_case_sensitive) for is_case_sensitive in (False, True)]
    index_cell = Cells(*indexes[0].strings)
    numbers_and_ones = make_column(1, "1", 2, 1)
    column_of_levels = make_column(3, 0.5, -12, 0, "07", 123456789)
    trains = strings == "train"
    expressions = [
        *(
            function(numbers)
            for function in (f.ABS, f.SIGN, f.TANH, f.SIN, f.COS, f.RADIANS, f.INT)
        ),
        f.EXP(numbers / 1e6) * f.PI(),
        *(function(f.ABS(numbers)) for function in (f.SQRT, f.LOG10, f.LN)),
        *(function(numbers, digits) for function in (f.ROUND, f.FIXED) for digits in (0, 4)),
        *(function(numbers, 1) for function in (f.compute_minimum, f.compute_maximum)),
        *(
            function(mixed)
            for function in (f.ISNUMBER, f.ISBLANK, f.SUM, f.MIN, f.MAX, f.AVERAGE, f.VARP)
        ),
        *(function(mixed) for function in (f.COUNTA, f.COUNTBLANK, f.ROWS, f.sum_ignoring_errors)),
        *(function(mixed) for function in (f.COUNT, f.STDEVP)),
        *(
            f.IFERROR(function(mixed, f.IndexSequence(7)), "none")
            for function in (f.SMALL, f.LARGE)
        ),
        *(function(numbers, mixed) for function in (f.SLOPE, f.INTERCEPT, f.RSQ, f.SUMPRODUCT)),
        *(mixed == other for other in ("", 0, "text")),
        f.AND(trains, numbers > 0),
        f.OR(trains, f.NOT(numbers > 0)),
        f.IF(f.ISNUMBER(mixed), mixed * 2, "none"),
        f.IFERROR(numbers / f.IF(f.ISNUMBER(mixed), mixed, 0), "none"),
        f.MIN(f.IF(trains, numbers, "")),
        f.SUMPRODUCT(1 * trains, numbers),
        f.SUMPRODUCT(f.COLUMN(f.select_first_row(grid)) * 0 + f.select_first_row(grid)),
        f.COUNTIF(strings, "train"),
        f.TRIM(strings),
        f.LEFT(f.TRIM(strings), 2),
        f.SUBSTITUTE(f.TRIM(strings), "t", "+\u00a0"),
        *(function(f.IndexSequence(7) ** 5 + 60.5) for function in (f.YEAR, f.MONTH, f.DAY)),
        f.concatenate_text("<", strings, "!", 12),
        f.MATCH("test", strings),
        f.MATCH(0, mixed),
        f.INDEX(numbers, 8 - f.IndexSequence(7)),
        f.INDEX(grid, 2, f.IndexSequence(3, is_horizontal=True)),
        f.MAX(f.select_column(grid, 2)),
        f.MIN(f.map_columns(grid)),
        f.MATCH(f.MAX(f.map_rows(grid)), f.map_rows(grid)),
        f.COUNT(f.map_rows(grid)),
        f.SUMPRODUCT(f.map_rows(grid), grid[0, :]),
        f.SUMPRODUCT(f.map_columns(grid) ** 2, numbers[:2, 0]),
        f.SUMPRODUCT(f.MMULT(f.map_rows(grid[:, 1:]), grid[:, :2]), f.map_rows(grid[:, 1:])),
        2 * f.build_dot_product(f.map_rows(grid[:, :2]), f.map_columns(grid)),
        f.build_dot_product(grid[0, :2], f.map_columns(grid)),
        f.ArrayFormula(f.MINVERSE(f.MMULT(grid, f.TRANSPOSE(grid))) * grid[:, 0], grid[0, 0] > 0),
        f.ArrayFormula(2 * grid, grid[0, 0] < 0),
        f.TRIM("a header"),
        f.ForwardFill(strings == "test", numbers),
        *(f.TextLookup(f.TRIM(patterns), index, [index_cell]) for index in indexes),
        f.EXACT(f.LOWER(strings), "train"),
        f.ISTEXT(mixed),
        f.ISLOGICAL(mixed),
        f.count_ones(numbers_and_ones),
        f.EqualCount(mixed, numbers + 1),
        f.TRIM(column_of_levels),
        f.FDIST(f.ABS(numbers), f.IndexSequence(7), 12),
        f.NORMSINV(f.IndexSequence(7) / 7.001),
        f.NORMSDIST(numbers),
        f.count_equal(mixed, numbers + 1),
        f.count_above(mixed, f.INT(numbers)),
        f.SUMPRODUCT(f.FREQUENCY(mixed, numbers[:6, 0]), numbers),
        f.TDIST(f.ABS(numbers), 8),
        f.TINV(0.05, f.IndexSequence(7) ** 3),
    ]
    used = {
        node.name
        for expression in expressions
        for node in expression.walk()
        if isinstance(node, Call)
    }
    assert used | {"ROW", "N", "FIND", "MID", "VALUE"} == set(FUNCTIONS)
    inputs = [
        mixed,
        numbers,
        strings,
        grid,
        patterns,
        column_of_levels,
        index_cell,
        numbers_and_ones,
    ]
    assert_engine_agrees(engine, tmp_path / "functions.xlsx", inputs, expressions)


def make_random_expression(rng, leaves, depth):
    """Returns random arithmetic, with conditions on text and blank operands."""

    def make_subexpression():
        return make_random_expression(rng, leaves, depth - 1)

    def choose_option(*options):
        return options[rng.integers(len(options))]

    if depth == 0:
        return choose_option(*leaves)
    binary = choose_option(operator.add, operator.sub, operator.mul, operator.truediv)
    compare = choose_option(
        operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne
    )
    literal = choose_option(-3, -0.5, 2, 1e-3)
    return choose_option(
        lambda: binary(make_subexpression(), make_subexpression()),
        lambda: binary(make_subexpression(), make_subexpression()),
        lambda: binary(literal, make_subexpression()),
        lambda: binary(make_subexpression(), literal),
        lambda: -make_subexpression(),
        lambda: make_subexpression() ** choose_option(2, 3, -1),
        lambda: f.IF(
            compare(choose_option(*leaves), choose_option(*leaves)),
            make_subexpression(),
            make_subexpression(),
        ),
        lambda: f.IFERROR(make_subexpression() * 1, literal),
    )()


@pytest.mark.parametrize("seed", range(3))
def test_random_expressions_against_an_engine(engine, tmp_path, seed):
    rng = np.random.default_rng(seed)
    leaves = [
        make_column(*rng.uniform(-3, 3, 5).tolist()),
        make_column(0, None, 1.5, -2, None),
        Cells(Values.from_numbers(rng.uniform(1, 2, (1, 3)))),
        Cells(1.25, "named_cell"),
    ]
    trees = [make_random_expression(rng, leaves, depth=4) for _ in range(150)]
    assert any(tree.evaluate().has_kind(ERROR).any() for tree in trees)
    guarded = [f.IFERROR(tree * 1, "error") for tree in trees]
    assert_engine_agrees(engine, tmp_path / "random.xlsx", leaves, guarded)


CELLS = st.none() | st.booleans() | st.text(max_size=3) | st.floats(-1e9, 1e9)


@given(st.lists(st.tuples(st.booleans(), CELLS, CELLS), min_size=1, max_size=8))
def test_if_selects_entire_rows(rows):
    test, then, otherwise = (make_column(*items) for items in zip(*rows, strict=True))
    selected = f.IF(test, then, otherwise).evaluate().to_list()
    assert selected == [first if condition else second for condition, first, second in rows]


@given(st.lists(CELLS, min_size=1, max_size=8))
def test_range_functions_count_only_numbers(items):
    numbers = [item for item in items if isinstance(item, float)]
    assert f.SUM(make_column(*items)).evaluate().to_scalar() == pytest.approx(
        sum(numbers), abs=1e-6
    )
    assert f.MAX(make_column(*items)).evaluate().to_scalar() == max(numbers, default=0)


@settings(max_examples=300)
@given(st.floats(0, 60), st.integers(1, 1_000_000))
def test_p_values_equal_scipy(t, degrees_of_freedom):
    expected = 2 * stats.t.sf(t, degrees_of_freedom)
    assert distributions.compute_two_sided_p_value(t, degrees_of_freedom) == pytest.approx(
        expected, rel=1e-8, abs=1e-300
    )


@given(st.floats(1e-5, 0.99), st.integers(1, 1_000_000))
def test_critical_values_equal_scipy(p, degrees_of_freedom):
    assert distributions.compute_critical_t(p, degrees_of_freedom) == pytest.approx(
        stats.t.isf(p / 2, degrees_of_freedom), rel=1e-8
    )


@settings(max_examples=300)
@given(st.floats(0, 300), st.integers(1, 100), st.integers(1, 1_000_000))
def test_f_tails_equal_scipy(value, upper, lower):
    expected = stats.f.sf(value, upper, lower)
    assert distributions.compute_f_survival(value, upper, lower) == pytest.approx(
        expected, 1e-8, abs=1e-200
    )


def test_parts_and_groups_are_found_from_what_was_placed():
    a, b = make_column(1, 2, 3), make_column(4, 5, 6)
    assert render_expression(f.SUM(f.HStack([a, b])[1:, :]), a=a, b=b) == "SUM($A$2:$B$3)"
    assert (
        render_expression(f.SUMPRODUCT(f.map_rows(f.HStack([a, b]))), a=a, b=b)
        == "SUMPRODUCT($A1:$B1)"
    )
    with pytest.raises(ValueError, match="one range"):
        render_expression(f.SUM(f.HStack([b, a])), a=a, b=b)
