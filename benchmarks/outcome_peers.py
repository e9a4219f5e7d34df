"""`auto` beside glmnet's five-marker lasso on real times, numbers and classes: `python -m benchmarks.outcome_peers`.

Both get the same values and the same three repeats of five folds. Seconds are the processor's; those of glmnet's
whole path are scaled up from one fold. It needs R with glmnet.
"""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.families import FOLDER
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.nested import cross_validate
from panelhouse.analysis.estimates.selection import Procedure
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.outcomes import Number, SeveralClasses, TimeToEvent
from panelhouse.analysis.splits import Splits, stratified_folds
from panelhouse.analysis.vocabulary import Protocol

FAMILIES = {"survival": "cox", "continuous": "gaussian", "multiclass": "multinomial"}
LEAST_SAMPLES = 30


def cohorts() -> Iterator[tuple[str, Cohort]]:
    """On a log scale, with gaps at the median."""
    for row in pd.read_csv(FOLDER / "INDEX.tsv", sep="\t").itertuples():
        if row.kind not in FAMILIES or row.n < LEAST_SAMPLES:
            continue
        table = pd.read_parquet(FOLDER / row.family / f"{row.cohort}.parquet")
        facts = ["sample_id", "time", "event", "outcome", "age", "sex", "subject"]
        values = table.drop(columns=facts, errors="ignore").astype(float)
        if row.scale.startswith("linear"):
            values = np.log2(values.clip(lower=values[values > 0].min() / 2, axis=1))
        values = values.fillna(values.median()).loc[:, values.std() > 0]
        if row.kind == "survival":
            outcome = TimeToEvent.from_columns({"time": table["time"], "is_case": table["event"]})
        elif row.kind == "continuous":
            outcome = Number.from_columns({"outcome_value": table["outcome"]})
        else:
            outcome = SeveralClasses.from_columns({"class_name": table["outcome"]})
        subjects = table["subject"].to_numpy(str) if "subject" in table else None
        ids, features = table["sample_id"].to_numpy(str), values.columns.to_numpy(str)
        name, matrix = f"{row.family} {row.cohort}", np.ascontiguousarray(values)
        yield FAMILIES[row.kind], Cohort(name, ids, features, matrix, outcome, subjects=subjects)


def glmnet(family: str, cohort: Cohort, splits: Splits) -> tuple[float, float, float]:
    """The main metric, and the seconds with the whole path and with one that stops."""
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_name("glmnet_folds.R")
        cohort.values.tofile(folder / "values.bin")
        outcome = pd.DataFrame(cohort.outcome.columns())
        if family == "multinomial":  # as numbers, since R sorts names in another order
            outcome["class_name"] = cohort.outcome.groups
        outcome.astype(float).to_csv(folder / "outcome.csv", index=False)
        np.savetxt(folder / "folds.csv", splits.is_train, fmt="%d", delimiter=",")
        whole, stopped = map(float, subprocess.check_output(["Rscript", script, folder, family]).split())
        scores = np.loadtxt(folder / "scores.csv", delimiter=",", ndmin=2)
    answers = []
    by_fold = np.split(scores, np.cumsum((~splits.is_train).sum(axis=1))[:-1])
    for own, is_train, repeat, fold in zip(by_fold, splits.is_train, splits.repeat, splits.fold, strict=True):
        link = cohort.outcome.rows(is_train).link(np.zeros((is_train.sum(), 1)), np.ones(is_train.sum()))
        answers.append(Answer(repeat, fold, np.flatnonzero(~is_train), link.read(own.squeeze())))
    estimate = summarise(cohort, answers, Protocol.NESTED, classifier="glmnet", is_corrected=False)
    return estimate.metrics[cohort.outcome.main_metric], whole, stopped


def main() -> None:
    procedure, rows = Procedure(make_method("auto")), []
    for family, cohort in cohorts():
        splits = stratified_folds(cohort, folds=5, repeats=3)
        started = time.process_time()
        [(estimate, _)] = cross_validate(cohort, splits, [procedure])
        seconds = time.process_time() - started
        value, low, high = estimate.metrics.with_interval(cohort.outcome.main_metric)
        peer, whole, stopped = glmnet(family, cohort, splits)
        rows.append((family, cohort.name, value, low, high, peer, seconds, whole, stopped))
    names = ["family", "cohort", "auto", "low", "high", "glmnet", "seconds", "whole path", "stopped path"]
    table = pd.DataFrame(rows, columns=names)
    print(table.round(3).to_string(index=False))
    print(table.drop(columns=["cohort", "low", "high"]).groupby("family").mean().round(3).to_string())


if __name__ == "__main__":
    main()
