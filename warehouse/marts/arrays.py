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
from panelhouse.analysis.steps.scale import Rescale, rescaled
from panelhouse.analysis.vocabulary import Imputation, Normalisation, Reference, Scale, ValueKind
from panelhouse.errors import WarehouseError
from panelhouse.marts.exclusions import SampleExclusion
from panelhouse.marts.relations import read_values, where
from panelhouse.rows import columns, records
from panelhouse.store import Connection


@dataclass(frozen=True)
class Stored:
    """A cohort as the warehouse has it. `everyone` has each sample with a label and values, excluded or not.

    It has no columns: `measured` gives samples with their values of the candidate features. Its covariates include
    age and sex wherever they are known, with gaps; `corrected_for` names those that the definition corrects for.
    `attributes` has a text for each of its samples, and `subjects` covers the whole dataset.
    """

    name: str
    dataset: str
    version: str
    scale: Scale
    reference: Reference
    everyone: Cohort
    feature_ids: Texts
    included_values: Floats
    excluded_values: Floats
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

    def measured(self, rows: Bools) -> Cohort:
        """These samples of `everyone`. The included ones come without a copy."""
        values = self.included_values
        if not np.array_equal(rows, self.is_included):
            is_included = self.is_included[rows]
            values = np.empty((len(is_included), len(self.feature_ids)), order="F")
            values[is_included] = self.included_values[rows[self.is_included]]
            values[~is_included] = self.excluded_values[rows[~self.is_included]]
        return replace(self.everyone.rows(rows), feature_ids=self.feature_ids, values=values)

    @property
    def whole(self) -> Cohort:
        return self.measured(np.ones(len(self.everyone), dtype=bool))

    def on_scale(self, scale: Scale) -> "Stored":
        whole = rescaled(self.whole, scale)
        included, excluded = whole.values[self.is_included], whole.values[~self.is_included]
        everyone = replace(self.everyone, scale=scale)
        return replace(self, scale=scale, everyone=everyone, included_values=included, excluded_values=excluded)

    @cached_property
    def included(self) -> Cohort:
        """The cases and controls. Where nothing is corrected for, age and sex are covariates if all have them."""
        cohort = self.measured(self.is_included)
        kept = self.corrected_for or [name for name, values in cohort.covariates.items() if _is_whole(values)]
        background = {name: values for name, values in cohort.covariates.items() if name not in kept}
        return replace(cohort, covariates={name: cohort.covariates[name] for name in kept}, background=background)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {feature: index for index, feature in enumerate(self.feature_ids.tolist())}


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
    samples = columns(
        connection,
        """select *, is_case is not null or outcome_value is not null or class_name is not null as is_labelled
        from samples where cohort = ? and label is not null
        and (is_labelled or exclusion_code = ?) and coalesce(exclusion_code, '') not in ?
        order by sample_position""",
        name,
        SampleExclusion.OTHER_LABEL,
        [SampleExclusion.NO_VALUES.value, SampleExclusion.NO_TIME.value],
    )
    ids = samples["sample_id"]
    positions = np.array(samples["sample_position"])
    is_included = np.array([code is None for code in samples["exclusion_code"]])
    feature_ids, feature_positions = _read_candidates(connection, version)
    stored = where(connection.table("ph_raw.dataset_features"), dataset=facts["dataset"])
    included, excluded = read_values(stored, feature_positions, positions[is_included], positions[~is_included])
    corrected_for = _read_covariates(connection, name, ids)
    known = {key: _covariate(samples[key]) for key in ("age", "sex") if any(v is not None for v in samples[key])}
    scale, library_sizes = Scale(facts["scale"]), np.array(samples["value_sum"])
    everyone = Cohort(
        name,
        np.array(ids),
        feature_ids[:0],
        np.empty((len(ids), 0)),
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
        feature_ids,
        included_values=Rescale(scale).in_place(included, library_sizes[is_included]),
        excluded_values=Rescale(scale).in_place(excluded, library_sizes[~is_included]),
        is_labelled=np.array(samples["is_labelled"]),
        is_included=is_included,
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
    query = "select feature_id, gene_symbol from cohort_genes where cohort = ? order by gene_symbol"
    pairs = connection.sql(query, params=[cohort]).to_arrow_table().to_pydict()
    genes: dict[str, tuple[str, ...]] = {}
    for feature, gene in zip(pairs["feature_id"], pairs["gene_symbol"], strict=True):
        genes[feature] = (*genes.get(feature, ()), gene)
    return genes


def _read_candidates(connection: Connection, version: str) -> tuple[Texts, list[int]]:
    query = """select list(feature_id order by feature_position), list(feature_position order by feature_position)
        from ph_staging.int_cohort_features where cohort_version = ? and exclusion_code is null"""
    [(feature_ids, positions)] = connection.execute(query, [version]).fetchall()
    return np.array(feature_ids), positions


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
