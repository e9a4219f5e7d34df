"""Real files whose labels and ages need more than reading, from the load to the cohort."""

import pytest

from panelhouse import Warehouse

REGIONS = {
    "Entorhinal*": (10, 13),
    "hippocampus": (10, 13),
    "Medial Temporal*": (16, 12),
    "Posterior ?ingulate": (9, 13),
    "Superior Frontal*": (23, 11),
    "Primary Visual*": (19, 12),
}


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return Warehouse(tmp_path_factory.mktemp("labels") / "labels.duckdb", quiet=True)


def test_gse5281_gives_its_six_regions_and_loses_its_three_bad_ages(warehouse, shared):
    folder = shared / "data/gse5281"
    warehouse.load_table(
        folder / "GSE5281_DE_200.csv", name="brain", samples=folder / "GSE5281_sample_characteristics.xls"
    )
    labels = {"label": "disease state", "case": "alzheimer*", "control": "normal"}
    for region, counts in REGIONS.items():
        cohort = warehouse.define("brain", **labels, where=f"organ region={region}", adjust=False)
        assert (cohort.n_cases, cohort.n_controls) == counts
    cohort = warehouse.define("brain", **labels)
    assert cohort.n_excluded == 3
    for age in ("85 days", "73 days", "00 years"):
        assert f"age '{age}' cannot be right" in str(cohort)


@pytest.mark.parametrize(
    ("series", "case", "counts"), [("GSE4229", "Sporadic*", [(18, 22)]), ("GSE6344", "Tumor*", [(10, 10)] * 2)]
)
def test_labels_without_a_key_define_a_cohort_on_each_platform(warehouse, shared, series, case, counts):
    datasets = warehouse.load_geo(shared / f"data/geo/{series}.soft.gz")
    cohorts = [warehouse.define(each.name, label="characteristics", case=case, control="Normal*") for each in datasets]
    assert [(cohort.n_cases, cohort.n_controls) for cohort in cohorts] == counts
