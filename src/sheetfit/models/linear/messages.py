"""The equation text and the interpretation of each coefficient."""

from sheetfit.book import Book
from sheetfit.layout.table_sheet import Columns
from sheetfit.preprocessing.term_statistics import TermStatistics
from sheetfit.reports.term_descriptions import DROPPED, TermDescriptions

from .inference import CoefficientTable, FitStatistics
from .penalty import ElasticNetFit


class LinearMessages:
    def __init__(
        self,
        book: Book,
        statistics: FitStatistics,
        table: CoefficientTable,
        term_stats: TermStatistics,
        penalized: ElasticNetFit | None,
    ) -> None:
        fit, primary_fit = statistics.fit, penalized or statistics.fit
        guard, y = primary_fit.guard, fit.y.extent.variable
        guard.intermediates.add_section("The model, in words")
        is_retained = penalized.is_used if penalized else fit.solved.is_retained
        reason = "The penalty sets it to 0" if penalized else DROPPED
        descriptions = TermDescriptions(
            book, fit.features, guard, fit.switches.on, is_retained, reason
        )
        self.y_label = f"ln({y.short_name})" if fit.y.is_logged else y.short_name
        columns = Columns()
        noise = (1e-14 if penalized else statistics.noise) * fit.y.unit
        cleaned_coefficients = descriptions.round_noise_to_zero(
            columns, primary_fit.coefficients, term_stats, noise
        )
        self.equation = descriptions.build_equation(
            guard.intermediates.add("Left side", self.y_label),
            cleaned_coefficients,
            fit.y.unit.values.numbers.item(),
        )
        self.warnings = [] if penalized else [descriptions.build_dropped_warning()]
        descriptions.add_interpretations(columns, cleaned_coefficients, fit.y.is_logged)
        self.longest = descriptions.longest
        self.interpretations = (
            guard.mask_value(descriptions.interpretations[table.reported_terms, 0], "readings")
            if penalized
            else descriptions.mask_insignificant(
                table.reported_terms, table.p, statistics.level, statistics.interval_guard
            )
        )
