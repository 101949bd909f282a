"""Has Gnumeric recalculate workbooks: uv run scripts/gnumeric.py output/*.xlsx

It loads a copy with two formula rewrites. Its INDEX cannot return a whole row or column, and its
SUMPRODUCT evaluates arrays only in an array formula.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl
from openpyxl.worksheet.formula import ArrayFormula

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.recalculation import is_close, read_cached_sheets


def rewrite_formula(formula):
    formula = re.sub(r"INDEX\((Data![$:\d]+),1,0\)", r"INDEX(\1,1,1):INDEX(\1,1,256)", formula)
    return re.sub(
        r"INDEX\(([\w!$:]+),0,([\w!$]+)\)", r"INDEX(\1,1,\2):INDEX(\1,ROWS(\1),\2)", formula
    )


def find_differences(path, directory):
    book = openpyxl.load_workbook(path)
    for cell in (cell for sheet in book for row in sheet.iter_rows() for cell in row):
        if isinstance(cell.value, ArrayFormula):
            cell.value.text = rewrite_formula(cell.value.text)
        elif cell.data_type == "f":
            text = rewrite_formula(cell.value)
            cell.value = ArrayFormula(cell.coordinate, text) if "SUMPRODUCT" in text else text
    book.save(directory / "copy.xlsx")
    command = ["ssconvert", "--recalc", directory / "copy.xlsx", directory / "out.xlsx"]
    subprocess.run(command, check=True, capture_output=True)
    gnumeric_sheets = {
        name.split("!")[0]: rows
        for name, rows in read_cached_sheets(directory / "out.xlsx").items()
    }
    return [
        (sheet, row, column, cached, computed)
        for sheet, rows in read_cached_sheets(path).items()
        for row, pair in enumerate(zip(rows, gnumeric_sheets[sheet.split("!")[0]], strict=False), 1)
        for column, (cached, computed) in enumerate(zip(*pair, strict=False), 1)
        if cached != computed and not is_close(cached, "" if computed is None else computed)
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in sys.argv[1:]:
            differences = find_differences(name, Path(temporary_directory))
            print(f"{name}: {len(differences)} cells differ", *differences[:3], flush=True)
