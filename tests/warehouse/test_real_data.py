"""The whole path on real cohorts."""

import numpy as np
import pandas as pd
import pytest

from panelhouse import Warehouse
from tests.warehouse.synthetic import rows


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    data = shared / "data"
    warehouse = Warehouse(tmp_path_factory.mktemp("real") / "real.duckdb", quiet=True)
    for series, label, control in (
        ("GSE55457", "clinical status", "normal*"),
        ("GSE55235", "disease state", "healthy*"),
    ):
        warehouse.load_geo(data / f"geo/{series}_series_matrix.txt.gz", platform=data / "geo/GPL96.txt.gz")
        warehouse.define(series, label=label, case="rheum*", control=control)
    serum, sister = data / "gse29676_subset", data / "gse62283_subset"
    warehouse.load_table(
        serum / "foreground.csv", name="serum", samples=serum / "samples.csv", features=serum / "features.csv"
    )
    warehouse.load_table(sister / "proteins.csv", name="sister", samples=sister / "samples.csv")
    warehouse.load_table(data / "bader2020/Alzheimer.xlsx", name="bader")
    labels = {"label": "group", "case": "AD", "control": "NDC"}
    warehouse.define("serum", **labels)
    warehouse.define("paper", dataset="serum", **labels, normalise="none", scale="floor-log2", reference="zero")
    warehouse.define("sister", **labels | {"control": "control"})
    warehouse.define("bader", label="_clinical AD diagnosis", case="AD", control="non-AD")
    return warehouse


def test_corrected_values_agree_with_r(real, shared):
    reference = pd.read_csv(shared / "reference/rlm_gse29676_subset.csv").rename(columns={"age": "age_slope"})
    mart = real.sql("from expression join samples using (cohort, sample_id) where cohort = 'paper'")
    both = mart.merge(reference, left_on="feature_id", right_on="spot")
    assert len(both) == 36 * len(reference)
    expected = both.value - both.age_slope * both.age - both.sex_male * (both.sex == "male")
    np.testing.assert_allclose(both.corrected_value, expected, atol=1e-3)


def test_an_arthritis_panel_is_selected_from_all_probes_and_transfers(real):
    real.select("GSE55457", name="fs", method="svmfs", nested=False)
    assert rows(real, "select count(*), bool_or(feature_id like 'AFFX%') from feature_scores where panel = 'fs'") == [
        (22283 - 68, False)
    ]
    real.select("GSE55457", name="auto", nested=False)
    outcome = real.validate("auto", on="GSE55235", protocols="transfer")
    assert outcome.estimates[0].metrics["auc"].value >= 0.9
    assert outcome.estimates[0].is_uncalibrated
    assert "scale_shift" in {finding.kind for finding in outcome.findings}


def test_the_papers_panels_are_validated_and_old_symbols_resolve(real):
    for genes in (["ECH1", "NHLRC2"], ["ECH1", "HOXB7"], ["ERBB2", "FN1", "SLC6A13"], ["CENTA2", "C9orf9"]):
        panel = real.panel_add("+".join(genes), genes, cohort="serum", selected_on="serum")
        estimates = real.validate(panel.name, splits=100).estimates
        assert all(estimate.is_optimistic and estimate.is_confounded for estimate in estimates)
    assert panel.genes == ("ADAP2", "SPACA9")


def test_the_audit_finds_the_confounding_and_the_shared_arrays(real):
    real.audit("serum", "sister")
    confounders = rows(real, "select subject from findings where cohort = 'serum' and kind = 'confounding'")
    assert {"age", "sex", "scan_date"} <= {subject for (subject,) in confounders}
    [(found, right)] = rows(
        real,
        """select count(*), count(*) filter (one.value = other.value) from sample_matches as matches
        join sample_attributes as one on one.sample_id = matches.sample_id and one.key = 'barcode'
        join sample_attributes as other on other.sample_id = matches.other_sample_id and other.key = 'barcode'
        where matches.cohort = 'serum' and matches.other_cohort = 'sister'""",
    )
    assert found == right >= 34


def test_clinical_columns_are_never_markers(real):
    real.select("bader", name="csf", nested=False)
    assert rows(real, "select bool_or(starts_with(feature_id, '_')) from feature_scores where panel = 'csf'") == [
        (False,)
    ]


def test_tau_is_a_candidate_although_many_controls_lack_it(real):
    real.select("bader", name="tau", method="svmfs", max_size=1, nested=False)
    query = "select count(*) from feature_scores where panel = 'tau' and feature_id like '%P10636%'"
    assert rows(real, query) == [(1,)]


def test_an_alzheimers_pool_restricts_a_selection(real, shared):
    knowledge = shared / "data/knowledge"
    lists = {"gwas": "alzheimer_bellenguez2022.tsv", "pathway": "alzheimer_wikipathways_WP5124.txt"}
    for name, file in lists.items():
        real.load_genes(knowledge / file, name=name)
    real.load_network(knowledge / "ppi_biogrid_symbols.txt.gz", name="biogrid")
    real.pool("ad", list(lists), neighbours_of="gwas", network="biogrid")
    real.select("serum", name="pooled", method="svmfs", pool="ad", nested=False)
    scored = rows(real, "select feature_id from feature_scores where panel = 'pooled' order by 1")
    assert scored == rows(real, "select distinct feature_id from pool_features where cohort = 'serum' order by 1")
    assert 500 < len(scored) < 5000


def test_controls_of_17_and_39_are_not_one_donor(real):
    real.audit("GSE55457")
    gaps = """select abs(one.age - other.age) from similar_samples as pairs
        join samples as one using (cohort, sample_id)
        join samples as other on other.cohort = pairs.other_cohort and other.sample_id = pairs.other_sample_id
        where pairs.cohort = 'GSE55457' and pairs.other_cohort = 'GSE55457'"""
    assert all(gap <= 10 for (gap,) in rows(real, gaps))


def test_qc_shows_that_the_site_dominates_baders_cohort(real, tmp_path):
    found = real.qc("bader", output=tmp_path / "qc.html")
    assert found.messages[0].startswith("'_collection site' is the largest")
    assert "--batch '_collection site'" in found.commands[0]
