"""Serialization of the cached values in every chart."""

from typing import Any

from xlsxwriter.chart import Chart


class TextCaches(Chart):  # type: ignore[misc]
    def _write_str_ref(self, formula: str, data: Any, ref_type: str) -> None:
        # XlsxWriter gives a title or series name such as "2019" a numCache; the schema forbids it.
        super()._write_str_ref(formula, data, "str")

    def _write_num_cache(self, data: Any) -> None:
        # The same elements, in one write and not in four for each point.
        points = "".join(
            f'<c:pt idx="{index}"><c:v>{item}</c:v></c:pt>' for index, item in enumerate(data)
        )
        head = f'<c:formatCode>General</c:formatCode><c:ptCount val="{len(data)}"/>'
        self.fh.write(f"<c:numCache>{head}{points}</c:numCache>")
