"""Drawing what `qc` stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.quality.sex import OTHER_SIDE
from panelhouse.report import canvas, colours
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Rows, grouped, numbers_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

UNKNOWN = "(unknown)"
_OTHERS = "(others)"
_LIKE_CONTROLS = ("controls", "censored samples", "later or censored ones", "lower values")
_MOST_VECTOR_POINTS = 1500
_MOST_NAMED = 5
_MOST_STYLES = 14
_KEY_WIDTH = 1.55


def components(rows: Rows) -> Figure:
    """A row of plots for each attribute, with its key at the right."""
    by_attribute, shares = grouped(rows, "attribute"), rows[0]["shares"]
    pairs = [(1, 2), (1, 3)] if len(shares) > 2 else [(1, 2)]
    figure, grid = canvas.sheet(rows, len(pairs) * len(by_attribute), height=2.0, columns=len(pairs), gap=0.75)
    for axes in grid:  # room for the keys
        box, squeeze = axes.get_position(), 1 - _KEY_WIDTH / canvas.WIDTH
        axes.set_position((0.02 + box.x0 * squeeze, box.y0, box.width * squeeze, box.height))
    for index, (attribute, own) in enumerate(by_attribute.items()):
        line = grid[index * len(pairs) : (index + 1) * len(pairs)]
        for axes, pair in zip(line, pairs, strict=True):
            x, y = (np.nan_to_num(numbers_of(own, f"pc{number}")) for number in pair)
            _scatter(axes, x, y, own, has_key=axes is line[-1])
            is_outlier = np.array([row["outlier_reason"] is not None for row in own])
            axes.plot(x[is_outlier], y[is_outlier], "o", color=colours.INK, mfc="none", mew=0.6, markersize=8)
            x_name, y_name = (f"PC{n} ({shares[n - 1]:.0%})" if n <= len(shares) else "" for n in pair)
            axes.set(xlabel=x_name, ylabel=y_name)
        line[0].set_title(plain(attribute, 70))
    return figure


def _scatter(axes: Axes, x: Floats, y: Floats, rows: Rows, *, has_key: bool) -> None:
    is_many = len(rows) > _MOST_VECTOR_POINTS
    small: dict[str, Any] = {
        "markersize": 2.5 if is_many else 4,
        "markeredgewidth": 0,
        "alpha": 0.85,
        "rasterized": is_many,
    }
    numbers = numbers_of(rows, "number")
    is_known = np.isfinite(numbers)
    if is_known.any():
        axes.plot(x[~is_known], y[~is_known], **dot(colours.PALE), **small)
        points = axes.scatter(x, y, c=numbers, s=small["markersize"] ** 2, linewidths=0, rasterized=is_many, zorder=2)
        if has_key:
            axes.figure.colorbar(points, cax=axes.inset_axes((1.08, 0.1, 0.05, 0.8)))
        return
    names, styles = _names(rows), _styles(rows)
    for name, style in styles.items():
        shown = np.array(names) == name
        axes.plot(x[shown], y[shown], **style, **small)
    if has_key:
        labels = [canvas.wrapped(f"{name} ({names.count(name)})", 20) for name in styles]
        axes.legend(axes.lines, labels, loc="upper left", bbox_to_anchor=(1, 1.05), handletextpad=0, labelspacing=0.25)


def explained(rows: Rows) -> Figure:
    by_attribute = grouped(rows, "attribute")
    n_samples = max(row["n_samples"] for row in rows)
    labels = [
        plain(name, 48) + (f" (n = {own[0]['n_samples']})" if own[0]["n_samples"] < n_samples else "")
        for name, own in by_attribute.items()
    ]
    shares = np.array([numbers_of(own, "share_explained") for own in by_attribute.values()])
    figure, [axes] = canvas.sheet(rows, height=0.2 * len(labels), left=canvas.room_for(labels), below=0.05)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolor="white", linewidth=1)
    for (down, across), share in np.ndenumerate(shares):
        colour = "white" if share > 0.55 else colours.INK
        axes.text(across + 0.5, down + 0.5, f"{share:.0%}", ha="center", va="center", color=colour)
    columns = [f"PC{row['component']} ({row['share_of_variance']:.0%})" for row in rows[: shares.shape[1]]]
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns)
    axes.set_yticks(np.arange(len(labels)) + 0.5, labels)
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def levels(rows: Rows) -> Figure:
    stages = grouped(rows, "is_normalised")
    figure, grid = canvas.sheet(rows, len(stages), height=1.4, columns=1, below=0.1, key=_key(rows))
    for axes, (is_normalised, own) in zip(grid, stages.items(), strict=True):
        for low, high, alpha in (("p5", "p95", 0.25), ("p25", "p75", 0.6)):
            _bands(axes, own, numbers_of(own, low), numbers_of(own, high), alpha)
        axes.stairs(numbers_of(own, "p50"), baseline=None, color=colours.INK, linewidth=0.8)
        axes.set_title("After normalising" if is_normalised else "As loaded")
        axes.use_sticky_edges = False
    for axes in grid[1:]:
        axes.sharey(grid[0])
    return figure


def sample_gaps(rows: Rows) -> Figure:
    figure, [axes] = canvas.sheet(rows, height=1.2, above=0.1, below=0.1, key=_key(rows))
    _bands(axes, rows, np.zeros(len(rows)), numbers_of(rows, "share_missing"), 0.8)
    canvas.in_percent(axes.yaxis)
    return figure


def _bands(axes: Axes, rows: Rows, low: Floats, high: Floats, alpha: float) -> None:
    """A bar for each sample, as one shape for each category."""
    names = _names(rows)
    for name, style in _styles(rows).items():
        shown = np.array(names) == name
        axes.stairs(np.where(shown, high, low), baseline=low, fill=True, color=style["color"], alpha=alpha, linewidth=0)
    axes.set(xlim=(0, len(rows)), xticks=[])


def feature_gaps(rows: Rows) -> Figure:
    shares = {name: numbers_of(own, "share_missing") for name, own in grouped(rows, "class_name").items()}
    styles = {name: {"color": colour} for name, colour in zip(_controls_first(shares), cycle(colours.PALETTE))}
    key = {plain(name): style for name, style in styles.items()}
    figure, [counts, against] = canvas.sheet(rows, 2, height=1.9, above=0.1, gap=0.8, key=key)
    for name, own in shares.items():
        counts.hist(own, bins=10, range=(0, 1), histtype="step", linewidth=1.3, color=styles[name]["color"])
    counts.set(xlabel="Missing", ylabel="Features")
    if len(shares) == 2:
        (x_name, x), (y_name, y) = ((f"Missing in {plain(name)}", own) for name, own in shares.items())
    else:
        x_name, x = "Missing in its best class", np.min(list(shares.values()), axis=0)
        y_name, y = "Missing in its worst class", np.max(list(shares.values()), axis=0)
    against.plot(x, y, markersize=2.5, markeredgewidth=0, alpha=0.4, rasterized=True, **dot(colours.INK))
    against.plot([0, 1], [0, 1], **canvas.GUIDE)
    against.set(xlabel=x_name, ylabel=y_name)
    canvas.in_percent(counts.xaxis, against.xaxis, against.yaxis)
    return figure


def sexes(rows: Rows) -> Figure:
    by_sex = grouped(rows, "recorded_sex")
    key = {"agrees": dot(colours.BLUE), "mismatch": dot(colours.VERMILION, "X")}
    figure, [axes] = canvas.sheet(rows, height=0.55 * len(by_sex), left=1.2, above=0.1, key=key)
    for line, own in enumerate(by_sex.values()):
        x, y = numbers_of(own, "sex_score"), line + np.linspace(-0.3, 0.3, len(own))
        is_mismatch = np.array([bool(row["is_sex_mismatch"]) for row in own])
        axes.plot(x[~is_mismatch], y[~is_mismatch], markersize=3.5, markeredgewidth=0, alpha=0.7, **key["agrees"])
        axes.plot(x[is_mismatch], y[is_mismatch], **key["mismatch"])
        for at in np.flatnonzero(is_mismatch)[:_MOST_NAMED]:
            axes.annotate(plain(own[at]["sample_id"]), (x[at], y[at]), (5, -2), textcoords="offset points", size=6.5)
    canvas.name_rows(axes, [f"recorded {sex}" if sex else "not recorded" for sex in by_sex])
    axes.set_xticks([0, 1 - OTHER_SIDE, OTHER_SIDE, 1], ["female", "", "", "male"])
    axes.set_xlabel("Sex markers")
    return figure


def _names(rows: Rows) -> list[str]:
    """Each sample's category. The smallest of very many are drawn as one."""
    names = [row["category"] or UNKNOWN for row in rows]
    counts = Counter(names)
    if len(counts) <= _MOST_STYLES:
        return names
    largest = dict(counts.most_common(_MOST_STYLES - 1))
    return [name if name in largest else _OTHERS for name in names]


def _styles(rows: Rows) -> dict[str, dict[str, Any]]:
    names = _names(rows)
    styles = canvas.group_styles(_in_order(names, [row["of_class"] for row in rows]))
    return styles | {name: dot(colours.PALE, styles[name]["marker"]) for name in (UNKNOWN, _OTHERS) if name in styles}


def _in_order(names: Sequence[str], classes: Sequence[str | None]) -> list[str]:
    """One name of each class comes first, so that it gets the colour that the class has in other figures."""
    first_of: dict[str, str] = {}
    for name, own in sorted(zip(names, classes, strict=True), key=itemgetter(0)):
        if own is not None:
            first_of.setdefault(own, name)
    leading = [first_of[own] for own in _controls_first(first_of)]
    return list(dict.fromkeys([*leading, *sorted(names)]))


def _controls_first(classes: Iterable[str]) -> list[str]:
    return sorted(classes, key=lambda name: (name not in _LIKE_CONTROLS, name))


def _key(rows: Rows) -> dict[str, dict[str, Any]]:
    return {plain(name): style | {"marker": "s"} for name, style in _styles(rows).items()}
