import csv
import gzip
import unicodedata

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables import read_table
from tests.loaders.tables.synthetic_table import GENES, assert_has_values, assert_is_cohort, cohort, matrix


def text(frame, **options):
    return frame.to_csv(**{"index": False, "header": True, "lineterminator": "\n"} | options)


def turned(frame):
    return (
        frame.astype(object)
        .T.reset_index()
        .set_axis(frame.columns[:1].append(pd.Index(frame["sample_id"])), axis=1)[1:]
    )


def with_decimal_commas(frame):
    return frame.map(lambda cell: str(cell).replace(".", ",") if isinstance(cell, float) and cell == cell else cell)


SAVED = {
    "plain": text,
    "tabs": lambda frame: text(frame, sep="\t"),
    "bars": lambda frame: text(frame, sep="|"),
    "spaces": lambda frame: text(frame, sep=" ", na_rep="NA"),
    "semicolons and decimal commas": lambda frame: text(with_decimal_commas(frame), sep=";"),
    "quoted decimal commas": lambda frame: text(with_decimal_commas(frame)),
    "all quoted": lambda frame: text(frame, quoting=csv.QUOTE_ALL),
    "byte-order mark and Windows line ends": lambda frame: text(frame, lineterminator="\r\n").encode("utf-8-sig"),
    "old Mac line ends": lambda frame: text(frame, lineterminator="\r"),
    "UTF-16": lambda frame: text(frame, sep="\t").encode("utf-16"),
    "Windows-1252": lambda frame: text(frame).encode("cp1252"),
    "decomposed accents": lambda frame: unicodedata.normalize("NFD", text(frame)),
    "gzip": lambda frame: gzip.compress(text(frame).encode()),
    "title rows": lambda frame: "Plasma study, 2024\n# exported\nOperator,AB\n\n" + text(frame),
    "empty rows": lambda frame: text(frame).replace("\n", "\n\n,,,\n"),
    "footnote": lambda frame: text(frame) + "\nValues are in pg per mL\n",
    "empty margins": lambda frame: "".join(f",{line},\n" for line in text(frame).splitlines()),
    "padded cells": lambda frame: text(frame).replace(",", " ,\u00a0"),
    "row numbers": lambda frame: text(frame, index=True),
    "R's row names": lambda frame: text(frame, sep="\t").replace("sample_id\t", "", 1),
}


@pytest.mark.parametrize("turn", [lambda frame: frame, turned], ids=["rows", "columns"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(write, way, turn):
    assert_is_cohort(read_table(write(SAVED[way](turn(cohort())))))


@pytest.mark.parametrize("indexed", [False, True])
def test_typed_tables_read_as_text_does(tmp_path, indexed):
    frame = cohort().set_index("sample_id") if indexed else cohort()
    frame.to_parquet(tmp_path / "parquet.bin")
    frame.to_excel(tmp_path / "book.xlsx", index=indexed, startrow=2, startcol=1)
    for source in (frame, tmp_path / "parquet.bin", tmp_path / "book.xlsx"):
        assert_is_cohort(read_table(source))


def test_a_data_frames_checksum_follows_its_content():
    changed = [cohort().replace("AD", "MCI"), cohort().replace(-60.45, 1.0), cohort()]
    checksums = [read_table(frame).sources[0].checksum for frame in [*changed, cohort()]]
    assert len(set(checksums)) == 3


def test_a_filtered_data_frame_keeps_its_id_column_and_nullable_types():
    dataset = read_table(cohort().convert_dtypes().iloc[[5, 2, 7]])
    assert dataset.sample_ids == ["P05", "P02", "P07"]
    np.testing.assert_array_equal(dataset.values, matrix().iloc[:, [5, 2, 7]])


@pytest.mark.filterwarnings("ignore")  # AnnData warns about the types of its own indexes.
def test_anndata_in_memory_and_on_disk(tmp_path):
    facts = cohort().set_index("sample_id")[["group", "age", "site"]].astype({"group": object, "site": object})
    facts.index = facts.index.astype(object)
    genes = pd.DataFrame(index=pd.Index(GENES, dtype=object))
    data = anndata.AnnData(sparse.csr_matrix(matrix().T.to_numpy()), obs=facts, var=genes)
    data.write_h5ad(tmp_path / "cohort.h5ad")
    assert_is_cohort(read_table(data))
    assert_is_cohort(read_table(tmp_path / "cohort.h5ad"))
    assert read_table(data, attributes=["GRN"]).feature_ids == GENES[:-1]


def test_a_workbook_gives_its_first_table_or_the_named_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Synthetic"]}).to_excel(book, sheet_name="Notes", index=False)
        cohort().to_excel(book, sheet_name="All", index=False)
        cohort()[:3].to_excel(book, sheet_name="Few", index=False)
    assert_is_cohort(dataset := read_table(path))
    assert "'Few'" in dataset.notes[0]
    assert len(read_table(path, sheet="few").sample_ids) == 3
    with pytest.raises(LoadError, match=r"no sheet 'Many'\. Its sheets: 'Notes', 'All', 'Few'"):
        read_table(path, sheet="Many")


def test_totals_and_stray_cells_under_a_table_are_left_out(write):
    table = text(matrix(), index=True)
    assert_has_values(read_table(write(table + "Total,1,2,3,4,5,6,7,8\n")))
    assert_has_values(read_table(write(table + "\n\n,,,age,sd,,,,\n,,all,71.4,8.5,,,,\n")))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,234.5\t12.25\t1,000", [1234.5, 12.25, 1000]),
        ("1.234,5\t12,25\t1.000", [1234.5, 12.25, 1000]),
        ("1 234,5\t0,125\t1,125", [1234.5, 0.125, 1.125]),
        ("1,234\t2,001\t3,100\t999,999\t5,000\t17", [1234, 2001, 3100, 999999, 5000, 17]),
        ("1.234\t2.001\t17", [1.234, 2.001, 17]),
        ("\u22121.5\t+2E-1\t.5", [-1.5, 0.2, 0.5]),
        ("NA\t#DIV/0!\t-Inf\t1e999\t3", [np.nan, np.nan, np.nan, np.nan, 3]),
    ],
)
def test_numbers_are_read_as_they_were_meant(write, cells, expected):
    header = "\t".join(GENES[: len(expected)])
    dataset = read_table(write(f"sample\t{header}\nA\t{cells}\n"))
    np.testing.assert_array_equal(dataset.values[:, 0], expected)


