"""The markers by which several cohorts are compared: genes where they are known, and else feature ids."""

from collections.abc import Sequence

from panelhouse.marts.arrays import Stored

Genes = tuple[str, ...]


def shared_markers(cohorts: Sequence[Stored]) -> list[dict[str, list[int]]]:
    """For each cohort, the columns that measure each of its markers. The rule reads annotation alone.

    A feature of several genes stands in for those that only other cohorts measure alone. If there are none it
    is a marker of its own, so that one probe does not count once for each of its genes.
    """
    annotations = _annotations(cohorts)
    specific = [{genes[0] for genes in each.values() if len(genes) == 1} for each in annotations]
    anywhere = set().union(*specific)
    found = []
    for cohort, annotation, own in zip(cohorts, annotations, specific, strict=True):
        markers: dict[str, list[int]] = {}
        for feature, column in cohort.columns.items():
            genes = annotation[feature]
            lacking = [gene for gene in genes if gene in anywhere and gene not in own]
            for marker in lacking or [", ".join(genes) or feature]:
                markers.setdefault(marker, []).append(column)
        found.append(markers)
    return found


def _annotations(cohorts: Sequence[Stored]) -> list[dict[str, Genes]]:
    """A feature without genes takes those that the other cohorts agree on for its id."""
    given: dict[str, set[Genes]] = {}
    for cohort in cohorts:
        for feature, genes in cohort.genes.items():
            given.setdefault(feature, set()).add(genes)
    agreed = {feature: genes.pop() for feature, genes in given.items() if len(genes) == 1}
    return [{feature: each.genes.get(feature, agreed.get(feature, ())) for feature in each.columns} for each in cohorts]
