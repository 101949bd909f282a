"""Distinct levels stay separate, spelling variants merge, and every merge is reported."""

import numpy as np
import openpyxl
import pytest

import sheetfit
from support.recalculation import find_cache_mismatches, read_value


def make_table(counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    return {"g": labels, "y": np.sin(np.arange(len(labels)))}


def fit_levels(counts, **options):
    return sheetfit.linear(make_table(counts), y="y", **options)


@pytest.mark.parametrize(
    "counts",
    [
        {"AA": 30, "Aa": 12, "aa": 2},
        {"AABB": 5, "AaBb": 5, "aabb": 5},
        {"AAA": 5, "Aaa": 5, "BBB": 5},
        {"10 MW": 5, "10 mW": 5},
        {"A": 5, "a": 5, "B": 5},
        {"3.1": 5, "3.10": 5, "3.9": 5},
        {"3.9": 5, "3.10": 5, "3.11": 5},
        {"*": 5, "**": 5, "***": 5},
        {"*": 5, "plain": 5},
        {"+": 5, "++": 5, "-": 5, "--": 5},
        {"+": 5, "0": 5, "-": 5},
        {"F": 5, "N": 5, "T": 5},
        {"Masse": 5, "Maße": 5},
    ],
    ids=str,
)
def test_distinct_levels_stay_apart(counts, tmp_path):
    book, table = fit_levels(counts, category="g"), make_table(counts)
    means = {label: np.mean(table["y"][np.array(table["g"]) == label]) for label in counts}
    for workbook in (book, sheetfit.refresh(book.save(tmp_path / "book.xlsx"))):
        assert sorted(workbook["x_g_categories"]) == sorted(counts)
        fitted_values = workbook["fitted_values"][: len(table["g"])]
        assert fitted_values == pytest.approx([means[label] for label in table["g"]])


@pytest.mark.parametrize(
    ("counts", "levels"),
    [
        ({"North": 5, "north": 4, "NORTH": 4, "South": 5}, ["North", "South"]),
        ({"South": 5, "South\u200b": 5, "North": 5}, ["North", "South"]),
        (
            {"New York": 5, "New  York ": 2, "NewYork": 1, "Ohio.": 1, "Ohio": 4},
            ["New York", "Ohio"],
        ),
        ({"p": 9, "P": 1, "q": 9}, ["p", "q"]),
        ({"M": 5, "m": 4, "F": 5, "f": 4}, ["F", "M"]),
        ({"yes": 5, "Y": 2, "TRUE": 1, "no": 5, "n": 1}, ["no", "yes"]),
        ({"1": 5, "1.0": 2, "2": 5}, [1, 2]),
    ],
    ids=str,
)
def test_spelling_variants_are_merged_and_reported(counts, levels):
    book = fit_levels(counts, category="g")
    assert (book["x_g_categories"], book["rows_used"]) == (levels, sum(counts.values()))
    assert [(decision.kind, decision.column) for decision in book.decisions] == [
        ("merged_levels", "g")
    ]
    assert any(text.startswith('Merged levels: "g"') for text in filter(None, book["warnings"]))


def test_case_sensitive_keeps_spellings_apart_through_edit_and_refresh(engine, tmp_path):
    book = fit_levels({"Polish": 5, "polish": 5, "wax": 5}, case_sensitive="g")
    assert (book["x_g_categories"], book.decisions) == (["Polish", "polish", "wax"], [])
    assert find_cache_mismatches(path := book.save(tmp_path / "book.xlsx"), engine) == []
    engine.write("Data!A2", "polish")
    engine.write("Data!A3", "WAX")
    assert read_value(engine, "x_g_counts") == [3, 6, 5]
    assert sheetfit.refresh(path)["coefficients"] == book["coefficients"]


def test_case_sensitive_with_an_unknown_column_is_refused():
    with pytest.raises(sheetfit.SheetfitError, match='no column "h"'):
        fit_levels({"p": 5, "q": 5}, case_sensitive="h")


def test_refresh_merges_the_case_variants_that_the_workbook_merged(tmp_path):
    book = fit_levels({"p": 6, "q": 6})
    edited = openpyxl.load_workbook(book.save(tmp_path / "book.xlsx"))
    for row in range(2, 6):
        edited["Data"].cell(row, 1, "P")
    edited.save(tmp_path / "edited.xlsx")
    assert sheetfit.refresh(tmp_path / "edited.xlsx")["coefficients"] == pytest.approx(
        book["coefficients"]
    )


def test_levels_that_overflow_one_cell_are_all_found(engine, tmp_path):
    book = fit_levels({letter * 9_000 + "end": 3 for letter in "abcde"}, x="g")
    engine.load(book.save(tmp_path / "book.xlsx"))
    assert read_value(engine, "x_g_counts") == [3] * 5


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("ไม่ใช่", "ใช่"),
        ("ไม่ผ่าน", "ผ่าน"),
        ("ตก", "ผ่าน"),
        ("ไม่ป่วย", "ป่วย"),
        ("สอบไม่ผ่าน", "สอบผ่าน"),
        ("خیر", "بله"),
        ("خير", "بلي"),
        ("مردود", "قبول"),
        ("قبول نشده", "قبول شده"),
        ("ناسالم", "سالم"),
        ("Nein", "Ja"),
        ("fail", "pass"),
    ],
)
def test_affirmative_word_is_the_positive_class(negative, positive):
    outcomes = [0, 0, 1, 0, 0, 1, 0, 1, 1, 1]
    data = {"hours": range(10), "y": [(negative, positive)[outcome] for outcome in outcomes]}
    expected = np.polyfit(range(10), outcomes, 1)[::-1]
    assert sheetfit.line(data, x="hours", y="y")["coefficients"] == pytest.approx(expected)
    assert sheetfit.logistic(data, y="y")["positive_class"] == positive


def test_version_numbers_are_levels_without_an_option_and_padded_amounts_are_not():
    assert fit_levels({"3.1": 5, "3.10": 5, "3.9": 5})["terms"][1:] == ["g: 3.10", "g: 3.9"]
    assert fit_levels({"0.1": 5, "0.10": 5, "0.50": 5})["terms"][1:] == ["g"]
