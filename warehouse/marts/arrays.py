"""A cohort's marts as the arrays that the analysis layer takes."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelhouse import names
from panelhouse.analysis.arrays import Bools, Floats, Texts
from panelhouse.analysis.cohort import NO_STRATUM, Cohort
from panelhouse.analysis.outcomes import OUTCOMES, Outcome, TimeToEvent
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Imputation, Normalisation, Reference, Scale, ValueKind
from panelhouse.errors import WarehouseError
from panelhouse.marts.exclusions import SampleExclusion
from panelhouse.rows import records
from panelhouse.store import Connection

_VALUES_PER_BATCH = 2_000_000


@dataclass(frozen=True)
class Stored:
    """A cohort as the warehouse has it. `everyone` has each sample with a label and values, excluded or not.

    Its columns are the candidate features. Its covariates include age and sex wherever they are known, with
    gaps; `corrected_for` names those that the definition corrects for. `attributes` has a text for each of
    its samples, and `subjects` covers the whole dataset.
    """

    name: str
    dataset: str
    version: str
    scale: Scale
    reference: Reference
    everyone: Cohort
    is_labelled: Bools
    is_included: Bools
    labels: Texts
    corrected_for: tuple[str, ...]
    genes: dict[str, tuple[str, ...]]
    attributes: dict[str, Texts]
    subjects: dict[str, str]
    subject_key: str | None
    value_kind: ValueKind = ValueKind.OTHER
    is_scale_detected: bool = False
    normalise: Normalisation = Normalisation.NONE
    impute: Imputation = Imputation.MEDIAN
    max_missing: float | None = None

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            covariates=bool(self.corrected_for),
            reference=self.reference,
            normalise=self.normalise,
            impute=self.impute,
            max_missing=self.max_missing,
        )

    @cached_property
    def included(self) -> Cohort:
        """The cases and controls. Where nothing is corrected for, age and sex are covariates if all have them."""
        cohort = self.everyone if self.is_included.all() else self.everyone.rows(self.is_included)
        kept = self.corrected_for or [name for name, values in cohort.covariates.items() if _is_whole(values)]
        background = {name: values for name, values in cohort.covariates.items() if name not in kept}
        return replace(cohort, covariates={name: cohort.covariates[name] for name in kept}, background=background)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {feature: index for index, feature in enumerate(self.everyone.feature_ids.tolist())}


def read_cohort(connection: Connection, name: str) -> Stored:
    """Read inside `reading_marts`."""
    version = names.version_of(connection, "cohort", name)
    usable = records(
        connection,
        """from cohort_summaries join ph_staging.stg_cohorts using (cohort, dataset, cohort_version, outcome)
        join (select cohort_version, value_kind, normalise from cohort_scales) using (cohort_version)
        where cohort = ? and least(n_included, n_candidates) > 0""",
        name,
    )
    if not usable:
        raise WarehouseError(
            f"The cohort '{name}' has no samples or no candidate features in its dataset as it is now. "
            f"See 'panelhouse describe {name} --kind cohort', and define it again."
        )
    facts = usable[0]
    rows = records(
        connection,
        """select *, is_case is not null or outcome_value is not null or class_name is not null as is_labelled
        from samples where cohort = ? and label is not null
        and (is_labelled or exclusion_code = ?) and coalesce(exclusion_code, '') not in ?
        order by sample_position""",
        name,
        SampleExclusion.OTHER_LABEL,
        [SampleExclusion.NO_VALUES.value, SampleExclusion.NO_TIME.value],
    )
    samples = {key: [row[key] for row in rows] for key in rows[0]}
    ids = samples["sample_id"]
    feature_ids, values = _read_values(connection, name, facts["dataset"], np.array(samples["sample_position"]) - 1)
    corrected_for = _read_covariates(connection, name, ids)
    known = {key: _covariate(samples[key]) for key in ("age", "sex") if any(v is not None for v in samples[key])}
    scale, library_sizes = Scale(facts["scale"]), np.array(samples["value_sum"])
    everyone = Cohort(
        name,
        np.array(ids),
        feature_ids,
        Rescale(scale).in_place(values, library_sizes),
        _outcome(facts, samples),
        scale=scale,
        library_sizes=library_sizes,
        covariates=known | corrected_for,
        subjects=_texts(facts["subject_key"], samples["subject"], [f"(sample {i})" for i in ids]),
        batches=_texts(facts["batch_key"], samples["batch"], ["(unknown)"] * len(ids)),
        strata=_texts(facts["stratum_key"], samples["stratum"], [NO_STRATUM] * len(ids)),
    )
    labels = samples["label"]
    if facts["label_key"] in ("title", "sample_id"):  # as in pancreatitis_12
        labels = [re.sub(r"(?<=\D)[\W_]*\d+$", "", label) for label in labels]
    subjects = "select sample_id, subject from samples where cohort = ? and subject is not null"
    return Stored(
        name,
        facts["dataset"],
        version,
        scale,
        Reference(facts["reference"]),
        everyone,
        is_labelled=np.array(samples["is_labelled"]),
        is_included=np.array([code is None for code in samples["exclusion_code"]]),
        labels=np.array(labels),
        corrected_for=tuple(corrected_for),
        genes=read_genes(connection, name),
        attributes=_read_attributes(connection, facts, ids),
        subjects=dict(connection.execute(subjects, [name]).fetchall()),
        subject_key=facts["subject_key"],
        value_kind=ValueKind(facts["value_kind"] or ValueKind.OTHER),
        is_scale_detected=(facts["requested_scale"], facts["scale_rule"]) == ("auto", "shape"),
        normalise=Normalisation(facts["normalise"]),
        impute=Imputation(facts["impute"]),
        max_missing=facts["max_missing"],
    )


def _outcome(facts: dict[str, Any], samples: dict[str, list[Any]]) -> Outcome:
    outcome = OUTCOMES.named(facts["outcome"]).from_columns(samples)
    if isinstance(outcome, TimeToEvent):
        included = outcome.rows(np.array([code is None for code in samples["exclusion_code"]]))
        return replace(outcome, horizon=facts["horizon"] or included.median_time)
    return outcome


def read_genes(connection: Connection, cohort: str) -> dict[str, tuple[str, ...]]:
    """The genes of each feature that has any."""
    query = "select feature_id, list(gene_symbol order by gene_symbol) from cohort_genes where cohort = ? group by 1"
    return {feature: tuple(genes) for feature, genes in connection.execute(query, [cohort]).fetchall()}


def _read_values(connection: Connection, cohort: str, dataset: str, positions: NDArray[Any]) -> tuple[Texts, Floats]:
    query = "select feature_position, feature_id from cohort_features where cohort = ? and exclusion_code is null"
    features = connection.execute(f"{query} order by 1", [cohort]).fetchnumpy()
    [(n_samples, n_features)] = connection.execute(
        "select n_samples, n_features from datasets where dataset = ?", [dataset]
    ).fetchall()
    row_of = np.full(n_features + 1, -1)
    row_of[features["feature_position"]] = np.arange(len(features["feature_id"]))
    values = np.empty((len(features["feature_id"]), len(positions)))
    stored = connection.sql(
        "select feature_position, measured from ph_raw.dataset_features where dataset = ?", params=[dataset]
    )
    for batch in stored.to_arrow_reader(max(1, _VALUES_PER_BATCH // n_samples)):
        rows = row_of[batch["feature_position"].to_numpy()]
        block = batch["measured"].flatten().to_numpy(zero_copy_only=False).reshape(-1, n_samples)
        values[rows[rows >= 0]] = block[np.ix_(rows >= 0, positions)]
    return features["feature_id"].astype(str), values.T


def _read_covariates(connection: Connection, cohort: str, sample_ids: list[str]) -> dict[str, NDArray[Any]]:
    query = "select covariate, sample_id, number, level from sample_covariates where cohort = ? order by 1"
    found: dict[str, dict[str, Any]] = {}
    for covariate, sample, number, level in connection.execute(query, [cohort]).fetchall():
        found.setdefault(covariate, {})[sample] = level if number is None else number
    return {covariate: _covariate([values[i] for i in sample_ids]) for covariate, values in found.items()}


def _read_attributes(connection: Connection, facts: dict[str, Any], sample_ids: list[str]) -> dict[str, Texts]:
    rows = connection.execute(
        """select key, list(sample_id), list(value) from (
            select sample_id, key, coalesce(overrides.value, loaded.value) as value
            from (from sample_attributes where dataset = ?) as loaded
            full join (from ph_raw.cohort_overrides where cohort = ?) as overrides using (sample_id, key)
        ) where key != ? group by key order by key""",
        [facts["dataset"], facts["cohort"], facts["label_key"]],
    ).fetchall()
    by_key = {key: dict(zip(ids, values, strict=True)) for key, ids, values in rows}
    return {key: np.array([values.get(i) or "" for i in sample_ids]) for key, values in by_key.items()}


def _covariate(values: list[Any]) -> NDArray[Any]:
    if any(isinstance(value, str) for value in values):
        return np.array([value or "" for value in values])
    return np.array(values, dtype=np.float64)


def _is_whole(values: NDArray[Any]) -> bool:
    return bool((np.isfinite(values) if values.dtype.kind == "f" else values != "").all())


def _texts(key: str | None, values: list[str | None], defaults: list[str]) -> Texts | None:
    return np.array([value or default for value, default in zip(values, defaults, strict=True)]) if key else None
