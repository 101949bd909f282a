"""Parses formula text, independently of sheetfit, and finds violations of Excel's rules."""

import re
from functools import cache

from openpyxl.formula import Tokenizer
from openpyxl.formula.tokenizer import TokenizerError

ANY = range(255)
# Excel 2007 functions, so none needs _xlfn: the minimum and maximum argument counts,
# and the indices of the arguments that accept a range.
FUNCTIONS = {
    **dict.fromkeys(
        "ABS COS EXP INT LN LOG10 NORMSDIST NORMSINV RADIANS SIGN SIN SQRT TANH".split(), (1, 1, ())
    ),
    **dict.fromkeys("ISBLANK ISNUMBER ISLOGICAL ISTEXT LOWER N NOT TRIM VALUE".split(), (1, 1, ())),
    **dict.fromkeys(
        "AVERAGE COUNT COUNTA MAX MIN STDEVP SUM SUMPRODUCT VARP".split(), (1, 255, ANY)
    ),
    **dict.fromkeys(["EXACT", "FIND", "FIXED", "IFERROR", "ROUND", "TINV"], (2, 2, ())),
    **dict.fromkeys(["FREQUENCY", "INTERCEPT", "MMULT", "RSQ", "SLOPE"], (2, 2, ANY)),
    **dict.fromkeys(["AND", "OR"], (1, 255, ())),
    **dict.fromkeys(["COLUMN", "ROW"], (0, 1, ())),
    **dict.fromkeys(["COUNTBLANK", "ROWS"], (1, 1, ANY)),
    **dict.fromkeys(["COUNTIF", "LARGE", "SMALL", "SUMIF"], (2, 2, [0])),
    **dict.fromkeys(["DAY", "MONTH", "YEAR"], (1, 1, ())),
    **dict.fromkeys(["MINVERSE", "TRANSPOSE"], (1, 1, ANY)),
    "LEFT": (2, 2, ()),
    "IF": (3, 3, ()),
    "INDEX": (2, 3, [0]),
    "MATCH": (3, 3, [1]),
    **dict.fromkeys(["FDIST", "MID", "SUBSTITUTE", "TDIST"], (3, 3, ())),
    "PI": (0, 0, ()),
}
REFERENCE_ONLY_FUNCTIONS = {"COUNTBLANK", "COUNTIF", "SUMIF"}
BOOLEAN_FUNCTIONS = {"AND", "OR", "NOT", "ISNUMBER", "ISBLANK", "ISLOGICAL", "ISTEXT", "EXACT"}
CELL = r"\$?[A-Z]{1,3}\$?[1-9]\d{0,6}"
REFERENCE = re.compile(rf"(?:('[^']+'|\w+)!)?({CELL}(?::{CELL})?|\$\d+:\$\d+|\$[A-Z]+:\$[A-Z]+)")


@cache
def tokenize_formula(formula):
    return Tokenizer("=" + formula).items


class FormulaViolationError(Exception):
    pass


class Node:
    def __init__(self, is_multicell=False, boolean=False, reference=False, text=None):
        self.is_multicell, self.boolean, self.reference, self.text = (
            is_multicell,
            boolean,
            reference,
            text,
        )
        self.is_one_cell = bool(text) and len(set(text.split(":"))) == 1


