"""Every interval of synthetic times, numbers and classes: `python -m benchmarks.outcome_coverage [COHORTS [SEED]]`.

The truth is what the panel that was selected on the whole cohort does in 2,000 new samples. A frozen interval is that
panel's in 100 of them. Coverage is given with no, weak and strong markers.
"""

import sys
from collections import defaultdict

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.estimates.transfer import Trained, train_on, transfer
from panelhouse.analysis.estimates.transfer_gain import with_added_value
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.metrics.several_classes import ClassMetrics
from panelhouse.analysis.outcomes import Number, SeveralClasses, TimeToEvent
from panelhouse.analysis.vocabulary import OutcomeKind

SAMPLES, FEATURES, NEW_SAMPLES, TRANSFERS = 100, 150, 2000, 2
KINDS = (OutcomeKind.TIME_TO_EVENT, OutcomeKind.NUMBER, OutcomeKind.SEVERAL_CLASSES)
EFFECTS = (0.0, 0.4, 0.7)


def synthetic(kind: OutcomeKind, n: int, effect: float, random: np.random.Generator) -> Cohort:
    """Four markers have the effect, and age has its own. Times are tied, and about half are censored."""
    values, age = random.normal(size=(n, FEATURES)), random.normal(size=n)
    signal = effect * values[:, :4].sum(axis=1) + 0.4 * age
    if kind == OutcomeKind.TIME_TO_EVENT:
        due, seen = np.ceil(20 * random.exponential(np.exp(-signal))), random.integers(1, 36, n)
        outcome = TimeToEvent(np.minimum(due, seen), due <= seen, 12.0)
    elif kind == OutcomeKind.NUMBER:
        outcome = Number(signal + random.normal(size=n))
    else:
        leaning = np.column_stack([2 * effect * (values[:, :2] + values[:, 2:4]), 0.8 * age])
        names = np.array(["a", "b", "c"])[(leaning + random.gumbel(size=(n, 3))).argmax(axis=1)]
        outcome = SeveralClasses(names, ("a", "b", "c"))
    ids, features = np.arange(n).astype(str), np.arange(FEATURES).astype(str)
    return Cohort("synthetic", ids, features, values, outcome, background={"age": age})


def intervals(estimate: Estimate) -> dict[str, np.ndarray]:
    """By metric, a row of the value and its limits; or one for each class."""
    found = {str(name): np.array([estimate.metrics.with_interval(name)]) for name in estimate.metrics.name}
    for table in estimate.tables:
        if isinstance(table, ClassMetrics):
            rows = np.column_stack([table.value, table.ci_low, table.ci_high])
            found |= {f"{name} of a class": rows[table.metric == name] for name in np.unique(table.metric)}
    added = estimate.added_value
    return found | {"gain": np.array([[added.gain, added.ci_low, added.ci_high]])}


def frozen(trained: Trained, test: Cohort) -> dict[str, np.ndarray]:
    return intervals(with_added_value(transfer(trained, test), trained, test, 0).frozen)


def trial(kind: OutcomeKind, effect: float, seed: int) -> dict[str, np.ndarray]:
    """By metric: the truth, then the nested interval and the frozen ones."""
    random, procedure = np.random.default_rng([seed, round(10 * effect)]), Procedure(make_method("auto"))
    cohort, new = synthetic(kind, SAMPLES, effect, random), synthetic(kind, NEW_SAMPLES, effect, random)
    selection = select(cohort, procedure)
    trained = train_on(cohort, selection.panel, classifier=selection.classifier)
    parts = [new.rows(rows) for rows in np.arange(TRANSFERS * SAMPLES).reshape(TRANSFERS, -1)]
    found = [frozen(trained, new), intervals(nested(cohort, procedure).estimate)]
    found += [frozen(trained, part) for part in parts]
    return {name: np.array([each[name] for each in found]) for name in found[0] if all(name in each for each in found)}


def main(n_cohorts: int = 100, first_seed: int = 1000) -> None:
    print(
        "| Outcome | Metric | Nested, on noise | Its truth | Nested, covered | Frozen, covered |\n|---|---|"
        + "--:|" * 4
    )
    for kind in KINDS:
        by_metric = defaultdict(lambda: defaultdict(list))
        for effect in EFFECTS:
            for seed in range(first_seed, first_seed + n_cohorts):
                for name, found in trial(kind, effect, seed).items():
                    by_metric[name][effect].append(found)
        for name, by_effect in by_metric.items():
            cells = [kind, name, *(f"{np.mean(by_effect[0.0], axis=(0, 2))[row, 0]:.3f}" for row in (1, 0))]
            for rows in (slice(1, 2), slice(2, None)):
                cells.append(", ".join(f"{_covered(np.array(each), rows):.0%}" for each in by_effect.values()))
            print(f"| {' | '.join(cells)} |", flush=True)


def _covered(trials: np.ndarray, rows: slice) -> float:
    truth = trials[:, :1, :, 0]
    return float(np.mean((trials[:, rows, :, 1] <= truth) & (truth <= trials[:, rows, :, 2])))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
