from dataclasses import replace

import numpy as np
import pytest

from panelhouse.loaders.errors import LoadError
from tests import synthetic_geo as synthetic
from tests.loaders.geo.reading import GENES, gene_names, read_one
from tests.synthetic_geo import write

SERIES = synthetic.synthetic_series()
MATRIX = synthetic.series_matrix(SERIES)
PLATFORM = synthetic.platform_soft(GENES)
PLAIN = "ID,Gene Symbol\n" + "".join(f"{probe},{genes}\n" for probe, genes in GENES.items())
PLATFORMS = {
    "soft": PLATFORM.replace(b"\n", b"\r\n"),
    "ragged": PLATFORM.replace(b"_at\t\n", b"_at\n"),
    "annot": PLATFORM.replace(b"^PLATFORM = GPL11", b"^Annotation\n!Annotation_platform = GPL11"),
    "family": synthetic.family_soft(SERIES, platforms=synthetic.platform_soft({"1002_at": "MAPT"}, "GPL2") + PLATFORM),
    "miniml": synthetic.tar_archive(synthetic.miniml_members(SERIES, GENES)),
    "full table": ("#ID = probe\n#Gene Symbol = \n" + PLAIN.replace(",", "\t")).encode(),
    "csv": PLAIN.encode(),
    "tsv": PLAIN.replace(",", "\t").encode(),
    "semicolons": PLAIN.replace(",", ";").encode("utf-8-sig"),
    "ids second": ("n,ID,Gene Symbol\n" + "".join(f"{i},{p},{g}\n" for i, (p, g) in enumerate(GENES.items()))).encode(),
}
SEQUENCED = synthetic.series_matrix(synthetic.synthetic_series(3, 0, is_sequencing=True))
COUNTS = np.array([[1, 2, 3], [40, 50, 60]])


@pytest.mark.parametrize("kind", PLATFORMS)
def test_every_form_of_a_platform_gives_the_same_genes(tmp_path, kind):
    dataset = read_one(tmp_path, MATRIX, platform=write(tmp_path / "platform.gz", PLATFORMS[kind]))
    expected = {(probe, gene) for probe, cell in GENES.items() for gene in cell.split(" /// ") if gene}
    assert gene_names(dataset) == expected
    assert (len(dataset.sources), dataset.notes) == (2, ())


def test_the_platform_marks_controls(tmp_path):
    table = b"ID,Gene Symbol,CONTROL_TYPE\n1000_at,APOE,FALSE\n1001_at,,pos\nelsewhere,,pos\n"
    dataset = read_one(tmp_path, MATRIX, platform=write(tmp_path / "platform", table))
    assert dataset.controls == {"1001_at"}
    assert dataset.notes == ("The platform table lacks 3 of the 5 features.",)


def test_a_related_platform_serves_for_probe_ids_but_not_for_serial_numbers(tmp_path):
    related = write(tmp_path / "platform", synthetic.platform_soft(GENES | {"1": "MAPT"}, "GPL22"))
    assert "GPL22" in read_one(tmp_path, MATRIX, platform=related).notes[0]
    numbered = synthetic.series_matrix(replace(SERIES, feature_ids=list("12345")))
    with pytest.raises(LoadError, match=r"GPL22.*does not describe.*GPL11"):
        read_one(tmp_path, numbered, platform=related)


@pytest.mark.parametrize(
    ("content", "message"), [(MATRIX, "no platform table"), (PLATFORM[:-30], "cut off")], ids=range(2)
)
def test_a_wrong_or_cut_platform_file_is_refused(tmp_path, content, message):
    with pytest.raises(LoadError, match=message):
        read_one(tmp_path, MATRIX, platform=write(tmp_path / "platform", content))


def test_a_series_without_values_says_where_they_are(tmp_path, geo):
    dataset = read_one(tmp_path, b'!Series_supplementary_file\t"ftp://example.org/own.tsv"\n' + SEQUENCED)
    assert dataset.values.shape == (0, 3)
    assert all(part in dataset.notes[0] for part in ("type=rnaseq_counts&acc=GSE1001", "own.tsv", "--counts"))
    assert geo.requests == []


def test_counts_are_matched_by_accession_and_samples_without_them_are_named(tmp_path):
    counts = write(tmp_path / "counts.gz", synthetic.counts_table(["GSM3", "GSM9", "GSM1"], ["348", "351"], COUNTS))
    dataset = read_one(tmp_path, SEQUENCED, counts=counts)
    assert dataset.sample_ids == ["GSM1", "GSM3"]
    np.testing.assert_array_equal(dataset.values, [[3, 1], [60, 40]])
    assert dataset.feature_names.to_pylist()[0] == {"feature_id": "348", "name": "348", "kind": "entrez"}
    assert ("GSM9" in dataset.notes[-2], "GSM2" in dataset.notes[-1]) == (True, True)


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("corner", ["gene,", ",", ""])
def test_a_submitters_columns_are_matched_by_title(tmp_path, corner, separator):
    table = corner + "Synthetic gsm2,synthetic GSM1,synthetic GSM3\nAPOE,1,2,3\nAPP,40,50,60\n"
    dataset = read_one(tmp_path, SEQUENCED, counts=write(tmp_path / "own", table.replace(",", separator).encode()))
    np.testing.assert_array_equal(dataset.values, COUNTS[:, [1, 0, 2]])
    assert gene_names(dataset) == {("APOE", "APOE"), ("APP", "APP")}


def test_counts_of_another_series_are_refused(tmp_path):
    counts = write(tmp_path / "counts", synthetic.counts_table(["GSM7", "GSM8", "GSM9"], ["1", "2"], COUNTS))
    with pytest.raises(LoadError, match=r"GSM7.*GSM1"):
        read_one(tmp_path, SEQUENCED, counts=counts)
