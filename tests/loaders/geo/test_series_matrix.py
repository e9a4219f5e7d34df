import csv
import hashlib
import io
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from panelhouse.loaders import files, limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.geo import read_geo
from panelhouse.loaders.geo.cells import Layout, decode_ids, parse_values
from tests.loaders.geo.reading import attribute, attribute_rows, gene_names, read_one
from tests.synthetic_geo import series_matrix, synthetic_series, write, write_large_matrix

SERIES = synthetic_series()
MATRIX = series_matrix(SERIES)
CELL = str(SERIES.values[1, 2]).encode()


def test_values_samples_and_source_are_those_of_the_file(tmp_path, geo):
    dataset = read_one(tmp_path, MATRIX, "a série.gz")
    assert (dataset.sample_ids, dataset.feature_ids) == (SERIES.sample_ids, SERIES.feature_ids)
    np.testing.assert_array_equal(dataset.values, SERIES.values)
    assert dataset.values.flags.c_contiguous
    assert (dataset.accession, dataset.platform, dataset.title) == ("GSE1001", "GPL11", "A synthetic series")
    assert dataset.sources[0].checksum == hashlib.sha256((tmp_path / "a série.gz").read_bytes()).hexdigest()
    assert "--platform" in dataset.notes[0]
    assert geo.requests == []


@pytest.mark.parametrize("block_bytes", [40, 1 << 20])
@pytest.mark.parametrize(
    "resaved",
    [
        MATRIX.replace(b"\n", b"\r\n"),
        MATRIX.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + MATRIX,
        MATRIX.replace(b'"', b""),
        MATRIX.replace(b"\n", b"\t\t\n"),
        MATRIX.replace(b"\n", b"\n\n"),
        MATRIX.replace(b"\n", b"\n" + b"\t" * 6 + b"\n"),
        MATRIX.replace(b"\t", b" \t "),
        MATRIX.replace(CELL, b'"' + CELL + b'"'),
        MATRIX.rstrip(),
        MATRIX.replace(b"!Sample_data_row_count", b"!Sample_other"),
    ],
    ids=range(11),
)
def test_a_resaved_file_reads_the_same(tmp_path, monkeypatch, resaved, block_bytes):
    clean = read_one(tmp_path, MATRIX)
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    dataset = read_one(tmp_path, resaved)
    np.testing.assert_array_equal(dataset.values, clean.values)
    assert (dataset.feature_ids, dataset.title) == (clean.feature_ids, clean.title)
    assert attribute_rows(dataset) == attribute_rows(clean)


@given(
    arrays(float, (3, 4), elements=st.floats(min_value=-1e300) | st.just(np.nan)),
    st.sampled_from(["{!r}", "{:.3E}", "{:+.2f}", " {:g} "]),
)
def test_numbers_are_parsed_as_python_parses_them(values, form):
    cells = [[form.format(value) for value in row] for row in values.tolist()]
    rows = "".join("\t".join([f"0{i}", *row]) + "\n" for i, row in enumerate(cells))
    ids, parsed = parse_values(rows.encode(), Layout("x", list("iabcd"), [1, 2, 3, 4]))
    np.testing.assert_array_equal(parsed, [[float(cell) for cell in row] for row in cells])
    assert decode_ids(ids) == ["00", "01", "02"]


@pytest.mark.parametrize("gap", [b"", b"null", b"NULL", b"NA", b"NaN", b"#DIV/0!", b"-Inf", b'""'])
def test_gaps_are_missing_values(tmp_path, gap):
    dataset = read_one(tmp_path, MATRIX.replace(CELL, gap))
    assert np.argwhere(~np.isfinite(dataset.values)).tolist() == [[1, 2]]
    assert np.isnan(dataset.values[1, 2])


@pytest.mark.parametrize("below", [b"<LOD", b'"< 0.5"', b"<5", b"BDL"])
def test_a_value_below_detection_is_a_low_gap(tmp_path, below):
    dataset = read_one(tmp_path, MATRIX.replace(CELL, below))
    assert np.argwhere(np.isneginf(dataset.values)).tolist() == [[1, 2]]
    assert "Values below detection: 1." in dataset.notes


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (CELL, b"high", "'high' in row '1001_at', column 'GSM3', is not a number"),
        (CELL, b"1,234", "decimal point"),
        (CELL, b"1_0", "not a number"),
        (CELL + b"\t", b"", "row '1001_at' has 6 cells, but the header has 7"),
        (CELL, b"1\t2", "row '1001_at' has 8 cells"),
        (b"1002_at", b"1001_at", "feature '1001_at' more than once"),
        (b'"1002_at"', b"", "feature number 3 has no id"),
        (b'"GSM2"', b'"GSM1"', "sample 'GSM1' more than once"),
        (b'"ID_REF"\t"GSM1"', b'"ID_REF"\t"GSM9"', "differ in 'GSM1', 'GSM9'"),
        (b"!Sample_title", b'!Sample_title\t"more"', "more cells than the 6 samples"),
        (b"!series_matrix_table_end\n", b"", "cut off"),
        (b"!series_matrix_table_end\n", b"!series_matrix_table_end\n" + MATRIX, "several series"),
    ],
    ids=range(12),
)
def test_a_faulty_matrix_is_refused_with_the_place(tmp_path, old, new, message):
    with pytest.raises(LoadError, match=f"series.txt.*{message}"):
        read_one(tmp_path, MATRIX.replace(old, new))


