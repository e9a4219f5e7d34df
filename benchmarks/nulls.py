"""How often the defaults claim a result from nothing, and find planted markers. All data is synthetic.

python -m benchmarks.nulls [REPLICATES] [WORD...]

A scenario's replicates are one dataset, so `load` and `define` choose its subjects, scale and steps once, and dbt runs
once in all. Each replicate is then audited, selected on and estimated as `select` does it. WORDs pick scenarios.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.null_scenarios import NULLS, PLANTED, Scenario
from panelhouse import Warehouse
from panelhouse.analysis.estimates.choice import Tried, best_of
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.methods import make_method
from panelhouse.commands.job import Job
from panelhouse.commands.training import Training, training_set
from panelhouse.marts.arrays import Stored, read_cohort
from panelhouse.options.panels import SelectOptions

MOST_CLAIMS = 0.05


def add(warehouse: Warehouse, name: str, scenario: Scenario, replicates: int, stream: int) -> None:
    frames = [scenario.make(np.random.default_rng([stream, seed])) for seed in range(replicates)]
    for seed, frame in enumerate(frames):
        frame.insert(0, "sample_id", [f"r{seed}_{row}" for row in range(len(frame))])
        if "subject_id" in frame:
            frame["subject_id"] += f"_{seed}"
    warehouse.load_table(pd.concat(frames, ignore_index=True), name=name, attributes=["none"])
    warehouse.define(name, label="group", case="AD", control="HC", **scenario.define)


def replicate(warehouse: Warehouse, stored: Stored, seed: int) -> Training:
    """One replicate, with the links and the technical facts that its own audit gives."""
    rows = np.char.startswith(stored.everyone.sample_ids, f"r{seed}_")
    job = Job(warehouse, SelectOptions(stored.name, name="p"))
    job.cohorts[stored.name] = replace(
        stored,
        everyone=stored.everyone.rows(rows),
        included_values=stored.included_values[rows[stored.is_included]],
        excluded_values=stored.excluded_values[rows[~stored.is_included]],
        is_labelled=stored.is_labelled[rows],
        is_included=stored.is_included[rows],
        labels=stored.labels[rows],
        attributes={key: values[rows] for key, values in stored.attributes.items()},
    )
    return training_set(job, [stored.name], adjusts_batches=False, added_steps=(), cut=None)


def judged(training: Training, scenario: Scenario) -> dict[str, float]:
    """A claim is an interval above chance, without the mark `confounded` or a headline that credits the covariates."""
    cohort, method = training.cohort, make_method("auto", None, None)
    pools = np.array_split(np.arange(scenario.withheld, len(cohort.feature_ids)), scenario.panels)
    found = [nested(cohort, Procedure(method, training.recipe, pool=pool)) for pool in pools]
    result = found[0].result
    auc, low, _ = result.result
    if len(found) > 1:
        predictions = [each.estimate.predictions for each in found]
        tried = [Tried(100 * p.repeat + p.fold, p.sample_id, p.is_case, p.score) for p in predictions]
        auc, low, _ = best_of(tried, {}).corrected
    is_marked = result.confounded is not None
    adds = result.gain is None or result.gain.is_shown
    return {"AUC": auc, "above chance": low > 0.5, "marked": is_marked, "claims": low > 0.5 and adds and not is_marked}


def planted_found(training: Training) -> float:
    panel = select(training.cohort, Procedure(make_method("auto", None, None), training.recipe)).panel
    return float(np.isin([0, 1, 2], panel).mean())


def main(arguments: list[str]) -> None:
    replicates = int(arguments.pop(0)) if arguments and arguments[0].isdigit() else 100
    chosen = {
        f"d{stream}": (stream, title, scenario)
        for stream, (title, scenario) in enumerate((NULLS | PLANTED).items())
        if not arguments or any(word in title for word in arguments)
    }
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        warehouse = Warehouse(Path(folder) / "nulls.duckdb", quiet=True)
        for name, (stream, _, scenario) in chosen.items():
            add(warehouse, name, scenario, replicates, stream)
        warehouse.build()
        print("| Scenario | Mean AUC | Above chance | Marked | Claims | Planted found |\n|---|--:|--:|--:|--:|--:|")
        for name, (_, title, scenario) in chosen.items():
            with warehouse.reading() as connection:
                stored = read_cohort(connection, name)
            trainings = [replicate(warehouse, stored, seed) for seed in range(replicates)]
            auc, *shares = pd.DataFrame(judged(each, scenario) for each in trainings).mean()
            found = f"{np.mean([planted_found(each) for each in trainings]):.0%}" if title in PLANTED else ""
            print(f"| {title} | {auc:.2f} | {' | '.join(f'{share:.0%}' for share in shares)} | {found} |", flush=True)
            if title in NULLS and shares[-1] > MOST_CLAIMS:
                missed.append(title)
    sys.exit(f"Over {MOST_CLAIMS:.0%} of claims in: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
