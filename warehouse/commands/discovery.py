"""A selection, and the estimates and tests that repeat it, each as rows of a run."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from panelhouse.analysis.cohort import Cohort, Ints
from panelhouse.analysis.estimates import baselines, nested, permutation, transfer
from panelhouse.analysis.pipeline.selection import Method, Selection, select
from panelhouse.commands.job import Training
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.search_rows import add_search, add_test


class Repetition(NamedTuple):
    """Work that has passed its checks, so that nothing is refused after hours, and how often it selects."""

    selections: int
    run: Callable[[], None]


@dataclass
class Discovery:
    """`cohort` is the training cohort cut to `columns`: the pool and the forced markers."""

    training: Training
    columns: Ints
    cohort: Cohort
    method: Method
    writer: EstimateWriter
    seed: int
    stability_index: float | None = None
    is_confounded: bool | None = None

    @classmethod
    def of(
        cls,
        training: Training,
        method: Method,
        *,
        allowed: Collection[str] | None,
        forced: Sequence[str],
        writer: EstimateWriter,
        seed: int,
    ) -> Self:
        cohort, columns = training.cohort, np.arange(len(training.cohort.feature_ids))
        if allowed is not None:
            columns = np.flatnonzero(np.isin(cohort.feature_ids, [*allowed, *forced]))
            cohort = cohort.columns(columns)
        method = replace(method, forced=np.searchsorted(columns, training.columns(forced)).tolist())
        return cls(training, columns, cohort, method, writer, seed)

    def select(self) -> Selection:
        return select(self.cohort, self.method, **self._shared)

    def add_search(self, selection: Selection) -> None:
        """Call it last, as the nested estimate leads."""
        is_confounded = self._is_confounded()
        if selection.search is not None:
            self.writer.add(selection.search, is_confounded=is_confounded)
        add_search(self.writer.run, self.cohort, selection)

    def nested(self, folds: int, repeats: int) -> Repetition:
        def add() -> None:
            found = nested.nested(self.cohort, self.method, folds=folds, repeats=repeats, **self._shared)
            run, stability = self.writer.run, found.stability
            self.stability_index, self.is_confounded = stability.index, found.is_confounded
            run.messages.insert(0, found.headline)
            if not np.isnan(stability.index):
                run.messages.append(f"Stability of the choice across folds: {stability.index:.2f} (1 is identical).")
            run.add("selection_frequencies", {"feature_id": stability.feature_id, "frequency": stability.frequency})
            for estimate in filter(None, (found.estimate, found.uncorrected, found.covariates_only)):
                self.writer.add(estimate, is_confounded=found.is_confounded)

        splits = nested.nested_folds(self.cohort, folds=folds, repeats=repeats, seed=self.seed)
        return Repetition(len(splits.fold) * (2 if self.training.adjustment.covariates_of(self.cohort) else 1), add)

    def leaving_out(self) -> Repetition:
        def add() -> None:
            for moved in transfer.leave_one_cohort_out(self.cohort, self.method, **self._shared):
                stratum = str(moved.frozen.stratum)
                warning = nested.confounding(self.cohort.stratum(stratum), seed=self.seed)
                self.writer.add_transfer(moved, prefix=f"Leaving out {stratum}", is_confounded=bool(warning))
                self.writer.run.messages += filter(None, [warning])

        return Repetition(len(transfer.strata_to_leave_out(self.cohort)), add)

    def permutations(self, count: int) -> Repetition:
        def add() -> None:
            test = permutation.permutation_test(self.cohort, self.method, permutations=count, **self._shared)
            add_test(self.writer.run, test.observed, test.null, test.p_value, test="permutation", **self._tested)
            self.writer.run.messages.append(
                f"Permutation test: p = {test.p_value:.3g} after {len(test.null)} shuffles."
                + " In a confounded cohort it can be too small." * self._is_confounded()
            )

        permutation.blocks_to_shuffle(self.cohort, count)
        return Repetition(nested.TEST_FOLDS * (count + 1), add)

    def random_pools(self, count: int, pool: str) -> Repetition:
        def add() -> None:
            place = baselines.random_pools(self.training.cohort, self.columns, self.method, pools=count, **self._shared)
            keys = self._tested | {"test": "random_pools", "other": pool, "size": size}
            add_test(self.writer.run, place.observed, place.random, place.p_value, **keys)
            self.writer.run.messages.append(
                f"The pool ranks {place.rank} of {count + 1} beside random pools of its size."
            )

        size = len(
            baselines.draw_pools(self.training.cohort, self.columns, self.method, pools=count, seed=self.seed)[0]
        )
        return Repetition(nested.TEST_FOLDS * (count + 1), add)

    def _is_confounded(self) -> bool:
        """As the nested estimate found. Without one, the warning becomes the headline."""
        if self.is_confounded is None:
            warning = nested.confounding(self.cohort, seed=self.seed)
            self.is_confounded = warning is not None
            self.writer.run.messages[:0] = filter(None, [warning])
        return self.is_confounded

    @property
    def _shared(self) -> dict[str, Any]:
        return {"adjustment": self.training.adjustment, "seed": self.seed}

    @property
    def _tested(self) -> dict[str, Any]:
        panel, classifier = self.writer.panel, self.method.classifier
        return {"panel": panel, "cohort": self.cohort.name, "classifier": classifier, "statistic": "auc"}
