"""Each format variant parses to the clean file's table, or reports the ambiguity."""

import datetime as dt
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sheetfit
from sheetfit import SheetfitError
from sheetfit.dataset import SPLITS
from sheetfit.readers import limits, source, text_file, workbook_file
from sheetfit.readers.source import read_table
from sheetfit.recipe import LineRecipe
from support.package import read_parts
from support.samples import load_dataset, make_regression_data

X = [1.5, 2, 4, 5.25, 7, 9]
Y = [1200, -340.5, 5600, 0, 12_500.75, 9100]
CLEAN = "x,y\n1.5,1200\n2,-340.5\n4,5600\n5.25,0\n7,12500.75\n9,9100\n"
BODY = CLEAN.removeprefix("x,y\n")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read_xy_values(data, **options):
    """The values of x and y in the rows that are not marked skip."""
    read = load_dataset(data, **options)
    columns = (column.numbers[read.splits != SPLITS.index("skip")] for column in read.columns)
    return [[None if np.isnan(number) else number for number in column] for column in columns]


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def make_csv_text(*cells, separator=";"):
    return f"x{separator}y\n" + "".join(
        f'{index}{separator}"{cell}"\n' for index, cell in enumerate(cells)
    )


def to_serial_dates(*dates):
    return [(dt.date.fromisoformat(day) - dt.date(1899, 12, 30)).days for day in dates]


