import csv
import gc
import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

# Each worker has one core, and idle BLAS threads would spin on the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

import sheetfit
from sheetfit.recipe.file import read_recipe
from sheetfit.template_registry import find_recipe
from sheetfit.xlsx.checksum import is_unedited
from support import libreoffice as libreoffice_engine
from support import structure
from support.ironcalc_engine import IronCalc

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Stops the garbage collector from repeatedly scanning the imported libraries."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def libreoffice():
    if not libreoffice_engine.find_installation():
        if os.environ.get("SHEETFIT_REQUIRE_LIBREOFFICE"):
            pytest.fail("LibreOffice with Python bindings (python3-uno) is required")
        pytest.skip("LibreOffice with Python bindings is not installed")
    with libreoffice_engine.LibreOffice() as instance:
        yield instance


@pytest.fixture(scope="session", params=["ironcalc", "libreoffice"])
def engine(request):
    return IronCalc() if request.param == "ironcalc" else request.getfixturevalue("libreoffice")


@pytest.fixture(scope="session")
def seen_files():
    return set(), set()


@pytest.fixture(autouse=True)
def validate_workbooks(tmp_path_factory, seen_files):
    """After each test, validates the structure of every workbook that it wrote."""
    yield
    paths, contents = seen_files
    for path in set(tmp_path_factory.getbasetemp().rglob("*.xlsx")) - paths:
        paths.add(path)
        if path.is_file() and is_unedited(path):
            content = hashlib.sha256(path.read_bytes()).digest()
            if content not in contents:
                contents.add(content)
                assert structure.find_violations(path) == [], path


@pytest.fixture(scope="session")
def house_prices_path(tmp_path_factory):
    book = sheetfit.Workbook(read_recipe(find_recipe("house-prices")))
    return book.save(tmp_path_factory.mktemp("house") / "house.xlsx")


@pytest.fixture
def house_rows():
    with find_recipe("house-prices").with_suffix(".csv").open() as file:
        return [[float(x), float(y), "train"] for x, y in list(csv.reader(file))[1:]]


@pytest.fixture
def write_csv(tmp_path):
    """Writes rows to a CSV file."""

    def write_rows(rows, header=("x", "y", "split"), name="table.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header[: len(rows[0])], *rows])
        return tmp_path / name

    return write_rows


@pytest.fixture(scope="session")
def reference_directory():
    directory = os.environ.get("SHEETFIT_REFERENCE")
    if not directory:
        pytest.skip("SHEETFIT_REFERENCE does not name the directory of reference data")
    return Path(directory)


@pytest.fixture(scope="session")
def lessons():
    """The classroom exercises' results, from NumPy, statsmodels and scikit-learn."""
    return json.loads(Path(__file__).with_name("lessons.json").read_text())


@pytest.fixture
def load_template(engine, tmp_path):
    """Builds a template, with `changes` to its recipe, and recalculates it in `engine`."""

    def build_and_load(name, **changes):
        book = sheetfit.Workbook(replace(read_recipe(find_recipe(name)), **changes))
        engine.load(path := book.save(tmp_path / f"{name}-{len(changes)}.xlsx"))
        return path

    return build_and_load
