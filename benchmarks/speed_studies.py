"""The demo, the two shipped studies, a report and predictions, each as a whole process with its start-up."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import SHARED, Comparison
from benchmarks.processes import panelhouse
from panelhouse import Warehouse
from tests.loopback_geo import LoopbackGeo
from tests.warehouse.studies import synthetic_long


def measure() -> Iterator[Comparison]:
    yield from demo()
    yield from ravetti2008()
    yield from long2016()
    yield from long2016_subset()


def demo() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as compiled:
        for state in ("compiling", "compiled code cached"):
            folder = tempfile.mkdtemp(dir=compiled)
            yield _process(f"panelhouse demo, {state}", folder, {"NUMBA_CACHE_DIR": compiled}, "demo")
        yield _process("Report of the demo", folder, {}, "report", "demo")
        yield from predictions(folder, {"NUMBA_CACHE_DIR": compiled})


def predictions(folder: str, settings: Mapping[str, str]) -> Iterator[Comparison]:
    """`folder` has the demo's warehouse."""
    warehouse = _warehouse(folder)
    warehouse.export("demo_panel", output=Path(folder) / "model.json")
    source = str(files("panelhouse.loaders") / "data" / "demo_csf.csv.gz")
    transfer = warehouse.sql("select sample_id, score from predictions where protocol = 'transfer'")
    for origin, model in (("a model file", "model.json"), ("the warehouse", "demo_panel")):
        work = f"Predict the demo's samples from {origin}"
        done = _process(work, folder, settings, "predict", model, source, "--output", "calls.parquet")
        scores = pd.read_parquet(Path(folder) / "calls.parquet").set_index("sample_id").score
        yield replace(
            done,
            agrees=np.allclose(scores[transfer.sample_id], transfer.score, rtol=0, atol=1e-9),
            note="It agrees if the held-out samples get their transfer's scores.",
        )


def ravetti2008() -> Iterator[Comparison]:
    query = "select max(abs(measured - published)) from published_figures where figure like 'Mean errors on the %'"
    arguments = "run", "ravetti2008", "--data", str(SHARED / "data" / "ray2007")
    with tempfile.TemporaryDirectory() as folder:
        done = _process("Study ravetti2008 on Ray's workbook", folder, {}, *arguments)
        gap = _warehouse(folder).sql(query).iat[0, 0]
        note = f"The eight mean errors are within {gap:.2f} of the paper's."
        yield replace(done, agrees=bool(gap <= 1), note=note)
        yield _process("Study ravetti2008 again, unchanged", folder, {}, *arguments)
        yield _process("Report of ravetti2008", folder, {}, "report", "ravetti2008")


def long2016() -> Iterator[Comparison]:
    query = "select panel, gene_symbol from panel_members where panel like 'long_svm%' and position = 1"
    with tempfile.TemporaryDirectory() as folder, LoopbackGeo(synthetic_long.geo_files()) as geo:
        synthetic_long.write_gene_lists(Path(folder))
        settings = geo.environment(Path(folder) / "cache")
        done = _process("Study long2016 on synthetic series of the true sizes", folder, settings, "run", "long2016")
        picks = _warehouse(folder).sql(query)
        yield replace(
            done,
            agrees=picks.panel.nunique() == 4 and set(picks.gene_symbol) <= set(synthetic_long.PLANTED),
            note="It agrees if the first pick of each of the four searches is a planted marker.",
        )
        yield _process("Study long2016 again, unchanged", folder, settings, "run", "long2016")


def long2016_subset() -> Iterator[Comparison]:
    study = Path(__file__).with_name("long2016_subset.toml")
    with tempfile.TemporaryDirectory() as folder:
        arguments = "run", str(study), "--data", str(SHARED / "data")
        yield _process("The discovery half of long2016 on 40 real arrays", folder, {}, *arguments)


def _warehouse(folder: str) -> Warehouse:
    return Warehouse(Path(folder) / "study.duckdb")


def _process(work: str, folder: str, settings: Mapping[str, str], *arguments: str) -> Comparison:
    environment = {**os.environ, "PANELHOUSE_CACHE": str(Path(folder) / "cache"), **settings}
    done = panelhouse(_warehouse(folder).path, *arguments, cwd=folder, env=environment)
    return Comparison(work, done.seconds, peak_mb=done.peak_mb)
