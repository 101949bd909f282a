"""The command line, recipes and the Python API."""

import inspect
import json
import shutil
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

import sheetfit
from sheetfit import cli
from sheetfit.template_registry import find_recipe


@pytest.fixture
def run_cli(tmp_path):
    shutil.copy(find_recipe("house-prices").with_suffix(".csv"), tmp_path / "houses.csv")

    def run_command(*arguments):
        return subprocess.run(
            [sys.executable, "-X", "utf8", "-m", "sheetfit", *arguments],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )

    return run_command


def test_build_writes_every_template(run_cli, tmp_path, house_prices_path):
    assert run_cli("build").returncode == 0
    assert (tmp_path / "output/house-prices.xlsx").read_bytes() == house_prices_path.read_bytes()


def test_line_reports_selected_columns_and_fit(run_cli, tmp_path):
    stdout = run_cli("line", "houses.csv").stdout
    assert 'Took: "price" as y and "size" as x' in stdout
    assert "price = 110,530 + 107.038 × size" in stdout
    assert "Warning: Row 11 of Data dominates" in stdout
    assert (tmp_path / "houses-line.xlsx").exists()


def test_json(run_cli):
    report = json.loads(run_cli("line", "houses.csv", "--json", "-o", "new/book.xlsx").stdout)
    assert report["coefficients"] == pytest.approx([110530.06681514462, 107.03786191536751])
    assert (report["status"], report["rows_used"], report["test_mse"]) == ("OK", 10, None)


def test_cli_recipe_and_api_write_identical_files(run_cli, tmp_path):
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/fit.toml").write_text(
        'model = "line"\ndata = "../houses.csv"\ny = "size"\n'
        'test = 0.3\nspare-rows = 5\nmissing = "x"\n'
    )
    run_cli("build", "recipes/fit.toml", "-o", ".")
    flags = ["--y", "size", "--test", "0.3", "--spare-rows", "5", "--missing", "x"]
    run_cli("line", "houses.csv", *flags, "-o", "flags.xlsx")
    book = sheetfit.line(tmp_path / "houses.csv", y="size", test=0.3, spare_rows=5, missing=["x"])
    output_paths = [
        tmp_path / "fit.xlsx",
        tmp_path / "flags.xlsx",
        book.save(tmp_path / "python.xlsx"),
    ]
    assert len({path.read_bytes() for path in output_paths}) == 1
    assert (book["rows_used"], len(book["row_numbers"])) == (7, 15)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["line", "nowhere.csv"], "nowhere.csv: No such file"),
        (["line", "."], "Check the file's name"),
        (["line", "houses.csv", "--y", "\x1bprise"], 'Did you mean "price"'),
        (["line", "houses.csv", "--test", "1"], "--test must be a number, 0 or more and below 1"),
        (["line", "houses.csv", "--test", "0.9"], "at least three"),
        (["line", "houses.csv", "--test", "some"], "not a valid float"),
        (["line", "houses.csv", "--grid", "table"], "formulas or data-table"),
        (["line", "houses.csv", "--spare-rows", "2000000"], "no room"),
        (["line", "houses.csv", "--encoding", "klingon"], "cannot be read as klingon"),
        (["line", "houses.csv", "--x", "size", "--x", "price"], "--x only once"),
        (["line", "houses.csv", "--bogus"], "No such option"),
        (["line", "houses.csv", "-o", "houses.csv", "--force"], "ends in .xlsx"),
        (["line", "houses.csv", "-o", "houses.csv/book.xlsx"], "Cannot write houses.csv"),
        (["build", "houses.csv"], "neither a .toml recipe nor a template"),
        (["build", "nowhere.toml"], "Cannot read nowhere.toml"),
    ],
)
def test_bad_input_gives_one_line_and_no_file(arguments, message, run_cli, tmp_path):
    result = run_cli(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert message in line
    assert line.isprintable()
    assert [path.name for path in tmp_path.iterdir()] == ["houses.csv"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("spare_row = 5", 'Unknown key "spare_row". Did you mean spare_rows?'),
        ("saved_state = 1", 'Unknown key "saved_state"'),
        ("seed = 1.5", "--seed must be a whole number"),
        ("y = ", "line 3"),
        ("inputs.guess_slop = 2", 'no input cell "guess_slop"'),
        ("inputs.predict_inputs = [[1, 2]]", "predict_inputs takes one value, not [1, 2]"),
        ("inputs.grid_step = 0", "grid_step must be a number from"),
        ("inputs.guess_slope = [1, 2]", "guess_slope must be a number from"),
    ],
)
def test_bad_recipes(lines, message, run_cli, tmp_path):
    (tmp_path / "bad.toml").write_text(f'model = "line"\ndata = "houses.csv"\n{lines}\n')
    result = run_cli("build", "bad.toml")
    assert result.returncode == 2
    assert message in result.stderr


def test_open_flag_launches_default_application(write_csv, house_rows, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(click, "launch", opened.append)
    output = str(tmp_path.resolve() / "book.xlsx")
    CliRunner().invoke(cli.sheetfit, ["line", str(write_csv(house_rows)), "--open", "-o", output])
    assert opened == [output]


def test_help_imports_no_slow_modules():
    code = "import sys, sheetfit.cli; print({'numpy', 'xlsxwriter'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_python_shows_its_options_and_gives_named_values(write_csv, house_rows):
    assert {"data", "x", "y", "grid", "spare_rows"} <= inspect.signature(
        sheetfit.line
    ).parameters.keys()
    book = sheetfit.line(write_csv(house_rows))
    assert book["grid_mse"][3][14] == book["grid_best_mse"]
    assert book["terms"] == ["Intercept", "x"]
    with pytest.raises(KeyError):
        book["no_such_name"]
