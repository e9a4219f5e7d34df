"""Figures as files, in our style."""

import io
import warnings
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from panelhouse.display import Picture
from panelhouse.report.colours import GREY, INK, RULE
from panelhouse.report.exhibits import Chart, Rows

_STYLE = {
    "font.size": 7.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "panelhouse",
    "pdf.fonttype": 42,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {"color": GREY, "labelcolor": INK, "labelsize": 7, "major.size": 2.5}.items()
    },
}
_UNDATED: dict[str, Any] = {"svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]), "pdf": {"CreationDate": None}}
FORMATS = ("svg", "pdf", "png")


class NotebookFigure(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_svg_(self) -> str:
        return rendered(self, "svg").decode()


def styled() -> AbstractContextManager[None]:
    """Our settings in place of the user's, and only for the block."""
    return matplotlib.style.context(["default", _STYLE])


def rendered(figure: Figure, format: str) -> bytes:
    with styled(), warnings.catch_warnings(), io.BytesIO() as stream:
        if format == "svg":  # it holds text, not outlines, and the viewer has fonts of its own
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(stream, format=format, metadata=_UNDATED.get(format))
        return stream.getvalue()


def picture(chart: Chart, rows: Rows) -> Picture:
    with styled():
        return Picture(chart.title, chart.caption, chart.alt, rendered(chart.draw(rows), "svg"))
