"""Finds anything that could make Excel offer a repair or differ from LibreOffice."""

import re
import tempfile
from itertools import combinations
from pathlib import Path

from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openxml_audit import FileFormat, OpenXmlValidator

from .chart_rules import find_chart_violations, find_drawing_violations
from .cycles import find_cycles
from .formula_rules import REFERENCE, FormulaCheck
from .package import read_parts, write_parts

CELL_ADDRESS_PATTERN = re.compile(r"[a-z]{1,3}\d+|r\d*(c\d*)?|c\d*", re.IGNORECASE)
REPEATED = re.compile(
    rb"<c [^>]*/>|<(c|c:pt|conditionalFormatting|definedName) .*?</\1>", re.DOTALL
)
VALIDATOR = OpenXmlValidator(file_format=FileFormat.OFFICE_2010)


def sample_rows(part, first, marker=b"</worksheet>"):
    """Keeps the first and last rows and any containing `marker`. The others repeat these."""
    rows = part.split(b"</row>")
    between = [row for row in rows[first:-2] if re.search(marker, row)]
    return b"</row>".join([*rows[:first], *between, *rows[first:][-2:]])


def deduplicate_markup(part):
    """Removes cells, points and rules whose markup duplicates a previous element's."""
    seen = set()

    def drop_duplicate(match):
        markup = re.sub(rb'>[^<]+|\b(r|s|si|ref|sqref|idx|priority|dxfId)="[^"]*"', b"", match[0])
        is_new = markup not in seen
        seen.add(markup)
        return match[0] if is_new else b""

    return REPEATED.sub(drop_duplicate, part)


def find_violations(path):
    parts = {
        name: sample_rows(
            part, 1010 if b"the charts draw" in part else 200, rb'</f>|<c r="D[^>]*"inlineStr"'
        )
        for name, part in read_parts(path).items()
    }
    trees = {name: etree.fromstring(content) for name, content in parts.items()}
    workbook = trees["xl/workbook.xml"]
    sheets = {
        sheet.get("name"): f"xl/worksheets/sheet{sheet.get('sheetId')}.xml"
        for sheet in workbook.iterfind(".//{*}sheet")
    }
    defined = [(name.get("name"), name.text) for name in workbook.iterfind(".//{*}definedName")]
    names = [pair for pair in defined if not pair[0].startswith("_xlnm.")]
    has_data_table = any(b't="dataTable"' in content for content in parts.values())
    formulas = FormulaCheck(dict(names), sheets, allow_now=has_data_table)
    styles = len(trees["xl/styles.xml"].find("{*}cellXfs"))
    values = {name: read_cell_values(trees[part]) for name, part in sheets.items()}

    violations = [
        *find_schema_violations(parts),
        *find_workbook_violations(workbook, names, sheets),
    ]
    for name, part in sheets.items():
        on_sheet = [
            *find_cell_violations(trees[part], formulas, styles),
            *find_rule_violations(trees[part], formulas),
        ]
        links = trees.get(part.replace("sheets/", "sheets/_rels/") + ".rels", [])
        for link in (link for link in links if link.get("Target").endswith(".xml")):
            on_sheet += find_drawing_violations(
                trees[link.get("Target").replace("..", "xl")], values[name]
            )
        violations += [f"{name}: {violation}" for violation in on_sheet]
    if not any("malformed" in violation for violation in violations):
        violations += find_cycles({name: trees[part] for name, part in sheets.items()}, dict(names))
    for part, tree in trees.items():
        if part.startswith("xl/charts/chart"):
            violations += [
                f"{part}: {violation}" for violation in find_chart_violations(tree, values)
            ]
    return violations


def find_schema_violations(parts):
    reduced_parts = {
        name: deduplicate_markup(sample_rows(content, 12)) for name, content in parts.items()
    }
    with tempfile.TemporaryDirectory() as directory:
        result = VALIDATOR.validate(write_parts(Path(directory, "thinned.xlsx"), reduced_parts))
    # That finding only says that Excel will move inline strings to its string table on saving.
    return [f"schema: {error}" for error in result.errors if error.id != "Excel_InlineStrCells"]