LAYOUTS = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "sep line": "sep=;\r\n" + EUROPEAN,
    "quoted": "".join(f'"{line}"\n'.replace(",", '","') for line in CLEAN.split()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "titles": "Survey, spring 2024\nSource:,ACME\n\n" + CLEAN,
    "comments": "# made by a logger\n" + CLEAN.replace("4,", "# restart\n4,"),
    "commented header": "# " + CLEAN,
    "no header": BODY,
    "title and no header": "Readings\n" + BODY,
    "units": "x,y\nm,USD\n" + BODY,
    "empty rows": CLEAN.replace("\n", "\n\n,\n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.split()),
    "trailing separators": "x,y\n" + BODY.replace("\n", ",\n"),
    "totals": CLEAN + "Total,28060.25\n",
    "unlabelled totals": CLEAN + "28.75,28060.25\n",
    "footnote": CLEAN + "\nSource: our own survey\n",
    "repeated header": CLEAN.replace("5.25", "x,y\n5.25"),
    "row numbers from R": "x,y\n" + "".join(f"{n},{r}\n" for n, r in enumerate(BODY.split(), 1)),
    "row numbers from pandas": ",x,y\n" + "".join(f"{n},{r}\n" for n, r in enumerate(BODY.split())),
    "summary block": CLEAN + "Total,28060.25\nAverage,4676.7\nMax,12500.75\n",
    "working below": CLEAN + "\nslope,10.1\nmy guess,0.1\n",
    "units in words": "x,y\nseconds,m/s\n" + BODY,
    "units in thousands": "x,y\n£000,$'000\n" + BODY,
    "column numbers": "x,y\n(1),(2)\n" + BODY,
    "a title with commas": "Sales report, Q1, North region\n" + CLEAN,
    "a row commented out": CLEAN.replace("4,", "#3.5,999\n4,"),
    "spaces under a comment": "# data, from the lab\n" + CLEAN.replace(",", " "),
    "commas in the header": EUROPEAN.replace("x;y", "Mass, kg;Length, m"),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "subtotals": "who,x,y\na,1.5,1200\nb,2,-340.5\nEast total,3.5,859.5\nTotal,4,5600\n"
    "c,5.25,0\nd,7,12500.75\ne,9,9100\nWest total,25.25,27200.75\nGrand total,28.75,28060.25\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, write_file):
    assert read_xy_values(write_file(LAYOUTS[layout])) == [X, Y]


@pytest.mark.parametrize(
    ("encoding", "x", "y"),
    [
        ("cp874", "ขนาดพื้นที่", "ราคาบ้าน"),
        ("cp1256", "متراژ خانه", "قيمت فروش"),
        ("cp1252", "Größe", "Preis €"),
    ],
)
def test_code_pages(encoding, x, y, write_file):
    read = load_dataset(write_file(f"{x},{y}\n{BODY}".encode(encoding)))
    assert [column.name for column in read.columns] == [x, y]


def test_a_file_saved_another_way_gives_the_same_sheets(write_file, tmp_path):
    clean, messy = (
        read_parts(sheetfit.line(write_file(text)).save(tmp_path / f"{len(text)}.xlsx"))
        for text in (CLEAN, "Title\n\n" + EUROPEAN + "\nQuelle: eigene Erhebung\n")
    )
    about_and_its_names = {"xl/worksheets/sheet10.xml", "xl/workbook.xml", "docProps/custom.xml"}
    assert {name for name in clean if clean[name] != messy[name]} == about_and_its_names


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "12,34,567", "7"], [1234.5, 1234567, 7]),
        (["1.234,5", "1.000", "-,5"], [1234.5, 1000, -0.5]),
        (["1 234,5", "2\u00a0000", "3\u202f000\u202f000"], [1234.5, 2000, 3e6]),
        (["1'234.50", "+2", "−3"], [1234.5, 2, -3]),
        (["$1,200.00", "($35.10)", " $ -   ", "-$4", "5"], [1200, -35.1, 0, -4, 5]),
        (["12,5 €", "7 €", "-3,25 €"], [12.5, 7, -3.25]),
        (["12.5%", "-7%", "0"], [0.125, -0.07, 0]),
        (["๑๒.๕", "๓", "๑,๒๐๐"], [12.5, 3, 1200]),
        (["۱۲٫۵", "۱٬۲۰۰", "-۳"], [12.5, 1200, -3]),
        (["１２．５", "1.5E+03", ".5"], [12.5, 1500, 0.5]),
        (["1.200,-", "1.350,50", "7,--"], [1200, 1350.5, 7]),
        (["CHF 120.–", "CHF 135.50", "CHF 5-"], [120, 135.5, -5]),
        (["Rs. 500/-", "Rs.900", "Rs.1,200.5"], [500, 900, 1200.5]),
        (["‐50", "‐60", "‐70"], [-50, -60, -70]),
        (["50 m2", "62.5 m2", "70 m2"], [50, 62.5, 70]),
        (["۱۲/۵", "۳", "۷/۲۵"], [12.5, 3, 7.25]),
        (["2009/10", "2010/11", "2011/12"], [2009, 2010, 2011]),
        (["None", "Drug", "none"], [1, 0, 1]),
        (["60 kg", "72.5 kg", "80kg"], [60, 72.5, 80]),
        (["1", "", "NA", "?", "-", "***", "#N/A", "nan", "2"], [1, *[None] * 7, 2]),
        (["Yes", "no", " YES ", "n/a"], [1, 0, 1, None]),
        (["TRUE", "False", "true"], [1, 0, 1]),
        (["Male", "female", "male ", "FE MALE"], [1, 0, 1, 0]),
    ],
)
def test_number_formats_are_parsed(cells, numbers, write_file):
    assert read_xy_values(write_file(make_csv_text(*cells)), x="x", y="y")[1] == numbers


@pytest.mark.parametrize("odd", ["12k", "about 5", "<5", "1_000", "inf", "1e999", "1-2", "1.2.3"])
def test_text_among_numbers_is_kept_as_text_and_reported(odd, write_file):
    read = load_dataset(write_file(make_csv_text(1, 2, odd, 4, 5)))
    assert read.columns[1].unreadable == {2: odd}
    assert ('Column "y"', f'numbers; 1 unreadable, such as "{odd}" (source row 4)') in read.notes


def test_custom_missing_value_markers(write_file):
    path = write_file(make_csv_text(1, -999, "-999.0", "refused", 5))
    assert read_xy_values(path, missing=["-999", "Refused"])[1] == [1, None, None, None, 5]


