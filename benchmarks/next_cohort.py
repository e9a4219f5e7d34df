"""Frozen five-marker panels in independent cohorts: `select` and `validate` under defaults, beside three peers.

python -m benchmarks.next_cohort [FAMILY...]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.families import GROUPS, read_family, transfers
from benchmarks.next_cohort_peers import PEERS, aucs
from panelhouse import Warehouse
from panelhouse.analysis.arrays import Bools, Floats, column_medians
from panelhouse.analysis.estimates.transfer import train_on
from panelhouse.analysis.models.references import for_lab
from panelhouse.analysis.models.shift import learn_distribution
from panelhouse.analysis.steps.floor import floored
from panelhouse.commands.job import Job
from panelhouse.commands.trial import read_panels, set_up
from panelhouse.marts.arrays import read_cohort
from panelhouse.options.estimates import ValidateOptions

REFERENCES = (3, 5, 10, 20)
DRAWS = 30
ENOUGH_CONTROLS = 25
"""The table of references has the transfers to cohorts with this many controls, so that its columns compare."""


def judged(score: Floats, called: Bools, is_case: Bools) -> dict[str, float]:
    return {
        "AUC": float(aucs(score, is_case)),
        "Balanced accuracy": balanced(called, is_case),
        "One class": float(max(called.mean(), 1 - called.mean()) > 0.95),
    }


def balanced(called: Bools, is_case: Bools) -> float:
    return float(called[is_case].mean() + 1 - called[~is_case].mean()) / 2


def ours(warehouse: Warehouse, train: list[str], test: str) -> dict[str, float]:
    warehouse.select(train[0], name="p", pooled_with=train[1:], nested=False)
    run = warehouse.validate("p", on=test, protocols="transfer").run_id
    calls = warehouse.sql(f"from predictions where run_id = {run} and protocol = 'transfer'")
    found = judged(*(calls[name].to_numpy() for name in ("score", "predicted_case", "is_case")))
    return found | with_references(warehouse, test)


def with_references(warehouse: Warehouse, test: str) -> dict[str, float]:
    """What `validate --reference-sample` finds, as a mean over draws of controls that are not stored."""
    job = Job(warehouse, ValidateOptions("p", on=test))
    with job.reading() as connection:
        [panel], _ = read_panels(job, connection, ["p"], test)
    trial = set_up(job, panel, test)
    [model] = train_on(trial.train, trial.panel, classifier=panel.frozen_classifier(None), recipe=trial.recipe).models
    training = learn_distribution(model.pipeline.with_gaps(trial.train), trial.train.is_case)
    class_sizes = int(trial.train.is_case.sum()), int((~trial.train.is_case).sum())
    model, samples = model.on_markers(), model.pipeline.markers(trial.require_test())
    values, is_case, generator = model.pipeline.with_gaps(samples), samples.is_case, np.random.default_rng(0)
    controls, found = np.flatnonzero(~is_case), {"controls": float((~is_case).sum())}
    for count in (count for count in REFERENCES if count < len(controls)):
        accuracies = []
        for _ in range(DRAWS):
            rows = generator.choice(controls, count, replace=False)
            own = for_lab(model, training, class_sizes, values[rows], is_case[rows], None)
            called = own.predict(samples).predicted_case
            accuracies.append(balanced(np.delete(called, rows), np.delete(is_case, rows)))
        found[f"{count} controls"] = float(np.mean(accuracies))
    return found


def peers(warehouse: Warehouse, train: list[str], test: str) -> Iterator[tuple[str, dict[str, float]]]:
    """They get the warehouse's logarithms, without its normalising."""
    with warehouse.reading() as connection:
        *cohorts, new = (read_cohort(connection, name).included for name in (*train, test))
    ids = sorted(set(new.feature_ids).intersection(*(cohort.feature_ids for cohort in cohorts)))
    *parts, unseen = (each.values[:, pd.Index(each.feature_ids).get_indexer(ids)] for each in (*cohorts, new))
    parts = [floored(values) for values in parts]
    stacked = np.vstack(parts)
    fills, floors = column_medians(stacked), np.fmin.reduce(stacked, axis=0)
    training = [(np.where(np.isnan(x), fills, x), each.is_case) for x, each in zip(parts, cohorts, strict=True)]
    unseen = np.where(np.isfinite(unseen), unseen, np.where(np.isnan(unseen), fills, np.nan_to_num(floors)))
    for name, fit in PEERS.items():
        score = fit(training)(unseen)
        yield name, judged(score, score > 0, new.is_case)


def measure(warehouse: Warehouse, families: list[str]) -> Iterator[dict[str, object]]:
    cohorts = {}
    for family in families:
        cohorts[family] = read_family(family)
        for name, table in cohorts[family].items():
            warehouse.load_table(table, name=name)
            warehouse.define(name, label="class", case="case", control="control")
    for family in families:
        for design, train, test in transfers(list(cohorts[family])):
            for method, found in (("auto", ours(warehouse, train, test)), *peers(warehouse, train, test)):
                yield {"family": family, "design": design, "method": method, **found}
        print(f"{family} is done.", file=sys.stderr, flush=True)


def by_family(results: pd.DataFrame) -> pd.DataFrame:
    """Means within family and design, and then within family."""
    return results.groupby(["method", "family", "design"], sort=False).mean().groupby(["method", "family"]).mean()


def main() -> None:
    families = sys.argv[1:] or [family for group in GROUPS.values() for family in group]
    with tempfile.TemporaryDirectory() as folder:
        results = pd.DataFrame(measure(Warehouse(Path(folder, "families.duckdb"), quiet=True), families))
    means = by_family(results)[["AUC", "Balanced accuracy", "One class", "5 controls"]]
    print(means.round(3).to_string())
    whole = {kind: [f for name, group in GROUPS.items() if kind in name for f in group] for kind in ("omics", "stool")}
    for name, group in (GROUPS | whole).items():
        print(
            f"\n{name}\n{means[means.index.isin(group, level='family')].groupby('method').mean().round(3).to_string()}"
        )
    large = results[(results.method == "auto") & (results.controls >= ENOUGH_CONTROLS)]
    columns = ["Balanced accuracy", *(f"{count} controls" for count in REFERENCES)]
    print(f"\nBalanced accuracy by references, in {len(large)} transfers")
    print(by_family(large)[columns].round(3).to_string())
    print(by_family(large)[columns].mean().round(3).to_string())


if __name__ == "__main__":
    main()