@pytest.mark.parametrize(
    ("cells", "message"), [("1,234\t5", "may be decimal or group"), ("1,5\t2.5", "decimal commas, as in '1,5'")]
)
def test_an_unclear_decimal_mark_is_refused(write, cells, message):
    with pytest.raises(LoadError, match=message):
        read_table(write(f"sample\tAPP\tCLU\nA\t{cells}\n"))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=4))
def test_every_float_is_read_exactly(tmp_path_factory, numbers):
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    path.write_text("sample,APP,CLU\nA,{!r},{!r}\nB,{!r},{!r}\n".format(*numbers))
    assert read_table(path, missing="none").values.T.ravel().tolist() == numbers


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("sample,APP,CLU\n", "only one row"),
        ("APP\nCLU\n", "load genes"),
        ("probe,symbol\n1_at,APP\n2_at,CLU\n", "--features"),
        ("A,1.5,2.5\nB,3.5,4.5\n", "Add a header row"),
        ("sample,APP,CLU\nA,1,2\nB,3\n", "row 3 has 2 cells, but the header has 3"),
        ("sample,APP,CLU\nA,1,2\nB,3,4,5\nC,6,7\n", "row 3 has 4 cells"),
        ('sample,APP,CLU\n"A,1,2\nB,3,4\n', "row 2: a cell opens with a quote"),
        ("!Series_title\tx\n", "load geo"),
        ("<html><body>", "web page"),
        (b"\x89PNG\x00\x00", "not a table"),
        (b"PK\x03\x04rubbish", "cut off or damaged"),
        (b"\xd0\xcf\x11\xe0rubbish", "not a workbook"),
        (b"PAR1\x00rubbish", "damaged"),
        (b"\x89HDFrubbish", "not an h5ad"),
    ],
)
def test_what_is_no_table_is_refused_with_its_cause(write, content, message):
    with pytest.raises(LoadError, match=message):
        read_table(write(content))


def test_tables_past_the_limits_are_refused(write, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "sample", 1
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(LoadError, match="spans more than the limit"):
        read_table(tmp_path / "sparse.xlsx")
    with pytest.raises(LoadError, match="far more than the other rows"):
        read_table(write("a,b\n" * 1000 + "," * 100_000 + "c"))
    monkeypatch.setattr(limits, "MAX_SAMPLES", 5)
    with pytest.raises(LoadError, match="limit of 5 samples"):
        read_table(cohort())


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (";", ["5,123", "4,901", "1", "5,300", "7,114", "7,201"], [5.123, 4.901, 1, 5.3, 7.114, 7.201]),
        ("\t", ["1.291", "891", "1.214", "1.036", "2.001", "1.100"], [1291, 891, 1214, 1036, 2001, 1100]),
        ("\t", ["1,291", "891.5", "1,214"], [1291, 891.5, 1214]),
        ("\t", ["4,754", "4.61", "4.82"], None),
        (";", ["4.754", "4,61", "4,82"], None),
    ],
)
def test_a_number_is_never_off_by_a_thousand_as_a_marker_or_a_covariate(write, separator, cells, expected):
    rows = "".join(f"S{at}{separator}{cell}\n" for at, cell in enumerate(cells))
    for header in ("APP", "icv"):
        path = write(f"sample{separator}{header}\n{rows}")
        if expected is None:
            with pytest.raises(LoadError, match="may be decimal or group"):
                read_table(path)
        else:
            dataset = read_table(path)
            numbers = dataset.values[0] if header == "APP" else dataset.attributes["value"].to_pylist()
            assert list(map(float, numbers)) == expected


def test_an_attribute_typed_with_both_decimal_marks_is_read(write):
    dataset = read_table(write("sample\tbmi\tAPP\nA\t24,5\t1\nB\t23.6\t2\n"))
    assert dataset.attributes["value"].to_pylist() == ["24.5", "23.6"]
