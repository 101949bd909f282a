"""Finds circular references as a static analyzer would: a formula depends on all of each range."""

import re
from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .formula_rules import REFERENCE, tokenize_formula

CORNER = re.compile(r"(?:(\$?)([A-Z]+))?(\$?)(\d*)")


class FormulaBlock:
    """A formula and the rectangle (left, top, right, bottom) that it fills."""

    def __init__(self, sheet_name, element, names):
        self.sheet_name, self.address = sheet_name, element.getparent().get("r")
        self.bounds = range_boundaries(element.get("ref", self.address))
        self.is_shared = element.get("t") == "shared"
        operands = {
            token.value for token in tokenize_formula(element.text) if token.subtype == "RANGE"
        }
        matches = (REFERENCE.fullmatch(names.get(operand, operand)) for operand in operands)
        self.references = [
            (match[1].strip("'") if match[1] else sheet_name, match[2])
            for match in matches
            if match
        ]

    def list_offsets(self):
        """Returns the offsets of the block's representative cells: its first and last rows."""
        left, top, right, bottom = self.bounds
        if not self.is_shared:
            return [(0, 0)]
        rows = {min(row, bottom - top) for row in (0, 1, 2, bottom - top)}
        return list(product(range(right - left + 1), sorted(rows)))

    def get_cell_bounds(self, offset):
        return (*np.add(self.bounds[:2], offset),) * 2 if self.is_shared else self.bounds


@cache
def compute_bounds(reference, first_offset, last_offset):
    """The rectangle that a reference covers as its formula is filled between two offsets."""
    columns, rows = [], []
    for corner, offset in product(reference.split(":"), (first_offset, last_offset)):
        column_mark, letters, row_mark, digits = CORNER.fullmatch(corner).groups()
        if letters:
            columns.append(column_index_from_string(letters) + (0 if column_mark else offset[0]))
        if digits:
            rows.append(int(digits) + (0 if row_mark else offset[1]))
    columns, rows = columns or [1, 16_384], rows or [1, 1_048_576]
    return min(columns), min(rows), max(columns), max(rows)


def find_cyclic_nodes(nodes):
    """`nodes` are (sheet name, bounds, precedents). Returns the indices of those on a cycle."""
    by_sheet = defaultdict(list)
    for index, (sheet_name, bounds, _) in enumerate(nodes):
        by_sheet[sheet_name].append((*bounds, index))
    arrays = {name: np.array(rows).T for name, rows in by_sheet.items()}

    @cache
    def find_overlaps(sheet_name, bounds):
        if sheet_name not in arrays:
            return []
        left, top, right, bottom, indices = arrays[sheet_name]
        overlaps = (left <= bounds[2]) & (bounds[0] <= right)
        return indices[overlaps & (top <= bounds[3]) & (bounds[1] <= bottom)].tolist()

    edges = [
        (index, target)
        for index, (*_, precedents) in enumerate(nodes)
        for precedent in precedents
        for target in find_overlaps(*precedent)
    ]
    if not edges:
        return []
    sources, targets = np.array(edges).T
    graph = coo_array((np.ones(len(edges)), (sources, targets)), shape=(len(nodes),) * 2)
    _, components = connected_components(graph, connection="strong")
    return sorted(set(sources[components[sources] == components[targets]].tolist()))


def find_cycles(sheets, names):
    """`sheets` are XML trees by name. Blocks are tested first, then the cells of any suspects."""
    blocks = [
        FormulaBlock(name, element, names)
        for name, tree in sheets.items()
        for element in tree.iterfind("{*}sheetData/*/*/{*}f")
        if element.text
    ]

    def build_node(block, bounds, first, last):
        precedents = [(name, compute_bounds(text, first, last)) for name, text in block.references]
        return block.sheet_name, bounds, precedents

    nodes = [build_node(b, b.bounds, (0, 0), b.list_offsets()[-1]) for b in blocks]
    suspects = [blocks[index] for index in find_cyclic_nodes(nodes)]
    cells = [(block, offset) for block in suspects for offset in block.list_offsets()]
    nodes = [build_node(b, b.get_cell_bounds(offset), offset, offset) for b, offset in cells]
    cyclic_blocks = dict.fromkeys(cells[index][0] for index in find_cyclic_nodes(nodes))
    return [
        f"{block.sheet_name}!{block.address} is on a reference cycle" for block in cyclic_blocks
    ]
