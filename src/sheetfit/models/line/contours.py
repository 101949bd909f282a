"""The contour map of the MSE. The contours are exact ellipses."""

from collections.abc import Sequence

import numpy as np

from sheetfit.book.charts import Axis, LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import ACCENT, AMBER, MUTED, RED, WHITE
from sheetfit.core.guard import Guard
from sheetfit.formula import (
    COS,
    FIXED,
    MAX,
    MIN,
    RADIANS,
    ROUND,
    SIN,
    SQRT,
    Cells,
    Expr,
    VStack,
    concatenate_text,
)
from sheetfit.layout.table_sheet import ChartData

from .fit import TrialLine
from .grid import LossGrid
from .loss import LossSurface

_CONTOUR_COLORS = (ACCENT, "#4A7FB5", "#749FCB", "#9BBBDC", "#BDD2E9")
_DEGREES_PER_POINT = 6
_STEPS_PER_CONTOUR = 4


def build_contour_series(
    surface: LossSurface, guard: Guard, radii: Sequence[Expr], chart_data: ChartData
) -> list[Series]:
    """The MSE on each contour is the minimum MSE plus the square of its radius."""
    fit, best_slope = surface.fit, surface.vertex_slope
    angles = Cells.from_numbers(np.arange(0, 361, _DEGREES_PER_POINT))
    columns, series = {"Angle": angles}, []
    for contour_number, (radius_formula, color) in enumerate(
        zip(radii, _CONTOUR_COLORS, strict=False), 1
    ):
        radius = guard.add_intermediate(f"Radius of ring {contour_number}", radius_formula)
        # Rounding twice keeps floating-point error from deciding a tie.
        mse = FIXED(ROUND(surface.compute_profile_mse(best_slope) + radius**2, 10), 4)
        name = guard.add_intermediate("… and its MSE", concatenate_text("MSE ", mse))
        slopes = guard.mask_chart_value(
            best_slope + radius * SIN(RADIANS(angles)) / SQRT(fit.variance_x)
        )
        intercepts = guard.mask_chart_value(
            surface.compute_optimal_intercept(slopes) + radius * COS(RADIANS(angles))
        )
        columns |= {f"Slope {contour_number}": slopes, f"Intercept {contour_number}": intercepts}
        series.append(Series(name, slopes, intercepts, LineStyle(color, 1.5)))
    chart_data.add_table("Contours", columns)
    return series


def build_contour_chart(
    surface: LossSurface, trial_line: TrialLine, grid: LossGrid, chart_data: ChartData
) -> Scatter:
    fit, guard = surface.fit, grid.guard
    guard.intermediates.add_section("Contour map")
    radii = [
        contour_number * _STEPS_PER_CONTOUR * grid.step
        for contour_number in range(1, len(_CONTOUR_COLORS) + 1)
    ]
    contours = build_contour_series(surface, guard, radii, chart_data)

    window: list[Cells] = [
        VStack([guard.mask_chart_value(aggregate(axis)) for aggregate in aggregates])
        for axis, aggregates in (
            (grid.slopes, (MIN, MAX, MAX, MIN, MIN)),
            (grid.intercepts, (MIN, MIN, MAX, MAX, MIN)),
        )
    ]
    best_point = [fit.guard.mask_chart_value(value) for value in (fit.slope, fit.intercept)]
    trial_point = [
        trial_line.guard.mask_chart_value(value)
        for value in (trial_line.slope, trial_line.intercept)
    ]
    overlays = {"The grid's window": window, "Best fit": best_point, "Your guess": trial_point}
    for title, (slope, intercept) in overlays.items():
        chart_data.add_table(title, {"Slope": slope, "Intercept": intercept})

    return Scatter(
        "Contour map of MSE over slope and intercept, with the best fit and your guess marked.",
        (
            Series("Best fit", best_point[0], best_point[1], Markers("diamond", 10, RED, WHITE)),
            Series(
                "Your guess", trial_point[0], trial_point[1], Markers("square", 9, AMBER, WHITE)
            ),
            Series("The grid", window[0], window[1], LineStyle(MUTED, 0.75, "dash")),
            *contours,
        ),
        (Axis("Slope"), Axis("Intercept")),
        legend="right",
    )
