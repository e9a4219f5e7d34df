"""Whether gene lists hold more of the top genes than chance would give them."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.notes import Note
from panelhouse.analysis.significance import FDR_LEVEL, false_discovery_rates


@dataclass(frozen=True)
class Enriched(Note):
    """`found` are the lists below the FDR level, best first, each with its top genes and their expected number."""

    n_lists: int
    n_top: int
    found: tuple[tuple[str, int, float], ...]


@dataclass(frozen=True)
class Enrichment:
    """The columns of `gene_list_enrichments`."""

    gene_list: list[str]
    n_measured: Ints
    n_top: Ints
    n_expected: Floats
    top_genes: list[list[str]]
    p_value: Floats
    fdr: Floats


def over_representation(
    top: Set[str], measured: Set[str], lists: Mapping[str, Set[str]]
) -> tuple[Enrichment, Enriched]:
    """The one-sided hypergeometric test of each list that has a measured gene. `top` are some of `measured`."""
    from scipy.stats import hypergeom

    members = {name: genes & measured for name, genes in sorted(lists.items()) if genes & measured}
    top_genes = [sorted(genes & top) for genes in members.values()]
    n_measured = np.array([len(genes) for genes in members.values()], dtype=np.intp)
    n_top = np.array([len(genes) for genes in top_genes], dtype=np.intp)
    p_value = np.minimum(hypergeom.sf(n_top - 1, len(measured), n_measured, len(top)), 1.0)
    n_expected = n_measured * len(top) / len(measured)
    fdr = false_discovery_rates(p_value)
    names = list(members)
    best = [row for row in np.argsort(p_value, kind="stable") if fdr[row] < FDR_LEVEL]
    found = tuple((names[row], int(n_top[row]), float(n_expected[row])) for row in best)
    table = Enrichment(names, n_measured, n_top, n_expected, top_genes, p_value, fdr)
    return table, Enriched(len(names), len(top), found)
