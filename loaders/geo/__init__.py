"""Series and curated datasets of the Gene Expression Omnibus, from an accession or a file."""

from panelhouse.loaders.geo.reader import read_geo

__all__ = ["read_geo"]
