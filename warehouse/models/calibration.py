"""Calibrating a model file to another lab."""

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib.metadata import version
from pathlib import Path

import numpy as np

from panelhouse.analysis.arrays import Bools
from panelhouse.analysis.locked.calibrating import calibrated
from panelhouse.analysis.locked.documents import as_json
from panelhouse.analysis.locked.records import References
from panelhouse.errors import WarehouseError, listed, unknown
from panelhouse.inputs.keys import tidied
from panelhouse.loaders.records import Dataset
from panelhouse.models.commands import require_new
from panelhouse.models.files import read_model
from panelhouse.models.results import Exported
from panelhouse.models.samples import as_samples, read_file
from panelhouse.names import pairs
from panelhouse.options.models import CalibrateOptions
from panelhouse.options.shared import as_path
from panelhouse.query import replacing
from panelhouse.store import Store
from panelhouse.wording import naming_remedies

FEWEST_REFERENCES = 2


def calibrate(store: Store, options: CalibrateOptions) -> Exported:
    """Write a copy of a model file whose markers' levels are those of the lab that measured `source`.

    The KEY of `controls` and `cases` is an attribute or sample_id. Other samples are not used. Judge the new model on
    samples other than these.

    Returns
    -------
    Exported
        The calibrated model and its path.

    Examples
    --------
    >>> warehouse.calibrate("plasma3.json", "new.csv", controls="diagnosis=healthy", output="plasma3_lab.json")
    """
    path, output = as_path(options.model), as_path(options.output)
    require_new(output, options.model, options.source, options.samples, options.features)
    locked = read_model(path)
    if locked.calibration:
        raise WarehouseError(
            f"{path} is already calibrated, on {locked.calibration.source}. Start from {locked.calibration.model}."
        )
    if locked.classifier.formula.link:
        raise WarehouseError(
            f"Calibrating takes cases and controls, and the outcome of {path} is {locked.origin.outcome}. "
            "Train a model on samples of the new lab, with 'select --with'."
        )
    dataset = read_file(locked, options)
    is_control, is_case = _chosen(dataset, "--controls", options.controls), _chosen(dataset, "--cases", options.cases)
    is_reference, source = is_control | is_case, dataset.sources[0]
    if (is_control & is_case).any():
        both = np.array(dataset.sample_ids)[is_control & is_case]
        raise WarehouseError(f"{listed(both)} would be both control and case. Make the patterns narrower.")
    if is_reference.sum() < FEWEST_REFERENCES:
        raise WarehouseError(
            f"Calibrating needs at least {FEWEST_REFERENCES} samples of known status, and five or more do better. "
            f"--controls and --cases choose {is_reference.sum()} of {source.location}."
        )
    record = References(
        source=Path(source.location).name,
        source_checksum=source.checksum,
        n_controls=int(is_control.sum()),
        n_cases=int(is_case.sum()),
        model=path.name,
        model_checksum=hashlib.sha256(path.read_bytes()).hexdigest(),
        release=version("panelhouse"),
    )
    with naming_remedies(), replacing(store, output) as draft:
        samples, _ = as_samples(locked, dataset, options)
        model = calibrated(locked, samples.rows(is_reference), is_case[is_reference], record)
        draft.write_text(as_json(model), encoding="utf-8")
    return Exported(output, model)


def _chosen(dataset: Dataset, flag: str, rules: Sequence[str]) -> Bools:
    is_chosen = np.zeros(len(dataset.sample_ids), dtype=bool)
    for key, pattern in pairs(flag, rules):
        values = [value.casefold() for value in _values(dataset, key)]
        matches = [value == pattern.casefold() or fnmatchcase(value, pattern.casefold()) for value in values]
        if not any(matches):
            present = listed(dict.fromkeys(filter(None, values)))
            raise WarehouseError(f"{flag} {key}={pattern} matches no sample. The values of '{key}' are: {present}.")
        is_chosen |= np.array(matches) & np.array(list(map(bool, values)))
    return is_chosen


def _values(dataset: Dataset, key: str) -> list[str]:
    """A status that is written as 0 and 1 may have been read as a feature."""
    columns = {"sample_id": dict(zip(dataset.sample_ids, dataset.sample_ids, strict=True))}
    for row in dataset.attributes.to_pylist():
        columns.setdefault(row["key"], {})[row["sample_id"]] = row["value"]
    folded = tidied(key)
    if folded in columns:
        return [columns[folded].get(sample) or "" for sample in dataset.sample_ids]
    for feature, numbers in zip(dataset.feature_ids, dataset.values, strict=True):
        if feature.lower() == folded:
            return [f"{number:g}" if np.isfinite(number) else "" for number in numbers]
    raise unknown("attribute", key, columns, remedy="Give each sample's status in the file, or with --samples.")