def test_decimal_separator_is_inferred_from_another_column(write_file):
    assert read_xy_values(write_file("x;y\n1,5;1.200\n2;3.400\n3;5.000\n"))[1] == [1200, 3400, 5000]
    assert read_xy_values(write_file("x;y\n1.5;1.200\n2;3.400\n3;5.000\n"))[1] == [1.2, 3.4, 5]
    assert read_xy_values(write_file(make_csv_text("1,200", "950", "3,400", separator=",")))[1] == [
        1200,
        950,
        3400,
    ]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01", "1999-12-05"],
        ["2024/1/31", "2024/2/1", "1999/12/5"],
        ["31/01/2024", "01/02/2024", "05/12/1999"],
        ["1/31/24", "2/1/24", "12/5/99"],
        ["31.01.2024", "1.2.2024", "5.12.1999"],
        ["31-Jan-24", "1-Feb-24", "5-Dec-99"],
        ["January 31, 2024", "Thu, 1st Feb 2024", "Dec. 5, 1999"],
        ["2024-01-31T00:00:00Z", "2024-02-01 12:00 AM", "1999-12-05T07:00:00+07:00"],
        ["31/01/2567", "๑/๒/๒๕๖๗", "5 ธ.ค. 2542"],
        ["31 ม.ค. 67", "1 กุมภาพันธ์ 67", "5 ธ.ค. 42"],
        ["20240131", 20240201, "19991205"],
    ],
)
def test_date_formats_are_parsed(cells):
    assert read_xy_values({"y": [1, 2, 4], "when": cells})[0] == to_serial_dates(
        "2024-01-31", "2024-02-01", "1999-12-05"
    )


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["1958-03", "Apr 1958", "1958 Q3"], ["1958-03-01", "1958-04-01", "1958-07-01"]),
        (["Nov 23", "Dec 23", "Jan 24"], ["2023-11-01", "2023-12-01", "2024-01-01"]),
        (["2023.11", "2023.12", "2024.01"], ["2023-11-01", "2023-12-01", "2024-01-01"]),
        (["1-Dec-14", "1-Jan-40", "1-Dec-68"], ["1914-12-01", "1940-01-01", "1968-12-01"]),
    ],
)
def test_months_quarters_and_short_years(cells, dates):
    assert read_xy_values({"when": cells, "y": [1, 2, 4]})[0] == to_serial_dates(*dates)


