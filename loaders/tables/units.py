"""Tables that give each sample several columns, one for each unit."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.choices import Quantity

_LARGEST_LOGARITHM = 100
# In the order of preference: counts can be normalised here, within each fold.
_UNITS = {
    r"(raw|read|expected|est)?[ _.]?counts?|(num)?reads|raw": Quantity.COUNTS,
    r"tpm|[fr]pkm|cpm|rpm": None,
    r"norm(ali[sz]ed)?([ _.]?counts?)?|vst|rlog": None,
}
_LAST_WORD = re.compile(r"(?i)(?P<stem>.+?)(?P<unit>[ _.:-]+((raw|read|expected|norm[a-z]*)[ _.])?\(?[a-z][a-z\d]*\)?)")
_FIRST_WORD = re.compile(r"(?i)(?P<unit>((raw|read|expected|norm[a-z]*)[ _.])?[a-z][a-z\d]*[ _.:-]+)(?P<stem>.+)")
_QUANTITY = re.compile(
    r"(?<![a-z])(signal|(un)?methylated|intensity|lfq|ibaq|area|height|abundances?|beta|cv|ratio)(?![a-z])"
)


def parallel_sets(names: Sequence[str]) -> dict[str, list[int]]:
    """Sets of columns, under their globs, that have the same names but for a last or first word."""
    for pattern, glob in ((_LAST_WORD, "*{}"), (_FIRST_WORD, "{}*")):
        sets: dict[str, dict[str, int]] = {}
        for at, name in enumerate(names):
            if parts := pattern.fullmatch(name):
                sets.setdefault(glob.format(parts["unit"]), {})[parts["stem"]] = at
        stems = max(sets.values(), key=len, default={}).keys()
        parallel = {unit: [own[stem] for stem in stems] for unit, own in sets.items() if own.keys() == stems}
        positions = {name: at for at, name in enumerate(names)}
        if len(parallel) == 1 and stems <= positions.keys():  # The other set has no such word.
            parallel[f"!{next(iter(parallel))}"] = [positions[stem] for stem in stems]
        if len(stems) > 1 and len(parallel) > 1:
            return parallel
    return {}


def quantity_sets(names: Sequence[str]) -> dict[str, list[int]]:
    """Sets of the same samples' columns, under their globs, that start or end with the words for other quantities."""
    sets: dict[str, dict[str, int]] = {}
    for at, name in enumerate(names):
        for gap in re.finditer(r"[ _.:-]+", name) if _QUANTITY.search(name.lower()) else ():
            sets.setdefault(f"{name[: gap.end()]}*", {})[name[gap.end() :]] = at
            sets.setdefault(f"*{name[gap.start() :]}", {})[name[: gap.start()]] = at
    by_samples: dict[frozenset[str], dict[str, list[int]]] = {}
    for glob, own in sets.items():
        if len(own) > 1 and not any(_QUANTITY.search(stem.lower()) for stem in own):
            by_samples.setdefault(frozenset(own), {})[glob] = [own[stem] for stem in sorted(own)]
    for parallel in by_samples.values():
        if len({tuple(_QUANTITY.findall(glob.lower())) for glob in parallel}) > 1:
            return parallel
    return {}


def unit_sets(names: Sequence[str]) -> dict[str, list[int]]:
    """The parallel sets, the preferred one first, if all are named by a known unit."""
    sets = parallel_sets(names)
    ranks = {glob: _rank(glob) for glob in sets}
    if len(_UNITS) in ranks.values():
        return {}
    return {glob: sets[glob] for glob in sorted(sets, key=ranks.__getitem__)}


def is_unit(name: str) -> bool:
    """Whether a name is a unit and nothing else, as `TPM` is."""
    return not name.startswith("!") and _rank(name) < len(_UNITS)


def without_unit(name: str, glob: str) -> str:
    return name.removesuffix(glob[1:]) if glob.startswith("*") else name.removeprefix(glob[:-1])


def quantity_of(glob: str) -> Quantity | None:
    return list(_UNITS.values())[_rank(glob)]


def intensity_or_logarithm(values: NDArray[np.float64]) -> Quantity:
    """For a format that writes either."""
    return Quantity.INTENSITY if (values > _LARGEST_LOGARITHM).any() else Quantity.LOGARITHM


def _rank(glob: str) -> int:
    if glob.startswith("!"):
        return 1
    word = glob.strip("* _.:-()").lower()
    return next((rank for rank, pattern in enumerate(_UNITS) if re.fullmatch(pattern, word)), len(_UNITS))
