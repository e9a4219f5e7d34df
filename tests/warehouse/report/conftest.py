import shutil

import numpy as np
import pytest

from panelhouse import Warehouse
from tests.warehouse.report.pages import COHORT, MARKER, PANEL, STRATUM, read
from tests.warehouse.synthetic import LABELS, cohort_frame

STUDY = """
title = "A <b>synthetic</b> study"

[[panel_add]]
panel = "pair"
cohort = "first"
selected_on = "first"
features = ["APOE", "CLU"]

[[validate]]
panel = "pair"
on = "second"
classifier = ["SVM", "all"]
protocols = "transfer"

[[published]]
source = "Table 1"
figure = "Cases"
note = "<i>Invented</i>."
query = "select\\tn_cases from cohort_summaries where cohort = 'first'"
value = 25

[[published]]
source = "Table 1"
figure = "Never measured"
value = 0.125

[[published]]
source = "Table 2"
figure = "Errors: all"
query = "select classifier, errors from classifier_errors where panel = 'pair' and test_set = 'second'"
value = { PAM = 1, SMO = 2, Logistic = 3, IB1 = 4, IBk = 5, J48 = 6, PART = 7, LWL = 8 }
"""


def _frames():
    first, second, shifted, aged = (cohort_frame(seed, prefix=f"c{seed}-") for seed in (1, 2, 3, 4))
    generator = np.random.default_rng(0)
    for frame in (first, second, shifted, aged):
        frame["site"] = frame.site.replace("south", STRATUM)
        sides = np.resize([-3, -3, 3, 3], len(frame)) * (frame.diagnosis == "AD")
        frame[MARKER] = 2 ** generator.normal(9 + sides, 0.3)
        frame["BIN1"] *= 2.0**sides
        frame["flat"] = 100.0
    shifted[["APOE", "CLU", MARKER]] *= 200
    aged["age"] = generator.integers(50, 65, len(aged)) + 25 * (aged.diagnosis == "AD")
    return {"first": first, "second": second, COHORT: shifted, "aged": aged}


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A synthetic warehouse with a result for every section, and awkward names. Tests leave it unchanged."""
    folder = tmp_path_factory.mktemp("report é")
    warehouse = Warehouse(folder / "full.duckdb", quiet=True)
    for name, frame in _frames().items():
        warehouse.load_table(frame, name=name, attributes="none")
        warehouse.define(name, **LABELS, stratum="site")
    warehouse.define("north", dataset="second", **LABELS, where="site=north")
    warehouse.define("not north", dataset="second", **LABELS, where="site!=north")
    (folder / "edges.tsv").write_text("APOE\tCLU\nAPOE\tAPP\nCLU\tAPP\nAPP\tTNF\n")
    warehouse.load_network(folder / "edges.tsv", name="edges")
    (folder / "small.toml").write_text(STUDY)
    warehouse.run(folder / "small.toml")
    warehouse.select("first", name="auto", repeats=1, permutations=19, prevalence=0.1)
    warehouse.select("aged", name="confounded", method="svmfs", repeats=1)
    warehouse.select("first", name="exact", method="abk", nested=False)
    warehouse.panel_add(PANEL, [MARKER, "APOE", "CLU", "APP", "TNF"], cohort="first", selected_on="first")
    warehouse.panel_core(PANEL, network="edges", name="core")
    warehouse.validate(PANEL, on=COHORT, protocols=["transfer", "loocv"])
    warehouse.validate("core", splits=20)
    warehouse.panel_add("unvalidated", ["flat", "EGF"], cohort="first")
    warehouse.baseline("pair", on="second", signatures=5, classifier="NaiveBayes")
    warehouse.compare("pair", "core", on="second")
    warehouse.qc(COHORT, by=["site", "age"], output=folder / "qc.html")
    warehouse.differential(COHORT)
    warehouse.meta(PANEL, ["first", COHORT])
    return warehouse


@pytest.fixture(scope="session")
def report_file(full):
    return full.report(output=full.path.with_name("whole report.html"), attributes=["Site", "age"])


@pytest.fixture(scope="session")
def page(report_file):
    return read(report_file)


@pytest.fixture
def changeable(full, tmp_path):
    return Warehouse(shutil.copy(full.path, tmp_path / "copy.duckdb"), quiet=True)
