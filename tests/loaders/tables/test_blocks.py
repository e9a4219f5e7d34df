"""A large table is cut into cells a block at a time, and reads as it does line by line."""

import csv
import gzip
import io
import random
import subprocess
import sys
import tempfile
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from panelhouse.loaders import files, limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.spans import Spans
from panelhouse.loaders.tables import frames, read_table, rows
from panelhouse.loaders.tables.cells import _classify_by_form, classify
from panelhouse.loaders.tables.sources import open_cells
from tests.loaders.tables.test_mutated_tables import mutated

SPELLINGS = {
    "points": lambda value: f"{value:.2f}",
    "three decimals": lambda value: f"{value:.3f}",
    "every digit": repr,
    "exponents": lambda value: f"{value:.4E}",
    "commas": lambda value: f"{value:.2f}".replace(".", ","),
    "thousands": lambda value: f"{value * 100:,.1f}",
}
GAPS = {"": np.nan, "NA": np.nan, "#N/A": np.nan, "-": np.nan, "<LOD": -np.inf, "< 0.5": -np.inf}
REMARKS = ["plain", "with, a comma; and more", 'a 5" well', "two\nlines", "\u00b5g/l", "", "# 4", "2020-01-05"]


def synthetic_file(seeded):
    """A table as someone might save it: its bytes, its rows of cells, and its values as features by samples."""
    name = seeded.choice(list(SPELLINGS))
    numbers = [[seeded.uniform(-20, 90) for _ in range(12)] for _ in range(seeded.randrange(12, 40))]
    cells = [[SPELLINGS[name](number) for number in row] for row in numbers]
    for _ in range(seeded.choice([0, 9])):
        seeded.choice(cells)[seeded.randrange(12)] = seeded.choice(list(GAPS))
    comma = "." if name == "commas" else ""
    values = [[GAPS[cell] if cell in GAPS else float(cell.replace(",", comma)) for cell in row] for row in cells]
    remarks = seeded.sample(REMARKS, seeded.randrange(3))
    table = [["probe", *(f"S{at}" for at in range(12)), "description"]]
    table += [[f"{at}_at", *row, seeded.choice(["some text", *remarks])] for at, row in enumerate(cells)]
    text, end = io.StringIO(), seeded.choice(["\n", "\r\n"])
    writer = csv.writer(
        text,
        delimiter=seeded.choice(",;\t"),
        quoting=seeded.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=end,
    )
    text.write(seeded.choice(["", f"Synthetic values{end}{end}"]))
    for row in table:
        writer.writerow(row)
        text.write(end if seeded.random() < 0.02 else "")
    encoding = seeded.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return text.getvalue().removesuffix(seeded.choice(["", end])).encode(encoding), table, np.array(values)


def outcome(path):
    """Everything that reading gives, or the message that refuses the file."""
    try:
        grid = open_cells(path).grid
        cells = grid.kinds.tolist(), grid.numbers.tobytes(), grid.text_rows(), grid.cells.lines.tolist()
        read = read_table(path)
    except LoadError as error:
        return str(error)
    return cells, read.sample_ids, read.feature_ids, read.values.tobytes(), read.attributes, read.notes


@pytest.fixture
def small_blocks(monkeypatch):
    def use(size):
        monkeypatch.setattr(files, "BLOCK_BYTES", size)
        monkeypatch.setattr(rows, "MOST_BYTES_IN_MEMORY", 4 * size)

    return use


def test_a_table_in_blocks_has_the_cells_and_values_that_were_written(write, small_blocks):
    seeded = random.Random(0)
    for _ in range(25):
        content, table, values = synthetic_file(seeded)
        small_blocks(seeded.choice([150, 900]))
        path = write(seeded.choice([content, gzip.compress(content)]))
        written = [[" ".join(cell.split()) for cell in row] for row in table]
        assert open_cells(path).grid.text_rows()[-len(table) :] == written
        np.testing.assert_array_equal(read_table(path).values, values)


def test_any_cells_of_a_ragged_table_are_those_written_whether_kept_in_memory_or_not(write, small_blocks):
    seeded = random.Random(2)
    table = [
        [f"word{at}" if column in (0, 70) else str(seeded.randrange(999)) for column in range(seeded.choice([90, 130]))]
        for at in range(40)
    ]
    small_blocks(2000)
    grid = open_cells(write("\n".join(map(",".join, table)))).grid
    padded = np.array([row + [""] * (130 - len(row)) for row in table])
    for columns in ([0], [70, 1], [129], [5, 100, 70], range(130)):
        chosen = seeded.choices(range(40), k=25)
        assert grid.part(chosen, list(columns)).text_rows() == padded[np.ix_(chosen, columns)].tolist()


@pytest.mark.parametrize("block", [b"a\r\nb\r\n", b"a\rb\r\n", b"a\r\r\n\r", b"a\n", b"\r"])
def test_only_a_carriage_return_before_a_line_feed_is_dropped(block):
    assert files.without_windows_line_ends(block) == block.replace(b"\r\n", b"\n")