@pytest.mark.parametrize(
    ("content", "message", "resolving_option", "first"),
    [
        (make_csv_text("1.200", "3.400", "950"), "--decimal", {"decimal": "comma"}, (0, 1200)),
        ("1,5 10,2\n2,5 21,3\n", "--separator", {"separator": "space"}, (1.5, 10.2)),
        ("x,y\n0,950 €\n1,1.200 €\n", "--decimal", {"decimal": "comma"}, (0, 950)),
        ("x,y\n24/01/05,1\n24/01/06,2\n24/01/07,2\n", "ymd", {"date_order": "ymd"}, (45296, 1)),
        (make_csv_text("1,200", "3,400", "950"), "--decimal", {"decimal": "comma"}, (0, 1.2)),
        ("x,y\n01/02/2024,1\n03/04/2024,2\n", "--date-order", {"date_order": "mdy"}, (45293, 1)),
        (
            "a,b\n5,6,7\n8,9,3\n2,1,5\n",
            "3 fields but the header has 2",
            {"header_row": 0, "x": "column 2", "y": "column 3"},
            (6, 7),
        ),
        (
            "a,b,c\n5,6,7\n8,9,3\n2,1,5\n",
            "Name the columns with --y and --x",
            {"x": " B", "y": "C"},
            (6, 7),
        ),
    ],
)
def test_ambiguity_error_names_the_resolving_option(
    content, message, resolving_option, first, write_file
):
    with pytest.raises(SheetfitError, match=message):
        load_dataset(write_file(content))
    assert (
        tuple(column[0] for column in read_xy_values(write_file(content), **resolving_option))
        == first
    )


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            make_csv_text("1.5", "2,5", "3"),
            {},
            'mixes decimal points and commas: .*row 3 has "2,5"',
        ),
        (make_csv_text("$1", "€2", "$3"), {}, "mixes units"),
        (make_csv_text("10%", "0.2", "30%"), {}, "mixes units"),
        (make_csv_text("1.2M", "900k", "3M"), {}, "mixes units"),
        (make_csv_text("red", "green", "blue"), {"y": "y"}, 'is not numbers: row 2 has "red"'),
        (make_csv_text("", "", "NA"), {"y": "y"}, '"y" is empty'),
        ("x,y\n13/01/2024,1\n01/13/2024,2\n", {}, "mixes day-first and month-first"),
        ("x,y\n1402/05/12,1\n1402/06/12,2\n", {}, "before March 1900"),
        ("x,y\n1,2024-01-01\n2,2024-01-05\n", {"y": "y"}, "holds dates"),
        (CLEAN.replace("5600", "5,600"), {}, "Row 4 has 3 fields"),
        (CLEAN.replace("5600", '"5600'), {}, "Row 4 has a stray quotation mark"),
        (CLEAN + "\nage,weight\n1,2\n", {}, "second table starts at row 9"),
        ("size,price\n" + BODY, {"y": "prise"}, 'Did you mean "price"'),
        ("x,y,y\n1,2,3\n2,3,5\n3,5,6\n", {"y": "y"}, r'could be "y \(1\)" or "y \(2\)"'),
        (CLEAN + "y,x\n1,2\n", {}, "second table starts at row 8"),
        (CLEAN + "\n" + CLEAN, {}, "second table starts at row 9"),
        ("x,y\nJan 15,1\nJan 22,2\nFeb 12,4\n", {}, "without a clear year"),
        ("x,y\n1-Jan,1\n8-Jan,2\n5-Feb,4\n", {}, "without a clear year"),
        ("study hours  exam score\n1  10\n2  21\n3  29\n", {}, "2 fields but the header has 4"),
        ("hours,1,2,3\nscore,10,21,29\n", {"x": "hours", "y": "score"}, "names a row"),
        ("x y z\n1 10 5\n2    6\n3 29 7\n", {}, "Row 3 lacks a value"),
        ("x,y\n24-01-15,1\n24-02-15,2\n", {}, "year first or last"),
        ("x,y\n2024-10-01,1\n2024-11-01,2\n13/01/2024,3\n", {}, "swapped on import"),
        (CLEAN, {"x": "x", "y": "X"}, "are both"),
        (CLEAN, {"sheet": "Data"}, "has no sheets"),
        ("x,y,split\n1,2,train\n2,3,tset\n3,4,test\n", {}, 'row 3 has "tset"'),
        ("x,y,split\n1,2,train\n2,3,train\n3,4,test\n", {"test": 0.2}, "Leave out --test"),
        ("x\n1\n2\n3\n", {}, "only one column"),
        ("x,y\n", {}, "no rows of data"),
        (" \n\n", {}, "is empty"),
        (bytes(range(256)) * 8, {}, "not a table"),
        (b"PK\x03\x04 and no more", {}, "cannot be read as a workbook"),
    ],
)
def test_errors_name_the_file_and_the_cause(content, options, message, write_file):
    with pytest.raises(SheetfitError, match=f"table.csv: .*{message}"):
        load_dataset(write_file(content), **options)


NAMED = "name,x,y\nA,1,10\nB,2,21\nC,3,29\nD,4,42\nE,5,50\n"
FIVE = [[1, 2, 3, 4, 5], [10, 21, 29, 42, 50]]


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,3,30.4\nSD,1.58,16",
        "Total,15,152\nMin,1,10\nMax,5,50\nCount,5,5",
        "\nMin,1,10\nMax,5,50",
        "TOTAL SALES,3.2,152",
        "Class average,3,30.4",
        "All,3,30.4",
        "Razem,3.2,152",
        ",15,152\n,3,30.4",
        "* provisional,,",
    ],
)
def test_rows_that_sum_up_the_others_are_not_data(footer, write_file):
    assert read_xy_values(write_file(f"{NAMED}{footer}\n")) == FIVE


@pytest.mark.parametrize(
    ("last", "row"),
    [
        ("Max,6,61", (6, 61)),
        ("Total Energies,2,25", (2, 25)),
        ("F,3,30", (3, 30)),
        ("Zoe,,", (None, None)),
    ],
)
def test_rows_that_resemble_totals_are_data(last, row, write_file):
    assert read_xy_values(write_file(f"{NAMED}{last}\n")) == [
        [*FIVE[index], row[index]] for index in (0, 1)
    ]


