"""AUC on unseen samples of `auto` and two peers, with at most five markers, after the warehouse's default steps.

python -m benchmarks.auto_tasks [--seeds 5]
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from benchmarks import auto_peers
from benchmarks.auto_data import Task, read_tasks
from panelhouse import Warehouse
from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.steps.pipeline import fit_pipeline
from panelhouse.marts.arrays import Stored, read_cohort

PEERS = {"F test": auto_peers.f_test, "Lasso": auto_peers.lasso}


def as_defined(tasks: list[Task]) -> list[Stored]:
    """Without age and sex, which the peers cannot allow for."""
    with tempfile.TemporaryDirectory() as folder:
        warehouse = Warehouse(Path(folder, "tasks.duckdb"), quiet=True)
        for number, task in enumerate(tasks):
            facts = {
                "sample_id": [f"s{row}" for row in range(len(task.table))],
                "class": task.cohort.is_case.astype(str),
            }
            table = pd.concat([pd.DataFrame(facts), task.table.reset_index(drop=True)], axis=1)
            warehouse.load_table(table, name=f"task{number}", attributes="none")
            warehouse.define(f"task{number}", label="class", case="true", control="false")
        warehouse.build()
        with warehouse.reading() as connection:
            return [read_cohort(connection, f"task{number}") for number in range(len(tasks))]


def evaluate(task: Task, stored: Stored, seeds: int) -> Iterator[dict[str, object]]:
    """One row for each split and method. A peer's markers go to a ridge logistic regression."""
    for train_rows, test_rows in (
        split for seed in range(1 if task.is_test.any() else seeds) for split in task.splits(seed)
    ):
        train, test = stored.included.rows(train_rows), stored.included.rows(test_rows)
        selection = select(train, Procedure(make_method("auto"), stored.recipe))
        found = {"auto": (selection.model(0)[0].predict(test).score, len(selection.panel))}
        pipeline, candidates = fit_pipeline(train, selection.columns, replace(stored.recipe, in_model=True))
        scaler = StandardScaler().fit(candidates.values)
        training, unseen = (
            scaler.transform(candidates.values),
            scaler.transform(pipeline.apply(test)),
        )
        for name, choose in PEERS.items():
            panel = choose(training, train.is_case, 0)
            model = LogisticRegression().fit(training[:, panel], train.is_case)
            found[name] = model.decision_function(unseen[:, panel]), len(panel)
        for name, (scores, size) in found.items():
            yield {"task": task.cohort.name, "method": name, "auc": roc_auc_score(test.is_case, scores), "size": size}


def summary(results: pd.DataFrame) -> str:
    """A Markdown table. Tasks, not folds or seeds, are the units of the interval."""
    aucs = results.pivot_table("auc", "task", "method", sort=False)
    leads = aucs.rsub(aucs["auto"], axis=0).drop(columns="auto")
    margins = stats.t.ppf(0.975, len(leads) - 1) * leads.sem()
    sizes = results.pivot_table("size", "task", "method", sort=False).mean()
    rows = [["Task", *aucs.columns], ["---"] * (1 + aucs.shape[1])]
    rows += [[task, *map("{:.3f}".format, row)] for task, row in aucs.iterrows()]
    rows += [
        ["**Mean**", *map("**{:.3f}**".format, aucs.mean())],
        ["Lead of `auto`", "", *map("{:+.3f}".format, leads.mean())],
        ["95% interval", "", *map("{:+.3f} to {:+.3f}".format, leads.mean() - margins, leads.mean() + margins)],
        ["`auto` wins / loses", "", *map("{} / {}".format, (leads > 5e-4).sum(), (leads < -5e-4).sum())],
        ["Mean markers", *map("{:.1f}".format, sizes)],
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds, tasks = parser.parse_args().seeds, list(read_tasks())
    pairs = zip(tasks, as_defined(tasks), strict=True)
    print(summary(pd.DataFrame(row for task, stored in pairs for row in evaluate(task, stored, seeds))))


if __name__ == "__main__":
    main()
