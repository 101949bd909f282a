"""The manual fit (--sliders) and the true coefficients for `linear`."""

from sheetfit.book import Inputs
from sheetfit.errors import SheetfitError
from sheetfit.layout.table_sheet import ChartData
from sheetfit.recipe import LinearRecipe
from sheetfit.reports.manual_fit import ManualFit
from sheetfit.reports.sliders import Sliders
from sheetfit.reports.true_coefficients import TrueCoefficients

from .charts import LinearCharts
from .estimate import LinearFit


def build_true_coefficients(
    fit: LinearFit, recipe: LinearRecipe, inputs: Inputs
) -> TrueCoefficients | None:
    if not isinstance(recipe.truth, tuple):
        return None
    terms = list(zip(fit.features.names, fit.features.terms, strict=True))[
        fit.features.reported_terms
    ]
    if recipe.saved_state and len(recipe.truth) != len(terms):
        return None  # A new category has no true coefficient.
    return TrueCoefficients(recipe.truth, dict(terms), fit.rows, fit.guard, inputs)


def build_manual_fit(
    fit: LinearFit,
    charts: LinearCharts,
    truth: TrueCoefficients | None,
    chart_data: ChartData,
    inputs: Inputs,
) -> ManualFit:
    features, variables = fit.features, fit.rows.variables
    is_line_or_plane = len(features.scales) == len(features.terms) - 1 <= 2
    if not is_line_or_plane or any(variable.column.is_logged for variable in variables):
        raise SheetfitError(
            "--sliders moves a line or a plane. Give it one or two numeric features with --x, and "
            "no --log, --degree or --interact."
        )
    extents = [scale.extent for scale in (*features.scales.values(), fit.y)]
    coefficients = fit.coefficients.values.numbers[features.reported_terms, 0].tolist()
    sliders = Sliders(fit.rows, fit.guard, extents, coefficients, inputs)
    box = charts.plane.box if charts.plane else None
    return ManualFit(sliders, fit.rows, charts.sample, truth, chart_data, inputs, box)
