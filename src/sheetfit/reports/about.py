"""The About sheet: how to use the workbook, and how it was made."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from sheetfit.book import Book, Input, Panel
from sheetfit.book.styles import INPUT, LABEL, TEXT
from sheetfit.dataset import Dataset
from sheetfit.decisions import Decision
from sheetfit.formula import MAX, Cells, Values, concatenate_text
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.data_rows import DataRows
from sheetfit.recipe import Recipe
from sheetfit.version import FORMAT_VERSION, __version__

SHEET_NAME = "About"

_TOPIC = replace(LABEL, bold=True)


def _list_decision_notes(decisions: Sequence[Decision]) -> Iterator[tuple[str, str]]:
    """Adjacent decisions with the same undo instruction share its row."""
    for undo, group in groupby(decisions, key=lambda decision: decision.undo):
        yield from ((decision.topic, decision.reason) for decision in group)
        yield "Undo", undo


def add_about_sheet(
    book: Book, status_header: StatusHeader, rows: DataRows, dataset: Dataset, recipe: Recipe
) -> None:
    sheet = book.add_sheet(SHEET_NAME, [16, 78, 122, 990])
    panel = Panel(
        sheet, status_header.add_to_sheet(sheet, "About this workbook", [1, 2]), 1, [2, 1]
    )
    panel.add_spacer(10)

    panel.add_heading(
        "How to use it",
        'Results are formulas unless they say "computed at build". There are no macros.',
    )
    panel.add_row(
        ("Input cell", replace(INPUT, align="left")),
        ("Cells in this style are yours to change.", LABEL),
    )
    has_categories = any(variable.levels for variable in rows.variables)
    capacity_message = concatenate_text(
        "Add rows below the last one, as far as row ", MAX(rows.numbers), "."
    )
    for topic, hint in (
        (
            "Change the data",
            "On Data you may edit values, insert, delete and sort whole rows, and move columns. "
            "Keep the headers in row 1, and totals elsewhere.",
        ),
        ("Add rows", capacity_message),
        (
            "Set rows aside",
            "In the split column, test keeps a row out of the fit and scores it separately; skip "
            "leaves it out altogether.",
        ),
        (
            "Incomplete rows",
            f"A row with a missing value{', an unknown category' * has_categories} or text for a "
            "number is left out and counted, never read as zero.",
        ),
        (
            "Build it again",
            "For more rows, new categories or to undo damage, save and run: sheetfit refresh "
            "FILE. It keeps Data and the input cells.",
        ),
        (
            "Status",
            "It says OK, or why the results cannot be trusted and what to do. When no fit exists, "
            "results go blank.",
        ),
    ):
        panel.add_row((topic, _TOPIC), (hint, LABEL))
    panel.add_spacer()

    panel.add_heading(
        "How it was built",
        "A record of the build. It does not follow later edits, and its row numbers are those of "
        "the source.",
    )
    if restored_inputs := [str(c) for c in book.areas if isinstance(c, Input) and c.is_restored]:
        dataset = dataset.add_report_entries(("Inputs kept", "; ".join(restored_inputs)))
    book.decisions = dataset.decisions
    notes = [*dataset.notes, *_list_decision_notes(dataset.decisions)]
    topics, messages = (Values.from_scalars(texts) for texts in zip(*notes, strict=True))
    panel.add_row((Cells(topics, "read_topics"), _TOPIC), (Cells(messages, "read_notes"), LABEL))
    panel.add_row(("Made by", _TOPIC), (f"sheetfit {__version__}", LABEL))
    panel.add_row(("Format version", _TOPIC), (Cells(FORMAT_VERSION, "format_version"), LABEL))
    panel.add_row(
        ("Recipe", replace(TEXT, bold=True)),
        (
            Cells.from_column(
                replace(recipe, y=dataset.columns[-1].name).to_toml_lines(), "recipe"
            ),
            TEXT,
        ),
    )
