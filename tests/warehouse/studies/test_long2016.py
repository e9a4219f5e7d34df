"""The first paper's study, on synthetic series with the true samples and fewer features."""

import pytest

from panelhouse import Warehouse
from tests.loopback_geo import LoopbackGeo
from tests.warehouse.studies import synthetic_long
from tests.warehouse.studies.shipped import blocks, reduced
from tests.warehouse.synthetic import rows


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    synthetic_long.write_gene_lists(folder, proteins=150)
    warehouse = Warehouse(folder / "long.duckdb", quiet=True)
    with LoopbackGeo(synthetic_long.geo_files(proteins=150, probes=300)) as geo, pytest.MonkeyPatch.context() as patch:
        geo.install(patch, folder / "cache")
        outcome = warehouse.run(reduced("long2016", folder, select="repeats = 1", validate="splits = 20"))
    assert outcome.skipped == ()
    return warehouse


def test_the_searches_find_the_planted_markers(long):
    for name in ("long_svmfs", "long_svmtfs"):
        assert set(long.panel(name).genes[:2]) <= set(synthetic_long.PLANTED)
        assert set(long.panel(f"{name}_pool").genes[:2]) <= set(synthetic_long.IN_POOL)
    top = "select gene_symbol from feature_rankings where panel = 'long_svmfs' and place <= 6"
    assert {gene for (gene,) in rows(long, top)} == set(synthetic_long.PLANTED)


def test_the_audit_finds_the_planted_bands_and_shared_arrays(long):
    banded = (
        "select gene_symbol from banded_markers inner join cohort_genes using (cohort, feature_id) where cohort = ?"
    )
    assert {gene for (gene,) in rows(long, banded, "GSE29676")} == set(synthetic_long.BANDED)
    assert rows(long, "select count(*) from sample_matches") == [(synthetic_long.N_SHARED,)]


def test_the_planted_brain_regions_stand_out(long):
    query = """select stratum from metrics where panel = 'long_ech1_nhlrc2' and cohort = 'GSE5281'
        and metric = 'accuracy' and stratum is not null order by value desc"""
    regions = [region for (region,) in rows(long, query)]
    assert (set(regions[:2]), set(regions[2:])) == ({"EC", "PC"}, {"HIP", "MTG", "SFG", "PVC"})


def test_every_published_figure_is_measured(long):
    assert rows(long, "select count(*), count(measured) from published_figures") == [(16, 16)]
    assert rows(long, "from published_figures where figure like 'Labelled%' and measured <> published") == []


@pytest.mark.parametrize("query", blocks("long2016.md", "sql") + blocks("studies.md", "sql"))
def test_the_documented_queries_give_rows(long, query):
    assert len(long.sql(query))