def resaved(separator, decimal, content=MATRIX):
    """As a spreadsheet saves it: every row as wide as the widest, and quotes only where they are needed."""
    text = re.sub(r"(?<=\d)\.(?=\d)", decimal, content.decode())
    saved = io.StringIO()
    rows = csv.reader(io.StringIO(text), delimiter="\t")
    csv.writer(saved, delimiter=separator).writerows(row + [""] * (7 - len(row)) for row in rows)
    return saved.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("separator", "\t,;")
def test_a_matrix_that_a_spreadsheet_saved_again_reads_the_same(tmp_path, separator, decimal, encoding):
    content = MATRIX.replace(b"synthetic blood", b"blood, whole; synthetic")
    clean, dataset = (
        read_one(tmp_path, content),
        read_one(tmp_path, resaved(separator, decimal, content).encode(encoding)),
    )
    assert (dataset.title, dataset.feature_ids) == (clean.title, clean.feature_ids)
    assert attribute_rows(dataset) == attribute_rows(clean)
    np.testing.assert_array_equal(dataset.values, clean.values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (resaved(";", ",", MATRIX.replace(CELL, b"high")), "'high' is text among the numbers of '1001_at'"),
        (resaved(";", ",")[:-40], "cut off"),
        (resaved(";", ",", series_matrix(replace(SERIES, values=np.full((5, 6), 1.234)))), "decimal or group"),
    ],
    ids=range(3),
)
def test_a_matrix_saved_again_is_refused_if_it_is_faulty_or_ambiguous(tmp_path, content, message):
    with pytest.raises(LoadError, match=message):
        read_one(tmp_path, content.encode())


def test_an_id_that_looks_like_a_byte_order_mark_does_not_shift_the_rows(tmp_path):
    dataset = read_one(tmp_path, MATRIX.replace(b'"1000_at"', b"\xff\xfe"))
    assert dataset.feature_ids == ["ÿþ", *SERIES.feature_ids[1:]]


def test_columns_are_matched_to_samples_by_accession(tmp_path):
    dataset = read_one(tmp_path, MATRIX.replace(b'"ID_REF"\t"GSM1"\t"GSM2"', b'"ID_REF"\t"GSM2"\t"GSM1"'))
    assert dataset.sample_ids[:2] == ["GSM2", "GSM1"]
    assert attribute(dataset, "disease state")["GSM2"] == "case"


@pytest.mark.parametrize(("inside", "read"), [(b"\t", "\t"), (b"\n", " "), (b' "x" ', ' "x" ')])
def test_a_quoted_cell_may_hold_tabs_line_breaks_and_quotes(tmp_path, inside, read):
    titles = attribute(read_one(tmp_path, MATRIX.replace(b"c GSM2", b"c" + inside + b"GSM2")), "title")
    assert (titles["GSM2"], titles["GSM6"]) == (f"synthetic{read}GSM2", "synthetic GSM6")


def test_a_shortened_table_loads_and_says_so(tmp_path):
    dataset = read_one(tmp_path, MATRIX.replace(b'"5"', b'"5000"'))
    assert dataset.values.shape == (5, 6)
    assert "5 of the 5,000 rows" in dataset.notes[0]


def test_a_sample_without_any_value_is_left_out_and_named(tmp_path):
    values = SERIES.values.copy()
    values[:, 1] = values[0, 3] = np.nan
    dataset = read_one(tmp_path, series_matrix(replace(SERIES, values=values)))
    np.testing.assert_array_equal(dataset.values, np.delete(values, 1, axis=1))
    assert list(attribute(dataset, "title")) == dataset.sample_ids == ["GSM1", "GSM3", "GSM4", "GSM5", "GSM6"]
    assert "GSM2" in dataset.notes[0]


def test_ids_alone_give_controls_and_genes(tmp_path):
    ids = ["APOE", "APP", "AFFX-BioB-5_at", "CLU", "TNF"]
    dataset = read_one(tmp_path, series_matrix(replace(SERIES, feature_ids=ids)))
    assert dataset.controls == {"AFFX-BioB-5_at"}
    assert ("APOE", "APOE") in gene_names(dataset)


@pytest.mark.parametrize(("limit", "size"), [("MAX_SAMPLES", 5), ("MAX_FEATURES", 4), ("MAX_VALUES", 29)])
@pytest.mark.parametrize("content", [MATRIX, MATRIX.replace(b"data_row_count", b"other")], ids=range(2))
def test_a_matrix_past_a_limit_is_refused(tmp_path, monkeypatch, content, limit, size):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(LoadError, match=f"limit of {size} "):
        read_one(tmp_path, content)


def test_a_matrix_of_many_blocks_keeps_its_order_and_reports_progress(tmp_path):
    path, reports = tmp_path / "large.gz", []
    total = write_large_matrix(path, samples=300, features=4000)
    (dataset,) = read_geo(path, progress=lambda *report: reports.append(report))
    assert dataset.values.sum() == pytest.approx(total, rel=1e-12)
    assert dataset.feature_ids == sorted(dataset.feature_ids)
    assert reports[-1] == ("Reading large.gz", path.stat().st_size, path.stat().st_size)


def test_a_matrix_is_read_without_the_slow_imports(tmp_path):
    script = "import sys, panelhouse.loaders.geo as geo; geo.read_geo(sys.argv[1]); print(*sys.modules)"
    path = write(tmp_path / "series.gz", MATRIX.replace(CELL, b"null"))
    modules = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert not {"pandas", "GEOparse", "httpx"} & set(modules)
