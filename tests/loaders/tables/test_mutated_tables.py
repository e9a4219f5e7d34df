"""Whatever has happened to a file, a reader loads it or refuses it with a message."""

import contextlib
import io
import random

import numpy as np
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.knowledge.hgnc_downloads import read_hgnc
from panelhouse.loaders.knowledge.lists import read_gene_list
from panelhouse.loaders.knowledge.networks import read_network
from panelhouse.loaders.tables import read_overrides, read_table
from tests.loaders.tables.synthetic_table import cohort, matrix

PIECES = [
    *',;\t"\n\r #|-.0e_ ',
    "\n\n",
    "",
    "\x00",
    "\x1f",
    "\u00b2",
    "\u0663",
    "NA",
    "1,5",
    "1e999",
    "gene",
    "age",
    "///",
]


def mutated(content, seeded):
    for _ in range(seeded.choice([1, 1, 2, 5])):
        at, lines = seeded.randrange(len(content) + 1), content.splitlines(keepends=True)
        cut = seeded.randrange(len(lines) + 1)
        content = seeded.choice(
            [
                content[:at],
                content[at:],
                content[:at] + seeded.randbytes(2) + content[at + 2 :],
                content[:at] + seeded.choice(PIECES).encode() + content[at + seeded.choice([0, 1, 9]) :],
                content.replace(content[at : at + 1] or b",", seeded.choice(PIECES).encode()),
                b"".join(lines[:cut] + lines[seeded.randrange(len(lines) + 1) :]),
            ]
        )
    return content


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def table(path, **options):
    dataset = read_table(path, **options)
    assert dataset.values.shape == (len(set(dataset.feature_ids)), len(set(dataset.sample_ids)))
    assert dataset.sample_ids
    assert not np.isinf(dataset.values).any()
    assert set(dataset.attributes["sample_id"].to_pylist()) <= set(dataset.sample_ids)


SMALL, VALUES = cohort().iloc[:4, :7], matrix().iloc[:3, :3]
READERS = {
    "rows": (SMALL.to_csv(index=False), table),
    "columns": (SMALL.T.to_csv(header=False, sep=";"), table),
    "one sample": ("APP,CLU\n1,2\n", lambda path: table(path, expected_features=["APP", "CLU"])),
    "workbook": (saved(SMALL.to_excel), table),
    "parquet": (saved(SMALL.to_parquet), table),
    "sample sheet": (SMALL.iloc[:, :4].to_csv(), lambda path: table(VALUES, samples=path)),
    "feature sheet": ("id,entrez,is_control\nAPP,351,no\nAPOE,,yes\n", lambda path: table(VALUES, features=path)),
    "overrides": ("sample_id,key,value\nP01,age,70\nP02,sex,f\n", read_overrides),
    "plain list": ("My genes\nAPOE\nIL-6, TNF\n348\n", read_gene_list),
    "gene sets": ("A\thttp://a\tAPP\tCLU\nB\tna\tCR1\n", lambda path: read_gene_list(path, where=[("set", "*")])),
    "gene table": ("symbol,score\nAPP,0.5\nCLU,0.1\n", lambda path: read_gene_list(path, minimum=[("score", 0.2)])),
    "edges": ("a,b,score\nAPP,CLU,0.5\nCLU,CR1,0.9\n", lambda path: read_network(path, min_score=0.1)),
    "STRING": ("protein1 protein2 combined_score\nAPP CLU 500\nCLU CR1 900\n", read_network),
    "HGNC": ("hgnc_id\tsymbol\tstatus\tentrez_id\nHGNC:5\tA1BG\tApproved\t1\n", read_hgnc),
}


@pytest.mark.parametrize("kind", READERS)
def test_a_mutated_file_loads_or_is_refused(write, kind):
    content, read = READERS[kind]
    content, seeded = content.encode() if isinstance(content, str) else content, random.Random(kind)
    read(write(content))
    for _ in range(80):
        with contextlib.suppress(LoadError):
            read(write(mutated(content, seeded)))