def test_a_damaged_table_gives_the_same_result_or_message_in_blocks(write, small_blocks):
    seeded = random.Random(1)
    for _ in range(50):
        path = write(mutated(synthetic_file(seeded)[0], seeded))
        small_blocks(1 << 20)
        line_by_line = outcome(path)
        small_blocks(seeded.choice([150, 900]))
        assert outcome(path) == line_by_line


@pytest.mark.parametrize("marks", [".", ",", ".,"])
def test_the_quick_reading_of_plain_numbers_agrees_with_the_table_of_forms(marks):
    seeded = random.Random(marks)

    def number():
        whole, decimals = seeded.randrange(10 ** seeded.randrange(6)), f"{seeded.random():.{seeded.randrange(6)}f}"[1:]
        return f"{seeded.choice(['', '-'])}{whole}{decimals.replace('.', seeded.choice(marks))}"

    texts = [number() for _ in range(3000)]
    quick, by_form = classify(Spans.of(texts)), _classify_by_form(pa.array(texts))
    np.testing.assert_array_equal(quick, by_form)


def long_file(last_cell="1.5", header="gene,S1,S2,S3"):
    return "\n".join([header, *(f'"{at}_at",{at}.5,2.25,3.5' for at in range(200)), f'"200_at",1.5,{last_cell},2.5\n'])


def test_a_word_deep_in_a_file_is_refused_with_its_place(write, small_blocks):
    small_blocks(100)
    with pytest.raises(LoadError, match="row 202, column 3: 'failed' is text among the numbers of '200_at'"):
        read_table(write(long_file("failed")))


def test_a_header_without_its_corner_is_found_across_blocks(write, small_blocks):
    small_blocks(30)
    assert read_table(write(long_file(header="S1,S2,S3"))).sample_ids == ["S1", "S2", "S3"]


def test_one_late_letter_decides_the_encoding_of_the_whole_file(write, small_blocks):
    small_blocks(100)
    content = long_file(header="gene,S\u00c3\u00a9,S2,S3").replace("200_at", "200_\u00b5").encode("cp1252")
    read = read_table(write(content), orientation="columns", columns="*")
    assert (read.sample_ids[0], read.feature_ids[-1]) == ("S\u00c3\u00a9", "200_\u00b5")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_past_the_limit_is_refused(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 3000)
    with pytest.raises(LoadError, match="unpacked size is over the limit"):
        read_table(write(pack(long_file().encode())))


def test_without_room_for_the_text_the_message_names_the_folder(write, small_blocks, monkeypatch, tmp_path):
    small_blocks(100)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(LoadError, match=r"needs room for its text in .*absent.*TMPDIR"):
        read_table(write(long_file()))


@pytest.mark.parametrize("samples_in", ["rows", "columns"])
def test_reading_holds_little_more_than_the_matrix_twice(write, small_blocks, samples_in):
    values = np.random.default_rng(0).normal(8, 2, (2000, 750))
    frame = pd.DataFrame(values).rename(index="cg{}".format, columns="S{}".format)
    path = write("")
    pyarrow.csv.write_csv(pa.table((frame if samples_in == "columns" else frame.T).reset_index()), path)
    read_table(write(long_file(), "first.csv"))  # The table of genes is loaded once.
    small_blocks(1 << 17)
    tracemalloc.start()
    try:
        read_table(path)
        assert tracemalloc.get_traced_memory()[1] < 2.7 * values.nbytes
    finally:
        tracemalloc.stop()


def test_parquet_is_read_a_few_columns_at_a_time_with_each_in_its_own_type(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_MOST_COLUMNS_AT_ONCE", 1)
    columns = [[2**60 + 1, 2**60 + 2], pa.array([22.1, None], pa.float32()), [1.5, 2.5], [3.5, 4.5], [5.5, None]]
    pyarrow.parquet.write_table(pa.table(columns, ["sample_id", "bmi", "APP", "CLU", "APP"]), tmp_path / "plain")
    (tmp_path / "packed").write_bytes(gzip.compress((tmp_path / "plain").read_bytes()))
    for name in ("plain", "packed"):
        assert open_cells(tmp_path / name).grid.text_rows()[1:] == [
            [str(2**60 + 1), "22.1", "1.5", "3.5", "5.5"],
            [str(2**60 + 2), "", "2.5", "4.5", ""],
        ]


def test_reading_a_table_imports_no_library_that_is_slow_to_import(write, tmp_path):
    pd.read_csv(write(long_file("NA"))).to_parquet(tmp_path / "table.parquet")
    write(long_file().replace("200_at", "199_at").replace("S3", "S\u00e9"), "repeats.csv")
    code = (
        "import sys; from panelhouse.loaders.tables import read_table; "
        "read_table('table.csv'); read_table('table.parquet'); read_table('repeats.csv', ask=False); "
        "print({'pandas', 'bs4', 'scipy', 'numba'}.intersection(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "set()\n"
