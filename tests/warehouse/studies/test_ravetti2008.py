"""The second paper's study: on Ray's workbook and on a synthetic one, with fewer random signatures."""

import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from panelhouse import Warehouse
from panelhouse.studies.file import read_study
from tests.warehouse.studies.shipped import blocks, reduced
from tests.warehouse.synthetic import rows

SHEETS = {
    "Training Set": {"AD": 43, "NDC": 40},
    "Test Set AD": {"AD": 42, "NDC": 39, "OD": 11},
    "Test Set MCI": {"MCI-AD": 22, "MCI-MCI": 17, "MCI-OD": 8},
}


def write_synthetic_workbook(path):
    """In the layout of Ray's. The paper's ten proteins, which come first, follow the label."""
    given = [step.arguments["features"] for step in read_study("ravetti2008").steps if step.method == "panel_add"]
    proteins = list(dict.fromkeys([*given[1], *given[0], *(f"P{number}_1" for number in range(11))]))
    random, book = np.random.default_rng(2008), openpyxl.Workbook()
    for title, counts in SHEETS.items():
        labels = [label for label, count in counts.items() for _ in range(count)]
        values = random.normal(size=(len(proteins), len(labels)))
        values[:10] += 1.3 * np.array([label.endswith("AD") for label in labels])
        sheet = book.create_sheet(title)
        for row in [["CLASS", *labels], *([name, *row] for name, row in zip(proteins, values.tolist(), strict=True))]:
            sheet.append(row)
    book.save(path)
    return set(proteins[:10])


@pytest.mark.slow
def test_a_synthetic_workbook_goes_through_without_a_network(empty, tmp_path):
    planted = write_synthetic_workbook(tmp_path / "AlzheimersDisease.xls")
    path = reduced("ravetti2008", tmp_path, select="nested = false", baseline="signatures = 2")
    path.write_text(path.read_text().replace('["SVM", "all"]', '"NaiveBayes"'))
    outcome = empty.run(path)
    assert "network.tsv" in outcome.skipped[0]
    assert set(empty.panel("ravetti_abk").features) <= planted
    measured = {figure.figure: figure.measured for figure in outcome.figures}
    assert measured["Proteins in the literature core"] is None
    assert measured["Mean errors on the AD test set: ravetti10"] < 10
    for query in blocks("ravetti2008.md", "sql"):
        assert len(empty.sql(query)), query


@pytest.fixture(scope="module")
def ray(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ray")
    shutil.copy(shared / "data/ray2007/AlzheimersDisease.xls", folder)
    shutil.copy(shared / "data/knowledge/string_pathfindr_unscored.tsv.gz", folder / "network.tsv")
    warehouse = Warehouse(folder / "ray.duckdb", quiet=True)
    assert (
        warehouse.run(reduced("ravetti2008", folder, select="nested = false", baseline="signatures = 6")).skipped == ()
    )
    return warehouse


def test_selection_gives_the_papers_conflicts_and_nine_of_its_ten(ray):
    survivors = "BMP-6 EGF IL-1a IL-3 IL-6 MCP-3 MIP-1d PDGF-BB RANTES TNF-a GCSF IL-11"
    assert set(rows(ray, "select feature_id from cut_points")) == {(f"{name}_1",) for name in survivors.split()}
    assert rows(ray, "select sample_id from conflicts order by 1") == [(f"sample_{n:02}",) for n in (7, 43, 48)]
    assert set(ray.panel("ravetti_abk").features) == set(ray.panel("ravetti10").features) - {"PDGF-BB_1"}
    assert set(ray.panel("ravetti_core").genes) == {"CSF3", "IL1A", "IL3", "IL6", "TNF"}


def test_the_mean_errors_are_within_one_of_the_papers(ray):
    gaps = rows(ray, "select abs(measured - published) from published_figures where figure like 'Mean errors on the%'")
    assert len(gaps) == 8
    assert max(gaps) <= (1.0,)
    assert rows(ray, "select figure from published_figures where measured is null") == []


def test_random_signatures_err_as_scikit_learns_forest_does(ray, shared):
    train, test = (pd.read_csv(shared / f"data/ray2007/{name}.csv") for name in ("train", "test_ad"))
    drawn = rows(ray, "select feature_ids, errors from random_signatures where size = 18")
    forest = RandomForestClassifier(150, criterion="entropy", max_features=5, random_state=0)
    theirs = [
        (forest.fit(train[ids], train["class"] == "AD").predict(test[ids]) != (test["class"] == "AD")).sum()
        for ids, _ in drawn
    ]
    assert np.mean([errors for _, errors in drawn]) == pytest.approx(np.mean(theirs), abs=1)
