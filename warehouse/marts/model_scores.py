"""Each stored model's own scores of each cohort, as the rows of `int_model_scores`."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from scipy.special import expit

from panelhouse.analysis.cohort import Bools, Cohort, Floats
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.plausibility import implausible
from panelhouse.analysis.locked.scoring import _decide, _preprocessing
from panelhouse.analysis.scale import to_scale
from panelhouse.commands.matching import Group, match, projected
from panelhouse.marts.relations import CohortRelations, Samples, where

_TEXTS = pa.list_(pa.string())
_SAMPLE = pa.struct(
    {
        "sample_id": pa.string(),
        "score": pa.float64(),
        "probability": pa.float64(),
        "predicted_case": pa.bool_(),
        "missing_markers": _TEXTS,
        "missing_covariates": _TEXTS,
        "implausible_markers": _TEXTS,
    }
)
_SCHEMA = pa.schema({"scores_version": pa.string(), "samples": pa.list_(_SAMPLE)})


class Candidates(NamedTuple):
    """The position and the genes of each feature that may be a marker."""

    columns: dict[str, int]
    genes: dict[str, tuple[str, ...]]


def model_scores(pairs: Relation, models: Relation, relations: CohortRelations, genes: Relation) -> pa.Table:
    """`pairs` are rows of `int_model_cohorts`."""
    rows = []
    by_cohort = pairs.aggregate("cohort_version, dataset, scale, list((run_id, scores_version))").fetchall()
    for version, dataset, scale, wanted in by_cohort:
        samples = relations.read_samples(version, included_only=False)
        candidates = _candidates(where(relations.features, cohort_version=version), where(genes, dataset=dataset))
        for run_id, scores_version in wanted:
            [(document,)] = where(models, run_id=run_id).select("document").fetchall()
            model = LockedModel.model_validate_json(document)
            groups = match(model.feature_ids, {marker.feature_id: marker.genes for marker in model.markers}, candidates)
            scored = []
            if all(groups):
                measured = relations.read_values(dataset, samples, _used(groups))
                scored = _sample_rows(model, _markers(model, groups, samples, measured, scale))
            rows.append({"scores_version": scores_version, "samples": scored})
    return pa.Table.from_pylist(rows, _SCHEMA)


def _candidates(features: Relation, genes: Relation) -> Candidates:
    positions = features.filter("exclusion_code is null").select("feature_id, feature_position").fetchall()
    symbols = genes.aggregate("feature_id, list(gene_symbol)").fetchall()
    return Candidates(dict(positions), {feature: tuple(own) for feature, own in symbols})


def _used(groups: list[Group]) -> list[int]:
    return sorted({position for group in groups for position in group})


def _markers(model: LockedModel, groups: list[Group], samples: Samples, measured: Floats, scale: str) -> Cohort:
    """The samples on their cohort's scale, with the model's markers as columns."""
    used = _used(groups)
    values = to_scale(measured, scale, samples.library_sizes)
    covariates = {
        covariate.name: samples.levels[covariate.name] if covariate.levels else samples.numbers[covariate.name]
        for covariate in model.covariates
        if covariate.role != "batch" and covariate.name in samples.numbers
    }
    found = Cohort("", samples.ids, np.array(used, dtype=str), values, np.zeros(len(values), bool), covariates)
    return projected(found, [tuple(np.searchsorted(used, group)) for group in groups], model.feature_ids)


def _sample_rows(model: LockedModel, samples: Cohort) -> list[dict[str, Any]]:
    is_gap, is_far = np.isnan(samples.values), implausible(model, samples.values)
    is_plausible = ~is_gap.all(axis=1) & (2 * is_far.sum(axis=1) <= (~is_gap).sum(axis=1))
    has_each_marker = not is_gap.all(axis=0).any()
    scores, probabilities, calls = _answers(model, samples)
    unknown = _unknown_covariates(model, samples)
    rows = []
    for row, sample_id in enumerate(samples.sample_ids.tolist()):
        fields = {
            "sample_id": sample_id,
            "missing_markers": samples.feature_ids[is_gap[row]].tolist() or None,
            "missing_covariates": [name for name, is_unknown in unknown.items() if is_unknown[row]] or None,
            "implausible_markers": samples.feature_ids[is_far[row]].tolist() or None,
        }
        if has_each_marker and is_plausible[row]:
            fields["score"] = scores[row]
            fields["probability"] = None if probabilities is None else probabilities[row]
            fields["predicted_case"] = bool(calls[row])
        rows.append(fields)
    return rows


def _answers(model: LockedModel, samples: Cohort) -> tuple[Floats, Floats | None, Bools]:
    """Scores, probabilities and calls. A cohort is never refused as a whole, as a file can be."""
    rule = model.classifier
    inputs = (_preprocessing(model).apply(samples) - model.per_marker("centre")) * model.per_marker("factor")
    scores = _decide(rule, inputs)
    calls = scores >= rule.threshold if rule.is_tie_a_case else scores > rule.threshold
    return scores, expit(scores) if rule.is_log_odds else None, calls


def _unknown_covariates(model: LockedModel, samples: Cohort) -> dict[str, Bools]:
    """For each covariate that the model corrects for, the samples that take its training mean."""
    design = _preprocessing(model).design
    batches = {covariate.name for covariate in model.covariates if covariate.role == "batch"}
    unknown = {}
    for name in sorted({term.covariate for term in model.terms} - batches):
        given = samples.covariates.get(name)
        unknown[name] = np.ones(len(samples.values), bool) if given is None else ~design._is_known(name, given)
    return unknown
