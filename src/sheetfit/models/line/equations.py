"""The equation and interpretation of the fitted line, as text."""

from sheetfit.core.value_formatting import format_date, format_number
from sheetfit.formula import ABS, FIXED, IF, INT, Expr, concatenate_text

from .regression import SimpleRegression


class Equations:
    def __init__(self, line: SimpleRegression) -> None:
        fit, guard = line.fit, line.fit.guard
        y = fit.y.variable.label
        guard.intermediates.add_section("The best line, in words")
        intercept_value: Expr = line.intercept
        x: Expr = fit.x.variable.label
        increment_text = concatenate_text("each extra unit of ", x)
        if line.period is not None:
            # The intercept is the value at serial date 0, in 1899, so use the first date instead.
            intercept_value = line.predict(INT(fit.x.minimum))
            x = concatenate_text(
                line.period, "s since ", format_date(guard, "First date", fit.x.minimum)
            )
            increment_text = concatenate_text("each ", line.period, " that passes")
        elif fit.x.variable.column.is_coded:
            coding = fit.x.variable.column.description
            increment_text = concatenate_text(
                "1 than for 0, where ", guard.intermediates.add("Coding of x", coding)
            )

        # A coefficient that is only rounding error would otherwise display as 4.44089E-16.
        intercept = format_number(
            guard,
            "Intercept",
            IF(ABS(intercept_value) < fit.noise * fit.y.range, 0, intercept_value),
        )
        slope = IF(ABS(fit.slope) < fit.noise, 0, ABS(line.scale_to_period(line.slope)))
        slope_text = format_number(guard, "Size of the slope", slope)
        is_decreasing = fit.slope <= -fit.noise
        sign = IF(guard.add_intermediate("The line falls", is_decreasing), " − ", " + ")

        self.original = guard.mask_value(
            concatenate_text(y, " = ", intercept, sign, slope_text, " × ", x), "equation"
        )
        normalized_equation = concatenate_text(
            "y = ", FIXED(fit.intercept, 4), sign, FIXED(ABS(fit.slope), 4), " × x"
        )
        self.normalized = guard.mask_value(normalized_equation, "normalized_equation")
        direction = IF(is_decreasing, " lower for ", " higher for ")
        self.interpretation = guard.mask_value(
            concatenate_text("On average, ", y, " is ", slope_text, direction, increment_text, ".")
        )
