"""The input cells that include or exclude each feature."""

from functools import reduce
from operator import mul

from sheetfit.book import Inputs, NumericConstraint
from sheetfit.core.guard import Guard
from sheetfit.core.intermediates import build_input_rule
from sheetfit.formula import Cells, VStack

from .design_matrix import DesignMatrix


class FeatureMask:
    """One cell per feature. A term is included if all its features are."""

    def __init__(self, features: DesignMatrix, inputs: Inputs) -> None:
        count = len(features.variables)
        self.cells = cells = inputs.add_column(
            "feature_switches",
            "Each feature's switch on Summary",
            [1] * count,
            NumericConstraint(0, 1, is_integer=True),
        )
        self.guard, self.problem = Guard.apply_rules(
            features.rows.intermediates,
            [build_input_rule(cells)],
            features.problem,
            "system",
            "There is a system to solve",
        )
        on: list[Cells] = [Cells(int(features.has_intercept))]
        on += [
            self.guard.mask_value(reduce(mul, (cells[f.feature, 0] for f in term)))
            for term in features.terms[1:]
        ]
        self.on = VStack(on, "term_is_on")
