"""The loss grid as a rotatable wireframe chart."""

from sheetfit.book.charts import LineStyle, Markers, Scatter, Series
from sheetfit.book.styles import ACCENT, RED, WHITE
from sheetfit.formula import FIXED, INDEX, MAX, MIN, ROUND, Cells, Expr, concatenate_text
from sheetfit.reports.projection import Projection, build_mesh

from .grid import LossGrid


def build_wireframe_chart(grid: LossGrid, view: Projection) -> Scatter:
    guard, last_index = view.guard, grid.size - 1
    max_mse = guard.add_intermediate("Highest MSE", MAX(grid.mse), "highest_mse")
    row_fraction, column_fraction = build_mesh(last_index // 2 + 1)
    positions = (
        ROUND(fraction * last_index, 0) + 1 for fraction in (row_fraction, column_fraction)
    )
    mesh_points = view.add_points(
        "Wireframe",
        row_fraction,
        column_fraction,
        guard.mask_chart_value(INDEX(grid.mse, *positions) / max_mse),
    )
    best_coordinates = (
        (grid.best_row - 1) / last_index,
        (grid.best_column - 1) / last_index,
        grid.best_mse / max_mse,
    )
    best_point = view.add_points("Its best cell", *map(guard.mask_chart_value, best_coordinates))

    def describe_extent(name: str, axis: Cells) -> Expr:
        low, high = (FIXED(aggregate(axis), grid.decimals) for aggregate in (MIN, MAX))
        return concatenate_text(f"{name} ", low, " to ", high)

    return view.build_chart(
        "Wireframe of MSE over intercept and slope, with the best cell marked.",
        [
            Series("MSE", *mesh_points, LineStyle(ACCENT, 0.75), in_legend=False),
            Series("Best cell", *best_point, Markers("diamond", 10, RED, WHITE)),
        ],
        [
            describe_extent("Intercept", grid.intercepts),
            describe_extent("Slope", grid.slopes),
            concatenate_text("MSE ", FIXED(max_mse, 2)),
        ],
    )
