"""From measured values to a solved (alpha, beta)-k-Feature Set problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.abk.errors import NoFeatureSurvivesError
from panelhouse.analysis.abk.pairs import Bins, Pairs, conflicting_rows, pairs_covered
from panelhouse.analysis.abk.programme import Programme
from panelhouse.analysis.abk.stages import Stage, StagedSearch
from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.discretise import cut_points


@dataclass(frozen=True)
class Optimum:
    """A set of columns, forced ones first and then by falling cover, and the pairs that they cover in all."""

    columns: tuple[int, ...]
    cover: int


@dataclass(frozen=True)
class Solution:
    """What the selector found, and how sure it is.

    `cut_points` has the surviving columns. `conflicts` are rows; they were left out if `conflicts_removed`,
    which is false where that would have emptied a class. `optima` share alpha, beta and k, most cover first,
    and the first is the panel; `has_all_optima` says that no other exists. `stages` has the value and the
    bound of alpha, k, beta and cover. A result with `hit_time_limit` may differ on another machine.
    """

    cut_points: Mapping[int, tuple[float, ...]]
    conflicts: tuple[int, ...]
    conflicts_removed: bool
    alpha: int
    beta: int
    k: int
    cover: int
    optima: tuple[Optimum, ...]
    has_all_optima: bool
    stages: tuple[Stage, ...]
    hit_time_limit: bool

    @property
    def is_optimal(self) -> bool:
        """Whether every stage was proved."""
        return all(stage.gap == 0 for stage in self.stages)

    @property
    def gap(self) -> float:
        """The gap of the first stage that was not proved, or 0."""
        return next((stage.gap for stage in self.stages if stage.gap), 0.0)

    @property
    def summary(self) -> str:
        """One line for the user: the four values, and the proof or the bounds."""
        values = ", ".join(
            f"{stage.name} {stage.value:,}" + (f" (bound {stage.bound:,})" if stage.gap else "")
            for stage in self.stages
        )
        if self.is_optimal:
            return f"{values}: proved optimal"
        return f"{values}: the best found within the {'time' if self.hit_time_limit else 'work'} limit"


def solve_feature_set(
    values: Floats,
    is_case: Bools,
    *,
    alpha: int | None,
    beta: int | None,
    max_size: int | None,
    forced: Sequence[int],
    effort: float,
    time_limit: float,
    max_optima: int,
) -> Solution:
    """Discretise, drop conflicts and solve. `AlphaBetaKSelector` documents and checks the options."""
    cuts = {column: points for column, points in enumerate(cut_points(values, is_case)) if len(points)}
    if not cuts:
        raise NoFeatureSurvivesError(
            f"None of the {values.shape[1]:,} features survives Fayyad-Irani discretisation: no cut separates "
            f"the {is_case.sum()} cases from the {(~is_case).sum()} controls well enough, so no alpha is "
            "feasible. Use more samples, a wider pool or another method."
        )
    columns = np.array(list(cuts))
    bins = np.column_stack([_bins(values[:, column], points) for column, points in cuts.items()])
    conflicts = conflicting_rows(bins, is_case)
    kept = np.setdiff1d(np.arange(len(bins)), conflicts)
    conflicts_removed = 0 < is_case[kept].sum() < len(kept)
    if not conflicts_removed:
        kept = np.arange(len(bins))

    order = _canonical_order(values[:, columns], is_case, pairs_covered(bins[kept], is_case[kept]))
    columns = columns[order]
    pairs = Pairs.of(bins[np.ix_(kept, order)], is_case[kept])
    is_forced = np.isin(columns, forced)
    programme = Programme(pairs, effort=effort, time_limit=time_limit)
    search = StagedSearch(programme, is_forced, n_uncut=len(forced) - int(is_forced.sum()))
    best, stages = search.solve(alpha, beta, max_size)
    alpha, k, beta, _ = (stage.value for stage in stages)
    sets, has_all_optima = search.ties(best, alpha, beta, limit=max_optima)
    optima = tuple(
        Optimum((*forced, *columns[chosen & ~is_forced].tolist()), int(pairs.cover[chosen].sum())) for chosen in sets
    )
    return Solution(
        cut_points={column: tuple(points.tolist()) for column, points in cuts.items()},
        conflicts=tuple(conflicts.tolist()),
        conflicts_removed=bool(conflicts_removed),
        alpha=alpha,
        beta=beta,
        k=k,
        cover=optima[0].cover,
        optima=optima,
        has_all_optima=has_all_optima,
        stages=(*stages[:3], Stage("cover", optima[0].cover, stages[3].bound)),
        hit_time_limit=programme.hit_time_limit,
    )


def _bins(values: Floats, cuts: Floats) -> Bins:
    """Each value's bin. A gap takes the fullest bin, whatever the sample's class."""
    bins = np.searchsorted(cuts, values).astype(np.int16)
    is_gap = np.isnan(values)
    bins[is_gap] = np.bincount(bins[~is_gap]).argmax()
    return bins


def _canonical_order(values: Floats, is_case: Bools, cover: Ints) -> Ints:
    """Columns by falling cover, then standardised class difference, then their values: never by position."""
    by_feature = np.ma.masked_invalid(np.ascontiguousarray(values.T))
    difference = by_feature[:, is_case].mean(axis=1) - by_feature[:, ~is_case].mean(axis=1)
    separation = np.ma.filled(abs(difference) / by_feature.std(axis=1), 0).round(10)
    return np.lexsort((*np.nan_to_num(values), -separation, -cover))
