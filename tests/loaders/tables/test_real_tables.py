from collections import Counter
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from panelhouse.loaders.genes.hgnc import shipped_hgnc
from panelhouse.loaders.genes.resolver import resolve
from panelhouse.loaders.tables import read_table
from tests.loaders.tables.synthetic_table import attribute, keys

# Table 4 of Gomez Ravetti and Moscato (2008): each protein's name on Ray's array, and its Entrez id.
TABLE_4 = {
    "ANG-2_1": 285, "RANTES_1": 6352, "MCP-3_1": 6354, "MIP-1d_1": 6359, "PARC_1": 6362, "IL-8_1": 3576,
    "EGF_1": 1950, "GCSF_1": 1440, "GDNF_1": 2668, "ICAM-1_1": 3383, "IGFBP-6_1": 3489, "IL-1a_1": 3552,
    "IL-3_1": 3562, "IL-6_1": 3569, "IL-11_1": 3589, "M-CSF_1": 1435, "PDGF-BB_1": 5155, "TNF-a_1": 7124,
    "TRAIL R4_1": 8793,
}  # fmt: skip


def genes_of(dataset):
    resolved = resolve(dataset.feature_names).to_pandas()
    return dataset.feature_names.to_pandas().merge(resolved).dropna(subset="gene_symbol")


def test_the_demo_cohort_keeps_its_established_markers_as_attributes():
    dataset = read_table(files("panelhouse.loaders") / "data" / "demo_csf.csv.gz")
    assert dataset.values.shape == (124, 333)
    assert keys(dataset) == {"class", "age", "sex", "genotype", "_tau", "_p_tau", "_ab_42"}
    assert Counter(attribute(dataset, "class").values()) == {"Impaired": 91, "Control": 242}


@pytest.mark.parametrize(
    ("sheet", "name"),
    [
        ("Training Set", "train"),
        ("Test Set AD", "test_ad"),
        ("Test Set MCI", "test_mci"),
        ("OND and RA patients set", "ond_ra"),
    ],
)
def test_rays_sheets_equal_their_transposed_copies(shared, sheet, name):
    book = read_table(shared / "data/ray2007/AlzheimersDisease.xls", sheet=sheet)
    copy = read_table(shared / f"data/ray2007/{name}.csv")
    assert book.feature_ids == copy.feature_ids
    assert len(book.feature_ids) == 120
    np.testing.assert_allclose(book.values, copy.values, atol=1e-9)
    assert list(attribute(book, "class").values()) == list(attribute(copy, "class").values())


def test_the_papers_proteins_resolve_from_assay_names_and_a_sheet_settles_the_rest(shared):
    hgnc, path = (
        shipped_hgnc().to_pandas().dropna(subset="entrez").set_index("entrez"),
        shared / "data/ray2007/train.csv",
    )
    truth = {(name, hgnc.symbol[str(entrez)]) for name, entrez in TABLE_4.items()}

    def found(**sheets):
        genes = genes_of(read_table(path, **sheets)).query("feature_id in @TABLE_4", local_dict=globals())
        return set(zip(genes.feature_id, genes.gene_symbol, strict=True))

    assert truth - found() == {("ANG-2_1", "ANGPT2"), ("PARC_1", "CCL18")}
    assert found() < truth
    assert found(features=pd.DataFrame({"assay": ["ANG-2_1", "PARC_1"], "gene": ["ANGPT2", "CCL18"]})) == truth


def test_baders_clinical_columns_are_attributes(shared):
    dataset = read_table(shared / "data/bader2020/Alzheimer.xlsx")
    assert dataset.values.shape == (1542, 210)
    assert not [name for name in dataset.feature_ids if name.startswith("_")]
    assert len(attribute(dataset, "_primary biochemical ad classification")) == 210 - 13


@pytest.mark.parametrize(
    ("name", "features", "counts"),
    [
        ("other_tables/GSE46579_AD_ngs_data_summarized.xls", 503, {"AD": 48, "control": 22}),
        ("geo/GSE24279_non-normalized.txt.gz", 847, {"pancreatic_cancer": 136, "pancreatitis": 27, "healthy": 22}),
    ],
)
def test_labels_in_column_names_become_titles(shared, name, features, counts):
    dataset = read_table(shared / "data" / name)
    assert len(dataset.feature_ids) == features
    assert Counter(title.rstrip("._0123456789") for title in attribute(dataset, "title").values()) == counts


def test_gse5281s_sheet_describes_its_samples_alone_or_beside_values(shared):
    sheet = shared / "data/gse5281/GSE5281_sample_characteristics.xls"
    alone, beside = read_table(sheet), read_table(shared / "data/gse5281/GSE5281_DE_200.csv", samples=sheet)
    assert (alone.values.shape, beside.values.shape) == ((0, 161), (200, 161))
    assert attribute(alone, "organ region") == attribute(beside, "organ region")
    assert Counter(attribute(alone, "disease state").values()) == {"Alzheimer's Disease": 87, "normal": 74}


def test_the_protoarray_subset_has_its_controls_and_old_symbols(shared):
    folder = shared / "data/gse29676_subset"
    dataset = read_table(folder / "foreground.csv", samples=folder / "samples.csv", features=folder / "features.csv")
    assert (dataset.values.shape, len(dataset.controls), len(attribute(dataset, "age"))) == ((9588, 40), 108, 36)
    genes = genes_of(dataset)
    assert {("CENTA2", "ADAP2"), ("C9orf9", "SPACA9")} <= set(zip(genes.name, genes.gene_symbol, strict=True))


def test_every_task_loads_as_pandas_reads_it(shared):
    paths = sorted((shared / "data/tasks").iterdir())
    assert len(paths) == 9
    for path in paths:
        dataset, frame = read_table(path), pd.read_csv(path, float_precision="round_trip").iloc[:, 4:]
        assert dataset.feature_ids == list(frame.columns)
        np.testing.assert_array_equal(dataset.values.T, frame.to_numpy())
