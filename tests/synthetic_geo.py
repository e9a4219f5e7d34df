"""Writes synthetic series in GEO's formats, for tests and benchmarks. Paths ending in .gz are gzipped."""

import io
import tarfile
from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

import numpy as np
from isal import igzip


@dataclass(frozen=True)
class SyntheticSeries:
    """`values` is features by samples; `characteristics` has a list of lines for each sample."""

    sample_ids: list
    feature_ids: list
    values: np.ndarray
    characteristics: list
    accession: str = "GSE1001"
    platform: str = "GPL11"
    is_sequencing: bool = False

    def fields(self, position):
        """The SOFT name and value of each line that describes one sample."""
        sample_id = self.sample_ids[position]
        return [
            ("title", f"synthetic {sample_id}"),
            ("geo_accession", sample_id),
            ("channel_count", "1"),
            ("source_name_ch1", "synthetic blood"),
            ("organism_ch1", "Homo sapiens"),
            *(("characteristics_ch1", line) for line in self.characteristics[position]),
            ("platform_id", self.platform),
            *([("library_strategy", "RNA-Seq")] if self.is_sequencing else []),
            ("data_row_count", str(len(self.feature_ids))),
        ]


def synthetic_series(samples=6, features=5, *, seed=0, first_sample=1, **settings):
    """Log-scale values with three decimals; `disease state` alternates between control and case."""
    random = np.random.default_rng(seed)
    characteristics = [
        [f"disease state: {('control', 'case')[i % 2]}", f"age: {age}", f"Sex: {('female', 'male')[sex]}"]
        for i, (age, sex) in enumerate(random.integers((50, 0), (90, 2), (samples, 2)))
    ]
    return SyntheticSeries(
        [f"GSM{first_sample + i}" for i in range(samples)],
        [f"{1000 + i}_at" for i in range(features)],
        random.normal(8, 1, (features, samples)).round(3),
        characteristics,
        **settings,
    )


def write(path, content):
    path.write_bytes(igzip.compress(content, mtime=0) if path.suffix in (".gz", ".tgz") else content)
    return path


def _lines(lines):
    return "".join(line + "\n" for line in lines).encode()


def _rows(ids, values):
    return [
        "\t".join([name, *map(str, row)]).replace("\tnan", "\tnull")
        for name, row in zip(ids, values.tolist(), strict=True)
    ]


def _quoted(cells):
    return "\t".join(f'"{cell}"' for cell in cells)


def _matrix_head(series):
    lines = ['!Series_title\t"A synthetic series"', f'!Series_geo_accession\t"{series.accession}"', ""]
    samples = [series.fields(position) for position in range(len(series.sample_ids))]
    for field in dict.fromkeys(name for sample in samples for name, _ in sample):
        cells = [[value for name, value in sample if name == field] for sample in samples]
        for line in range(max(map(len, cells))):
            lines.append(f"!Sample_{field}\t" + _quoted("".join(each[line : line + 1]) for each in cells))
    return _lines([*lines, "!series_matrix_table_begin", _quoted(["ID_REF", *series.sample_ids])])


def series_matrix(series):
    rows = _rows([f'"{name}"' for name in series.feature_ids], series.values)
    return _matrix_head(series) + _lines([*rows, "!series_matrix_table_end"])


def platform_soft(genes, accession="GPL11"):
    """`genes` maps each feature id to its cell of gene symbols."""
    head = [
        f"^PLATFORM = {accession}",
        f"!Platform_data_row_count = {len(genes)}",
        "#ID = ",
        "#Gene Symbol = ",
    ]
    rows = [f"{feature_id}\t{symbols}" for feature_id, symbols in genes.items()]
    return _lines([*head, "!platform_table_begin", "ID\tGene Symbol", *rows, "!platform_table_end"])


def family_soft(*parts, platforms=b""):
    """One series, of which each part is on its own platform."""
    head = ["^DATABASE = GeoMiame", f"^SERIES = {parts[0].accession}", "!Series_title = A synthetic series"]
    head += [f"!Series_sample_id = {sample_id}" for part in parts for sample_id in part.sample_ids]
    lines = []
    for part in parts:
        for position, sample_id in enumerate(part.sample_ids):
            lines += [f"^SAMPLE = {sample_id}", *(f"!Sample_{k} = {v}" for k, v in part.fields(position))]
            if part.feature_ids:
                rows = _rows(part.feature_ids, part.values[:, [position]])
                lines += ["!sample_table_begin", "ID_REF\tVALUE", *rows, "!sample_table_end"]
    return _lines(head) + platforms + _lines(lines)


