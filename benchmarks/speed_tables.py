"""Reading tables and resolving gene names, beside pandas, which only parses: it assigns no roles and no genes.

It needs 6 GB of memory.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.cohorts import gene_symbols
from benchmarks.harness import SHARED, Comparison, timed
from panelhouse.loaders.genes.hgnc import shipped_hgnc
from panelhouse.loaders.genes.resolver import resolve, shipped_resolver
from panelhouse.loaders.tables import read_table


def measure() -> Iterator[Comparison]:
    hgnc = shipped_hgnc()
    with tempfile.TemporaryDirectory() as folder:
        for what, name, frame in _synthetic_tables():
            path = Path(folder) / name
            options = pyarrow.csv.WriteOptions(delimiter=_delimiter(path))
            with pa.output_stream(path) as file:  # It packs what is named .gz.
                pyarrow.csv.write_csv(pa.Table.from_pandas(frame.reset_index()), file, options)
            yield _reading(f"Read a synthetic table, {what}", path)
    if SHARED.is_dir():
        yield _reading("Read Borovecki 2005, 22,283 probes x 31 samples", SHARED / "data/tasks/huntington_blood.csv.gz")

    names = [*hgnc["symbol"].to_pylist(), *(f"{number}_at" for number in range(50_000 - len(hgnc)))]
    shipped_hgnc.cache_clear()
    shipped_resolver.cache_clear()
    seconds, _ = timed(lambda: resolve(pa.table({"name": names, "kind": ["any"] * len(names)})))
    yield Comparison("Load HGNC and resolve 50,000 names", seconds)


def _synthetic_tables() -> Iterator[tuple[str, str, pd.DataFrame]]:
    """What each is, the name of its file, and the table."""
    generator = np.random.default_rng(0)

    def by_gene(values: np.ndarray) -> pd.DataFrame:
        genes = pd.Index(gene_symbols(len(values)), name="gene")
        samples = pd.Index([f"S{number}" for number in range(values.shape[1])], name="sample_id")
        return pd.DataFrame(values, genes, samples)

    logarithms = by_gene(generator.normal(8, 2, (30_000, 300)).round(5))
    yield "30,000 genes x 300 samples in columns", "columns.csv", logarithms
    yield "30,000 genes x 300 samples in rows", "rows.csv", logarithms.T
    with_gaps = logarithms.mask(generator.random(logarithms.shape) < 0.05)
    with_gaps.insert(0, "description", [f"protein {number}, putative" for number in range(len(with_gaps))])
    yield "30,000 x 300 in columns, with tabs, gaps and descriptions", "described.tsv", with_gaps
    means = generator.lognormal(3, 2.5, (30_000, 1))
    counts = by_gene(generator.negative_binomial(1, 1 / (1 + means), (30_000, 300)))
    yield "30,000 x 300 counts in columns, gzipped", "counts.csv.gz", counts
    yield "20,000 x 50 in columns, with every digit", "narrow.csv", by_gene(generator.normal(8, 2, (20_000, 50)))
    yield "60,000 x 1,000 in columns", "large.csv", by_gene(generator.normal(8, 2, (60_000, 1_000)).round(4))


def _delimiter(path: Path) -> str:
    return "\t" if path.suffix == ".tsv" else ","


def _reading(work: str, path: Path) -> Comparison:
    """The note gives a floor: Arrow's parser, told each column's type, on all cores."""
    seconds, dataset = timed(partial(read_table, path), repeats=2)
    peer_seconds, frame = timed(partial(pd.read_csv, path, sep=_delimiter(path), index_col=0), repeats=2)
    table = frame[dataset.sample_ids] if frame.index.name == "gene" else frame[dataset.feature_ids].T
    agrees = bool(np.allclose(dataset.values, table.to_numpy(float), equal_nan=True))
    parsing = pyarrow.csv.ParseOptions(delimiter=_delimiter(path))
    types = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(frame.select_dtypes("number"), pa.float64()))
    reading = pyarrow.csv.ReadOptions(block_size=4 << 20)
    floor, _ = timed(partial(pyarrow.csv.read_csv, path, reading, parsing, types), repeats=2)
    note = f"Arrow's bare parse takes {floor:.2f} s."
    return Comparison(work, seconds, "pandas.read_csv", peer_seconds, target=2, agrees=agrees, note=note)
