"""The command line."""

import gc
import re
import sys
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

import click

from sheetfit import api
from sheetfit.api import Workbook
from sheetfit.console_output import print_json, print_summary
from sheetfit.errors import SheetfitError, sanitize_text
from sheetfit.progress import show_progress
from sheetfit.recipe import (
    REFRESH_OPTIONS,
    LinearRecipe,
    LineRecipe,
    LogisticRecipe,
    NetworkRecipe,
    Recipe,
)
from sheetfit.recipe.file import read_recipe
from sheetfit.recipe.options import Option, to_flag
from sheetfit.template_registry import find_recipe, list_templates
from sheetfit.version import __version__

Command = Callable[..., None]
# Fewer rows than this are written in about half a second.
_MIN_PROGRESS_ROW_COUNT = 50_000

_force = click.option("--force", is_flag=True, help="Replace the file even if it has been edited.")


def _add_output_options(default: str) -> Callable[[Command], Command]:
    options = (
        click.option("-o", "--output", metavar="FILE", help=f"The workbook.  [default: {default}]"),
        _force,
        click.option(
            "--open", "launch", is_flag=True, help="Open the workbook when it is written."
        ),
        click.option("--json", "as_json", is_flag=True, help="Print the results as JSON."),
    )
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="sheetfit")
def sheetfit() -> None:
    """Turn a table into an Excel workbook in which the model is live formulas.

    \b
    Examples:
      sheetfit build
      sheetfit line sales.csv --y Sales --x TV -o ads.xlsx
      sheetfit linear sales.csv --y Sales
    """


@sheetfit.command()
@click.argument("recipes", nargs=-1, metavar="[RECIPE.toml | TEMPLATE ...]")
@click.option(
    "-o", "--output", "output_directory", default="output", metavar="DIR", help="[default: output]"
)
@_force
def build(recipes: tuple[str, ...], output_directory: str, force: bool) -> None:
    """Build recipes or templates. With no argument, every template."""
    paths = list(map(find_recipe, recipes)) or list(list_templates().values())
    jobs: dict[Path, Recipe] = {}
    for path in dict.fromkeys(paths):
        output = Path(output_directory, f"{path.stem}.xlsx")
        if output in jobs:
            raise SheetfitError(
                f"Two recipes would write {sanitize_text(str(output))}. Rename one."
            )
        jobs[output] = read_recipe(path)
    for index, (output, recipe) in enumerate(jobs.items()):
        if len(jobs) > 1:
            click.secho("\n" * (index > 0) + f"== {sanitize_text(output.stem)} ==", bold=True)
        _save_and_report(Workbook(recipe), output, force)


def _reject_repeated_option(
    _: click.Context, option: click.Parameter, values: tuple[object, ...]
) -> object:
    """Click would keep the last of several, and silently drop the rest."""
    if len(values) > 1:
        raise SheetfitError(f"Give {option.opts[0]} only once.")
    return values[0] if values else None


