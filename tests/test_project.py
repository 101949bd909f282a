"""What is shipped: the installed package, the tracked workbook and the manual."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sheetfit.recipe import RECIPES
from sheetfit.recipe.options import to_flag
from sheetfit.template_registry import list_templates
from sheetfit.xlsx.checksum import is_unedited
from support import structure
from support.recalculation import is_close, read_cached_sheets

ROOT = Path(__file__).parents[1]


def run_command(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, house_prices_path, tmp_path):
    project, site, elsewhere = (tmp_path / name for name in ("project", "site", "elsewhere"))
    for directory in ("src", "templates"):
        shutil.copytree(
            ROOT / directory, project / directory, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, project)
    if source == "wheel":
        run_command(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=project)
        (requirement,) = (project / "dist").iterdir()
    elif shutil.which("git"):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "all"]):
            run_command("git", *step, cwd=project)
        requirement = f"git+{project.as_uri()}"
    else:
        pytest.skip("git is not installed")
    flags = ["--no-deps", "--no-build-isolation", "--no-index", "--target", site]
    run_command(sys.executable, "-m", "pip", "install", *flags, requirement, cwd=tmp_path)

    elsewhere.mkdir()
    code = f"import sys; sys.path.insert(0, {str(site)!r}); import sheetfit.cli as cli; "
    code += "print(cli.__file__); cli.main()"
    assert run_command(sys.executable, "-X", "utf8", "-c", code, "build", cwd=elsewhere).startswith(
        str(site)
    )
    assert (elsewhere / "output/house-prices.xlsx").read_bytes() == house_prices_path.read_bytes()
    assert list(site.glob("*/sheetfit")) or list(site.glob("*/sheetfit.exe"))


def test_the_tracked_workbook_is_current(house_prices_path):
    tracked = ROOT / "output/house-prices.xlsx"
    assert is_unedited(tracked)
    assert structure.find_violations(tracked) == []

    def read_formulas(path):
        content = b"".join(structure.read_parts(path).values())
        return re.findall(rb"<(?:f|c:f|formula|definedName)[ >][^<]*", content)

    assert read_formulas(tracked) == read_formulas(house_prices_path), "run: sheetfit build"
    # The last digits of a value may differ between machines.
    old, new = (
        [cell for rows in read_cached_sheets(path).values() for row in rows for cell in row]
        for path in (tracked, house_prices_path)
    )
    assert all(a == b or is_close(a, b) for a, b in zip(old, new, strict=True))


def test_the_manual_lists_every_option():
    manual = (ROOT / "docs/usage.md").read_text(encoding="utf-8")
    options = {name for recipe in RECIPES.values() for name in recipe.get_options()}
    assert [name for name in options if f"`{to_flag(name)}" not in manual] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs/usage.md"], ids=lambda page: page.name
)
def test_the_examples_in_the_manual_run(page, tmp_path):
    shutil.copytree(ROOT / "templates", tmp_path / "templates")
    blocks = re.findall(r"```(sh|python|toml)\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    python = [sys.executable, "-X", "utf8"]
    for language, code in blocks:
        if language == "toml":
            (tmp_path / "houses.toml").write_text(code)
        elif language == "python":
            run_command(*python, "-c", code, cwd=tmp_path)
        else:
            for arguments in re.findall(r"^(?:uv run )?sheetfit (.*)", code, re.M):
                run_command(
                    *python, "-m", "sheetfit", *shlex.split(arguments, comments=True), cwd=tmp_path
                )
    assert len(list(tmp_path.rglob("*.xlsx"))) >= 2


def test_the_gallery_shows_every_template():
    images = re.findall(
        r"\(gallery/(.+)\.png\)", (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
    )
    assert (
        sorted(images)
        == sorted(list_templates())
        == sorted(path.stem for path in ROOT.glob("docs/gallery/*"))
    )
