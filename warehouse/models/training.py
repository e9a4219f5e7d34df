"""Locking a stored panel's model."""

from dataclasses import replace
from importlib.metadata import version

import numpy as np

from panelhouse.analysis.locked.locking import lock
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.records import Origin
from panelhouse.analysis.metrics.results import NO_CALLS
from panelhouse.commands.job import Job
from panelhouse.commands.training import Training
from panelhouse.commands.trial import read_panels, training_of
from panelhouse.results.model_rows import add_model
from panelhouse.rows import records

_MOST_DIAGNOSES = 8


def train(job: Job, panel: str, classifier: str | None, threshold: str | None) -> LockedModel:
    """Fit on the samples that a transfer trains on, and add the model to the job's run."""
    with job.reading() as connection:
        [definition], _ = read_panels(job, connection, [panel], None)
        query = "from ph_raw.cohort_definitions join datasets using (dataset) where cohort = ?"
        [cohort] = records(connection, query, definition.cohort)
        query = "select purpose, list(pattern order by pattern) from ph_raw.cohort_rules where cohort = ? group by 1"
        patterns = dict(connection.execute(query, [definition.cohort]).fetchall())
    definition = replace(definition, threshold=threshold or definition.threshold)
    facts = {"age": cohort["age_key"], "sex": cohort["sex_key"]} if cohort["is_adjusted"] else {}
    keys = {fact: key for fact, key in facts.items() if key}
    with job.computing():
        training = training_of(job, definition)
        is_case = training.cohort.outcome.columns().get("is_case", NO_CALLS)
        model = lock(
            training.cohort,
            training.columns(definition.features),
            classifier=definition.frozen_classifier(classifier),
            recipe=training.recipe,
            genes=training.parts[0].genes,
            keys=keys,
            origin=Origin(
                panel=panel,
                cohorts=tuple(definition.cohorts),
                case_labels=_diagnoses(training, True) or patterns.get("case", ()),
                control_labels=_diagnoses(training, False) or patterns.get("control", ()),
                n_cases=int(is_case.sum()),
                n_controls=int((~is_case).sum()),
                n_features=cohort["n_features"],
                largest=np.nanmax(training.cohort.values),
                seed=job.run.seed or 0,
                release=version("panelhouse"),
                value_kind=training.parts[0].value_kind,
                outcome=cohort["outcome"],
                outcome_key=cohort["time_key"] or cohort["label_key"],
                n_samples=len(training.cohort),
            ),
        )
    add_model(job.run, model, training.cohort.name)
    job.cohorts.clear()  # storing the model reads them again, to score them
    return model


def _diagnoses(training: Training, is_case: bool) -> tuple[str, ...]:
    """The labels that a class has. None if they are so many that they name samples, which a model file must not."""
    if "is_case" not in training.cohort.outcome.columns():
        return ()
    labels = {
        label
        for part in training.parts
        for label in part.labels[part.is_included][part.included.outcome.columns()["is_case"] == is_case].tolist()
    }
    return tuple(sorted(labels)) if len(labels) <= _MOST_DIAGNOSES else ()