def test_doubling_is_not_a_total():
    doubling = {"x": list(range(14)), "y": [2**power for power in range(14)]}
    assert read_xy_values(doubling) == list(doubling.values())


def test_a_first_record_in_words_is_not_the_header(write_file):
    read = load_dataset(write_file(NAMED.replace("A,", "Zoe,absent,absent\nA,")))
    assert [(c.name, c.unreadable) for c in read.columns] == [(n, {0: "absent"}) for n in "xy"]


def test_a_lone_symbol_is_read_as_western(write_file):
    read = load_dataset(
        write_file("x,Price (£)\n1,£10\n2,25\n3,-£5\n".encode("cp1252")), y="Price (£)"
    )
    assert read.columns[1].numbers.tolist() == [10, 25, -5]


def test_the_column_numbers_of_pandas_are_a_header(write_file):
    assert read_xy_values(write_file("0,1\n1.5,10.0\n2.5,21.0\n")) == [[1.5, 2.5], [10, 21]]
    assert read_xy_values(write_file("0,1\n1,2.7\n2,7.4\n")) == [[0, 1, 2], [1, 2.7, 7.4]]


def test_years_as_headers(write_file):
    path = write_file("land,2021,2000,2019\nA,5,4,9\nB,7,7,2\nC,9,1,3\n")
    assert read_xy_values(path, x=2019, y="2021") == [[9, 2, 3], [5, 7, 9]]


def test_incomplete_rows_at_the_top_of_a_file_with_no_header_are_data(write_file):
    assert read_xy_values(write_file("3,\n" + BODY)) == [[3, *X], [None, *Y]]


def test_columns_that_a_spreadsheet_would_confuse_get_their_own_headers():
    read = load_dataset({"Split": X, "n": Y, "N": list("abcdef")}, x="Split", y="n", id="N")
    assert (
        len({column.name.lower() for column in read.columns} | {read.labels.name.lower(), "split"})
        == 4
    )


def test_test_rows_are_seeded_or_the_latest():
    table = {"x": range(50), "y": [None, *range(49)]}
    first, repeated, other = (load_dataset(table, test=0.2, seed=seed).splits for seed in (0, 0, 1))
    assert first.sum() == 10
    assert first[0] == 0
    assert first.tolist() == repeated.tolist() != other.tolist()
    dated = {"x": [dt.date(2024, month, 1) for month in (12, 1, 2, 11, 3)], "y": [1, 2, 3, 4, 6]}
    assert load_dataset(dated, test=0.4).splits.tolist() == [1, 0, 0, 1, 0]


@pytest.fixture
def write_workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.active["A1"] = "A cover sheet"
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet["B2"] = "A title"
            for row, cells in enumerate(rows, 4):
                for column, cell in enumerate(cells, 3):
                    sheet.cell(row, column, cell)
        book.save(tmp_path / "source.xlsx")
        return tmp_path / "source.xlsx"

    return write


ROWS = [("x", "y"), *zip(X, Y, strict=True)]


def test_a_table_away_from_the_first_sheet_and_from_a1(write_workbook):
    read = load_dataset(write_workbook(Figures=[*ROWS, (3, "#DIV/0!"), ("4.5", "1,000.5")]))
    assert read.columns[0].numbers.tolist() == [*X, 3, 4.5]
    assert read.columns[1].numbers[-1] == 1000.5
    assert (
        'Column "y"',
        "numbers; 1 missing (source row 11)",
    ) in read.notes


def test_several_sheets(write_workbook):
    path = write_workbook(One=ROWS, Two=[("a", "b"), (1, 2), (3, 5), (4, 4)])
    with pytest.raises(SheetfitError, match=r'"One" and "Two".*--sheet'):
        load_dataset(path)
    assert read_xy_values(path, sheet="one") == read_xy_values(path, y="y") == [X, Y]


