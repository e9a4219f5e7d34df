"""Nested estimates of synthetic times, numbers and classes: `python -m benchmarks.outcome_coverage [COHORTS]`.

The truth is the main metric of the panel that was selected on the whole cohort, in 3,000 new samples. A frozen interval
is that panel's in 100 of them.
"""

import sys

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.nested import cross_validate
from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.models.model import Model
from panelhouse.analysis.outcomes import Number, SeveralClasses, TimeToEvent
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.vocabulary import OutcomeKind, Protocol

SAMPLES, FEATURES, NEW_SAMPLES = 100, 150, 3000
KINDS = (OutcomeKind.TIME_TO_EVENT, OutcomeKind.NUMBER, OutcomeKind.SEVERAL_CLASSES)


def synthetic(kind: OutcomeKind, n: int, effect: float, random: np.random.Generator) -> Cohort:
    """Four markers have the effect. Times are tied, and about half are censored."""
    values = random.normal(size=(n, FEATURES))
    signal = effect * values[:, :4].sum(axis=1)
    if kind == OutcomeKind.TIME_TO_EVENT:
        due, seen = np.ceil(20 * random.exponential(np.exp(-signal))), random.integers(1, 36, n)
        outcome = TimeToEvent(np.minimum(due, seen), due <= seen, 12.0)
    elif kind == OutcomeKind.NUMBER:
        outcome = Number(signal + random.normal(size=n))
    else:
        leaning = np.column_stack([2 * effect * (values[:, :2] + values[:, 2:4]), np.zeros(n)])
        names = np.array(["a", "b", "c"])[(leaning + random.gumbel(size=(n, 3))).argmax(axis=1)]
        outcome = SeveralClasses(names, ("a", "b", "c"))
    return Cohort("synthetic", np.arange(n).astype(str), np.arange(FEATURES).astype(str), values, outcome)


def frozen(model: Model, test: Cohort) -> tuple[float, float, float]:
    answer = Answer(0, 0, np.arange(len(test)), model.predict(test))
    estimate = summarise(test, [answer], Protocol.TRANSFER, classifier="auto", is_corrected=False)
    return estimate.metrics.with_interval(test.outcome.main_metric)


def trial(kind: OutcomeKind, effect: float, seed: int) -> list[float]:
    random, procedure = np.random.default_rng(seed), Procedure(make_method("auto"))
    cohort, new = synthetic(kind, SAMPLES, effect, random), synthetic(kind, NEW_SAMPLES, effect, random)
    [(estimate, _)] = cross_validate(cohort, stratified_folds(cohort, folds=5, repeats=3), [procedure])
    value, low, high = estimate.metrics.with_interval(cohort.outcome.main_metric)
    model = select(cohort, procedure).model(0)[0]
    truth = frozen(model, new)[0]
    limits = np.array([frozen(model, new.rows(np.arange(start, start + SAMPLES)))[1:] for start in (0, 100, 200)])
    covered = np.mean((limits[:, 0] <= truth) & (truth <= limits[:, 1]))
    return [value, truth, low <= truth <= high, low > cohort.outcome.chance, covered]


def main(n_cohorts: int) -> None:
    print("| Outcome | Effect | Nested | Truth | Covered | Said to beat chance | Frozen, covered |\n|---|" + "--:|" * 6)
    for kind in KINDS:
        for effect in (0.0, 0.4, 0.7):
            value, truth, *shares = np.mean([trial(kind, effect, seed) for seed in range(n_cohorts)], axis=0)
            cells = [kind, f"{effect:g}", f"{value:.3f}", f"{truth:.3f}", *(f"{share:.0%}" for share in shares)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
