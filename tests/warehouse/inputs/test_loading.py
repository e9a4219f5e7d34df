import numpy as np
import pytest

from panelhouse import Warehouse, WarehouseError
from panelhouse.loaders.errors import LoadError
from tests.loaders.tables.formats.synthetic_exports import olink_long
from tests.synthetic_geo import platform_soft, write
from tests.warehouse.synthetic import GENES, LABELS, cohort_frame, rows


@pytest.fixture
def empty(tmp_path):
    return Warehouse(tmp_path / "new.duckdb", quiet=True)


def test_the_first_three_tables_answer_straight_after_a_load(empty):
    frame = cohort_frame(1)
    frame.loc[3, "CLU"] = np.nan
    empty.load_table(frame, name="d")
    stored = empty.sql("from measurements").pivot(index="sample_id", columns="feature_id", values="value")
    np.testing.assert_array_equal(stored[GENES], frame[GENES])
    assert rows(empty, "select count(*) from measurements where value is null") == [(1,)]
    assert rows(empty, "select value from sample_attributes where sample_id = 's000' and key = 'diagnosis'") == [
        ("AD",)
    ]
    assert rows(empty, "select gene_symbol from feature_genes where feature_id = 'IL6'") == [("IL6",)]


def test_a_value_below_detection_is_stored_apart_and_shown_as_a_gap(empty):
    empty.load_table(cohort_frame(1).assign(CLU=["<LOD", None, *range(2, 54)]), name="d", attributes="none")
    stored = "select measured[1], measured[2] is null from ph_raw.dataset_features where feature_id = 'CLU'"
    assert rows(empty, stored) == [(-np.inf, True)]
    assert rows(empty, "select count(value), min(value) from measurements where feature_id = 'CLU'") == [(52, 2)]


def test_the_same_content_changes_nothing_however_it_was_saved(empty, tmp_path):
    frame = cohort_frame(1)
    frame.to_csv(tmp_path / "plain.csv", index=False)
    frame.to_csv(tmp_path / "german.csv", index=False, sep=";", decimal=",")
    assert empty.load_table(tmp_path / "plain.csv", name="d").is_changed
    before = rows(empty, "from datasets")
    assert not empty.load_table(tmp_path / "german.csv", name="d").is_changed
    assert rows(empty, "from datasets") == before


def test_other_content_needs_replace(empty):
    empty.load_table(cohort_frame(1), name="d")
    with pytest.raises(WarehouseError, match="--replace"):
        empty.load_table(cohort_frame(2, per_class=10), name="d")
    assert rows(empty, "select count(distinct sample_id) from measurements") == [(54,)]
    empty.load_table(cohort_frame(2, per_class=10), name="d", replace=True)
    assert rows(empty, "select count(*) from measurements") == [(26 * len(GENES),)]


def test_a_refused_file_creates_no_warehouse(empty, tmp_path):
    frame = cohort_frame(1).astype({"CLU": object})
    frame.loc[1, "sample_id"] = "s000"
    frame.to_csv(tmp_path / "twice.csv", index=False)
    with pytest.raises(LoadError, match="s000"):
        empty.load_table(tmp_path / "twice.csv", name="d")
    assert not empty.path.exists()


def test_describe_shows_value_counts(built):
    text = str(built.describe("first"))
    assert [line.split()[-2:] for line in text.splitlines() if line.endswith(("AD", "PD"))] == [
        ["24", "AD"],
        ["6", "PD"],
    ]
    assert "numbers from" in text
    assert "24 cases" in str(built.describe("first", kind="cohort"))
    with pytest.raises(WarehouseError, match="Did you mean 'first'"):
        built.describe("frist")


def test_a_pool_unites_lists_and_first_neighbours(built, tmp_path):
    (tmp_path / "gwas.txt").write_text("APOJ\nTREM2\n")
    (tmp_path / "curated.txt").write_text("EGF\nPSEN1\n")
    (tmp_path / "edges.tsv").write_text("gene_a\tgene_b\nAPP\tCLU\nAPP\tMAPT\nEGF\tTNF\n")
    built.load_genes(tmp_path / "gwas.txt", name="gwas")
    built.load_genes(tmp_path / "curated.txt", name="curated")
    built.load_network(tmp_path / "edges.tsv", name="ppi")
    assert built.pool("p", "curated", neighbours_of="gwas", network="ppi").n_genes == 5
    assert rows(built, "select source from pool_genes where gene_symbol = 'APP'") == [("neighbour of gwas in ppi",)]
    assert rows(built, "select n_genes_measured from pool_coverage where cohort = 'first'") == [(4,)]
    panel = built.select("first", name="pooled", pool="p", nested=False)
    assert panel.features[0] == "CLU"
    assert set(panel.features) <= {"CLU", "TREM2", "EGF", "APP"}

    (tmp_path / "curated.txt").write_text("EGF\nAPOE\n")
    built.load_genes(tmp_path / "curated.txt", name="curated", replace=True)
    assert built.panel("pooled").is_stale


