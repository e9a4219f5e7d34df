"""Accuracy after alignment at 20, 50 and 80% cases, and rules for choosing among a gene's probes.

python -m benchmarks.alignment
"""

import gzip
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from benchmarks.auto_data import DATA, read_tasks
from panelhouse.analysis.arrays import Bools, Floats, moments
from panelhouse.analysis.audit import match_within
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.selection import Selection, select
from panelhouse.analysis.models.model import fit_model
from panelhouse.analysis.steps.floor import floored
from panelhouse.wording import word
from tests.analysis.cohorts import by, transferred

DRAWS = 20
PLATFORM = DATA / "geo" / "GPL96.txt.gz"


def pairs() -> Iterator[tuple[Cohort, Cohort]]:
    """The tasks with a test set of their own, as in a warehouse: no control probes, and repeated specimens linked."""
    for task in read_tasks():
        if task.is_test.any():
            is_absent = np.isnan(task.cohort.values[task.is_test]).all(axis=0)
            cohort = task.cohort.columns(~is_absent & ~np.char.startswith(task.cohort.feature_ids, "AFFX"))
            train = cohort.rows(~task.is_test)
            copies = [(match.row, match.other_row) for match in match_within(train) if match.is_same_specimen]
            yield train.linked(copies), cohort.rows(task.is_test)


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
    result = transferred(train, test, panel, classifier=classifier, align="levels")
    told = transferred(train, test, panel, classifier=classifier, align="levels", case_share=test.is_case.mean())
    assert result.aligned is not None
    assert told.aligned is not None
    model = fit_model(train, panel, classifier=classifier)
    old, new = (model.pipeline.with_gaps(cohort) for cohort in (train, test))
    (n_old, old_mean, old_squares), (n_new, mean, squares) = moments(old), moments(new)
    stretch = np.sqrt(old_squares / n_old * n_new / np.maximum(squares, 1e-12))

    def accuracy(values: Floats) -> float:
        filled = model.pipeline.marker_steps[-1].apply(test.with_values(values))
        return float(np.mean(model.classifier.predict(filled) == test.is_case))

    return {
        "frozen": result.frozen.metrics["accuracy"],
        "centred": accuracy(new - mean + old_mean),
        "standardised": accuracy((new - mean) * stretch + old_mean),
        "levels": result.aligned.metrics["accuracy"],
        "at the true share": told.aligned.metrics["accuracy"],
    }


def probe_rules(train: Cohort, test: Cohort) -> pd.Series:
    """Mean test AUC of the 500 best training probes, and of stand-ins from the other probes of their genes."""
    platform = pd.read_csv(PLATFORM, sep="\t", skiprows=_header_row(), usecols=["ID", "Gene Symbol"], index_col="ID")
    genes = platform["Gene Symbol"].reindex(train.feature_ids).reset_index(drop=True).dropna()
    genes = genes[genes.groupby(genes).transform("size") > 2]
    effect = pd.Series(_aucs(train.values, train.is_case) - 0.5)[genes.index]
    values, rows = floored(test.values), []
    for probe in effect.abs().nlargest(500).index:
        others = values[:, genes.index[genes == genes[probe]].drop(probe)]
        stand_ins = {
            "the same probe": values[:, probe],
            "the mean of the others": others.mean(axis=1),
            "highest mean": others[:, others.mean(axis=0).argmax()],
            "highest variance": others[:, others.var(axis=0).argmax()],
        }
        rows.append({rule: _aucs(np.sign(effect[probe]) * each, test.is_case) for rule, each in stand_ins.items()})
    return pd.DataFrame(rows).mean()


def _aucs(values: Floats, is_case: Bools) -> Floats:
    return (rankdata(values, axis=0)[is_case].mean(axis=0) - (is_case.sum() + 1) / 2) / (~is_case).sum()


def _header_row() -> int:
    with gzip.open(PLATFORM, "rt", errors="replace") as lines:
        return next(number for number, line in enumerate(lines) if line.startswith("ID\t"))


def main() -> None:
    rows, rng = [], np.random.default_rng(0)
    for train, test in pairs():
        selection = select(train, by())
        result = transferred(train, test, selection.panel, classifier=selection.classifier)
        print(f"{train.name}: {word(result.result)}", flush=True)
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