@pytest.mark.parametrize(("suffix", "file_filter"), [("xls", "MS Excel 97"), ("ods", "calc8")])
def test_other_workbook_formats(suffix, file_filter, write_workbook, libreoffice, tmp_path):
    dates = [dt.date(2024, 1, day) for day in range(1, 7)]
    libreoffice.open(write_workbook(Figures=[("x", "y"), *zip(dates, Y, strict=True)]))
    libreoffice.save(tmp_path / f"saved.{suffix}", file_filter)
    assert read_xy_values(tmp_path / f"saved.{suffix}") == [to_serial_dates(*map(str, dates)), Y]


def test_a_workbook_of_sheetfit_is_read_from_its_data_sheet(house_prices_path, house_rows):
    assert read_xy_values(house_prices_path) == [
        [row[index] for row in house_rows] for index in (0, 1)
    ]


DATES = [dt.datetime(2024, 1, 1, 12), None, dt.datetime(2024, 1, 3)]


@pytest.mark.parametrize(
    "data",
    [
        {"x": DATES, "y": (Decimal("1.5"), 2, None)},
        {"x": np.array(DATES, "datetime64[ns]"), "y": np.array([1.5, 2, np.nan], np.float32)},
        pd.DataFrame({"x": DATES, "y": pd.array([1.5, 2, None], "Float64")}),
        pd.DataFrame({"x": DATES, "y": [1.5, 2, None]}).set_index("x"),
        pd.DataFrame({"y": [1.5, 2, None]}, index=pd.DatetimeIndex(DATES)),
        pd.DataFrame({"x": DATES, "y": [1.5, 2, None]}).to_dict(),
        pl.DataFrame({"x": DATES, "y": [1.5, 2.0, None]}),
    ],
)
def test_frames_and_mappings(data):
    assert read_xy_values(data) == [[45292.5, None, 45294], [1.5, 2, None]]


@pytest.mark.parametrize(
    "data", [{"y": [1, 2, 4]}, {"x": [1, 2], "y": [1]}, {"x": 1, "y": 2}, [[1, 2]], {}]
)
def test_what_is_not_a_table_is_refused(data):
    with pytest.raises(SheetfitError, match=r"^The table: "):
        load_dataset(data)


def test_too_many_rows_are_refused(write_file):
    with pytest.raises(SheetfitError, match="1,048,501 rows, and the limit is 1,048,500"):
        load_dataset(write_file("x,y\n" + "1,2\n" * (limits.MAX_ROW_COUNT + 1)))


@pytest.mark.parametrize(
    ("module", "limit", "description"),
    [
        (source, "MAX_FILE_BYTES", "bytes,"),
        (source, "MAX_UNPACKED_BYTES", "bytes when unpacked"),
        (workbook_file, "MAX_CELL_COUNT", "cells"),
        (text_file, "MAX_CELL_COUNT", "cells"),
    ],
)
def test_the_other_limits(module, limit, description, write_workbook, write_file, monkeypatch):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(SheetfitError, match=f"{description}.* limit is 5"):
        load_dataset(write_file(CLEAN) if module is text_file else write_workbook(Figures=ROWS))


FIELDS = st.sampled_from(
    [
        "",
        " ",
        "x",
        "y",
        "1",
        "2",
        "7",
        "2020",
        "1.5",
        "1,5",
        "1.200",
        "-",
        "NA",
        "Total",
        "#",
        "(1)",
        "yes",
        "no",
        "5%",
        "$3",
        '"',
        "1/2/03",
        "Jan 5",
        "2024-02-30",
        "split",
        "test",
        "1e400",
    ]
)


