"""Short ways to read synthetic content and to look at the result."""

from panelhouse.loaders.geo import read_geo
from tests.synthetic_geo import write

GENES = {"1000_at": "APOE", "1001_at": "APP /// CLU", "1002_at": "", "1003_at": "TNF", "1004_at": "IL6"}


def read_one(folder, content, name="series.txt", **options):
    (dataset,) = read_geo(write(folder / name, content), **options)
    return dataset


def attribute(dataset, key):
    """The key's value for each sample that has it."""
    return {row["sample_id"]: row["value"] for row in dataset.attributes.to_pylist() if row["key"] == key}


def attribute_rows(dataset):
    return {tuple(row.values()) for row in dataset.attributes.to_pylist()}


def gene_names(dataset):
    return {(row["feature_id"], row["name"]) for row in dataset.feature_names.to_pylist()}
