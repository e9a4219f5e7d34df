"""Noticing that a dataset's genes are not human."""

import re

import pyarrow as pa

from panelhouse.loaders.genes.resolver import shipped_resolver

_RODENT_SYMBOL = re.compile(r"[A-Z][a-z]+\d*[a-z]?\d*|[A-Z]\d+[a-z]+\d*")
_OTHER_ENSEMBL = re.compile(r"ENS[A-Z]{3}[GT]\d{11}")


def species_notes(feature_ids: list[str], names: pa.Table) -> list[str]:
    """A note if most of the gene names are written as another species' are."""
    cells = names["name"][:: len(names) // 500 + 1].to_pylist()
    ids = feature_ids[:: len(feature_ids) // 500 + 1]
    foreign = [id_ for id_ in ids if _OTHER_ENSEMBL.match(id_)]
    if 2 * len(foreign) > len(ids):
        return [f"The gene ids, such as {foreign[0]}, are another species'. Only human genes are known here."]
    symbols = [name for name in cells if name.upper() != name.lower() and name.upper() in shipped_resolver().symbols]
    foreign = [name for name in symbols if _RODENT_SYMBOL.fullmatch(name)]
    if len(foreign) >= 3 and 2 * len(foreign) > len(symbols):
        return [
            f"The symbols, such as {foreign[0]}, are written as another species' are (mouse or rat). Each gets the "
            "human gene of the same name, which may not be its orthologue."
        ]
    return []