class FormulaCheck:
    def __init__(self, names, sheets, allow_now=False):
        """`names` maps each defined name to its reference."""
        self.names, self.sheets = names, sheets
        self.functions = FUNCTIONS | ({"NOW": (0, 0, ())} if allow_now else {})

    def find_violations(self, formula, is_array=False, is_block=False):
        try:
            if len(formula) > 8192:
                raise FormulaViolationError("longer than 8,192 characters")
            self.is_array = is_array
            self.tokens = list(reversed(tokenize_formula(formula)))
            result = self.parse_expression(arrays=is_array, depth=0)
            if self.tokens:
                raise FormulaViolationError("malformed")
            if result.is_multicell and not (is_block or (is_array and "MMULT" in formula)):
                raise FormulaViolationError("gives a range")
        except FormulaViolationError as violation:
            return [f"{violation}: {formula}"]
        except IndexError, TokenizerError:
            return [f"malformed: {formula}"]
        return []

    def parse_expression(self, arrays, depth):
        operands, operators = [self.parse_operand(arrays, depth)], []
        while self.tokens and self.tokens[-1].type == "OPERATOR-INFIX":
            operators.append(self.tokens.pop().value)
            operands.append(self.parse_operand(arrays, depth))
        if not operators:
            return operands[0]
        is_comparison = any(operator[0] in "<>=" for operator in operators)
        return Node(self.check_broadcast(operands, arrays), boolean=is_comparison)

    def check_broadcast(self, operands, arrays):
        is_multicell = any(operand.is_multicell for operand in operands)
        if is_multicell and not arrays:
            raise FormulaViolationError("needs to be an array formula")
        return is_multicell

    def parse_operand(self, arrays, depth):
        token = self.tokens.pop()
        if token.type == "OPERATOR-PREFIX":
            return Node(self.check_broadcast([self.parse_operand(arrays, depth)], arrays))
        if token.type == "PAREN" and token.subtype == "OPEN":
            inner = self.parse_expression(arrays, depth)
            if self.tokens.pop().type != "PAREN":
                raise FormulaViolationError("malformed")
            return inner
        if token.type == "FUNC" and token.subtype == "OPEN":
            return self.parse_call(token.value[:-1], arrays, depth + 1)
        if token.type != "OPERAND" or token.subtype == "ERROR":
            raise FormulaViolationError("malformed")
        if token.subtype == "TEXT" and len(token.value) > 257:
            raise FormulaViolationError("a string literal over 255 characters")
        if token.subtype == "NUMBER" and float(token.value) > 9.99999999999999e307:
            raise FormulaViolationError("a number too large to type")
        if token.subtype != "RANGE":
            return Node(boolean=token.subtype == "LOGICAL", text=token.value)
        match = REFERENCE.fullmatch(self.names.get(token.value, token.value))
        if not match or (match[1] and match[1].strip("'") not in self.sheets):
            raise FormulaViolationError(f"unknown reference {token.value}")
        return Node(is_multicell=":" in match[2], reference=True, text=match[2])

    def parse_call(self, name, arrays, depth):
        if name not in self.functions or depth > 64:
            raise FormulaViolationError(f"{name} is not allowed here")
        min_count, max_count, ranges = self.functions[name]
        # SUMPRODUCT evaluates its arguments as arrays, except inside IF.
        inner = self.is_array or name == "SUMPRODUCT" or (arrays and not name.startswith("IF"))
        arguments = []
        if self.tokens[-1].subtype == "CLOSE":
            self.tokens.pop()
        else:
            while not arguments or self.tokens.pop().type == "SEP":
                arguments.append(self.parse_expression(inner, depth))
        if not min_count <= len(arguments) <= max_count:
            raise FormulaViolationError(f"{name} with {len(arguments)} arguments")
        if name in ("SUM", "SUMPRODUCT") and any(a.boolean for a in arguments):
            raise FormulaViolationError("sums booleans")
        if name == "SUMPRODUCT" and any(a.reference and a.is_one_cell for a in arguments):
            raise FormulaViolationError("SUMPRODUCT of a lone cell")
        if name in REFERENCE_ONLY_FUNCTIONS and not arguments[0].reference:
            raise FormulaViolationError(f"{name} of an array")
        is_multicell = self.check_broadcast(
            [a for index, a in enumerate(arguments) if index not in ranges], inner
        )
        if is_multicell and name in ("AND", "OR"):
            raise FormulaViolationError(f"{name} does not work cell by cell")
        if name == "INDEX":
            return Node(is_multicell=any(a.text == "0" for a in arguments), reference=True)
        if name in ("MINVERSE", "TRANSPOSE") and not self.is_array:
            raise FormulaViolationError("needs to be an array formula")
        if name in ("FREQUENCY", "MMULT", "MINVERSE", "TRANSPOSE"):
            return Node(self.check_broadcast([Node(is_multicell=True)], arrays))
        return Node(is_multicell, boolean=name in BOOLEAN_FUNCTIONS)
