import re
from gzip import compress

import numpy as np
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.geo import read_geo
from tests import loopback_geo as paths
from tests import synthetic_geo as synthetic
from tests.loaders.geo.reading import GENES, gene_names
from tests.loopback_geo import CAPTCHA, Reply

SERIES = synthetic.synthetic_series()
MATRIX = synthetic.series_matrix(SERIES)
PLATFORM = synthetic.platform_soft(GENES)
SEQUENCED = compress(synthetic.series_matrix(synthetic.synthetic_series(2, 0, is_sequencing=True)))
MATRIX_PATH = "/files/series/GSE1nnn/GSE1001/matrix/GSE1001_series_matrix.txt.gz"
ANNOT_PATH = "/files/platforms/GPLnnn/GPL11/annot/GPL11.annot.gz"


def test_a_series_and_its_platform_are_fetched_once(geo):
    geo.files = {MATRIX_PATH: compress(MATRIX), ANNOT_PATH: compress(PLATFORM)}
    (fresh,), (cached,) = read_geo("GSE1001"), read_geo(" gse1001 ")
    assert geo.requests == [MATRIX_PATH, ANNOT_PATH]
    np.testing.assert_array_equal(cached.values, SERIES.values)
    assert ("1000_at", "APOE") in gene_names(fresh) == gene_names(cached)
    assert fresh.sources == cached.sources
    assert [source.location for source in fresh.sources] == [geo.url + path for path in geo.requests]


def test_several_platforms_are_found_by_listing_and_then_need_no_network(geo):
    other = synthetic.synthetic_series(4, 5, first_sample=11, platform="GPL22")
    for part in (SERIES, other):
        geo.files[paths.matrix_path("GSE1001", part.platform)] = compress(synthetic.series_matrix(part))
        geo.files[paths.platform_path(part.platform)] = synthetic.platform_soft(GENES, part.platform)
    assert [(d.platform, len(d.sample_ids), d.notes) for d in read_geo("GSE1001")] == [
        ("GPL11", 6, ()),
        ("GPL22", 4, ()),
    ]
    geo.requests.clear()
    assert len(read_geo("GSE1001")) == 2
    assert geo.requests == []


@pytest.mark.parametrize(
    ("accession", "path", "content"),
    [
        ("GSE1001", paths.family_path("GSE1001"), synthetic.family_soft(SERIES, platforms=PLATFORM)),
        ("GDS12", paths.gds_path("GDS12"), synthetic.gds_soft(SERIES, GENES.values())),
    ],
    ids=["family", "gds"],
)
def test_a_file_with_its_own_genes_needs_no_platform(geo, accession, path, content):
    geo.files[path] = compress(content)
    assert ("1003_at", "TNF") in gene_names(read_geo(accession)[0])
    assert geo.requests[-1] == path


def test_a_given_platform_is_not_fetched(geo, tmp_path):
    geo.files[MATRIX_PATH] = MATRIX
    assert gene_names(read_geo("GSE1001", platform=synthetic.write(tmp_path / "platform", PLATFORM))[0])
    assert geo.requests == [MATRIX_PATH]


def test_a_file_cannot_steer_an_address(geo):
    geo.files[MATRIX_PATH] = MATRIX.replace(b"GPL11", b"GPL11/../../other")
    assert "no gene names" in read_geo("GSE1001")[0].notes[0]
    assert geo.requests == [MATRIX_PATH]


def test_a_platform_that_fails_or_that_geo_lacks_does_not_stop_the_load(geo):
    geo.files[MATRIX_PATH], geo.faults[ANNOT_PATH] = MATRIX, [CAPTCHA]
    [dataset] = read_geo("GSE1001")
    assert dataset.values.size
    assert re.search(r"Platform GPL11.*web page.*--platform", dataset.notes[0])
    assert "no gene names" in read_geo("GSE1001")[0].notes[0]


def test_a_submitters_table_of_probes_gets_the_platforms_genes(geo, tmp_path):
    geo.files = {MATRIX_PATH: synthetic.series_matrix(synthetic.synthetic_series(6, 0)), ANNOT_PATH: PLATFORM}
    table = synthetic.counts_table(SERIES.sample_ids, SERIES.feature_ids, SERIES.values)
    counts = synthetic.write(tmp_path / "own", table.replace(b"GeneID", b"ID_REF"))
    assert ("1000_at", "APOE") in gene_names(read_geo("GSE1001", counts=counts)[0])


def test_rna_seq_gets_ncbis_counts(geo):
    counts = synthetic.counts_table(["GSM1", "GSM2"], ["348"], np.array([[5, 7]]))
    geo.files = {MATRIX_PATH: SEQUENCED, paths.counts_path("GSE1001"): compress(counts)}
    (dataset,) = read_geo("GSE1001")
    assert (dataset.values.tolist(), geo.requests) == ([[5, 7]], list(geo.files))


@pytest.mark.parametrize(("reply", "reason"), [(CAPTCHA, "web page"), (Reply(404), "no such file")])
def test_rna_seq_without_counts_loads_its_samples_with_the_reason(geo, reply, reason):
    geo.files = {MATRIX_PATH: SEQUENCED, paths.counts_path("GSE1001"): reply}
    (dataset,) = read_geo("GSE1001")
    assert dataset.values.shape == (0, 2)
    assert reason in dataset.notes[0]


@pytest.mark.parametrize(
    ("reply", "message"),
    [(CAPTCHA, "CAPTCHA"), (Reply(body=compress(MATRIX[:-40])), "cut off"), (Reply(403), "private")],
)
def test_a_bad_download_is_not_kept_and_names_the_address(geo, tmp_path, reply, message):
    geo.files[MATRIX_PATH] = reply
    with pytest.raises(LoadError, match=f"{message}.*by hand from {geo.url}{MATRIX_PATH}"):
        read_geo("GSE1001")
    assert list((tmp_path / "cache" / "downloads").iterdir()) == []
    geo.files[MATRIX_PATH] = MATRIX
    assert read_geo("GSE1001")[0].values.shape == (5, 6)


def test_a_missing_or_private_accession_is_said_to_be_so_at_once(geo):
    with pytest.raises(LoadError, match=r"no files for GSE1001.*private.*acc=GSE1001"):
        read_geo("GSE1001")
    assert (len(geo.requests), geo.pauses) == (3, [])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("GPL96", "is a platform"),
        ("GSM1", "single sample"),
        ("GSE1.txt", "does not exist"),
        ("{}/GSE1nnn/GSE1001/", "load geo GSE1001$"),
    ],
)
def test_what_is_no_series_is_refused_without_a_request(geo, source, message):
    with pytest.raises(LoadError, match=message):
        read_geo(source.format(geo.url))
    assert geo.requests == []
