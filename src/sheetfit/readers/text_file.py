"""Delimited text. chardet detects the encoding, and CleverCSV the separator.

Each takes longer to import than a small workbook takes to build, so neither is imported when there
is only one candidate.
"""

import csv
import io
import re
from itertools import islice

from sheetfit.errors import SheetfitError
from sheetfit.recipe import Recipe

from .cells import RawTable
from .limits import MAX_CELL_COUNT, MAX_ROW_COUNT, check_limit

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[^\r\n]*', re.IGNORECASE)
# As in "1,5 10,2", with no header to tell two decimals from three fields.
_COMMAS_OR_SPACES = re.compile(r"(?=.*\d,\d)(?=.*\d +-?\d)[-\d, ]+")
_SAMPLE_CHARACTER_COUNT = 20_000
_SAMPLE_LINE_COUNT = 2_000
_NON_SYMBOL_BYTES = re.compile(rb"[\x00\xc0-\xff]|[\x81-\x9f\xa1-\xbf]{2}")
_ASCII_BYTES = bytes([9, 10, 13, *range(32, 127)])
# The code pages in which spreadsheets save text. Rarer ones cause false matches on short files.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp874 cp932 cp949 gb18030 "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256"
).split()


def read_text(content: bytes, recipe: Recipe) -> RawTable:
    encoding = recipe.encoding or _detect_encoding(content)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise SheetfitError(
            f"It cannot be read as {encoding} text. Name its encoding, as in --encoding cp1252."
        ) from error

    declared = _SEPARATOR_LINE.match(text)
    if declared:
        text = text[declared.end() :]
    explicit = {"tab": "\t", "\\t": "\t", "space": " "}.get(
        recipe.separator or "", recipe.separator
    )
    separator = explicit or (declared[1] if declared else _detect_separator(text))
    check_limit(max(text.count("\n"), text.count("\r")) - 1, MAX_ROW_COUNT, "rows")
    if separator != " ":
        check_limit(text.count(separator), MAX_CELL_COUNT, "cells")

    # Strictness turns a quote that is never closed into an error instead of one huge cell.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    # The default limit, which is process-wide, rejects a long cell.
    previous_limit = csv.field_size_limit(len(text) + 1)
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise SheetfitError(
            f'Row {len(rows) + 1} has a stray quotation mark ("): remove it, or double it.'
        ) from error
    finally:
        csv.field_size_limit(previous_limit)
    separator_name = _SEPARATORS.get(separator, "spaces" if separator == " " else repr(separator))
    return RawTable(rows, f"{encoding} text, split at {separator_name}", separator)


def _detect_encoding(content: bytes) -> str:
    if not content.translate(None, _ASCII_BYTES):
        return "ASCII"
    import chardet

    non_ascii_lines = (line for line in io.BytesIO(content) if line.translate(None, _ASCII_BYTES))
    # A single £, € or ° is too little evidence, and would be detected as a Thai or Polish letter.
    encodings = _ENCODINGS if _NON_SYMBOL_BYTES.search(content) else ["cp1252"]
    sample = b"".join(islice(non_ascii_lines, _SAMPLE_LINE_COUNT))
    detection = chardet.detect(sample, include_encodings=encodings, prefer_superset=True)
    if detection["encoding"] is None:
        raise SheetfitError("It is not a table. Give a CSV, TSV, .xlsx, .xls or .ods file.")
    return detection["encoding"]


def _detect_separator(text: str) -> str:
    sample = text[: max(text.find("\n", _SAMPLE_CHARACTER_COUNT), 0) or 2 * _SAMPLE_CHARACTER_COUNT]
    lines = [line for line in sample.splitlines() if line.strip()[:1] not in "#"] or [""]
    candidates = [separator for separator in _SEPARATORS if separator in sample]
    if _COMMAS_OR_SPACES.fullmatch(lines[0]):
        raise SheetfitError('Commas or spaces could divide it. Give --separator "," or space.')
    if not any(mark in lines[0] for mark in candidates):
        candidates.append(" ")
    # Commas also occur in values, so a separator with the same count in every line takes priority.
    consistent = [
        s for s in candidates if s not in ", " and len({line.count(s) for line in lines}) == 1
    ]
    candidates = consistent or candidates
    if len(candidates) == 1:
        return candidates[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    if dialect is None or not dialect.delimiter:
        raise SheetfitError('Its separator is unclear. Name it, as in --separator ";".')
    return str(dialect.delimiter)
