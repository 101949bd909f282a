"""The Tuning sheet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sheetfit.book import Book, Panel
from sheetfit.book.charts import LineStyle, Markers, Scatter, Series
from sheetfit.book.conditional_formats import FormulaRule
from sheetfit.book.number_formats import SHORT_SCIENTIFIC, choose_format
from sheetfit.book.styles import (
    ACCENT,
    ACCENT_TINT,
    DESCRIPTION_STYLE,
    LABEL,
    NUMBER,
    NUMBER_HEADER,
    RED,
    WHITE,
    DifferentialStyle,
    Style,
)
from sheetfit.core.value_formatting import shorten_legend_name
from sheetfit.errors import sanitize_text
from sheetfit.formula import Cells
from sheetfit.layout.status_header import StatusHeader
from sheetfit.preprocessing.data_rows import TEST, TRAIN
from sheetfit.training.grid_search import GridSearchResult

from .axes import build_log_axis, build_number_axis
from .points import get_line_style

SHEET_NAME = "Tuning"
_WIDTH, _COLUMNS, _PATHS_DRAWN = 100, 12, 7


def add_tuning_sheet(
    tuning: GridSearchResult, book: Book, status_header: StatusHeader, path_names: Sequence[str]
) -> Panel:
    """`path_names` name the slopes, term after term. Returns the free space below it all."""
    search, order = tuning.search, np.argsort(tuning.search.candidates)
    width = max(_COLUMNS, len(tuning.folds) + 2, _PATHS_DRAWN + 1)
    sheet = book.add_sheet(SHEET_NAME, [16, *[_WIDTH] * width])
    sheet.pages, sheet.landscape = 0, False
    top = status_header.add_to_sheet(
        sheet, "Choosing the penalty (computed at build)", [1, _COLUMNS - 1]
    )
    candidates = Cells.from_numbers(np.array(search.candidates)[order], "cv_candidates")
    means = Cells.from_numbers(tuning.scores.mean(axis=1)[order], "cv_scores")
    slopes = np.array([weights[1:].ravel() for weights in tuning.path])[order]
    drawn = sorted(np.argsort(-np.abs(slopes).max(axis=0), kind="stable")[:_PATHS_DRAWN].tolist())
    paths = [
        (Cells(shorten_legend_name(path_names[index])), Cells.from_numbers(slopes[:, index]))
        for index in drawn
    ]
    chosen = _compare(tuning, Panel(sheet, top, 1, [2, 1, 1]))

    x_axis = build_log_axis(f"Penalty {search.penalty}", candidates)
    penalty = NUMBER.replace_number_format(
        "General" if x_axis.number == "General" else SHORT_SCIENTIFIC
    )
    dots = LineStyle(ACCENT, 2, dots=Markers("circle", 5, ACCENT, WHITE))
    curve = Scatter(
        "The cross-validated score against the penalty.",
        (
            Series("Score", candidates, means, dots, False),
            Series("Chosen", *chosen, Markers("diamond", 11, RED, WHITE), in_front=True),
        ),
        (x_axis, build_number_axis(tuning.measure.replace("mean", "Mean"), means)),
    )
    lines = tuple(
        Series(name, candidates, path, get_line_style(index))
        for index, (name, path) in enumerate(paths)
    )
    subset = f"The {len(drawn)} largest" if len(drawn) < slopes.shape[1] else "All"
    for column, title, message, chart in (
        (5, "The validation curve", "Each fold is scored by a fit to the others.", curve),
        (
            9,
            "The coefficient paths",
            f"{subset}, fitted to all the training rows.",
            Scatter(
                "The scaled coefficients against the penalty.",
                lines,
                (x_axis, build_number_axis("Scaled coefficient", Cells.from_numbers(slopes))),
            ),
        ),
    ):
        panel = Panel(sheet, top, column, [4], indent=1)
        panel.add_heading(title, message)
        panel.add_chart(chart, last_row=panel.row + 15)

    below = Panel(sheet, panel.row, 1, [1] * width)
    value = _choose_metric_style(tuning.measure, means)
    below.add_heading(
        "Each candidate and fold",
        "Only training rows take part, and each fit scales the terms by its own rows. The chosen "
        "row is shaded.",
        table_span=2 + len(tuning.folds),
    )
    below.add_row(
        *(
            (header, NUMBER_HEADER)
            for header in (
                search.penalty,
                tuning.measure.replace("mean", "Mean"),
                *(f"Fold {sanitize_text(name, 12)}" for name in tuning.folds),
            )
        )
    )
    first, *_ = below.add_row(
        (candidates, penalty),
        (means, replace(value, bold=True)),
        *((Cells.from_numbers(item[order]), value) for item in tuning.scores.T),
    )
    is_best = candidates == chosen[0]
    sheet.rules.append(
        FormulaRule(
            replace(first, width=2 + len(tuning.folds)),
            lambda _: is_best,
            DifferentialStyle(fill=ACCENT_TINT, bold=True),
        )
    )
    below.add_spacer()
    below.add_heading("The paths in figures", "Scaled coefficients.", table_span=1 + len(paths))
    if any(shorten_legend_name(path_names[index]) != path_names[index] for index in drawn):
        below.add_row(
            *(
                (name, replace(DESCRIPTION_STYLE, align="right"))
                for name in (" ", *(path_names[index] for index in drawn))
            )
        )
    below.add_row((search.penalty, NUMBER_HEADER), *((name, NUMBER_HEADER) for name, _ in paths))
    below.add_row(
        (Cells(candidates.values), penalty),
        *((path, NUMBER.replace_number_format(choose_format(path.values))) for _, path in paths),
    )
    below.add_spacer()
    return below


def _compare(tuning: GridSearchResult, panel: Panel) -> tuple[Cells, Cells]:
    """Returns the cells of the chosen penalty and of its score."""
    search, terms = tuning.search, tuning.terms
    panel.add_heading("The choice", "Nothing here follows edits, switches or inputs.")
    best = Cells(tuning.best, "cv_best")
    score = Cells(float(tuning.scores.mean(axis=1)[tuning.best_at]), "cv_best_score")
    panel.add_row(
        (f"Best {search.penalty}", LABEL.add_emphasis()),
        (
            best,
            NUMBER.add_emphasis().replace_number_format(
                "General" if 1e-6 < tuning.best < 1e6 else SHORT_SCIENTIFIC
            ),
        ),
    )
    panel.add_row(f"Its {tuning.measure}", (score, _choose_metric_style(tuning.measure, score)))
    panel.add_spacer()
    panel.add_header_row("Before and after", search.base[0], "Tuned")
    fits = {
        "base": search.fit(*terms.train, [search.base[1]])[0],
        "tuned": tuning.path[tuning.best_at],
    }
    for split, title, rows in ((TRAIN, "Training", terms.train), (TEST, "Test", terms.test)):
        for name, measure in search.measures.items() if len(rows[1]) else ():
            cells = [
                Cells(measure(w, *rows), f"{key}_{split}_{name.lower().replace(' ', '_')}")
                for key, w in fits.items()
            ]
            panel.add_row(
                f"{title} {name}",
                *((cell, _choose_metric_style(name, cell)) for cell in cells),
            )
    return best, score


def _choose_metric_style(measure: str, cells: Cells) -> Style:
    return NUMBER.replace_number_format(
        "0.0%" if measure.endswith("accuracy") else choose_format(cells.values)
    )
