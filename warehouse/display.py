"""Results as text for a terminal and as HTML for a notebook."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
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

    @classmethod
    def of_columns(cls, columns: Mapping[str, Sequence[object]]) -> Self:
        """Without those that are blank throughout."""
        kept = {name: cells for name, cells in columns.items() if any(cell not in (None, "") for cell in cells)}
        return cls(list(kept), list(zip(*kept.values(), strict=True)))

    def __str__(self) -> str:
        lines = [[printable(_cell(value)) for value in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        aligners = [str.rjust if is_number else str.ljust for is_number in self._are_numbers()]
        return "\n".join(
            "  ".join(align(cell, width) for align, cell, width in zip(aligners, line, widths, strict=True)).rstrip()
            for line in lines
        )

    def _are_numbers(self) -> list[bool]:
        return [any(type(row[i]) in (int, float, Decimal) for row in self.rows) for i in range(len(self.header))]

    def html(self) -> str:
        sides = ["right" if is_number else "left" for is_number in self._are_numbers()]

        def line(tag: str, row: Sequence[object]) -> str:
            cells = (
                f'<{tag} style="text-align: {side}">{escape(_cell(value))}</{tag}>'
                for side, value in zip(sides, row, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        return f"<table>{line('th', self.header)}{''.join(line('td', row) for row in self.rows)}</table>"


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    alt: str
    svg: bytes

    @property
    def source(self) -> str:
        """For an `img`, in which an SVG can neither run anything nor share its ids with the page."""
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"

    def html(self) -> str:
        return (
            f'<figure style="margin: 1em 0; max-width: 52em"><figcaption><strong>{escape(self.title)}.</strong> '
            f'{escape(self.caption)}</figcaption><img style="width: 100%" alt="{escape(self.alt)}" '
            f'src="{self.source}"></figure>'
        )


Block = str | Table


class Shown:
    """A result that prints well in a terminal and in a notebook, which also shows its figures."""

    def blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def pictures(self) -> Iterable[Picture]:
        return ()

    def __str__(self) -> str:
        return "\n\n".join(printable(str(block)) for block in self.blocks() if block)

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return "".join(
            f'<p style="white-space: pre-wrap">{escape(each)}</p>' if isinstance(each, str) else each.html()
            for each in (*self.blocks(), *self.pictures())
            if each
        )
