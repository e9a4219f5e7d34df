"""Values that come in a file of their own: NCBI's RNA-seq counts, or the submitter's table."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from panelhouse.loaders.choices import Orientation
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import refuse_web_page
from panelhouse.loaders.geo.series import Series, check_ids
from panelhouse.loaders.records import Dataset


@dataclass(frozen=True)
class Counts:
    """A table of values, and the position of each sample's column in it."""

    table: Dataset
    columns: dict[str, int]

    def covers(self, series: Series) -> bool:
        return not series.samples.keys().isdisjoint(self.columns)

    def fill(self, series: Series) -> Series:
        """The series with these values. Samples that have no column are all gaps."""
        table = self.table
        values = table.values.take([self.columns.get(sample_id, 0) for sample_id in series.samples], axis=1)
        values[:, [sample_id not in self.columns for sample_id in series.samples]] = np.nan
        genes = table.feature_names, table.controls
        return replace(series, feature_ids=table.feature_ids, values=values, genes=genes, notes=table.notes)


def read_counts(path: Path, series: list[Series]) -> Counts:
    """A table whose columns are named by the samples' accessions, titles or descriptions."""
    from panelhouse.loaders.tables import read_table

    refuse_web_page(path)
    table = read_table(path, orientation=Orientation.COLUMNS, ask=False)
    if not table.feature_ids:
        raise LoadError(f"{path} has no values. --counts takes a table of features by samples.")
    owners = _owners([name.lower() for name in table.sample_ids], series)
    if not owners:
        raise LoadError(
            f"{path}: none of its columns ({listed(table.sample_ids)}) is named by the accession, title or "
            f"description of a sample ({listed(list(series[0].samples))}). Give a table of this series, "
            "or use `panelhouse load table` with --samples."
        )
    check_ids(list(owners.values()), "sample", path)
    if others := [name for position, name in enumerate(table.sample_ids) if position not in owners]:
        note = f"Columns that name no sample of the series were not loaded: {listed(others)}."
        table = replace(table, notes=(*table.notes, note))
    return Counts(table, {sample_id: position for position, sample_id in owners.items()})


def _owners(columns: list[str], series: list[Series]) -> dict[int, str]:
    """The sample of each column, by the one way of naming that fits most columns. Shared names fit none."""
    ways: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for part in series:
        for sample_id, sample in part.samples.items():
            ways["accession"][sample_id.lower()].add(sample_id)
            for field in ("title", "description"):
                for name in sample.get(field, ()):
                    ways[field][" ".join(name.lower().split())].add(sample_id)
    fits = (
        {position: min(names[column]) for position, column in enumerate(columns) if len(names[column]) == 1}
        for names in ways.values()
    )
    return max(fits, key=len)
