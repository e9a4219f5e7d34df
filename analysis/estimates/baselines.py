"""A panel against random signatures of its size, and a pool against random pools of its size."""

from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Columns, Floats, Ints
from panelhouse.analysis.classifiers.catalogue import make_classifier
from panelhouse.analysis.cohort import Cohort, require_matched
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.nested import nested_statistic
from panelhouse.analysis.estimates.refit import refit
from panelhouse.analysis.estimates.selection import Procedure
from panelhouse.analysis.estimates.transfer import train_on, transfer
from panelhouse.analysis.models.classifiers import Classifier, classifier_name, load_classifier
from panelhouse.analysis.splits import seeded, stratified_folds
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.set_aside import is_usable
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import Align, Metric, Protocol

FOREST = "RandomForest"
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

    protocol: Protocol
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
    recipe: Recipe = CORRECTED,
    seed: int = 0,
) -> RandomSignatures:
    """The panel's place among random signatures from `pool` (Gomez Ravetti and Moscato 2008).

    Each is trained on `train` and tested on `test`, or without one cross-validated in ten folds. The
    default classifier is the paper's: a forest of 150 trees, with ten seeds.
    """
    is_drawn_from = is_usable(train, recipe)
    if test is not None:
        require_matched(train, test)
        is_drawn_from &= ~np.isnan(test.values).all(axis=0)
    candidates = np.flatnonzero(is_drawn_from)
    if pool is not None:
        candidates = np.intersect1d(candidates, pool)
    drawn = _draw(train, candidates, len(panel) if size is None else size, signatures, seed, "signature")
    name = FOREST if classifier is None else classifier_name(classifier)
    if classifier is None:
        classifier = make_classifier(FOREST, n_trees=FOREST_TREES).set_params(seed=None)
    load_classifier(classifier)
    work = (train, test, classifier, recipe, seed)
    tried = run_tasks(_try_signature, work, [panel, *drawn], stage="Random signatures")
    errors, auc = map(np.array, zip(*tried, strict=True))
    protocol = Protocol.KFOLD if test is None else Protocol.TRANSFER
    standings = _standing(errors.mean(axis=1), -1), _standing(auc, 1)
    return RandomSignatures(protocol, name, drawn, errors[1:], *standings)


def random_pools(cohort: Cohort, procedure: Procedure, *, pools: int = 19) -> Standing:
    """The nested result of selection from the procedure's pool, and from random pools with as many usable features."""
    drawn = draw_pools(cohort, procedure, pools=pools)
    procedure.recipe.check(cohort)
    return _standing(np.array(run_tasks(_try_pool, (cohort, procedure), drawn, stage="Random pools")), 1)


def draw_pools(cohort: Cohort, procedure: Procedure, *, pools: int) -> list[Ints]:
    """The usable columns of the procedure's pool, and then those of each random pool."""
    if len(procedure.forced):
        raise AnalysisError("Forced markers would be in every pool. Compare the pools without them.")
    cohort.require(4, "A nested estimate")
    candidates = np.flatnonzero(is_usable(cohort, procedure.recipe))
    own = np.intersect1d(candidates, procedure.offered(cohort))
    return [own, *_draw(cohort, candidates, len(own), pools, procedure.seed, "pool")]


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
    """The first of the `values` is the real one. `better` is 1 if higher values are, and -1 if lower ones are."""
    observed, random = float(values[0]), values[1:]
    n_beaten = int(np.sum(better * (observed - random) > 1e-12))
    return Standing(observed, random, len(values) - n_beaten)


def _try_signature(work: tuple[Cohort, Cohort | None, Classifier, Recipe, int], panel: Columns) -> tuple[Floats, float]:
    train, test, classifier, recipe, seed = work
    if test is None:
        splits = stratified_folds(train, folds=10, repeats=1, seed=seed)
        estimate = refit(train, panel, splits, classifier=classifier, recipe=recipe, seed=seed)
    else:
        trained = train_on(train, panel, classifier=classifier, recipe=recipe, seed=seed)
        estimate = transfer(trained, test, align=Align.NONE).frozen
    calls = estimate.predictions
    assert calls is not None
    errors = np.bincount(calls.repeat, calls.predicted_case != calls.is_case)
    return errors.astype(float), estimate.metrics[Metric.AUC]


def _try_pool(work: tuple[Cohort, Procedure], pool: Ints) -> float:
    cohort, procedure = work
    return nested_statistic(cohort, replace(procedure, pool=pool))
