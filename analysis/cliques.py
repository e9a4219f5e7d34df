"""The literature core of a panel: the largest groups of its genes that are all linked to each other.

Gomez Ravetti and Moscato (2008) take the maximum clique of their signature in a graph of known relations.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import networkx as nx

from panelhouse.analysis.errors import AnalysisError

MAX_CLIQUES = 500_000


@dataclass(frozen=True)
class Core:
    """Every maximum clique, and every edge among the genes. Without an edge there is no clique."""

    cliques: tuple[tuple[str, ...], ...]
    edges: tuple[tuple[str, str], ...]


def maximum_cliques(genes: Sequence[str], edges: Iterable[tuple[str, str]]) -> Core:
    """The core of `genes`. Edges are undirected; loops and edges that leave the set are ignored.

    Genes within a clique are alphabetical. Of tied cliques, the one with the most edges to the other genes
    comes first, and then the first in the alphabet.
    """
    members = set(genes)
    graph = nx.Graph((a, b) for a, b in edges if a != b and a in members and b in members)
    maximal = nx.find_cliques(graph)
    largest: list[tuple[str, ...]] = []
    for clique in islice(maximal, MAX_CLIQUES):
        if largest and len(clique) > len(largest[0]):
            largest.clear()
        if not largest or len(clique) == len(largest[0]):
            largest.append(tuple(sorted(clique)))
    if next(maximal, None):
        raise AnalysisError(
            f"These {len(members):,} genes form more than {MAX_CLIQUES:,} cliques. "
            "Use a smaller panel, or load the network with a higher minimum score."
        )
    largest.sort(key=lambda clique: (-sum(graph.degree[gene] for gene in clique), clique))
    return Core(tuple(largest), tuple(sorted((min(edge), max(edge)) for edge in graph.edges)))
