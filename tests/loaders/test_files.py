import hashlib
import zipfile
from contextlib import suppress
from gzip import compress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from panelhouse.loaders import files, limits
from panelhouse.loaders.errors import LoadError

TEXT = "Sjögren\t4°C\n"
PACKED = compress(TEXT.encode() * 100, mtime=0)


@pytest.mark.parametrize("pack", [bytes, compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1", "cp1252"])
def test_text_is_the_same_however_it_was_encoded_and_packed(tmp_path, encoding, pack):
    path = tmp_path / "misnamed.gz"
    path.write_bytes(pack(TEXT.encode(encoding)))
    assert files.read_text(path) == TEXT
    assert files.source_of(path).checksum == hashlib.sha256(path.read_bytes()).hexdigest()


@given(st.text().filter(lambda text: not text.startswith("\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert files.decode(text.encode()) == text


@given(st.lists(st.text("a\r\n", min_size=1).map(str.encode)))
def test_blocks_keep_every_byte_and_split_no_line(chunks):
    blocks = list(files.whole_lines(chunks, "x"))
    assert [line for block in blocks for line in block.splitlines(True)] == b"".join(chunks).splitlines(True)


@pytest.mark.parametrize(
    "content",
    [PACKED[:2], PACKED[:-20], PACKED[:-1], PACKED[:-8] + bytes(8), PACKED[:10] + b"\xff" * 40],
    ids=range(5),
)
def test_a_damaged_gzip_file_is_refused(tmp_path, content):
    (tmp_path / "cut").write_bytes(content)
    with pytest.raises(LoadError, match="cut is cut off or damaged"):
        files.read_bytes(tmp_path / "cut")


@pytest.mark.parametrize("read", [files.read_text, files.source_of])
@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "does not exist"), ("", "is a folder"), ("x" * 999, "Check the path")],
    ids=range(3),
)
def test_a_path_that_cannot_be_read_is_refused(tmp_path, read, name, message):
    with pytest.raises(LoadError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("limit", "filler", "message"),
    [
        ("MAX_LINE_BYTES", b"x", "length of a line"),
        ("MAX_UNPACKED_BYTES", b"\n", "unpacked size"),
        ("MAX_HELD_BYTES", b"\n", "unpacked size"),
        ("PACKING_RATIO_FROM_BYTES", b"\n", "300 times its size"),
    ],
)
def test_a_file_past_a_limit_is_refused_before_its_end(tmp_path, monkeypatch, limit, filler, message):
    monkeypatch.setattr(limits, limit, 1 << 20)
    (tmp_path / "large").write_bytes(compress(filler * (1 << 20)) * 20 + b"a damaged end, never reached")
    with pytest.raises(LoadError, match=message):
        files.read_bytes(tmp_path / "large")


def zipped(folder, *names):
    with zipfile.ZipFile(folder / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, name)
    return folder / "download.zip"


@pytest.mark.parametrize(
    "names",
    [
        ["data/table.csv", "data/", "__MACOSX/data/._table.csv"],
        ["BIOGRID-ORGANISM-Homo_sapiens-4.4.tab3.txt", "BIOGRID-ORGANISM-Bos_taurus-4.4.tab3.txt"],
    ],
)
def test_a_zip_archive_gives_its_only_or_its_human_file(tmp_path, names):
    assert files.read_text(zipped(tmp_path, *names)) == names[0]


def test_a_zip_archive_of_several_files_is_refused_with_their_names(tmp_path):
    with pytest.raises(LoadError, match=r"archive of 'a\.csv', 'b\.csv'"):
        files.read_text(zipped(tmp_path, "a.csv", "b.csv"))


def test_a_damaged_zip_archive_is_read_or_refused(tmp_path):
    path = zipped(tmp_path, "table.csv")
    content = path.read_bytes()
    for position in range(4, len(content)):
        path.write_bytes(content[:position] + b"\xff" + content[position + 1 :])
        with suppress(LoadError):
            assert files.read_text(path) == "table.csv"
