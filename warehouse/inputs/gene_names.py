"""Keeping `resolved_names` complete: every gene identifier in the warehouse goes through one resolver."""

import pyarrow as pa

from panelhouse.errors import WarehouseError, listed
from panelhouse.loaders.arrays import text_table
from panelhouse.loaders.genes.hgnc import HGNC
from panelhouse.loaders.genes.resolver import resolve
from panelhouse.loaders.records import FEATURE_NAMES, Dataset
from panelhouse.rows import column, insert
from panelhouse.store import Connection

_LOW_SHARE = 0.5


def resolve_names(connection: Connection, names: pa.Table) -> pa.Table:
    """Resolve with the warehouse's HGNC table if one was loaded, else with the shipped one."""
    loaded = connection.sql("from ph_raw.gene_table_rows").to_arrow_table()
    return resolve(names, loaded.cast(HGNC) if loaded.num_rows else None)


def resolve_typed(connection: Connection, name: str) -> list[str]:
    """The genes that a name typed by the user means; none if it is no gene's."""
    rows = resolve_names(connection, text_table([("", name, "any")], FEATURE_NAMES)).to_pylist()
    if rows[0]["method"] == "ambiguous":
        raise WarehouseError(f"'{name}' could mean {rows[0]['candidates']}. Give one of those, or a feature id.")
    return [row["gene_symbol"] for row in rows if row["gene_symbol"]]


def resolve_new_names(connection: Connection) -> None:
    new = connection.sql(
        "select distinct name, kind from ph_raw.gene_name_uses anti join ph_raw.resolved_names using (name, kind)"
    ).to_arrow_table()
    if new.num_rows:
        insert(connection, "ph_raw.resolved_names", resolve_names(connection, new))


def mapping_note(connection: Connection, name: str, dataset: Dataset) -> list[str]:
    """What share of a dataset's features have a gene, and what to do if few have."""
    total = len(dataset.feature_ids) - len(dataset.controls)
    option = "--platform" if dataset.platform else "--features"
    if total <= 0 or (dataset.platform and not dataset.feature_names.num_rows):  # GEO's reader has said why.
        return []
    [mapped] = column(connection, "select count(distinct feature_id) from feature_genes where dataset = ?", name)
    remedy = f"give {option} a GEO platform, or a table of the features' ids and their symbols or Entrez ids"
    if not mapped:
        return [f"No feature is mapped to a gene. Only pools and matching by gene need that: for those, {remedy}."]
    share = f"{mapped:,} of {total:,} features ({mapped / total:.0%}) are mapped to a gene."
    if mapped < _LOW_SHARE * total:
        share += f" Pools and matching by gene pass over the others; to map more, {remedy}."
    resolved, *unresolved = resolution_note(connection, "dataset", name)
    is_repeat = resolved.startswith(f"{mapped:,} of {total:,} ")
    return [share, *unresolved] if is_repeat else [share, resolved, *unresolved]


def resolution_note(connection: Connection, kind: str, name: str) -> list[str]:
    """How many of something's gene names resolved, and those that were not guessed."""
    own = "from gene_resolutions where origin_kind = ? and origin = ?"
    [(total, resolved)] = connection.execute(
        f"select count(distinct name), count(distinct name) filter (gene_symbol is not null) {own}",
        [kind, name],
    ).fetchall()
    notes = [f"{resolved:,} of {total:,} gene names resolve to HGNC symbols; gene_resolutions says how."]
    for method, problem in (("ambiguous", "could mean several genes"), ("date", "were turned into dates")):
        if found := column(connection, f"select distinct name {own} and method = ? order by 1", kind, name, method):
            notes.append(f"Left unresolved, because they {problem}: {listed(found, limit=5)}.")
    return notes
