"""The ROC curve and the exact area under it.

AUC is the fraction of (positive, negative) pairs in which the positive scores higher.
Ranking each row against all others takes quadratic time, and so does a sort with SMALL.
So positives are sorted in short runs, and FREQUENCY bins the negatives against each run.
"""

import math
from collections.abc import Sequence

import numpy as np

from sheetfit.book.styles import COLUMN
from sheetfit.formula import (
    ABS,
    COUNT,
    FREQUENCY,
    IF,
    INDEX,
    INT,
    LARGE,
    ROUND,
    SMALL,
    SUM,
    SUMPRODUCT,
    ArrayFormula,
    Cells,
    Expr,
    IndexSequence,
    VStack,
    count_above,
)
from sheetfit.layout.table_sheet import ChartData, TableSheet
from sheetfit.preprocessing.data_rows import TEST, TRAIN

from .fit import LogisticFit
from .scores import Scores

SHEET_NAME = "Ranks"
# A row's key is an integer below this offset, increasing with its score. Test rows add the offset.
_TEST_OFFSET = 2e11
_THRESHOLD_COUNT = 40


class RocCurve:
    """The one-vs-rest curve of the class at `index`."""

    def __init__(self, fit: LogisticFit, scores: Scores, index: int, sheet: TableSheet) -> None:
        self._guard, self._name = guard, name = fit.guard, fit.setup.names[index]
        score, is_positive = scores.get_ranking_score(index), fit.setup.y.values == index + 1
        key = (1 - fit.features.train_mask) * _TEST_OFFSET + INT(
            0.4 * _TEST_OFFSET * (1.1 + score / (1 + ABS(score)))
        )
        positives, negatives = (
            scores.mask_unscored(IF(is_positive, *pair)) for pair in ((key, ""), ("", key))
        )
        self._keys = positives, negatives
        sheet.add_table(
            name,
            {"Key of a member": positives, "Key of a rival": negatives},
            COLUMN.replace_number_format("0"),
        )
        self._counts = {
            split: [
                guard.add_intermediate(f"{kind}: {split}", _count_keys(keys, split))
                for kind, keys in (("Members", positives), ("Rivals", negatives))
            ]
            for split in (TRAIN, TEST)
        }
        self._concordant = self._count_pairs(positives, negatives, sheet)

    def compute_area(self, split: str) -> Expr:
        positives, negatives = self._counts[split]
        concordant = SUM(self._concordant[split])
        if split == TEST:
            concordant -= SUM(self._concordant[TRAIN]) + positives * self._counts[TRAIN][1]
        return IF(self._has_pairs(split), concordant / positives / negatives, "")

    def build_curve(self, split: str, chart_data: ChartData) -> tuple[Cells, Cells]:
        """Two points per sampled positive: thresholds just above and just below its score."""
        positives, has_pairs = self._keys[0], self._has_pairs(split)
        offsets: Sequence[Expr | int] = self._counts[TEST] if split == TRAIN else [0, 0]
        quantiles = Cells.from_numbers(np.linspace(0, 1, _THRESHOLD_COUNT).round(4))
        rank = offsets[0] + 1 + ROUND(quantiles * (self._counts[split][0] - 1), 0)
        keys = Cells(IF(has_pairs, LARGE(positives, rank), ""))
        point = IndexSequence(2 * _THRESHOLD_COUNT)
        thresholds = Cells(
            IF(has_pairs, INDEX(keys, INT((point + 1) / 2)) - 1 + point - 2 * INT(point / 2), "")
        )
        tpr, fpr = (
            VStack(
                [
                    0,
                    Cells(IF(has_pairs, (count_above(cells, thresholds) - offset) / count, 0)),
                    1 * has_pairs,
                ]
            )
            for cells, offset, count in zip(self._keys, offsets, self._counts[split], strict=True)
        )
        chart_data.add_table(f"{self._name}: {split}", {"Share": quantiles, "Key": keys})
        chart_data.add_table("Its ROC", {"Cut": thresholds, "False": fpr, "True": tpr})
        return fpr, tpr

    def _has_pairs(self, split: str) -> Expr:
        return IF(self._guard.is_valid, self._counts[split][0] * self._counts[split][1] > 0, False)

    def _count_pairs(
        self, positives: Cells, negatives: Cells, sheet: TableSheet
    ) -> dict[str, VStack]:
        """Concordant pairs per run; a tie counts 0.5. The TEST counts include training rows."""
        guard, row_count = self._guard, positives.values.shape[0]
        run_length = -(-row_count // max(1, round(math.sqrt(row_count / 40))))
        positions = Cells.from_column(range(1, run_length + 2))
        runs = [
            positives[start : start + run_length, 0] for start in range(0, row_count, run_length)
        ]
        sizes = {
            TRAIN: VStack([guard.mask_value(_count_keys(run, TRAIN)) for run in runs]),
            TEST: VStack([guard.mask_value(COUNT(run)) for run in runs]),
        }
        position = positions[:run_length, 0]
        # The fraction makes the bin edges distinct.
        sorted_runs = [
            guard.mask_value(
                IF(position <= size, SMALL(run, position), 2 * _TEST_OFFSET)
                + position / (run_length + 1)
            )
            for run, size in zip(runs, sizes[TEST].parts, strict=True)
        ]
        concordant = {
            split: VStack(
                [
                    ArrayFormula(
                        SUMPRODUCT(
                            FREQUENCY(negatives, bins) + FREQUENCY(negatives, bins - 1),
                            (positions <= size) * (size + 1 - positions),
                        )
                        / 2,
                        is_needed,
                        0,
                        (1, 1),
                    )
                    for bins, size in zip(sorted_runs, sizes[split].parts, strict=True)
                ]
            )
            for split, is_needed in (
                (TRAIN, self._has_pairs(TRAIN)),
                (TEST, self._has_pairs(TEST)),
            )
        }
        sheet.add_table(
            "Sorted in runs",
            {"Place": positions, "Key": VStack(sorted_runs)},
            COLUMN.replace_number_format("0"),
        )
        sheet.add_table("Members in each run", {"Training": sizes[TRAIN], "All": sizes[TEST]})
        sheet.add_table(
            "Rivals that they beat", {"Training": concordant[TRAIN], "All": concordant[TEST]}
        )
        return concordant


def _count_keys(keys: Cells, split: str) -> Expr:
    test_count = count_above(keys, _TEST_OFFSET)
    return test_count if split == TEST else COUNT(keys) - test_count