def _add_declared_options(
    options: Mapping[str, tuple[Option, object]],
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        sorted_options = sorted(options.items(), key=lambda item: item[0] not in ("x", "y"))
        for name, (option, default) in reversed(sorted_options):
            if option.kind is bool:
                command = click.option(to_flag(name), is_flag=True, help=option.help)(command)
                continue
            if option.is_list and isinstance(default, tuple):
                default = ",".join(map(str, default))
            command = click.option(
                to_flag(name),
                type=str if option.is_list else option.kind,
                default=default if option.repeats else [default] * (default is not None),
                show_default=default not in (None, ()),
                multiple=True,
                callback=None if option.repeats else _reject_repeated_option,
                metavar=option.metavar,
                help=option.help,
            )(command)
        return command

    return decorate


def _add_recipe_options(recipe: type[Recipe]) -> Callable[[Command], Command]:
    add_declared, add_output = (
        _add_declared_options(recipe.get_options()),
        _add_output_options("DATA-MODEL.xlsx"),
    )
    return lambda command: click.argument("data")(add_declared(add_output(command)))


@sheetfit.command(short_help="Fit a straight line, in five steps.")
@_add_recipe_options(LineRecipe)
def line(data: str, **options: Any) -> None:
    """Fit a straight line in five steps: normalize, predict, score, what if, check.

    DATA is a CSV, TSV, .xlsx, .xls or .ods file. Its layout, numbers and dates are worked out,
    and where they could be read in two ways a message names the option that settles it.

    \b
    Examples:
      sheetfit line houses.csv                  (a file with two numeric columns)
      sheetfit line houses.csv --y price --x size --id address --test 0.2 --open
      sheetfit line sales.xlsx --sheet 2024 --y revenue --x date -o trend.xlsx
    """
    _fit_model(LineRecipe, data, **options)


@sheetfit.command(short_help="Fit a multiple regression.")
@_add_recipe_options(LinearRecipe)
def linear(data: str, **options: Any) -> None:
    """Fit a multiple regression, with its statistics, diagnostics and predictions.

    DATA is a CSV, TSV, .xlsx, .xls or .ods file. With no --x the features are chosen for you, and
    each column that is left out is reported with the reason.

    \b
    Examples:
      sheetfit linear houses.csv --y price
      sheetfit linear houses.csv --y price --log price --drop agent --test 0.2 --open
      sheetfit linear ads.csv --y sales --x tv --x radio --interact tv:radio
      sheetfit linear growth.csv --y height --x age --degree 3
      sheetfit linear genes.csv --y response --tune --l1-ratio 1
    """
    _fit_model(LinearRecipe, data, **options)


@sheetfit.command(short_help="Fit a logistic regression, for two or more classes.")
@_add_recipe_options(LogisticRecipe)
def logistic(data: str, **options: Any) -> None:
    """Fit a logistic regression that refits in the sheet, with no Solver.

    DATA is a CSV, TSV, .xlsx, .xls or .ods file, and --y names its column of classes. With no --x
    the features are chosen for you. If they separate the classes, the fit gets a penalty of C = 1.

    \b
    Examples:
      sheetfit logistic titanic.csv --y Survived
      sheetfit logistic loans.csv --y outcome --positive default --test 0.25
      sheetfit logistic iris.csv --y species --c 10
    """
    _fit_model(LogisticRecipe, data, **options)


@sheetfit.command(short_help="Train a small dense network.")
@_add_recipe_options(NetworkRecipe)
def network(data: str, **options: Any) -> None:
    """Train a small dense network. Its weights are cells, and its forward pass is formulas.

    DATA is a CSV, TSV, .xlsx, .xls or .ods file. A column of dates orders the back-test, and the
    latest rows are held out. The errors are set beside those of a linear fit.

    \b
    Examples:
      sheetfit network concrete.xls --y strength
      sheetfit network demand.csv --y load --layers 32,32 --activation tanh --epochs 200
    """
    _fit_model(NetworkRecipe, data, **options)


@sheetfit.command(short_help="Build an edited workbook again.")
@click.argument("book", metavar="BOOK.xlsx")
@click.option("--data", metavar="DATA", help="A file to use in place of the Data sheet.")
@_add_declared_options({name: Recipe.get_options()[name] for name in REFRESH_OPTIONS})
@_add_output_options("BOOK-refreshed.xlsx")
def refresh(
    book: str, output: str | None, force: bool, as_json: bool, launch: bool, **options: Any
) -> None:
    """Build a workbook again from its recipe, its Data sheet and its input cells.

    That brings new spare rows and categories, and retrains or retunes. BOOK is never changed, and
    whatever cannot be carried over is listed.

    \b
    Examples:
      sheetfit refresh sales.xlsx
      sheetfit refresh sales.xlsx --data february.csv -o sales-february.xlsx
    """
    workbook = api.refresh(book, **options)
    stem = re.sub(r"-refreshed(-\d+)?$", "", Path(book).stem)
    names = (Path(book).with_name(f"{stem}-refreshed{f'-{n}' * (n > 1)}.xlsx") for n in count(1))
    _save_and_report(
        workbook,
        Path(output or next(name for name in names if not name.exists())),
        force,
        as_json,
        launch,
    )


def _fit_model(
    recipe: type[Recipe],
    data: str,
    output: str | None,
    force: bool,
    as_json: bool,
    launch: bool,
    **options: Any,
) -> None:
    path = Path(output or f"{Path(data).stem}-{recipe.model}.xlsx")
    _save_and_report(Workbook(recipe(data, **options)), path, force, as_json, launch)


def _save_and_report(
    book: Workbook, output: Path, force: bool, as_json: bool = False, launch: bool = False
) -> None:
    with show_progress(
        "Writing", 100, is_long=book["rows_used"] >= _MIN_PROGRESS_ROW_COUNT
    ) as report_progress:
        book.save(output, force=force, progress=lambda share: report_progress(round(100 * share)))
    (print_json if as_json else print_summary)(book, output)
    if launch:
        click.launch(str(output.resolve()))


def main() -> NoReturn:
    # A build allocates many objects and retains nearly all, so garbage collection is wasted time.
    gc.set_threshold(500_000)
    # A character that the terminal cannot encode must not abort the report.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        exit_code = sheetfit.main(prog_name="sheetfit", standalone_mode=False)
        gc.freeze()
        sys.exit(exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        message = error.format_message()
    except click.ClickException as error:
        message = f"Error: {sanitize_text(error.format_message())} See --help."
    except SheetfitError as error:
        message = f"Error: {error}"
    except click.Abort:
        sys.exit(130)
    click.echo(message, err=True)
    sys.exit(2)
