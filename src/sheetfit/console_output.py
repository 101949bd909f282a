"""Prints a workbook's results as text or JSON."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from sheetfit.api import Workbook
from sheetfit.errors import sanitize_text

_MAX_NOTE_LENGTH = 300
_RESULTS = (
    "status equation rows_used rows_ignored terms coefficients standard_errors p_values "
    "r_squared train_mse train_mae test_mse test_mae classes positive_class penalty_c "
    "train_accuracy train_log_loss train_auc train_confusion "
    "test_accuracy test_log_loss test_auc test_confusion"
).split()


def _list_warnings(book: Workbook) -> list[str]:
    return [warning for warning in book["warnings"] if warning]


def _format_number(number: float) -> str:
    return f"{number:,.0f}" if 1e5 <= number < 1e15 else f"{number:,.6g}"


def _format_scores(book: Workbook, measure: str) -> str:
    scores = [(split, book[f"{split}_{measure}"]) for split in ("train", "test")]
    return ", ".join(
        f"{_format_number(score)} ({split})" for split, score in scores if score is not None
    )


def print_summary(book: Workbook, output: Path) -> None:
    for topic, note in book.report:
        truncation_notice = " (the rest is on the About sheet)" * (len(note) > _MAX_NOTE_LENGTH)
        click.echo(
            click.style(f"{topic}: ", dim=True)
            + sanitize_text(note, _MAX_NOTE_LENGTH)
            + truncation_notice
        )
    click.secho(f"\n{book['equation']}", bold=True, fg="cyan")
    row_count_text = f"{book['rows_used']:,.0f} rows"
    if "classes" in book.names:
        click.echo(
            f"On {row_count_text}: accuracy {_format_scores(book, 'accuracy')}; AUC "
            f"{_format_scores(book, 'auc')}"
        )
        click.echo(
            f"Always calling the commonest class: accuracy {_format_scores(book, 'baseline')}"
        )
    else:
        click.echo(
            f"R² {book['r_squared']:.4f} on {row_count_text}; mean absolute error "
            f"{_format_scores(book, 'mae')}"
        )
    for warning in _list_warnings(book):
        click.secho(f"Warning: {sanitize_text(warning)}", fg="yellow")
    for discarded_change in book.not_carried:
        click.secho(f"Not carried over: {sanitize_text(discarded_change)}", fg="yellow")
    click.secho(f"Wrote {sanitize_text(str(output))}", fg="green")


def print_json(book: Workbook, output: Path) -> None:
    results = {name: book[name] for name in _RESULTS if name in book.names}
    results |= {name: int(results[name]) for name in ("rows_used", "rows_ignored")}
    report_entries = [{"topic": topic, "note": note} for topic, note in book.report]
    report = {
        "output": str(output),
        **results,
        "warnings": _list_warnings(book),
        "read": report_entries,
    }
    report["decisions"] = list(map(asdict, book.decisions))
    report["not_carried"] = book.not_carried
    click.echo(json.dumps(report, indent=2))
