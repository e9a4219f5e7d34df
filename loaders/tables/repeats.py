"""Features and samples that share a name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import Repeated
from panelhouse.loaders.errors import listed
from panelhouse.loaders.tables.matrix import Matrix


def told_apart(names: Sequence[str]) -> list[str]:
    """The second of a name becomes NAME#2, the third NAME#3."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
    seen: Counter[str] = Counter()
    ids = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}#{seen[name]}" in taken:
            seen[name] += 1
        ids.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return ids


def repeated_names(names: Sequence[str]) -> list[str]:
    if len(set(names)) == len(names):
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def with_repeats_settled(matrix: Matrix, rule: Repeated) -> Matrix:
    """The matrix with the rows of each name combined, or only noted where they stay apart."""
    names = matrix.feature_ids
    if not (repeated := repeated_names(names)):
        return matrix
    note = f"Names that several features share ({len(repeated):,}): {listed(repeated, 5)}."
    if rule is Repeated.APART:
        return matrix.noting(f"{note} They are kept apart, as '{repeated[0]}#2'; --repeated sum or mean joins them.")
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows.setdefault(name, []).append(row)
    joined = matrix.with_features([own[0] for own in rows.values()])
    for at, own in enumerate(rows.values()):
        if len(own) > 1:
            block = matrix.values[own]
            is_value = np.isfinite(block)
            total, count = block.sum(axis=0, where=is_value), is_value.sum(axis=0)
            combined = total if rule is Repeated.SUM else total / np.maximum(count, 1)
            # Without any value, the result is below detection if one of its parts is.
            joined.values[at] = np.where(count > 0, combined, np.fmin.reduce(block, axis=0))
    return joined.noting(f"{note} Each is now one feature, their {rule}.")


def with_runs_apart(matrix: Matrix, names: Sequence[str]) -> Matrix:
    """For a format in which a sample may be run twice: `names` are those that the file gives the matrix's samples."""
    if not (repeated := repeated_names(names)):
        return matrix
    pairs = dict(zip(matrix.sample_ids, names, strict=True))
    return replace(matrix, facts=matrix.facts | {"specimen": pairs}, other_names=pairs).noting(
        f"Samples that were run more than once are kept apart, as '{repeated[0]}#2': {listed(repeated, 5)}. "
        "The attribute 'specimen' joins them, for define --subject."
    )
