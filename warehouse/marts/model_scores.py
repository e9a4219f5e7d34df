"""Each stored model's own scores of each cohort, as the rows of `int_model_scores`."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import Samples
from panelhouse.analysis.locked.documents import from_stored
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.notes import LacksCovariate
from panelhouse.analysis.locked.scoring import find_shift, score_each
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.scale import WHOLE_ASSAY, Rescale, rescaled, shares_unit
from panelhouse.analysis.vocabulary import Role, Scale
from panelhouse.commands.matching import Group, match, projected
from panelhouse.marts.relations import CohortRelations, SampleRows, read_samples, where

_TEXTS = pa.list_(pa.string())
_SAMPLE = pa.struct(
    {
        "sample_id": pa.string(),
        "score": pa.float64(),
        "probability": pa.float64(),
        "predicted_case": pa.bool_(),
        "predicted_group": pa.string(),
        "missing_markers": _TEXTS,
        "missing_covariates": _TEXTS,
        "implausible_markers": _TEXTS,
        "is_uncalibrated": pa.bool_(),
    }
)
_SCHEMA = pa.schema({"scores_version": pa.string(), "samples": pa.list_(_SAMPLE)})


class MatchableFeatures(NamedTuple):
    """The position and the genes of each feature that may be a marker."""

    columns: dict[str, int]
    genes: dict[str, tuple[str, ...]]


def model_scores(pairs: Relation, models: Relation, relations: CohortRelations, genes: Relation) -> pa.Table:
    """`pairs` are rows of `int_model_cohorts`."""
    rows = []
    by_cohort = pairs.aggregate("cohort_version, dataset, scale, is_scale_detected, list((run_id, scores_version))")
    for version, dataset, scale, is_scale_detected, wanted in by_cohort.fetchall():
        samples = read_samples(relations.samples, version, included_only=False)
        candidates = _candidates(where(relations.features, cohort_version=version), where(genes, dataset=dataset))
        for run_id, scores_version in wanted:
            [(document,)] = where(models, run_id=run_id).select("document").fetchall()
            model = from_stored(document)
            if model is None:
                rows.append({"scores_version": scores_version, "samples": []})
                continue
            reads = model.reads
            groups = match(reads.feature_ids, dict(zip(reads.feature_ids, reads.genes, strict=True)), candidates)
            scored = []
            if all(groups[column] for column in model.model.pipeline.columns):
                used = sorted({position for group in groups for position in group})
                values = Rescale(Scale(scale)).in_place(
                    relations.read_values(dataset, samples, used), samples.library_sizes
                )
                found = replace(_as_read(model, samples, values, used, groups), scale=Scale(scale))
                if is_scale_detected and min(model.origin.n_features, len(candidates.columns)) < WHOLE_ASSAY:
                    found = _on_scale_of(model, found)
                scored = _sample_rows(model, found, samples.is_included)
            rows.append({"scores_version": scores_version, "samples": scored})
    return pa.Table.from_pylist(rows, _SCHEMA) if rows else pa.Table.from_batches([], _SCHEMA)


def _candidates(features: Relation, genes: Relation) -> MatchableFeatures:
    positions = features.filter("exclusion_code is null").select("feature_id, feature_position").fetchall()
    symbols = genes.aggregate("feature_id, list(gene_symbol)").fetchall()
    return MatchableFeatures(dict(positions), {feature: tuple(own) for feature, own in symbols})


def _as_read(model: LockedModel, samples: SampleRows, values: Floats, used: list[int], groups: list[Group]) -> Samples:
    """The samples with the columns that the model reads. `values` are of the features at the positions `used`."""
    covariates = {
        covariate.name: samples.levels[covariate.name] if covariate.levels else samples.numbers[covariate.name]
        for covariate in model.covariates
        if covariate.role != Role.BATCH and covariate.name in samples.numbers
    }
    found = Samples(
        "", samples.ids, np.array(used, dtype=str), values, covariates=covariates, library_sizes=samples.library_sizes
    )
    place = {position: column for column, position in enumerate(used)}
    return projected(found, [tuple(place[position] for position in group) for group in groups], model.reads.feature_ids)


def _on_scale_of(model: LockedModel, samples: Samples) -> Samples:
    """A small panel in the unit of training takes the model's scale, as in a transfer."""
    markers, training = samples.columns(model.model.pipeline.columns), model.training
    is_same_unit = shares_unit(markers, model.scale, training.mean_at(training.case_share))
    return rescaled(samples, model.scale) if is_same_unit else samples


def _sample_rows(model: LockedModel, samples: Samples, is_included: Bools) -> list[dict[str, Any]]:
    """A cohort is never refused as a whole, as a file can be.

    Its excluded samples may be of another site or tissue, so their shift is judged apart.
    """
    scored, markers = score_each(model, samples), np.array(model.feature_ids)
    has_each_marker = not (scored.is_gap.all(axis=0) & ~model.may_be_blank).any()
    correct = model.model.pipeline.step(Correct)
    used = {term.covariate for term in correct.design.terms} if correct else set()
    used -= {covariate.name for covariate in model.covariates if covariate.role == Role.BATCH}
    is_shifted = np.zeros(len(samples), dtype=bool)
    for part in (is_included, ~is_included):
        shifted, _ = find_shift(model, samples.rows(part & ~np.isnan(scored.score)))
        is_shifted[part] = bool(shifted)
    rows = []
    for row, sample_id in enumerate(samples.sample_ids.tolist()):
        lacking = {note.covariate for note in scored.sample_notes[row] if isinstance(note, LacksCovariate)}
        fields = {
            "sample_id": sample_id,
            "missing_markers": markers[scored.is_gap[row]].tolist() or None,
            "missing_covariates": sorted(lacking & used) or None,
            "implausible_markers": markers[scored.is_implausible[row]].tolist() or None,
            "is_uncalibrated": bool(is_shifted[row]),
        }
        if has_each_marker and not np.isnan(scored.score[row]):
            fields["score"] = scored.score[row]
        if "score" in fields and (model.calls_when_shifted or not is_shifted[row]):
            fields["probability"] = None if np.isnan(scored.probability[row]) else scored.probability[row]
            fields["predicted_case"] = None if model.classifier.formula.link else bool(scored.predicted_case[row])
            fields["predicted_group"] = None if scored.predicted_group is None else str(scored.predicted_group[row])
        rows.append(fields)
    return rows
