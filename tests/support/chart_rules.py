"""Chart violations that the schema validators do not detect."""

import math
from itertools import combinations

from openpyxl.utils.cell import range_boundaries


def find_chart_violations(chart, values):
    plot = chart.find(".//{*}plotArea")
    axes = {axis.find("{*}axId").get("val"): axis for axis in plot if axis.tag.endswith("Ax")}
    (kind,) = (element for element in plot if element.tag.endswith("Chart"))
    is_surface = kind.tag.endswith("surface3DChart")
    expected_axes = ["catAx", "valAx", "serAx"] if is_surface else ["valAx", "valAx"]
    used = [axes.get(axis_id.get("val")) for axis_id in kind.iterfind("{*}axId")]
    if [axis is not None and axis.tag.split("}")[1] for axis in used] != expected_axes:
        yield "an axis is missing"
    for axis_id, axis in axes.items():
        if axis.find("{*}crossAx").get("val") not in axes.keys() - {axis_id}:
            yield "an axis crosses one that does not exist"
        if axis.find("{*}title") is None and axis.find("{*}delete[@val='1']") is None:
            yield "an axis has no title"
    if not 1 <= len(kind.findall("{*}ser")) <= 255:
        yield "too many or too few series"

    for reference in chart.iter("{*}numRef", "{*}strRef"):
        address = reference.findtext("{*}f")
        cells = get_referenced_values(address, values)
        cached = [point.findtext("{*}v") for point in reference.iterfind(".//{*}pt")]
        if reference.getparent().tag.endswith("}tx"):
            if not cached or None in cells:
                yield f"the title in {address} is missing"
        elif not all(isinstance(cell, float) for cell in cells):
            yield f"{address} is plotted but is not all numbers"
        elif len(cells) != len(cached) or not all(
            map(math.isclose, cells, map(float, cached), strict=True)
        ):
            yield f"the cache of {address} is not what the cells hold"


def get_referenced_values(address, values):
    sheet, cells = address.split("!")
    left, top, right, bottom = range_boundaries(cells)
    on_sheet = values[sheet.strip("'")]
    return [on_sheet.get((r, c)) for r in range(top, bottom + 1) for c in range(left, right + 1)]


def find_drawing_violations(drawing, values):
    covered = []
    for anchor in drawing:
        if not anchor.find(".//{*}cNvPr").get("descr"):
            yield "a chart has no alt text"
        rows, columns = (
            range(*(int(anchor.findtext(f"{{*}}{end}/{{*}}{axis}")) + shift for end, shift in ends))
            for axis in ("row", "col")
            for ends in [(("from", 1), ("to", 2))]
        )
        covered.append({(row, column) for row in rows for column in columns})
    if any(cells & values.keys() for cells in covered):
        yield "a chart covers a cell"
    if any(first & second for first, second in combinations(covered, 2)):
        yield "charts overlap"
