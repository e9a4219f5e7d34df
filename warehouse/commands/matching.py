"""Which features of another cohort stand in for a cohort's features.

A feature is matched by its id or else by its gene. Several features of that gene are averaged. The rule reads
annotation alone, so neither the labels nor the values of the other cohort have a say in it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Some
from panelhouse.errors import WarehouseError
from panelhouse.marts.arrays import Stored

Group = tuple[int, ...]


class Annotated(Protocol):
    """The column and the genes of each feature of a cohort or file."""

    @property
    def columns(self) -> dict[str, int]: ...

    @property
    def genes(self) -> dict[str, tuple[str, ...]]: ...


def match(features: Sequence[str], genes: dict[str, tuple[str, ...]], other: Annotated) -> list[Group]:
    """For each feature, the columns of `other` that measure the same thing; empty where there are none."""
    by_gene: dict[str, list[str]] = {}
    for feature in other.columns:
        for gene in other.genes.get(feature, ()):
            by_gene.setdefault(gene, []).append(feature)
    groups: list[Group] = []
    for feature in features:
        own = set(genes.get(feature, ()))
        theirs = set(other.genes.get(feature, ()))
        # Two platforms can give one id, such as a row number, to different genes.
        if feature in other.columns and (own & theirs or not (own and theirs)):
            groups.append((other.columns[feature],))
            continue
        sharing = {candidate for gene in own for candidate in by_gene.get(gene, ())}
        specific = {candidate for candidate in sharing if set(other.genes[candidate]) <= own}
        groups.append(tuple(sorted(other.columns[candidate] for candidate in specific or sharing)))
    return groups


def named_absent(features: Sequence[str], genes: dict[str, tuple[str, ...]], groups: list[Group]) -> list[str]:
    """The features without a match, each with its genes."""
    return [
        f"{feature} ({', '.join(genes[feature])})" if genes.get(feature, (feature,)) != (feature,) else feature
        for feature, group in zip(features, groups, strict=True)
        if not group
    ]


def require_all(features: Sequence[str], genes: dict[str, tuple[str, ...]], groups: list[Group], other: Stored) -> None:
    if absent := named_absent(features, genes, groups):
        raise WarehouseError(
            f"The cohort '{other.name}' has no feature for {', '.join(absent)}. Features are matched by id or by "
            "gene: load both datasets with --platform or --features, or drop the marker with 'panel drop'."
        )


def projected(cohort: Some, groups: Sequence[Group], feature_ids: Sequence[str]) -> Some:
    """The cohort with one column for each group: the mean of the group's features, or gaps if it has none."""
    if list(groups) == [(column,) for column in range(len(cohort.feature_ids))]:
        return replace(cohort, feature_ids=np.array(feature_ids, dtype=str))
    values = cohort.values[:, [group[0] if group else 0 for group in groups]]
    values[:, [not group for group in groups]] = np.nan
    for index, group in enumerate(groups):
        if len(group) > 1:
            values[:, index] = _mean(cohort.values[:, group])
    return replace(cohort, feature_ids=np.array(feature_ids, dtype=str), values=values)


def matched(first: Stored, others: Sequence[Stored]) -> tuple[list[str], list[list[Group]]]:
    """The features of `first` that every other cohort has, and each cohort's groups for them."""
    features = list(first.columns)
    groups: list[list[Group]] = [
        [(column,) for column in first.columns.values()],
        *(match(features, first.genes, o) for o in others),
    ]
    common = [index for index in range(len(features)) if all(each[index] for each in groups)]
    return [features[index] for index in common], [[each[index] for index in common] for each in groups]


def _mean(values: Floats) -> Floats:
    """Of each row's finite values. A row without any stays below the floor if one is, and is else a gap."""
    is_finite = np.isfinite(values)
    total = np.where(is_finite, values, 0.0).sum(axis=1)
    count = is_finite.sum(axis=1)
    return np.where(count > 0, total / np.maximum(count, 1), np.fmin.reduce(values, axis=1))
