"""LibreOffice as a calculation engine. Its methods are those of uno_server.Office."""

import json
import re
import shutil
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

from pypdf import PdfReader

from .package import read_parts, write_parts

SLOW_MARKUP_PATTERN = re.compile(
    rb'<definedName name="_xlnm\.Print_Titles"[^<]*</definedName>|<drawing [^>]*>'
)
READ_ONLY_ACTIONS = {
    "find_errors",
    "export_pdf",
    "read",
    "read_formulas",
    "recalculate",
    "read_formatted_text",
}
NUMBER_PATTERN = re.compile(r"-?\d[\d,.]*(E[-+]\d+)?")


@cache
def find_installation():
    """Returns the paths of soffice and of a Python that can import `uno`, or None."""
    soffice = shutil.which("soffice")
    if soffice is None:
        return None
    bundled = Path(soffice).resolve().with_name("python")
    for python in filter(None, map(shutil.which, (str(bundled), "/usr/bin/python3"))):
        if subprocess.run([python, "-c", "import uno"], capture_output=True).returncode == 0:
            return soffice, python
    return None


class LibreOffice:
    def __init__(self):
        soffice, python = find_installation()
        server = Path(__file__).with_name("uno_server.py")
        self._server = subprocess.Popen(
            [python, "-I", server, soffice],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._loaded_content, self._original_formulas, self._is_partial_copy = None, {}, False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.communicate(timeout=120)

    def __getattr__(self, action):
        if action not in READ_ONLY_ACTIONS:
            self._loaded_content = None
        return partial(self._call, action)

    def _call(self, *request):
        print(json.dumps(request, default=str), file=self._server.stdin, flush=True)
        reply = json.loads(self._server.stdout.readline())
        if "error" in reply:
            raise RuntimeError(f"{request}: {reply['error']}")
        return reply["result"]

    def load(self, path):
        """Opens a file and recalculates it, because LibreOffice trusts cached values.

        Opening takes most of a test's time. The loaded copy therefore has no print titles and no
        charts, and an already open file has its edits undone. `open` has no such optimization.
        """
        content = Path(path).read_bytes()
        if not (content == self._loaded_content and self._undo_writes()):
            with tempfile.TemporaryDirectory() as directory:
                parts = {
                    name: SLOW_MARKUP_PATTERN.sub(b"", part)
                    for name, part in read_parts(path).items()
                }
                self.open(write_parts(Path(directory, "copy.xlsx"), parts))
        self._loaded_content, self._original_formulas = content, {}
        self._is_partial_copy = True
        self.recalculate()

    def load_unmodified(self, path):
        """Like `load`, but opens the unmodified file, for timing or saving it."""
        self.open(path)
        self.recalculate()

    def write(self, reference, value):
        if self._loaded_content and reference not in self._original_formulas:
            self._original_formulas[reference] = self.read_formulas(reference)
        self._call("write", reference, value)

    def open(self, path):
        self._loaded_content, self._is_partial_copy = None, False
        self._call("open", Path(path).resolve())

    def save(self, path, file_filter):
        assert not self._is_partial_copy, "use load_unmodified, as load leaves out the charts"
        self._call("save", path, file_filter)

    def _undo_writes(self):
        """Undoes the edits and returns whether every written cell was restored."""
        self._call("undo_edits")
        originals = self._original_formulas.items()
        return all(self.read_formulas(reference) == formulas for reference, formulas in originals)

    def get_rendered_text(self, reference):
        """Returns the rendered lines of text, with conditional formats and any ###."""
        with tempfile.TemporaryDirectory() as directory:
            self.export_pdf(reference, path := Path(directory, "cells.pdf"))
            return [
                line for page in PdfReader(path).pages for line in page.extract_text().split("\n")
            ]

    def get_rendered_numbers(self, reference):
        """Returns the rendered lines that are numbers, which excludes headers and footers."""
        return [
            line
            for line in map(str.strip, self.get_rendered_text(reference))
            if NUMBER_PATTERN.fullmatch(line)
        ]
