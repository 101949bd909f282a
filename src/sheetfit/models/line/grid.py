"""Step 4: the MSE of every pair of intercept and slope in a window."""

from sheetfit.book import Inputs, NumericConstraint
from sheetfit.formula import (
    AND,
    FIXED,
    IF,
    INDEX,
    INT,
    LOG10,
    MATCH,
    MIN,
    OR,
    ROUND,
    Cells,
    Expr,
    IndexSequence,
    compute_maximum,
    compute_minimum,
    concatenate_text,
    map_columns,
    select_column,
)

from .loss import LossSurface, compute_mse_from_profile


class LossGrid:
    def __init__(
        self, surface: LossSurface, inputs: Inputs, key: str, title: str, size: int, step: float
    ) -> None:
        """`key` prefixes the grid's defined names; `size` is the cell count per axis."""
        fit = surface.fit
        self.title, self.size = title, size
        fit.guard.intermediates.add_section(title)
        self.step = inputs.add(
            f"{key}_step", f"The step of the {title.lower()}", step, NumericConstraint(1e-6, 100)
        )
        self.guard = guard = fit.guard.add_condition(
            "The grid can be drawn", self.step.is_valid(), f"{key}_exists"
        )

        # Rounding keeps floating-point error from moving an optimum across the window's boundary.
        optimum = {
            "intercept": surface.compute_optimal_intercept(surface.vertex_slope),
            "slope": surface.vertex_slope,
        }
        step_counts = {
            parameter: guard.add_intermediate(
                f"Best {parameter}, in steps from 0", ROUND(value / self.step, 6)
            )
            for parameter, value in optimum.items()
        }
        is_in_window = AND(
            compute_minimum(*step_counts.values()) >= 0,
            compute_maximum(*step_counts.values()) <= size - 1,
        )
        starts_at_zero = guard.add_intermediate(
            "The best fit lies in the window from 0", is_in_window
        )

        def build_axis(name: str, is_horizontal: bool) -> Cells:
            start = IF(starts_at_zero, 0, ROUND(step_counts[name], 0) - size // 2)
            offset = guard.add_intermediate(
                f"Steps before the first {name}", start - 1, f"{key}_{name}_offset"
            )
            return guard.mask_value(
                (IndexSequence(size, is_horizontal) + offset) * self.step, f"{key}_{name}s"
            )

        self.intercepts, self.slopes = (
            build_axis("intercept", is_horizontal=False),
            build_axis("slope", is_horizontal=True),
        )
        self.optimal_intercepts = guard.mask_value(surface.compute_optimal_intercept(self.slopes))
        self.profile_mse = guard.mask_value(surface.compute_profile_mse(self.slopes))
        self.mse = guard.mask_value(
            compute_mse_from_profile(self.intercepts, self.optimal_intercepts, self.profile_mse),
            f"{key}_mse",
        )

        self.minima = guard.mask_value(MIN(map_columns(self.mse)))
        self.best_mse = best_mse = guard.mask_value(MIN(self.minima), f"{key}_best_mse")
        # Round-valued data produces exact ties. The tolerance selects the first tied cell.
        tie_threshold = guard.add_intermediate(
            "MSE that ties with the best", best_mse * (1 + 1e-12), f"{key}_tie"
        )
        self.best_column = column = guard.add_intermediate(
            "Column of the best cell",
            MATCH(1, 1 * (self.minima <= tie_threshold)),
            f"{key}_best_column",
        )
        self.best_row = row = guard.add_intermediate(
            "Row of the best cell",
            MATCH(1, 1 * (select_column(self.mse, column) <= tie_threshold)),
            f"{key}_best_row",
        )
        self.best_intercept = guard.mask_value(INDEX(self.intercepts, row), f"{key}_best_intercept")
        self.best_slope = guard.mask_value(INDEX(self.slopes, column), f"{key}_best_slope")
        self.description = guard.mask_value(self._describe_minimum(), f"{key}_verdict")

    def _describe_minimum(self) -> Expr:
        best_positions = (self.best_row, self.best_column)
        is_on_edge = OR(
            compute_minimum(*best_positions) == 1, compute_maximum(*best_positions) == self.size
        )
        edge_message = ". It lies on the edge of the grid, so a better pair may lie just outside."
        suffix = self.guard.add_intermediate(
            "End of the sentence", IF(is_on_edge, edge_message, ".")
        )
        min_decimals = compute_maximum(2, -INT(ROUND(LOG10(self.step), 9)))
        self.decimals = decimals = self.guard.add_intermediate(
            "Decimals of the step",
            IF(ROUND(self.step, min_decimals) == self.step, min_decimals, min_decimals + 2),
        )
        return concatenate_text(
            "The best cell is intercept ", FIXED(self.best_intercept, decimals),
            " and slope ", FIXED(self.best_slope, decimals),
            ", with MSE ", FIXED(ROUND(self.best_mse, 12), 4), suffix,
        )  # fmt: skip