def test_a_loaded_hgnc_table_resolves_every_name_again(built, tmp_path):
    (tmp_path / "hgnc.txt").write_text("hgnc_id\tsymbol\tprev_symbol\nHGNC:1\tNEWNAME\tCLU\n")
    built.load_hgnc(tmp_path / "hgnc.txt")
    assert rows(built, "select distinct feature_id, gene_symbol from gene_expression") == [("CLU", "NEWNAME")]


def test_remove_says_what_depends_and_keeps_results(built):
    built.panel_add("p", "APOE", cohort="first")
    with pytest.raises(WarehouseError, match="--kind"):
        built.remove("first")
    plan = built.remove("first", kind="dataset")
    assert (plan.is_done, plan.targets[1], plan.n_runs) == (False, ("cohort", "first"), 2)  # with the audit
    assert not built.panel("p").is_stale

    built.remove("first", kind="dataset", confirm=True)
    assert built.sql("select distinct cohort from expression").cohort.tolist() == ["second"]
    assert built.panel("p").is_stale

    built.remove("p", confirm=True)
    assert built.panels() == []
    assert rows(built, "select panel from ph_history.panels") == [("p",)]
    assert built.panel_add("p", "CLU", cohort="second").features == ("CLU",)


def test_a_cohort_that_its_new_dataset_leaves_empty_is_refused_and_blocks_no_other(built):
    built.load_table(cohort_frame(1).replace({"AD": "x", "healthy": "y"}), name="first", replace=True)
    with pytest.raises(WarehouseError, match="define it again"):
        built.select("first", name="p")
    assert built.panel_add("p", "CLU", cohort="second").features == ("CLU",)
    assert built.define("first", **LABELS | {"case": "x", "control": "y"}).n_cases == 24


def test_a_path_may_start_at_the_home_folder(empty, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "genes.txt").write_text("APOE\nAPP\n")
    assert empty.load_genes("~/genes.txt", name="home").summary == "2 names"
    with pytest.raises(LoadError, match="does not exist"):
        empty.load_table("~$book.xlsx", name="locked")


def test_what_a_format_knows_is_stored_and_removed_with_its_dataset(empty):
    empty.load_table(olink_long(), name="d")
    assert rows(empty, "select format, quantity from datasets") == [("olink", "logarithm")]
    assert rows(empty, "select min(value) from feature_attributes where key = 'lod'") == [("1.5",)]
    empty.remove("d", confirm=True)
    assert rows(empty, "from feature_attributes") == []


def test_a_dry_run_shows_a_corner_and_stores_nothing(empty):
    shown = str(empty.load_table(cohort_frame(1), name="d", dry_run=True))
    assert "Would load dataset d: 54 samples" in shown
    assert f"{cohort_frame(1)[GENES[0]][0]:.6g}" in shown
    assert not empty.path.exists()


def test_a_geo_platform_is_a_feature_sheet_and_the_share_mapped_is_told(empty, tmp_path):
    platform = write(tmp_path / "GPL11.txt", platform_soft({"1000_at": "APOE", "1001_at": "", "1002_at": ""}))
    table = cohort_frame(1)[["sample_id", *GENES[:3]]].set_axis(["sample_id", "1000_at", "1001_at", "1002_at"], axis=1)
    assert "1 of 3 features (33%)" in str(empty.load_table(table, name="d", features=platform))
    assert rows(empty, "select feature_id, gene_symbol from feature_genes") == [("1000_at", "APOE")]


@pytest.mark.parametrize(("letters", "read"), [("HF", {"male", "female"}), ("HM", {None})])
def test_h_is_male_beside_f_and_a_code_beside_m(empty, letters, read):
    frame = cohort_frame(1)[["sample_id", "diagnosis", *GENES]].assign(sex=list(letters) * 27)
    empty.load_table(frame, name="d")
    defined = str(empty.define("d", **LABELS))
    assert "Corrected for sex" in defined
    assert ("codes" in defined) == (read == {None})
    assert "not understood" not in defined


def test_a_damaged_block_is_named(empty):
    empty.load_table(cohort_frame(1), name="d")
    whole, messages = empty.path.read_bytes(), []
    for start in range(3 * 4096 + 100, len(whole), 1 << 18):
        empty.path.write_bytes(whole[:start] + b"damage" + whole[start + 6 :])
        try:
            with empty.reading() as connection:
                connection.execute("select sum(value) from measurements").fetchall()
        except WarehouseError as error:
            messages.append(str(error))
    assert any("is damaged" in message for message in messages)


def test_a_formats_word_on_its_scale_goes_before_the_shape_of_the_values(empty):
    wide = cohort_frame(1)
    wide[GENES] = np.random.default_rng(0).lognormal(5, 1, (len(wide), len(GENES)))
    long = wide.melt(["sample_id", "diagnosis"], GENES, "OlinkID", "NPX").rename(columns={"sample_id": "SampleID"})
    for name, table, scale in (("plain", wide, "log2"), ("olink", long, "values as they are")):
        empty.load_table(table, name=name)
        assert f"Scale: {scale}" in str(empty.define(name, **LABELS))
