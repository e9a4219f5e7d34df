import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from panelhouse.loaders.tables import read_table
from tests.loaders.tables.synthetic_table import attribute


@pytest.mark.parametrize(
    ("name", "samples", "features"),
    [
        ("exports/olink_npx_data1.xlsx", 160, 184),
        ("exports/olink_npx_data_ext.parquet", 1, 1),
        ("exports/olink_long_example.csv", 1, 1),
        ("exports/olink_npx_data_v3.zip", 4, 906),
        ("exports/somascan_example_data10.adat", 10, 5284),
        ("exports/diann_pg_matrix.tsv", 20, 10),
        ("exports/diann_PXD028735.pg_matrix.tsv", 6, 12261),
        ("exports/fragpipe_combined_proteins.tsv", 20, 10),
        ("exports/fragpipe_einprot_combined_protein.tsv", 9, 453),
        ("exports/maxquant_go_proteinGroups.txt", 10, 882),
        ("exports/spectronaut_results.tsv", 1, 33),
        ("exports/spectronaut_einprot.tsv", 6, 200),
        ("exports/pd_tiny.txt.gz", 6, 299),
        ("exports/gct13_p100.gct", 96, 96),
        ("exports/gct12_n5x10.gct", 5, 10),
        ("exports/featurecounts.txt", 6, 1378),
        ("alzheimer/ADMSPositiveIonModeC18Data.csv.gz", 45, 1909),
        ("alzheimer/GSE53697_RNAseq_AD.txt.gz", 17, 19185),
        ("alzheimer/Multhaup_combined_protein.tsv.gz", 39, 914),
        ("alzheimer/Sathe_abundance_protein_None.tsv.gz", 20, 2533),
    ],
)
def test_a_real_export_loads_without_options(shared, name, samples, features):
    assert read_table(shared / "data" / name).values.shape == (features, samples)


def test_fragpipes_runs_find_their_people_and_equal_pandas_reading(shared):
    path = shared / "data/alzheimer/Zetterberg_combined_protein.tsv.gz"
    dataset = read_table(path, samples=path.with_name("Zetterberg_Clinical.xlsx"))
    expected = pd.read_csv(path, sep="\t", float_precision="round_trip").filter(like="MaxLFQ Total Intensity")
    np.testing.assert_array_equal(dataset.values, expected.replace(0, np.nan))
    assert list(Counter(attribute(dataset, "dx").values()).values()) == [10, 10]


def test_olinks_long_rows_equal_pandas_pivot(shared):
    path = shared / "data/exports/olink_npx_data_v3.zip"
    dataset = read_table(path)
    with zipfile.ZipFile(path) as archive, archive.open("npx_data_v3.csv") as file:
        rows = pd.read_csv(file, sep=";")
    expected = rows.pivot(index="OlinkID", columns="SampleID", values="NPX")
    np.testing.assert_allclose(dataset.values, expected.loc[dataset.feature_ids, dataset.sample_ids])
