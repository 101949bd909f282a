"""Saving never loses user data or leaves a partially written file."""

import errno
import os
import signal
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

import sheetfit
from sheetfit import SheetfitError
from sheetfit.xlsx import package
from support.package import read_parts, write_parts


@pytest.fixture(scope="module")
def book():
    return sheetfit.line({"x": [1, 2, 3, 4], "y": [2, 3, 5, 5]})


def test_the_same_input_gives_the_same_bytes(book, tmp_path):
    rebuilt = sheetfit.line({"x": [1, 2, 3, 4], "y": [2, 3, 5, 5]})
    assert (
        book.save(tmp_path / "a.xlsx").read_bytes()
        == rebuilt.save(tmp_path / "b.xlsx").read_bytes()
    )


def test_an_unedited_workbook_is_replaced(book, house_prices_path, tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(house_prices_path.read_bytes())
    assert list(pd.read_excel(book.save(path), "Data", engine="openpyxl")) == ["x", "y", "split"]


def resave_workbook(path):
    openpyxl.load_workbook(path).save(path)


def change_one_digit(path):
    parts, data = read_parts(path), "xl/worksheets/sheet2.xml"
    write_parts(path, parts | {data: parts[data].replace(b"<v>4</v>", b"<v>7</v>")})


@pytest.mark.parametrize(
    "edit", [resave_workbook, change_one_digit, lambda path: path.write_text("mine")]
)
def test_an_edited_workbook_is_replaced_only_by_force(edit, book, tmp_path):
    path = book.save(tmp_path / "book.xlsx")
    fresh = path.read_bytes()
    edit(path)
    edited = path.read_bytes()
    with pytest.raises(SheetfitError, match="--force"):
        book.save(path)
    assert path.read_bytes() == edited
    assert book.save(path, force=True).read_bytes() == fresh


@pytest.mark.parametrize("lock", ["~$book.xlsx", ".~lock.book.xlsx#"])
def test_open_workbook_is_not_replaced(lock, book, tmp_path):
    book.save(tmp_path / "book.xlsx")
    (tmp_path / lock).touch()
    with pytest.raises(SheetfitError, match="open in Excel or LibreOffice"):
        book.save(tmp_path / "book.xlsx")


def test_the_source_is_never_replaced(book, tmp_path):
    path = book.save(tmp_path / "book.xlsx")
    with pytest.raises(SheetfitError, match="comes from that file"):
        sheetfit.line(path).save(path, force=True)


@pytest.mark.parametrize(
    "failure", [OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), KeyboardInterrupt()]
)
def test_a_failure_halfway_leaves_the_old_file(failure, book, tmp_path, monkeypatch):
    path = book.save(tmp_path / "book.xlsx")
    before = path.read_bytes()

    def generate_rows_then_fail(*_):
        yield b"<row>"
        raise failure

    monkeypatch.setattr(package, "render_sheet_data", generate_rows_then_fail)
    with pytest.raises(SheetfitError if isinstance(failure, OSError) else KeyboardInterrupt):
        book.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


def test_progress_runs_to_the_end(book, tmp_path):
    shares = []
    book.save(tmp_path / "book.xlsx", progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 0.1
    assert shares[-1] == 1


@pytest.mark.parametrize("force", [False, True])
def test_read_only_output_is_not_replaced(force, book, house_prices_path, tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(house_prices_path.read_bytes())
    path.chmod(0o444)
    with pytest.raises(SheetfitError, match="read-only"):
        book.save(path, force=force)
    assert path.read_bytes() == house_prices_path.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot handle SIGTERM")
def test_sigterm_while_writing_leaves_no_file(tmp_path):
    code = (
        "import os, signal, sheetfit; sheetfit.line({'x': [1, 2, 4], 'y': [2, 3, 9]})"
        ".save('book.xlsx', progress=lambda _: os.kill(os.getpid(), signal.SIGTERM))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []
