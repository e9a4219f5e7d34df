import gzip
from collections import Counter

import numpy as np
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.geo import read_geo
from tests import loopback_geo as paths
from tests.loaders.geo.reading import attribute, attribute_rows

COUNTS = "GSE164073_raw_counts_GRCh38.p13_NCBI.tsv.gz"
# Samples and features of each dataset; a key and its groups' sizes; words that the notes must have.
LOADED = {
    "GSE55457_series_matrix.txt.gz": ([(33, 22283)], "clinical status", [13, 10, 10], "--platform"),
    "GSE55235_series_matrix.txt.gz": ([(30, 22283)], "disease state", [10, 10, 9, 1], "--platform"),
    "GSE7621_series_matrix.txt.gz": ([(25, 54339)], "characteristics", [16, 9], "GPL570"),
    "GSE83521_series_matrix.txt.gz": ([(12, 3071)], "tissue", [6, 6], ""),
    "GSE83521_family.soft": ([(12, 3071)], "tissue", [6, 6], "no gene names"),
    "GSE89143_series_matrix.txt.gz": ([(6, 2558)], "tissue", [3, 3], ""),
    "GSE42872_series_matrix.txt.gz": ([(6, 33297)], "cell line", [6], ""),
    "GSE25302_series_matrix.txt": ([(3, 39429)], "age_ch2", [3], ""),
    "GSE99709_series_matrix.txt.gz": ([(12, 0)], "treated with", [6, 6], "counts.csv.gz"),
    "GSE157103_series_matrix.txt": ([(126, 0)], "disease state", [100, 26], "no values"),
    "GSE156063_series_matrix.txt": ([(234, 0)], "disease state", [100, 93, 41], "no values"),
    "GSE85426_series_matrix.txt.gz": ([(180, 0)], "diagnosis", [90, 90], "normalized_data"),
    "GSE164073_family.soft.gz": ([(18, 0)], "infection", [9, 9], "rnaseq_counts"),
    "GDS507.soft.gz": ([(17, 22645)], "disease state", [9, 8], ""),
    "GSE4229.soft.gz": ([(40, 50)], "platform", [40], "50 of the 9,600"),
    "GSE19420.soft.gz": ([(42, 100)], "group", [12, 12, 10, 8], "cut short"),
    "GSE6344.soft.gz": ([(20, 1000), (20, 1100)], "platform", [20], "cut short"),
    "GSE30521.soft.gz": ([(23, 0)], "tissue", [23], "cut short"),
    "GSE5091_family.soft.gz": ([(12, 10)], "characteristics_ch2", [6, 3, 3], "cut short"),
    "GSE27011_family.xml.tgz": ([(54, 28231)], "source", [19, 18, 17], "lacks the platform table"),
}
REFUSED = {
    "GPL96.txt.gz": "--platform",
    "GPL97.annot.gz": "--platform",
    COUNTS: "--counts",
    "GSE24279_non-normalized.txt.gz": "load table",
}


@pytest.fixture
def folder(shared):
    return shared / "data" / "geo"


def test_no_file_is_overlooked(folder):
    assert {path.name for path in folder.glob("G*")} == {*LOADED, *REFUSED}


@pytest.mark.parametrize("name", LOADED)
def test_a_file_gives_its_samples_features_and_labels(folder, name):
    shapes, key, sizes, note = LOADED[name]
    datasets = read_geo(folder / name)
    assert [dataset.values.T.shape for dataset in datasets] == shapes
    assert sorted(Counter(attribute(datasets[0], key).values()).values(), reverse=True) == sizes
    assert note in " ".join(datasets[0].notes)


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_without_samples_gets_the_right_command(folder, name):
    with pytest.raises(LoadError, match=REFUSED[name]):
        read_geo(folder / name)


def test_the_matrix_and_the_family_give_the_same_rows(folder):
    (matrix,), (family,) = (read_geo(path) for path in sorted(folder.glob("GSE83521*")))
    assert (matrix.sample_ids, attribute_rows(matrix)) == (family.sample_ids, attribute_rows(family))
    rows = [dict(zip(each.feature_ids, each.values.tolist(), strict=True)) for each in (matrix, family)]
    assert rows[0] == rows[1]


def test_values_and_gaps_equal_those_of_a_plain_python_reading(folder):
    path = folder / "GSE7621_series_matrix.txt.gz"
    lines = gzip.decompress(path.read_bytes()).split(b"table_begin\n")[1].splitlines()[1:-1]
    expected = [[float(cell) for cell in line.replace(b"null", b"nan").split(b"\t")[1:]] for line in lines]
    (dataset,) = read_geo(path, platform=folder.parent / "gse5281" / "GPL570_probe_to_symbol.csv")
    np.testing.assert_array_equal(dataset.values, expected)
    assert np.isnan(dataset.values).sum() == 525
    assert dataset.feature_names["name"][:2].to_pylist() == ["DDR1", "MIR4640"]


def test_real_files_replayed_over_http_load_by_accession(folder, geo):
    served = {
        paths.matrix_path("GSE55457"): "GSE55457_series_matrix.txt.gz",
        paths.platform_path("GPL96"): "GPL96.txt.gz",
        paths.family_path("GSE164073"): "GSE164073_family.soft.gz",
        paths.counts_path("GSE164073"): COUNTS,
    }
    geo.files = {path: (folder / name).read_bytes() for path, name in served.items()}
    (array,), (sequenced,) = read_geo("GSE55457"), read_geo("GSE164073")
    assert (array.values.shape, len(array.controls), array.notes) == ((22283, 33), 68, ())
    assert len(set(array.feature_names["feature_id"].to_pylist())) > 20_000
    assert (sequenced.values.shape, len(sequenced.feature_names)) == ((39376, 18), 39376)
    assert set(attribute(sequenced, "infection").values()) == {"mock", "SARS-CoV-2, MOI = 1.0"}
