"""Write a synthetic warehouse of today's format, for later releases to open.

    python -m tests.warehouse.formats.freeze

The file of a released format is never written again.
"""

import lzma
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from panelhouse import Warehouse
from panelhouse.schema import TABLES
from panelhouse.schema.format import FORMAT_VERSION
from tests.warehouse.commands.test_outcomes import DEFINITIONS, synthetic
from tests.warehouse.studies.example import STUDY, write_files
from tests.warehouse.synthetic import GENES, LABELS, cohort_frame, rows


def frozen_file(version):
    return Path(__file__).with_name(f"synthetic_format_{version}.duckdb.xz")


def thawed(version, folder):
    """A copy of a frozen file, which nothing has opened yet."""
    (folder / "old.duckdb").write_bytes(lzma.decompress(frozen_file(version).read_bytes()))
    return Warehouse(folder / "old.duckdb", quiet=True)


def untidy_frame():
    """With a repeated specimen, a second sample of one donor, two banded markers and a feature full of gaps."""
    generator = np.random.default_rng(3)
    frame = cohort_frame(3, prefix="u").drop(columns=GENES)
    values = generator.normal(9, 0.5, (len(frame), 400))
    values[:24, :2] += np.resize([-3, 3], (24, 1))
    values[30], values[31] = values[32], values[33] + generator.normal(0, 0.3, 400)
    values[10:, 2] = np.nan
    return frame.join(pd.DataFrame(values.round(2)).add_prefix("probe"))


def fill(warehouse):
    """Use every command that writes. Its input files go in the current folder."""
    write_files(Path())
    genes = [f"HGNC:{number}\t{gene}\tOLD{number}\n" for number, gene in enumerate(GENES, 1)]
    Path("hgnc.txt").write_text("".join(["hgnc_id\tsymbol\tprev_symbol\n", *genes]))
    Path("overrides.csv").write_text("sample_id,key,value\nt000,age,70\n")
    Path("study.toml").write_text(STUDY)
    warehouse.load_hgnc("hgnc.txt")
    warehouse.run("study.toml")

    warehouse.load_table(untidy_frame(), name="untidy")
    warehouse.define("untidy", **LABELS)
    warehouse.load_table("second.csv", name="second")
    warehouse.define("second", **LABELS, stratum="site", overrides="overrides.csv")
    warehouse.select("first", name="auto", max_size=2, repeats=1)
    warehouse.select("first", name="forward", method="svmfs", max_size=2, repeats=1, permutations=19)
    warehouse.select("first", name="covering", method="abk", nested=False)
    warehouse.validate("given", on="second", splits=20)
    warehouse.baseline("given", on="second", signatures=3, classifier="SVM")
    warehouse.select("untidy", name="banded", method="svmfs", max_size=1, nested=False)
    warehouse.audit("first", "second")
    warehouse.export("given", output="given.json")
    warehouse.predict("given", "second.csv")
    warehouse.select("first", name="lasso", method="lasso", max_size=2, repeats=1, threshold="sensitivity=0.8")
    warehouse.validate("lasso", on="second", protocols="transfer")
    warehouse.qc("first", output="qc.html")
    warehouse.differential("first")
    warehouse.meta("both", ["first", "second"])
    warehouse.load_table(synthetic(), name="outcomes", markers=["m?"])
    for name, definition in DEFINITIONS.items():
        warehouse.define(name, dataset="outcomes", **definition)
    for name in DEFINITIONS:
        warehouse.select(name, name=name, max_size=2, repeats=1)

    warehouse.panel_add("removed", "APP", cohort="first")
    warehouse.remove("removed", confirm=True)
    warehouse.panel_add("stale", "CLU", cohort="second")
    warehouse.define("second", **LABELS, overrides="overrides.csv")
    warehouse.select("first", name="pooled", pooled_with="second", max_size=2, repeats=1)
    warehouse.build()


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        warehouse = Warehouse("synthetic.duckdb", quiet=True)
        fill(warehouse)
        warehouse.sql("update ph_raw.sources set location = parse_filename(location)", write=True)
        empty = [table for table in TABLES if not rows(warehouse, f"from {table} limit 1")]
        size = frozen_file(FORMAT_VERSION).write_bytes(lzma.compress(warehouse.path.read_bytes()))
    print(
        f"Wrote {frozen_file(FORMAT_VERSION).name}: {size:,} bytes. Tables without rows: {', '.join(empty) or 'none'}."
    )


if __name__ == "__main__":
    main()