def find_workbook_violations(workbook, names, sheets):
    for name, reference in names:
        if CELL_ADDRESS_PATTERN.fullmatch(name):
            yield f"the name {name} looks like a cell"
        if re.search("_x[0-9a-f]{4}_", name):
            yield f"the name {name} holds the escape of a character"
        match = REFERENCE.fullmatch(reference)
        if not match or (match[1] or "").strip("'") not in sheets:
            yield f"the name {name} points nowhere"
    if len({name.lower() for name, _ in names}) < len(names):
        yield "a name is defined twice"
    for sheet in workbook.iterfind(".//{*}sheet"):
        if not re.fullmatch(r"[^\[\]:*?/\\']{1,31}", sheet.get("name")) or sheet.get("state"):
            yield f"the sheet {sheet.get('name')} is hidden or badly named"


def read_cell_values(sheet):
    """The content of each cell that has one, by (row, column)."""
    values = {}
    for cell in sheet.iterfind("{*}sheetData/{*}row/{*}c"):
        if len(cell):
            text = "".join(cell[-1].itertext())
            values[coordinate_to_tuple(cell.get("r"))] = text if cell.get("t") else float(text)
    return values


def find_cell_violations(sheet, formulas, styles):
    left, top, right, bottom = range_boundaries(sheet.find("{*}dimension").get("ref"))
    previous, shared = (0, 0), {}
    for cell in sheet.iterfind("{*}sheetData/{*}row/{*}c"):
        address, formula = cell.get("r"), cell.find("{*}f")
        row, column = position = coordinate_to_tuple(address)
        if position <= previous or str(row) != cell.getparent().get("r"):
            yield f"{address} is out of order"
        if not (left <= column <= right and top <= row <= min(bottom, 1_048_576)):
            yield f"{address} lies outside the dimension"
        if cell.get("t") == "e" or int(cell.get("s", 0)) >= styles:
            yield f"{address} holds an error or an unknown style"
        if len(cell) and len("".join(cell[-1].itertext())) > 32_767:
            yield f"{address} holds too much text"
        previous = position
        if formula is None:
            continue
        kind = formula.get("t")
        if cell.find("{*}v") is None:
            yield f"{address} has no cached value"
        if (stored := cell.findtext("{*}v", "")) != stored.strip():
            yield f"{address} has a cached value whose outer spaces would be lost"
        if formula.get("ref") and formula.get("ref").split(":")[0] != address:
            yield f"{address} is not the first cell of its formula's range"
        if kind == "shared" and formula.text:
            shared[formula.get("si")] = range_boundaries(formula.get("ref"))
        elif kind == "shared" and not has_overlap(shared.get(formula.get("si")), (column, row) * 2):
            yield f"{address} shares a formula that does not cover it"
        if kind == "dataTable" and "!" in formula.get("r1") + formula.get("r2"):
            yield f"the Data Table at {address} has an input on another sheet"
        if formula.text:
            yield from formulas.find_violations(
                formula.text, kind == "array", kind == "array" and ":" in formula.get("ref")
            )


def find_rule_violations(sheet, formulas):
    merges = [range_boundaries(m.get("ref")) for m in sheet.iterfind("{*}mergeCells/*")]
    if any(has_overlap(*pair) for pair in combinations(merges, 2)):
        yield "merged cells overlap"
    for formula in sheet.iterfind("{*}sheetData/*/*/{*}f[@t='array']"):
        bounds = range_boundaries(formula.get("ref"))
        if any(has_overlap(bounds, merge) for merge in merges):
            yield f"the array formula at {formula.get('ref')} is in merged cells"
    if sheet.find("{*}sheetProtection") is not None:
        yield "is protected"
    for formula in sheet.iterfind("{*}conditionalFormatting/*/{*}formula"):
        yield from formulas.find_violations(formula.text)
        if "!" in formula.text:
            yield "a conditional format reaches another sheet"
    for validation in sheet.iterfind("{*}dataValidations/*"):
        texts = [validation.get("error", ""), *validation.itertext()]
        if max(map(len, texts)) > 255 or len(validation.get("errorTitle", "")) > 32:
            yield "a validation has too much text"
    if any(float(row.get("ht", 0)) > 409 for row in sheet.iterfind("{*}sheetData/*")):
        yield "a row is too tall"


def has_overlap(a, b):
    return a is not None and a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]
