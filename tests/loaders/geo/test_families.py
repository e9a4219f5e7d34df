from dataclasses import replace

import numpy as np
import pytest

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.geo import read_geo
from tests import synthetic_geo as synthetic
from tests.loaders.geo.reading import GENES, attribute, attribute_rows, gene_names, read_one

SERIES = synthetic.synthetic_series()
SERIES.values[2, 3] = np.nan
FAMILY = synthetic.family_soft(SERIES, platforms=synthetic.platform_soft(GENES))
MEMBERS = synthetic.miniml_members(SERIES, GENES)
WITH_GENES = {
    "soft": FAMILY,
    "gds": synthetic.gds_soft(SERIES, GENES.values()),
    "miniml": synthetic.tar_archive(MEMBERS),
}


@pytest.mark.parametrize("name", ["misnamed.csv", "packed.gz"])
@pytest.mark.parametrize("kind", WITH_GENES)
def test_every_format_gives_the_rows_of_the_matrix(tmp_path, kind, name):
    matrix = read_one(tmp_path, synthetic.series_matrix(SERIES))
    dataset = read_one(tmp_path, WITH_GENES[kind], name)
    assert (dataset.sample_ids, dataset.feature_ids) == (matrix.sample_ids, matrix.feature_ids)
    np.testing.assert_array_equal(dataset.values, matrix.values)
    assert {row for row in attribute_rows(dataset) ^ attribute_rows(matrix) if row[1] != "organism"} == set()
    assert {("1000_at", "APOE"), ("1001_at", "APP"), ("1001_at", "CLU")} < gene_names(dataset)
    assert (dataset.title, dataset.platform, dataset.notes) == ("A synthetic series", "GPL11", ())


def test_each_platform_becomes_a_dataset(tmp_path):
    other = synthetic.synthetic_series(4, 2, first_sample=11, platform="GPL22")
    platforms = synthetic.platform_soft(GENES) + synthetic.platform_soft({"1000_at": "MAPT"}, "GPL22")
    one, two = read_geo(synthetic.write(tmp_path / "f", synthetic.family_soft(SERIES, other, platforms=platforms)))
    assert [(d.platform, d.values.shape) for d in (one, two)] == [("GPL11", (5, 6)), ("GPL22", (2, 4))]
    assert gene_names(two) == {("1000_at", "MAPT")}


def test_sample_tables_are_joined_by_feature_id_which_stays_text(tmp_path):
    one = replace(synthetic.synthetic_series(1), feature_ids=["007", "NA"], values=np.array([[1.0], [2.0]]))
    two = replace(one, sample_ids=["GSM2"], feature_ids=["7", "007"], values=np.array([[3.0], [4.0]]))
    content = synthetic.family_soft(one, two).replace(b"\tVALUE", b"\tVALUE\tCALL").replace(b"3.0", b"3.0\tP")
    dataset = read_one(tmp_path, content)
    assert dataset.feature_ids == ["007", "NA", "7"]
    np.testing.assert_array_equal(dataset.values, [[1, 4], [2, np.nan], [np.nan, 3]])


@pytest.mark.parametrize(
    "content", [FAMILY, WITH_GENES["gds"], synthetic.series_matrix(SERIES)], ids=["soft", "gds", "matrix"]
)
def test_a_file_cut_at_any_line_is_refused(tmp_path, content):
    lines = content.splitlines(keepends=True)
    for count in range(len(lines)):
        for kept in (b"".join(lines[:count]), b"".join(lines[: count + 1])[:-3]):
            with pytest.raises(LoadError):
                read_one(tmp_path, kept)


@pytest.mark.parametrize("limit", ["MAX_SAMPLES", "MAX_FEATURES", "MAX_DESCRIPTION_LINES"])
def test_a_family_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(LoadError, match="limit of 4 "):
        read_one(tmp_path, FAMILY)


def test_genes_of_another_species_are_pointed_out(tmp_path):
    assert "Mus musculus" in read_one(tmp_path, FAMILY.replace(b"Homo sapiens", b"Mus musculus")).notes[0]


def test_a_full_gds_takes_genes_from_its_annotation_columns(tmp_path):
    head, table = WITH_GENES["gds"].split(b"!dataset_table_begin\n")
    header, first, rest = table.split(b"\n", 2)
    table = b"\n".join([header + b"\tGene title\tGene symbol", first + b"\ttau\tMAPT", rest])
    dataset = read_one(tmp_path, head + b"!dataset_table_begin\n" + table)
    np.testing.assert_array_equal(dataset.values, SERIES.values)
    assert ("1000_at", "MAPT") in gene_names(dataset)


def test_member_names_never_become_paths(tmp_path):
    folder = tmp_path / "inner"
    folder.mkdir()
    members = {f"../{name}": data for name, data in MEMBERS.items()} | {str(tmp_path / "absolute"): b"x"}
    assert attribute(read_one(folder, synthetic.tar_archive(members)), "disease state")["GSM2"] == "case"
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inner", "series.txt"]


def test_tables_named_by_the_xml_are_not_looked_for_on_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in MEMBERS.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(LoadError, match="lacks the tables 'GSM1-tbl-1"):
        read_geo("GSE1001_family.xml")


def test_tables_inside_the_xml_are_read(tmp_path):
    xml = MEMBERS["GSE1001_family.xml"].replace(b"External-Data", b"Internal-Data")
    for name, data in MEMBERS.items():
        xml = xml.replace(name.encode(), data)
    np.testing.assert_array_equal(read_one(tmp_path, xml).values, SERIES.values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><html>", "is a web page"),
        (synthetic.platform_soft(GENES), "load geo SERIES --platform"),
        (synthetic.counts_table(["GSM1"], ["348"], np.ones((1, 1))), "load geo SERIES --counts"),
        (b"ID_REF\thealthy_1\nmiR-1\t3\n", "load table"),
        (synthetic.tar_archive({"GSM1.CEL.gz": b"x"}), "Raw files"),
        (WITH_GENES["miniml"][:3100], "cut off"),
        (
            synthetic.tar_archive({k: v for k, v in MEMBERS.items() if "GSM3" not in k}),
            "lacks the tables 'GSM3",
        ),
        (b'<!DOCTYPE MINiML [<!ENTITY a "b">]><MINiML>&a;</MINiML>', "document type"),
        (FAMILY.replace(b"^SAMPLE = GSM2", b"^SAMPLE = GSM1"), "'GSM1' more than once"),
        (FAMILY + FAMILY, "several series"),
    ],
    ids=range(11),
)
def test_other_files_get_a_message_with_the_remedy(tmp_path, content, message):
    with pytest.raises(LoadError, match=message):
        read_one(tmp_path, content)