def gds_soft(series, symbols, accession="GDS12"):
    """A curated dataset, with a subset for each distinct characteristic."""
    lines = [
        f"^DATASET = {accession}",
        "!dataset_title = A synthetic series",
        f"!dataset_platform = {series.platform}",
    ]
    subsets = {}
    for sample_id, characteristics in zip(series.sample_ids, series.characteristics, strict=True):
        for line in characteristics:
            subsets.setdefault(tuple(line.split(": ")), []).append(sample_id)
    for number, ((kind, value), members) in enumerate(subsets.items()):
        lines += [f"^SUBSET = {accession}_{number}", f"!subset_description = {value}"]
        lines += [f"!subset_sample_id = {','.join(members)}", f"!subset_type = {kind}"]
    lines.append(f"^DATASET = {accession}")
    lines += [f"#{each} = Value for {each}: synthetic {each}; src: synthetic blood" for each in series.sample_ids]
    lines += ["!dataset_table_begin", "\t".join(["ID_REF", "IDENTIFIER", *series.sample_ids])]
    ids = [f"{name}\t{symbol}" for name, symbol in zip(series.feature_ids, symbols, strict=True)]
    return _lines([*lines, *_rows(ids, series.values), "!dataset_table_end"])


def counts_table(sample_ids, gene_ids, values):
    return _lines(["\t".join(["GeneID", *sample_ids]), *_rows(gene_ids, values)])


def miniml_members(series, genes):
    """The files of a MINiML archive, by name."""

    def table(accession, columns, rows):
        members[f"{accession}-tbl-1.txt"] = _lines(rows)
        names = "".join(f"<Column><Name>{column}</Name></Column>" for column in columns)
        data = f'<External-Data rows="{len(rows)}">\n{accession}-tbl-1.txt\n</External-Data>'
        return f"<Data-Table>{names}{data}</Data-Table>"

    members = {}
    rows = ["\t".join(pair) for pair in genes.items()]
    xml = [f'<Platform iid="{series.platform}">{table(series.platform, ["ID", "Gene Symbol"], rows)}</Platform>']
    for position, sample_id in enumerate(series.sample_ids):
        pairs = (line.split(": ") for line in series.characteristics[position])
        xml += [
            f'<Sample iid="{sample_id}"><Title>synthetic {sample_id}</Title><Channel>',
            "<Source>synthetic blood</Source><Organism>Homo sapiens</Organism>",
            *(f"<Characteristics tag={quoteattr(k)}>\n{escape(v)}\n</Characteristics>" for k, v in pairs),
            f'</Channel><Platform-Ref ref="{series.platform}"/>',
            table(sample_id, ["ID_REF", "VALUE"], _rows(series.feature_ids, series.values[:, [position]])),
            "</Sample>",
        ]
    xml.append(f"<Series><Title>A synthetic series</Title><Accession>{series.accession}</Accession></Series>")
    root = '<MINiML xmlns="http://www.ncbi.nlm.nih.gov/geo/info/MINiML">'
    return members | {f"{series.accession}_family.xml": _lines([root, *xml, "</MINiML>"])}


def tar_archive(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def write_large_matrix(path, *, samples, features, decimals=6, seed=0):
    """Write a gzipped series matrix in little time and memory; returns the sum of its values.

    Values are uniform between 1 and 10, so that all have one width and digits can be laid out as arrays.
    """
    small = synthetic_series(samples, 0, seed=seed)
    ids = [f"ILMN_{1_000_000 + i}" for i in range(features)]
    random, total = np.random.default_rng(seed), 0
    with igzip.open(path, "wb", compresslevel=2) as file:
        file.write(_matrix_head(SyntheticSeries(small.sample_ids, ids, small.values, small.characteristics)))
        for start in range(0, features, 200):
            names = ids[start : start + 200]
            numbers = random.integers(10**decimals, 10 ** (decimals + 1), (len(names), samples))
            total += int(numbers.sum())
            cells = np.empty((*numbers.shape, decimals + 3), np.uint8)
            cells[..., 0], cells[..., 2] = b"\t."
            for place in (*range(decimals + 2, 2, -1), 1):
                numbers, digits = np.divmod(numbers, 10)
                cells[..., place] = digits + ord("0")
            file.write(
                b"".join(b'"%b"%b\n' % (name.encode(), row.tobytes()) for name, row in zip(names, cells, strict=True))
            )
        file.write(b"!series_matrix_table_end\n")
    return total / 10**decimals
