"""Synthetic cohorts in a warehouse."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from panelhouse import Warehouse
from panelhouse.loaders.genes.hgnc import shipped_hgnc

LABELS = {"label": "diagnosis", "case": "AD", "control": "control"}
DEFINE = [text for option, value in LABELS.items() for text in (f"--{option}", value)]


def gene_symbols(count: int) -> list[str]:
    symbols = shipped_hgnc()["symbol"].to_pylist()
    return [*symbols, *(f"probe_{number}" for number in range(count - len(symbols)))][:count]


def frame(samples: int, features: int, *, seed: int = 0) -> pd.DataFrame:
    """Linear values with age and sex. The first five features differ between the classes by one deviation."""
    generator = np.random.default_rng(seed)
    is_case = np.arange(samples) % 2 == 0
    values = generator.normal(9, 1, (samples, features))
    values[is_case, :5] += 1
    facts = {
        "sample_id": [f"s{seed}_{number}" for number in range(samples)],
        "diagnosis": np.where(is_case, "AD", "control"),
        "age": generator.integers(55, 90, samples),
        "sex": generator.choice(["female", "male"], samples),
    }
    return pd.concat(
        [pd.DataFrame(facts), pd.DataFrame(np.round(2**values, 2), columns=gene_symbols(features))], axis=1
    )


def write_csv(table: pd.DataFrame, path: Path) -> Path:
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)
    return path


def add(warehouse: Warehouse, name: str, samples: int, features: int, *, seed: int = 0) -> None:
    warehouse.load_table(frame(samples, features, seed=seed), name=name, attributes="age")
    warehouse.define(name, **LABELS)
