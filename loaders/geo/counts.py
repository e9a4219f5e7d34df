"""Values that come in a file of their own: NCBI's RNA-seq counts, or the submitter's table."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import Progress, read_chunks, refuse_web_page
from panelhouse.loaders.geo.cells import Layout
from panelhouse.loaders.geo.lines import Lines
from panelhouse.loaders.geo.series import Series, check_ids, some
from panelhouse.loaders.geo.values import read_wide_table


@dataclass(frozen=True)
class Counts:
    """Features by samples; `id_header` heads the column of feature ids."""

    id_header: str
    sample_ids: list[str]
    feature_ids: list[str]
    values: NDArray[np.float64]
    notes: tuple[str, ...]

    def covers(self, series: Series) -> bool:
        return not series.samples.keys().isdisjoint(self.sample_ids)

    def fill(self, series: Series) -> Series:
        """The series with these values. Samples that have no column are all gaps."""
        columns = {sample_id: column for column, sample_id in enumerate(self.sample_ids)}
        values = self.values.take([columns.get(sample_id, 0) for sample_id in series.samples], axis=1)
        values[:, [sample_id not in columns for sample_id in series.samples]] = np.nan
        return replace(
            series, feature_ids=self.feature_ids, values=values, id_header=self.id_header, notes=self.notes
        )


def read_counts(path: Path, series: list[Series], progress: Progress | None = None) -> Counts:
    """A tab-separated table whose columns are named by the samples' accessions, titles or descriptions."""
    refuse_web_page(path)
    lines = Lines(read_chunks(path, progress=progress), path)
    header = lines.header()
    while header[:1] and header[0].startswith("#") and len(header) == 1:
        header = lines.header()
    first_row = next(lines, b"")
    if first_row.rstrip().count(b"\t") == len(header):  # R gives the column of row names no heading.
        header = ["", *header]
    owners = _owners(header, series)
    if not owners:
        raise LoadError(
            f"{path}: no column of its first line ({some(header)}) is named by the accession, title or "
            f"description of a sample ({some(list(series[0].samples))}). Give a tab-separated table of this "
            "series, or use `panelhouse load table` with --samples."
        )
    sample_ids = list(owners.values())
    check_ids(sample_ids, "sample", path)
    layout = Layout(str(path), header, np.array(list(owners)))
    feature_ids, values = read_wide_table(chain([first_row + b"\n"], lines.rest()), layout)
    if not feature_ids:
        raise LoadError(f"{path} has a header but no rows. Download it again.")
    others = [column for position, column in enumerate(header) if position and position not in owners]
    notes = (f"Columns that name no sample of the series were not loaded: {some(others)}.",) if others else ()
    return Counts(header[0], sample_ids, feature_ids, values, notes)


def _owners(header: list[str], series: list[Series]) -> dict[int, str]:
    """The sample of each column, by the one way of naming that fits most columns. Shared names fit none."""
    ways: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for part in series:
        for sample_id, sample in part.samples.items():
            ways["accession"][sample_id].add(sample_id)
            for field in ("title", "description"):
                for name in sample.get(field, ()):
                    ways[field][name].add(sample_id)
    fits = (
        {
            position: min(names[column])
            for position, column in enumerate(header)
            if position and len(names[column]) == 1
        }
        for names in ways.values()
    )
    return max(fits, key=len)
