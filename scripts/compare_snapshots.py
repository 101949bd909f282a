"""Compares the workbooks of the working tree with those of a commit.

    uv run scripts/compare_snapshots.py COMMIT           # equal bytes: for a rename
    uv run scripts/compare_snapshots.py COMMIT --graphs  # equal names: for a change of layout

Both trees build every template and every sample recipe of the tests. The exit status is 1 if any
workbook differs.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workbook_graph import WorkbookGraph

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))
from support.samples import EVERY_SHAPE  # noqa: E402

# It runs in either tree, so it uses only the documented API.
BUILD_SAMPLES = """
import json, sys, sheetfit
for name, (model, data, options) in json.load(sys.stdin).items():
    getattr(sheetfit, model)(data, **options).save(f"{name}.xlsx")
"""


def serialize_samples():
    def get_options(recipe):
        values = {name: getattr(recipe, name) for name in recipe.get_options()}
        return {
            name: values[name]
            for name, (_, default) in recipe.get_options().items()
            if values[name] != default
        }

    return json.dumps(
        {
            f"sample {name}": (recipe.model, recipe.data, get_options(recipe))
            for name, recipe in EVERY_SHAPE.items()
        }
    )


def build_workbooks(tree, output_directory):
    output_directory.mkdir()
    for arguments in (["-m", "sheetfit", "build", "-o", "."], ["-c", BUILD_SAMPLES]):
        subprocess.run(
            [sys.executable, *arguments],
            input=serialize_samples().encode(),
            stdout=subprocess.DEVNULL,
            cwd=output_directory,
            env=os.environ | {"PYTHONPATH": str(tree / "src")},
            check=True,
        )
    return {path.name: path for path in output_directory.iterdir()}


def list_differences(old_path, new_path, compares_graphs):
    if old_path is None or new_path is None:
        return ["only one tree builds it"]
    if old_path.read_bytes() == new_path.read_bytes():
        return []
    if not compares_graphs:
        return ["the bytes differ"]
    old, new = (WorkbookGraph(path).hash_names() for path in (old_path, new_path))
    common = old.keys() & new.keys()
    groups = {
        "removed": old.keys() - new.keys(),
        "other values": {name for name in common if old[name][0] != new[name][0]},
        "other expressions": {name for name in common if old[name][1] != new[name][1]},
    }
    return [f"{kind}: {', '.join(sorted(names))}" for kind, names in groups.items() if names]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("commit")
    parser.add_argument("--graphs", action="store_true", help="compare by defined name")
    arguments = parser.parse_args()
    archive = subprocess.check_output(
        ["git", "archive", arguments.commit, "src", "templates"], cwd=ROOT
    )
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        directory = Path(name)
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(directory / "base")
        trees, outputs = (directory / "base", ROOT), (directory / "old", directory / "new")
        old, new = pool.map(build_workbooks, trees, outputs)
        differences = {
            name: list_differences(old.get(name), new.get(name), arguments.graphs)
            for name in sorted(old | new)
        }
    for name, lines in differences.items():
        for line in lines:
            print(f"{name}: {line}")
    different_count = sum(map(bool, differences.values()))
    print(f"{different_count} of {len(differences)} workbooks differ")
    return int(different_count > 0)


if __name__ == "__main__":
    sys.exit(main())
