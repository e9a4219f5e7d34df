"""Whatever is done to a file, it loads as a well-formed dataset or is refused with a message."""

import random
from gzip import compress

import numpy as np
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.geo import read_geo
from tests import synthetic_geo as synthetic
from tests.loaders.geo.reading import GENES

MUTATIONS = 150
SERIES = synthetic.synthetic_series(3)
MATRIX = synthetic.series_matrix(SERIES)
PLATFORM = synthetic.platform_soft(GENES)
MEMBERS = synthetic.miniml_members(SERIES, GENES)
XML = "GSE1001_family.xml"
# The option that takes the file, its content, and how that is packed after it is mutated.
FILES = {
    "matrix": ("source", MATRIX, bytes),
    "gzip": ("source", compress(MATRIX, mtime=0), bytes),
    "family": ("source", synthetic.family_soft(SERIES, platforms=PLATFORM), bytes),
    "gds": ("source", synthetic.gds_soft(SERIES, GENES.values()), bytes),
    "tar": ("source", synthetic.tar_archive(MEMBERS).rstrip(b"\0") + bytes(1024), bytes),
    "xml": ("source", MEMBERS[XML], lambda xml: synthetic.tar_archive(MEMBERS | {XML: xml})),
    "platform": ("platform", PLATFORM, bytes),
    "counts": ("counts", synthetic.counts_table(SERIES.sample_ids, list("12345"), SERIES.values), bytes),
}
PIECES = [
    *(bytes([byte]) for byte in b'\t\n\r"!^#=:<\0\xb0\xff 9'),
    b"",
    b"\xff\xfe",
    b"9" * 30,
    b"\n\n",
    b"1e999",
]


def mutated(content, chance):
    for _ in range(chance.randint(1, 3)):
        lines = content.splitlines(keepends=True) or [b""]
        at, line = chance.randrange(len(content) + 1), chance.randrange(len(lines))
        content = chance.choice(
            [
                content[:at] + chance.choice(PIECES) + content[at + chance.choice([0, 1, 9]) :],
                b"".join([*lines[:line], chance.choice(PIECES), *lines[line:]]),
                b"".join(lines[:line] + lines[line + chance.choice([1, 1, 5]) :]),
                b"".join([*lines[:line], chance.choice(lines), *lines[line:]]),
                content[:at],
            ]
        )
    return content


@pytest.mark.parametrize("kind", FILES)
def test_a_mutated_file_loads_or_is_refused(tmp_path, kind):
    option, content, pack = FILES[kind]
    arguments = {"source": synthetic.write(tmp_path / "matrix", MATRIX), option: tmp_path / "mutated"}
    refusals = []
    for seed in range(MUTATIONS):
        arguments[option].write_bytes(pack(mutated(content, random.Random(seed))))
        try:
            datasets = read_geo(**arguments)
        except LoadError as error:
            refusals.append(str(error))
            continue
        for dataset in datasets:
            assert dataset.values.shape == (len(set(dataset.feature_ids)), len(set(dataset.sample_ids)))
            assert not np.isposinf(dataset.values).any()
            keys = [(row["sample_id"], row["key"]) for row in dataset.attributes.to_pylist()]
            assert len(keys) == len(set(keys))
    assert refusals
    assert [message for message in refusals if "mutated" not in message] == []
