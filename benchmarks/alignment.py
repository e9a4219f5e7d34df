"""Accuracy after alignment at 20, 50 and 80% cases, and rules for choosing among a gene's probes.

python -m benchmarks.alignment
"""

import gzip
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from benchmarks.auto_data import DATA, read_tasks
from panelhouse.analysis.cohort import Cohort, Floats
from panelhouse.analysis.estimates.transfer import transfer
from panelhouse.analysis.pipeline.fitted import fit_pipeline
from panelhouse.analysis.pipeline.selection import Method, Selection, select
from panelhouse.analysis.pipeline.shift import moments

DRAWS = 20


def pairs() -> Iterator[tuple[Cohort, Cohort]]:
    """The tasks that come with a test set of their own."""
    for task in read_tasks():
        if task.is_test.any():
            cohort = task.cohort.columns(~np.isnan(task.cohort.values[task.is_test]).all(axis=0))
            yield cohort.rows(~task.is_test), cohort.rows(task.is_test)


def draw(test: Cohort, share: float, rng: np.random.Generator) -> Cohort:
    """The largest random part of `test` with this share of cases."""
    cases, controls = np.flatnonzero(test.is_case), np.flatnonzero(~test.is_case)
    n = int(min(len(cases) / share, len(controls) / (1 - share)))
    return test.rows(
        np.r_[rng.permutation(cases)[: round(n * share)], rng.permutation(controls)[: n - round(n * share)]]
    )


def accuracies(train: Cohort, test: Cohort, selection: Selection) -> dict[str, float]:
    """Ours beside the two simple alignments, which assume the training share of cases."""
    panel, classifier = selection.panel, selection.classifier
    result = transfer(train, test, panel, classifier=classifier, align="levels")
    assert result.aligned is not None
    pipeline = fit_pipeline(train, panel, classifier=classifier)
    old, new = (pipeline.preprocessing.corrected(cohort.columns(panel)) for cohort in (train, test))
    (n_old, old_mean, old_squares), (n_new, mean, squares) = moments(old), moments(new)
    stretch = np.sqrt(old_squares / n_old * n_new / np.maximum(squares, 1e-12))

    def accuracy(values: Floats) -> float:
        return float(np.mean(pipeline.model.predict(pipeline.preprocessing.filled(values)) == test.is_case))

    return {
        "frozen": result.frozen.metrics["accuracy"],
        "centred": accuracy(new - mean + old_mean),
        "standardised": accuracy((new - mean) * stretch + old_mean),
        "levels": result.aligned.metrics["accuracy"],
    }


def probe_rules(train: Cohort, test: Cohort) -> pd.Series:
    """Mean test AUC of the 500 best training probes, each replaced by another probe of its gene."""

    def aucs(cohort: Cohort) -> Floats:
        n = cohort.is_case.sum()
        return (rankdata(cohort.values, axis=0)[cohort.is_case].mean(axis=0) - (n + 1) / 2) / (~cohort.is_case).sum()

    platform = pd.read_csv(
        DATA / "geo" / "GPL96.txt.gz", sep="\t", skiprows=_header_row(), usecols=["ID", "Gene Symbol"]
    )
    probes = pd.DataFrame({"old": aucs(train), "new": aucs(test)}, index=train.feature_ids)
    _, mean, variance = moments(test.values)
    probes = probes.assign(mean=mean, variance=variance)
    probes = probes.join(platform.set_index("ID")["Gene Symbol"].rename("gene")).dropna()
    probes = probes[probes.groupby("gene")["old"].transform("size") > 2]
    rows = []
    for probe in (probes["old"] - 0.5).abs().nlargest(500).index:
        siblings = probes[probes["gene"] == probes["gene"][probe]]
        auc, others = (
            siblings["new"] if probes["old"][probe] > 0.5 else 1 - siblings["new"],
            siblings.drop(probe),
        )
        rows.append(
            {
                "the same probe": auc[probe],
                "highest mean": auc[others["mean"].idxmax()],
                "highest variance": auc[others["variance"].idxmax()],
                "any other": auc.drop(probe).mean(),
            }
        )
    return pd.DataFrame(rows).mean()


def _header_row() -> int:
    with gzip.open(DATA / "geo" / "GPL96.txt.gz", "rt", errors="replace") as lines:
        return next(number for number, line in enumerate(lines) if line.startswith("ID\t"))


def main() -> None:
    rows, rng = [], np.random.default_rng(0)
    for train, test in pairs():
        selection = select(train, Method())
        result = transfer(train, test, selection.panel, classifier=selection.classifier)
        print(f"{train.name}: {result.headline}", flush=True)
        for share in (0.2, 0.5, 0.8):
            for _ in range(DRAWS):
                scores = accuracies(train, draw(test, share, rng), selection)
                rows.append({"task": train.name, "shifted": result.shift.is_detected, "cases": share, **scores})
        if train.name.startswith("GSE55457"):
            print(probe_rules(train, test).round(3).to_string())
    table = pd.DataFrame(rows)
    print(table.groupby(["task", "cases"]).mean().round(2).to_string())
    print(table.drop(columns="task").groupby(["shifted", "cases"]).mean().round(2).to_string())


if __name__ == "__main__":
    main()
