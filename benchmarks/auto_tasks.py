"""AUC on unseen samples of `auto` and five peers, with at most five markers.

python -m benchmarks.auto_tasks [--seeds 5] [--corrected]
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import auto_peers
from benchmarks.auto_data import Task, prepare, read_tasks
from panelhouse.analysis import PanelClassifier
from panelhouse.analysis.arrays import Bools, Floats, Ints

Method = Callable[[Floats, Bools, Floats, int], tuple[Floats, int]]
"""Training values, their labels, unseen values and a seed, to the unseen scores and the size of the panel."""


def auto(training: Floats, is_case: Bools, unseen: Floats, seed: int) -> tuple[Floats, int]:
    """`PanelClassifier` with its defaults. Like the peers, it is not told the sites."""
    model = PanelClassifier(seed=seed).fit(training, is_case)
    return model.decision_function(unseen), len(model.panel_)


def peer(
    select: Callable[[Floats, Bools, int], Ints], training: Floats, is_case: Bools, unseen: Floats, seed: int
) -> tuple[Floats, int]:
    """Standardise and select; then fit SVMFS's radial SVM, or for the others a ridge logistic regression."""
    varies = training.std(axis=0) > 1e-9
    scaler = StandardScaler().fit(training[:, varies])
    training, unseen = scaler.transform(training[:, varies]), scaler.transform(unseen[:, varies])
    panel = select(training, is_case, seed)
    model = SVC(gamma="auto") if select is auto_peers.svmfs else LogisticRegression()
    return model.fit(training[:, panel], is_case).decision_function(unseen[:, panel]), len(panel)


METHODS: dict[str, Method] = {
    "auto": auto,
    "F test": partial(peer, auto_peers.f_test),
    "Lasso": partial(peer, auto_peers.lasso),
    "Extra trees": partial(peer, auto_peers.extra_trees),
    "SVMFS": partial(peer, auto_peers.svmfs),
    "Stability": partial(peer, auto_peers.stability_selection),
}


def evaluate(task: Task, methods: dict[str, Method], seeds: int) -> Iterator[dict[str, object]]:
    """One row for each seed, split and method."""
    cohort = task.cohort
    for seed in range(seeds):
        for train, test in task.splits(seed):
            training, unseen = prepare(cohort, train, test)
            for name, method in methods.items():
                scores, size = method(training, cohort.is_case[train], unseen, seed)
                auc = roc_auc_score(cohort.is_case[test], scores)
                yield {"task": cohort.name, "method": name, "auc": auc, "size": size}


def chosen_tasks(*, corrected: bool) -> list[Task]:
    """All tasks without correction, or those that have age and sex with it."""
    if corrected:
        return [task for task in read_tasks() if task.cohort.covariates]
    return [replace(task, cohort=replace(task.cohort, covariates={})) for task in read_tasks()]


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
    parser.add_argument("--corrected", action="store_true", help="only tasks with age and sex, corrected for both")
    arguments = parser.parse_args()
    tasks = chosen_tasks(corrected=arguments.corrected)
    print(summary(pd.DataFrame(row for task in tasks for row in evaluate(task, METHODS, arguments.seeds))))


if __name__ == "__main__":
    main()
