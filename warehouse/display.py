"""Results as text for a terminal and as HTML for a notebook."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from typing import Any, Self

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a user's file with the characters that would steer a terminal spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value).replace("\n", "\\n")


@dataclass(frozen=True)
class Table:
    """Rows as they are printed, under the names of their columns."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    @classmethod
    def of(cls, cursor: Any) -> Self:
        """All rows of an executed query."""
        return cls([column[0] for column in cursor.description], cursor.fetchall())

    def __str__(self) -> str:
        lines = [[printable(_cell(value)) for value in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        aligners = [
            str.rjust if any(type(row[i]) in (int, float, Decimal) for row in self.rows) else str.ljust
            for i in range(len(widths))
        ]
        return "\n".join(
            "  ".join(align(cell, width) for align, cell, width in zip(aligners, line, widths, strict=True)).rstrip()
            for line in lines
        )

    def html(self) -> str:
        def line(tag: str, row: Sequence[object]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(_cell(value))}</{tag}>" for value in row) + "</tr>"

        return f"<table>{line('th', self.header)}{''.join(line('td', row) for row in self.rows)}</table>"


Block = str | Table


class Shown:
    """A result that prints well in a terminal and in a notebook. Subclasses give its paragraphs and tables."""

    def blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n\n".join(printable(str(block)) for block in self.blocks() if block)

    def _repr_html_(self) -> str:
        return "".join(
            block.html() if isinstance(block, Table) else f'<p style="white-space: pre-wrap">{escape(block)}</p>'
            for block in self.blocks()
            if block
        )
