"""A panel against random signatures of its size, and a pool against random pools of its size."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.classifiers.catalogue import make_classifier
from panelhouse.analysis.cohort import Cohort, Columns, Floats, Ints, require_matched
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.nested import Procedure, nested_auc
from panelhouse.analysis.estimates.refit import kfold
from panelhouse.analysis.estimates.splits import seeded
from panelhouse.analysis.estimates.transfer import transfer
from panelhouse.analysis.pipeline.models import Classifier, classifier_name, load_classifier
from panelhouse.analysis.pipeline.preprocessing import CORRECTED, Adjustment, set_aside_reasons
from panelhouse.analysis.pipeline.selection import Method
from panelhouse.analysis.tasks import run_tasks

FOREST_TREES = 150
MAX_DRAWS = 100_000


@dataclass(frozen=True)
class Standing:
    """A measure of the real thing and of each random draw. `rank` counts from 1, and ties go against it."""

    observed: float
    random: Floats
    rank: int

    @property
    def p_value(self) -> float:
        """The share of all entries, itself included, that do at least as well."""
        return self.rank / (len(self.random) + 1)


@dataclass(frozen=True)
class RandomSignatures:
    """`signatures` is draws by size, as columns of the cohorts. `errors` are the means of `errors_by_seed`."""

    protocol: str
    classifier: str
    signatures: Ints
    errors_by_seed: Floats
    errors: Standing
    auc: Standing


def random_signatures(
    train: Cohort,
    test: Cohort | None,
    panel: Columns,
    *,
    signatures: int = 20,
    size: int | None = None,
    pool: Columns | None = None,
    classifier: Classifier = None,
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> RandomSignatures:
    """The panel's place among random signatures from `pool` (Gomez Ravetti and Moscato 2008).

    Each is trained on `train` and tested on `test`, or without one cross-validated in ten folds. The
    default classifier is the paper's: a forest of 150 trees, with ten seeds.
    """
    is_usable = set_aside_reasons(train.values) == ""
    if test is not None:
        require_matched(train, test)
        is_usable &= ~np.isnan(test.values).all(axis=0)
    candidates = np.flatnonzero(is_usable) if pool is None else np.intersect1d(np.flatnonzero(is_usable), pool)
    drawn = _draw(train, candidates, len(panel) if size is None else size, signatures, seed, "signature")
    if classifier is None:
        classifier = make_classifier("RandomForest", n_trees=FOREST_TREES).set_params(seed=None)
    load_classifier(classifier)
    work = (train, test, classifier, adjustment, seed)
    tried = run_tasks(_try_signature, work, [panel, *drawn], stage="Random signatures")
    errors, auc = map(np.array, zip(*tried, strict=True))
    protocol = "kfold" if test is None else "transfer"
    standings = _standing(errors.mean(axis=1), -1), _standing(auc, 1)
    return RandomSignatures(protocol, classifier_name(classifier), drawn, errors[1:], *standings)


def random_pools(
    cohort: Cohort,
    pool: Columns,
    method: Method,
    *,
    pools: int = 19,
    classifier: Classifier = None,
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> Standing:
    """The nested AUC of selection from `pool`, and from random pools with as many usable features."""
    drawn = draw_pools(cohort, pool, method, pools=pools, seed=seed)
    adjustment.check(cohort)
    work = (cohort, Procedure(method, classifier, adjustment, seed))
    return _standing(np.array(run_tasks(_try_pool, work, drawn, stage="Random pools")), 1)


def draw_pools(cohort: Cohort, pool: Columns, method: Method, *, pools: int, seed: int) -> list[Ints]:
    """The usable columns of `pool`, and then those of each random pool."""
    if len(method.forced):
        raise AnalysisError("Forced markers would be in every pool. Compare the pools without them.")
    cohort.require(4, "A nested estimate")
    candidates = np.flatnonzero(set_aside_reasons(cohort.values) == "")
    own = np.intersect1d(candidates, pool)
    return [own, *_draw(cohort, candidates, len(own), pools, seed, "pool")]


def _draw(cohort: Cohort, candidates: Ints, size: int, times: int, seed: int, kind: str) -> Ints:
    if not 1 <= times <= MAX_DRAWS:
        raise AnalysisError(f"The number of random {kind}s must be from 1 to {MAX_DRAWS:,}, not {times}.")
    if not 0 < size < len(candidates):
        raise AnalysisError(
            f"A random {kind} of {size} cannot be drawn from {len(candidates)} usable features of "
            f"{cohort.name}. It must hold at least one, and fewer than all."
        )
    # In the order of their ids, so that the draws do not depend on the order of the columns.
    candidates = candidates[np.argsort(cohort.feature_ids[candidates], kind="stable")]
    generator = seeded(seed, 2)
    return np.sort([generator.choice(candidates, size, replace=False) for _ in range(times)], axis=1)


def _standing(values: Floats, better: int) -> Standing:
    return Standing(float(values[0]), values[1:], len(values) - int(np.sum(better * (values[0] - values) > 1e-12)))


def _try_signature(
    work: tuple[Cohort, Cohort | None, Classifier, Adjustment, int], panel: Columns
) -> tuple[Floats, float]:
    train, test, classifier, adjustment, seed = work
    if test is None:
        estimate = kfold(train, panel, repeats=1, classifier=classifier, adjustment=adjustment, seed=seed)
    else:
        result = transfer(train, test, panel, classifier=classifier, adjustment=adjustment, align="none", seed=seed)
        estimate = result.frozen
    calls = estimate.predictions
    assert calls is not None
    return np.bincount(calls.repeat, calls.predicted_case != calls.is_case).astype(float), estimate.metrics["auc"]


def _try_pool(work: tuple[Cohort, Procedure], pool: Ints) -> float:
    return nested_auc(work[0].columns(pool), work[1])
