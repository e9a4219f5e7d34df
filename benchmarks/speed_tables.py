"""Reading tables and resolving gene names, beside pandas, which only parses: it assigns no roles and no genes."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import SHARED, Comparison, timed
from panelhouse.loaders.genes.hgnc import shipped_hgnc
from panelhouse.loaders.genes.resolver import resolve, shipped_resolver
from panelhouse.loaders.tables import read_table


def measure() -> Iterator[Comparison]:
    hgnc = shipped_hgnc()
    genes = pd.Index(hgnc["symbol"][:30_000].to_pylist(), name="gene")
    samples = pd.Index([f"S{number}" for number in range(300)], name="sample_id")
    frame = pd.DataFrame(np.random.default_rng(0).normal(8, 2, (len(genes), len(samples))).round(5), genes, samples)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "synthetic.csv"
        for side, table in (("columns", frame), ("rows", frame.T)):
            pyarrow.csv.write_csv(pa.Table.from_pandas(table.reset_index()), path)
            yield _reading(f"Read a synthetic CSV, 30,000 genes x 300 samples in {side}", path)
    if SHARED.is_dir():
        yield _reading("Read Borovecki 2005, 22,283 probes x 31 samples", SHARED / "data/tasks/huntington_blood.csv.gz")

    names = [*hgnc["symbol"].to_pylist(), *(f"{number}_at" for number in range(50_000 - len(hgnc)))]
    shipped_hgnc.cache_clear()
    shipped_resolver.cache_clear()
    seconds, _ = timed(lambda: resolve(pa.table({"name": names, "kind": ["any"] * len(names)}), shipped_hgnc()))
    yield Comparison("Load HGNC and resolve 50,000 names", seconds)


def _reading(work: str, path: Path) -> Comparison:
    seconds, dataset = timed(partial(read_table, path), repeats=2)
    peer_seconds, frame = timed(partial(pd.read_csv, path, index_col=0), repeats=2)
    table = frame if frame.index.name == "gene" else frame[dataset.feature_ids].T
    agrees = bool(np.allclose(dataset.values, table.to_numpy(float), equal_nan=True))
    return Comparison(work, seconds, "pandas.read_csv", peer_seconds, target=2, agrees=agrees)
