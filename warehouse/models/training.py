"""Locking a stored panel's model, and the rows that let SQL score with it."""

from importlib.metadata import version

import numpy as np

from panelhouse.analysis.locked.locking import lock
from panelhouse.analysis.locked.model import LockedModel, Origin
from panelhouse.commands.job import Job
from panelhouse.commands.trial import read_panels, set_up
from panelhouse.models.files import as_json
from panelhouse.results.runs import Run
from panelhouse.rows import records


def train(job: Job, panel: str, classifier: str | None) -> LockedModel:
    """Fit on the samples that a transfer trains on, and add the model to the job's run."""
    with job.reading() as connection:
        [definition], _ = read_panels(job, connection, [panel], None)
        query = "from ph_raw.cohort_definitions join datasets using (dataset) where cohort = ?"
        [cohort] = records(connection, query, definition.cohort)
        query = "select purpose, list(pattern order by pattern) from ph_raw.cohort_rules where cohort = ? group by 1"
        patterns = dict(connection.execute(query, [definition.cohort]).fetchall())
    keys = {fact: key for fact in ("age", "sex") if cohort["is_adjusted"] and (key := cohort[f"{fact}_key"])}
    with job.computing():
        trial = set_up(job, definition, None)
        first, is_case = trial.training.parts[0], trial.train.is_case
        model = lock(
            trial.train.columns(trial.panel),
            classifier=definition.frozen_classifier(classifier),
            adjustment=trial.training.adjustment,
            scale=first.scale,
            genes=first.genes,
            keys=keys,
            origin=Origin(
                panel=panel,
                cohorts=tuple(definition.cohorts),
                case_labels=patterns["case"],
                control_labels=patterns["control"],
                n_cases=int(is_case.sum()),
                n_controls=int((~is_case).sum()),
                n_features=cohort["n_features"],
                largest=np.nanmax(trial.train.values),
                seed=job.run.seed or 0,
                release=version("panelhouse"),
            ),
        )
    _add_model(job.run, model, trial.train.name)
    return model


def _add_model(run: Run, model: LockedModel, train_cohort: str) -> None:
    rule, positions = model.classifier, np.arange(1, len(model.markers) + 1)
    run.add(
        "models",
        panel=model.origin.panel,
        classifier=rule.name,
        train_cohort=train_cohort,
        scale=model.scale,
        document=as_json(model),
        **rule.model_dump(include={"kind", "intercept", "gamma", "threshold", "is_tie_a_case", "is_log_odds"}),
    )
    fields = ("feature_id", "genes", "lowest", "highest", "floor", "fill", "centre", "factor")
    markers = {name: [getattr(marker, name) for marker in model.markers] for name in fields}
    zeros = [0.0] * len(positions)
    weights = {"weight": rule.weights or zeros, "band_weight": rule.band_weights or zeros}
    run.add("model_markers", {"position": positions, **markers, **weights})
    covariates = {covariate.name: covariate for covariate in model.covariates}
    for term, slopes in zip(model.terms, model.per_marker("slopes").T, strict=True):
        covariate = covariates[term.covariate]
        row = dict(term) | {"covariate": None if covariate.role == "batch" else covariate.name}
        run.add("model_slopes", {"position": positions, "slope": slopes}, **row, levels=list(covariate.levels))
    vectors = {
        "vector": np.repeat(np.arange(1, len(rule.dual_weights) + 1), len(positions)),
        "dual_weight": np.repeat(rule.dual_weights, len(positions)),
        "position": np.tile(positions, len(rule.dual_weights)),
        "value": np.ravel(rule.support_vectors),
    }
    run.add("model_support_vectors", vectors)
