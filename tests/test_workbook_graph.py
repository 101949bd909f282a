"""The comparison of snapshots ignores a move of cells, and notices a changed formula."""

import runpy
from pathlib import Path

import pytest

import sheetfit
from support.samples import make_regression_data

WorkbookGraph = runpy.run_path(Path(__file__).parents[1] / "scripts/workbook_graph.py")[
    "WorkbookGraph"
]
# These hold the recipe, which records the introduction.
RECIPE_NAMES = {"recipe"}


def hash_workbook(path, **options):
    book = sheetfit.linear(
        make_regression_data(12), y="price", x=["size", "garden"], spare_rows=1, **options
    )
    return WorkbookGraph(book.save(path)).hash_names()


def list_changed_names(old, new, index):
    return {name for name in old if old[name][index] != new[name][index]}


@pytest.fixture(scope="module")
def original_hashes(tmp_path_factory):
    return hash_workbook(tmp_path_factory.mktemp("graph") / "book.xlsx")


def test_moved_cells_keep_their_hashes(original_hashes, tmp_path):
    moved = hash_workbook(tmp_path / "book.xlsx", introduction="This moves Summary down a row.")
    for index in (0, 1):
        assert list_changed_names(original_hashes, moved, index) == RECIPE_NAMES


def test_changed_constant_changes_the_expressions_that_depend_on_it(
    original_hashes, tmp_path, monkeypatch
):
    monkeypatch.setattr("sheetfit.solvers.cholesky.COLLINEARITY_TOLERANCE", 1e-11)
    changed = hash_workbook(tmp_path / "book.xlsx")
    assert list_changed_names(original_hashes, changed, 0) == {"redundant_share"}
    expressions = list_changed_names(original_hashes, changed, 1)
    assert {"coefficients", "predictions"} <= expressions
    assert "rows_used" not in expressions
