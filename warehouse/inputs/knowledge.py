"""Loading gene lists, networks and the HGNC table."""

from pathlib import Path

import pyarrow as pa

from panelhouse.errors import WarehouseError
from panelhouse.inputs.datasets import with_home
from panelhouse.inputs.gene_names import resolution_note, resolve_new_names
from panelhouse.inputs.slots import Loaded, make_room
from panelhouse.loaders.arrays import text_array
from panelhouse.loaders.files import source_of
from panelhouse.loaders.knowledge.hgnc_downloads import read_hgnc
from panelhouse.loaders.knowledge.lists import read_gene_list
from panelhouse.loaders.knowledge.networks import read_network
from panelhouse.names import pairs
from panelhouse.options.inputs import LoadGenesOptions, LoadHgncOptions, LoadNetworkOptions
from panelhouse.rows import checksum, insert, now
from panelhouse.store import Store


def load_genes(store: Store, options: LoadGenesOptions) -> Loaded:
    """Load a plain list, GMT file or table of genes, from a file or an address.

    Returns
    -------
    Loaded
        What was stored, with how the names resolved.

    Examples
    --------
    >>> warehouse.load_genes("targets.tsv", name="targets", minimum="globalScore=0.3")
    """
    name = options.name
    bounds = [(key, _number(value)) for key, value in pairs("--min", options.minimum)]
    with store.terminal.progress() as listener:
        genes = read_gene_list(
            with_home(options.source),
            where=pairs("--where", options.where),
            minimum=bounds,
            column=options.column,
            sheet=options.sheet,
            progress=listener,
        )
    content = checksum(sorted(genes.names))
    with store.writing(create=True) as connection:
        is_changed = make_room(connection, "gene list", name, content, [genes.source], replace=options.replace)
        if is_changed:
            insert(connection, "ph_raw.gene_lists", gene_list=name, checksum=content, loaded_at=now())
            insert(connection, "ph_raw.gene_list_names", pa.table({"name": text_array(genes.names)}), gene_list=name)
            resolve_new_names(connection)
        notes = (*genes.notes, *resolution_note(connection, "gene list", name))
    return Loaded("gene list", name, is_changed, f"{len(genes.names):,} names", notes)


def load_network(store: Store, options: LoadNetworkOptions) -> Loaded:
    """Load gene-gene edges from a two-column list or a STRING or BioGRID download.

    Returns
    -------
    Loaded
        What was stored.

    Examples
    --------
    >>> warehouse.load_network("edges.tsv", name="string", min_score=700)
    """
    name = options.name
    with store.terminal.progress() as listener:
        network = read_network(with_home(options.source), min_score=options.min_score, progress=listener)
    content = checksum(network.edges.sort_by([("name_a", "ascending"), ("name_b", "ascending")]).to_pydict())
    with store.writing(create=True) as connection:
        is_changed = make_room(connection, "network", name, content, [network.source], replace=options.replace)
        if is_changed:
            insert(connection, "ph_raw.networks", network=name, checksum=content, loaded_at=now())
            insert(connection, "ph_raw.network_names", network.edges, network=name)
            resolve_new_names(connection)
        notes = (*network.notes, *resolution_note(connection, "network", name))
    return Loaded("network", name, is_changed, f"{network.edges.num_rows:,} edges", notes)


def load_hgnc(store: Store, options: LoadHgncOptions) -> Loaded:
    """Use a current HGNC download in place of the shipped table, and resolve every gene name again.

    Returns
    -------
    Loaded
        What was stored.

    Examples
    --------
    >>> warehouse.load_hgnc("hgnc_complete_set.txt")
    """
    path = Path(with_home(options.source))
    genes = read_hgnc(path)
    content = checksum(genes.to_pydict())
    with store.writing(create=True) as connection:
        sources = [source_of(path)]
        is_changed = make_room(connection, "gene table", "hgnc", content, sources, replace=options.replace)
        if is_changed:
            insert(connection, "ph_raw.gene_tables", gene_table="hgnc", checksum=content, loaded_at=now())
            connection.execute("delete from ph_raw.gene_table_rows; delete from ph_raw.resolved_names")
            insert(connection, "ph_raw.gene_table_rows", genes)
            resolve_new_names(connection)
    return Loaded("gene table", "hgnc", is_changed, f"{genes.num_rows:,} approved genes")


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise WarehouseError(f"--min takes COLUMN=NUMBER, but '{text}' is not a number.") from None
