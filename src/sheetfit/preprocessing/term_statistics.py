"""Statistics of each term but the intercept, in original units, on the training rows."""

from sheetfit.core.guard import Guard
from sheetfit.dataset import Term
from sheetfit.formula import (
    ABS,
    AVERAGE,
    IF,
    MAX,
    MIN,
    SQRT,
    STDEVP,
    SUMPRODUCT,
    Cells,
    Expr,
    Values,
    VStack,
    map_columns,
)

from .data_rows import TRAIN
from .design_matrix import DesignMatrix, is_main_effect


class TermStatistics:
    """In the units of --scale, a term is (value − center) / unit."""

    def __init__(self, features: DesignMatrix, scale: str) -> None:
        self._features, terms, result = features, features.terms[1:], features.guard.mask_value
        means, sds = zip(*map(self._compute_moments, terms), strict=True)
        self.means, self.sds = VStack(means, "term_means"), VStack(sds, "term_sds")
        self.varies = self.sds > 1e-12 * ABS(self.means)
        self.columns: dict[str, Cells] = {"Mean": self.means, "SD": self.sds}
        center: Expr = self.means
        unit: Expr = self.sds
        if scale == "minmax":
            lowest, highest = map(VStack, zip(*map(self._compute_extremes, terms), strict=True))
            self.columns |= {"Lowest": lowest, "Highest": highest}
            center, unit = lowest, highest - lowest
        zeros, ones = (Values.from_scalars([item] * len(terms)) for item in (0, 1))
        self.centers, self.units = Cells(zeros, "term_centres"), Cells(ones, "term_units")
        if scale != "none":
            self.units = self.guard_unit(unit, "term_units")
            # Without an intercept a shift would change the model.
            if features.has_intercept:
                self.centers = result(center, "term_centres")
        self.columns |= {"Centre": self.centers, "Unit": self.units}

    def guard_unit(self, unit: Expr, name: str | None = None) -> Cells:
        """A constant term keeps its own units."""
        return self._features.guard.mask_value(IF(self.varies, unit, 1), name)

    def _compute_moments(self, term: Term) -> tuple[Cells, Cells]:
        features, result = self._features, self._features.guard.mask_value
        if is_main_effect(term) and (level := term[0].level) is not None:
            count = features.level_counts[term[0].feature][level, 0]
            share = result(count / features.rows.train_row_count)
            return share, result(SQRT(share * (1 - share)))
        if is_main_effect(term):
            scale = features.scales[term[0].feature]
            return result(scale.mean), result(scale.sd)
        training = features.rows.mask_split(TRAIN, features.build_unscaled_term(term))
        return result(AVERAGE(training)), result(STDEVP(training))

    def _compute_extremes(self, term: Term) -> list[Cells]:
        training = self._features.rows.mask_split(TRAIN, self._features.build_unscaled_term(term))
        return [self._features.guard.mask_value(end(training)) for end in (MIN, MAX)]


def rescale_coefficients(
    guard: Guard, coefficients: Cells, centers: Expr, units: Expr, name: str | None = None
) -> VStack:
    """Columns of coefficients, the intercept first, for terms that are (value − center) / unit."""
    slopes = coefficients[1:, :]
    intercepts = coefficients[0, :] + SUMPRODUCT(map_columns(slopes), centers)
    return VStack([guard.mask_value(intercepts), guard.mask_value(slopes * units)], name)
