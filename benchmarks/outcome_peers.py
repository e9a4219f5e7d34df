"""`auto` beside glmnet's five-marker lasso on real times, numbers and classes: `python -m benchmarks.outcome_peers`.

Both get the same values, the same three repeats of five folds and the same cores. It needs R with glmnet.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.families import FOLDER
from benchmarks.glmnet import lasso_in_folds
from benchmarks.harness import timed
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
        name, matrix = f"{row.family} {row.cohort}", np.asfortranarray(values)
        yield FAMILIES[row.kind], Cohort(name, ids, features, matrix, outcome, subjects=subjects)


def synthetic(samples: int = 200, features: int = 20_000) -> Iterator[tuple[str, Cohort]]:
    """Of a whole assay's size, which none of the real ones has. The outcome follows the first five features."""
    generator = np.random.default_rng(0)
    values = generator.standard_normal((features, samples)).T
    severity = values[:, :5].sum(axis=1) / 2 + generator.normal(0, 0.5, samples)
    columns = {
        "time": generator.exponential(np.exp(-severity)),
        "is_case": generator.random(samples) < 0.7,
        "outcome_value": severity,
        "class_name": np.array(["early", "middle", "late"])[3 * severity.argsort().argsort() // samples],
    }
    ids, feature_ids = np.arange(samples).astype(str), np.arange(features).astype(str)
    for family, kind in zip(FAMILIES.values(), (TimeToEvent, Number, SeveralClasses), strict=True):
        yield f"{family}, synthetic", Cohort("synthetic", ids, feature_ids, values, kind.from_columns(columns))


def glmnet(cohort: Cohort, splits: Splits) -> tuple[float, float]:
    """The main metric, and the seconds."""
    seconds, by_fold = lasso_in_folds(cohort, splits.is_train)
    answers = []
    for own, is_train, repeat, fold in zip(by_fold, splits.is_train, splits.repeat, splits.fold, strict=True):
        link = cohort.outcome.rows(is_train).link(np.zeros((is_train.sum(), 1)), np.ones(is_train.sum()))
        answers.append(Answer(repeat, fold, np.flatnonzero(~is_train), link.read(own.squeeze())))
    estimate = summarise(cohort, answers, Protocol.NESTED, classifier="glmnet", is_corrected=False)
    return estimate.metrics[cohort.outcome.main_metric], seconds


def main() -> None:
    procedure, rows = Procedure(make_method("auto")), []
    for family, cohort in [*cohorts(), *synthetic()]:
        splits = stratified_folds(cohort, folds=5, repeats=3)
        seconds, [(estimate, _)] = timed(partial(cross_validate, cohort, splits, [procedure]), repeats=3)
        value, low, high = estimate.metrics.with_interval(cohort.outcome.main_metric)
        peer, peer_seconds = glmnet(cohort, splits)
        rows.append((family, cohort.name, value, low, high, peer, seconds, peer_seconds, peer_seconds / seconds))
    names = ["family", "cohort", "auto", "low", "high", "glmnet", "seconds", "its seconds", "ratio"]
    table = pd.DataFrame(rows, columns=names)
    print(table.round(3).to_string(index=False))
    print(table.drop(columns=["cohort", "low", "high"]).groupby("family").mean().round(3).to_string())


if __name__ == "__main__":
    main()
