"""Pools: named sets of genes that limit the candidates."""

from collections.abc import Iterable
from dataclasses import dataclass

from panelhouse import names
from panelhouse.display import Block, Shown, Table
from panelhouse.errors import WarehouseError
from panelhouse.inputs.removal import clear
from panelhouse.marts.builds import reading_marts
from panelhouse.options.inputs import PoolOptions
from panelhouse.rows import column, insert
from panelhouse.store import Store


@dataclass(frozen=True)
class Pool(Shown):
    """A pool, with the genes that each of its `sources` gives, and its `coverage` by each cohort."""

    name: str
    n_genes: int
    sources: Table
    coverage: Table

    def blocks(self) -> Iterable[Block]:
        yield f"Pool {self.name}: {self.n_genes:,} genes."
        yield self.sources
        if self.coverage.rows:
            yield self.coverage


def pool(store: Store, options: PoolOptions) -> Pool:
    """Define a pool as the union of gene lists, plus `neighbours_of` and their first neighbours in `network`.

    Returns
    -------
    Pool
        Its size, its sources and how much of it each cohort measures.

    Examples
    --------
    >>> warehouse.pool("known", ["targets"], neighbours_of="targets", network="string").n_genes
    """
    name, seeds, network = options.name, options.neighbours_of, options.network
    names.check_new("pool", name)
    if bool(seeds) != bool(network):
        raise WarehouseError("--neighbours-of and --network go together. Give both or neither.")
    feeds = [(plain, None) for plain in options.lists if plain not in seeds] + [(s, network) for s in seeds]
    if not feeds:
        raise WarehouseError(f"The pool '{name}' needs at least one gene list.")
    with store.writing() as connection:
        if network:
            names.version_of(connection, "network", network)
        clear(connection, "pool", name)
        for gene_list, through in feeds:
            names.version_of(connection, "gene list", gene_list)
            insert(connection, "ph_raw.pool_definitions", pool=name, gene_list=gene_list, network=through)
    return describe_pool(store, name)


def describe_pool(store: Store, name: str) -> Pool:
    with reading_marts(store) as connection:
        [n_genes] = column(connection, "select count(distinct gene_symbol) from pool_genes where pool = ?", name)
        sources = "select source, count(*) as genes from pool_genes where pool = ? group by all order by all"
        coverage = "select cohort, n_genes_measured, n_features from pool_coverage where pool = ? order by all"
        return Pool(
            name,
            n_genes,
            Table.of(connection.execute(sources, [name])),
            Table.of(connection.execute(coverage, [name])),
        )