@settings(max_examples=1500)
@given(st.lists(st.lists(FIELDS, max_size=4), max_size=9), st.sampled_from(",;\t "), st.booleans())
def test_arbitrary_input_is_parsed_or_rejected_with_a_message(
    tmp_path_factory, rows, separator, named
):
    path = tmp_path_factory.getbasetemp() / "jumble.csv"
    path.write_text("\n".join(map(separator.join, rows)))
    try:
        read = load_dataset(path, **({"x": "x", "y": "y"} if named else {}))
    except SheetfitError as error:
        assert str(error).isprintable()
    else:
        assert {len(column.numbers) for column in read.columns} == {len(read.splits)}


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("No,Size,,\n,min,mid,max\n", ["No", "min", "mid", "max"]),
        ("Age,,Size,\nmin,max,min,max\n", ["min (Age)", "max (Age)", "min (Size)", "max (Size)"]),
        ("No,Age,Size,\n,,min,max\n", ["No", "Age", "min", "max"]),
        ("No,Age,Size,Size\n,,min,max\n", ["No", "Age", "min", "max"]),
        ("No,Mass,Size,\n,kg,min,max\n", ["No", "Mass (kg)", "min", "max"]),
        ("Author:,J Smith,,\n,a,b,c\n", ["column 1", "a", "b", "c"]),
        ("Survey,,,\n,a,b,c\n", ["column 1", "a", "b", "c"]),
        ("Inputs,,Outputs,\na,b,c,d\n", ["a", "b", "c", "d"]),
        ("a,b,c,d\n,m,kg,\n", ["a", "b", "c", "d"]),
        (",Age,Size,Size\n,min,min,max\nSite,,,\n", ["Site", "Age (min)", "min (Size)", "max"]),
    ],
)
def test_a_header_over_two_rows(header, names, write_file):
    path = write_file(header + "".join(f"{n},{n * n},{n % 3},{9 - n}\n" for n in range(1, 7)))
    table = read_table(LineRecipe(path), [])
    assert (table.headers, len(table.row_numbers)) == (names, 6)
    assert read_table(LineRecipe(path), names[:1]).headers == names
    assert sheetfit.line(path, x=names[0], y=names[-1])["y_values"][:6] == [8, 7, 6, 5, 4, 3]


def make_pivot_tables():
    frame = pd.DataFrame(make_regression_data(200)).assign(
        floor=np.arange(200) % 3 + 1, year=np.arange(200) % 7
    )
    both = {"values": ["price", "size"]}
    quotes = frame.set_index("age")[["price", "size"]]
    quotes.columns = pd.MultiIndex.from_product([quotes.columns, ["Ayr"]], names=["What", "Town"])
    return {
        "price (1)": frame.pivot_table(index="year", columns="floor", **both),
        "no (price)": frame.pivot_table(index=["town", "year"], columns="garden", **both),
        "price (no, 1)": frame.pivot_table(index="year", columns=["garden", "floor"], **both),
        "count": frame.groupby("year")[["price"]].describe(),
        "price": quotes,
    }


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("first", make_pivot_tables())
def test_a_table_that_pandas_has_pivoted(first, suffix, tmp_path):
    frame, path = make_pivot_tables()[first], tmp_path / f"pivot{suffix}"
    frame.to_csv(path) if suffix == ".csv" else frame.to_excel(path)
    table = read_table(LineRecipe(path), [])
    assert table.headers[: frame.index.nlevels + 1] == [*frame.index.names, first]
    assert len(table.headers) == frame.index.nlevels + frame.shape[1]
    values = list(map(float, table.columns[frame.index.nlevels]))
    assert values == pytest.approx(frame.iloc[:, 0].tolist())


@pytest.mark.parametrize(
    ("top", "rows"),
    [
        ("name,a,b\nAl,1,2\nBo,,\n", 5),
        (",a,b\nAl,1,2\nBo,,\n", 5),
        ("name,a,a\nAl,1,2\nBo,,\n", 5),
        ("name,a,b\nAl,NA,NA\nBo,,\n", 5),
        ("name,a,b\nAl,absent,absent\nBo,,\n", 5),
        ("Survey,,\nname,a,b\nBo,,\n", 4),
    ],
)
def test_a_row_with_only_a_label_makes_no_pivot(top, rows, write_file):
    table = read_table(LineRecipe(write_file(top + "Cy,3,4\nDi,5,7\nEd,6,9\n")), [])
    assert (table.headers[0] in ("name", "column 1"), len(table.row_numbers)) == (True, rows)


@pytest.mark.parametrize("top", [",a,b\n0,1,2\nLater,,\n", "x,a,b\nm,kg,s\nFirst run,,\n0,1,2\n"])
def test_a_note_near_the_top_makes_no_pivot(top, write_file):
    table = read_table(LineRecipe(write_file(top + "1,3,4\n2,5,7\n")), ["x"] * top.startswith("x"))
    assert table.headers == [top.partition(",")[0] or "column 1", "a", "b"]
