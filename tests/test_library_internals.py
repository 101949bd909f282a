"""The private parts of XlsxWriter and zipfile that the writer relies on are still there."""

import inspect
import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from xlsxwriter.chart import Chart

from sheetfit.xlsx import package, sliders
from sheetfit.xlsx.chart_cache import TextCaches
from sheetfit.xlsx.surface import SurfaceChart
from support.samples import build_sample


@pytest.mark.parametrize(
    ("subclass", "name"),
    [
        (TextCaches, "_write_str_ref"),
        (TextCaches, "_write_num_cache"),
        (SurfaceChart, "_write_plot_area"),
    ],
)
def test_overridden_chart_method_is_still_called(subclass, name):
    """An override that XlsxWriter has renamed would be ignored without any error."""
    parameters = (
        list(inspect.signature(getattr(chart_class, name)).parameters)
        for chart_class in (Chart, subclass)
    )
    assert len(set(map(len, parameters))) == 1
    assert f"self.{name}(" in inspect.getsource(Chart)


@pytest.mark.parametrize(
    ("module", "name", "pattern"), [(sliders, "_BUTTON", "(?!)"), (package, "_DIMENSION", b"(?!)")]
)
def test_pattern_that_no_longer_matches_is_an_error(module, name, pattern, monkeypatch, tmp_path):
    monkeypatch.setattr(module, name, re.compile(pattern))
    with pytest.raises(ValueError, match="XlsxWriter's"):
        build_sample("lesson").save(tmp_path / "book.xlsx")


def test_zip_stream_still_has_a_compressor_to_replace():
    with ZipFile(io.BytesIO(), "w", ZIP_DEFLATED) as archive, archive.open("part", "w") as stream:
        assert stream._compressor is not None
