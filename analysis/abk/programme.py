"""The integer programme behind every stage, solved with HiGHS on the pairs that turn out to matter.

Its variables are one 0/1 for each feature, then alpha, beta and k. Each pair's coverage is at least alpha
or beta, and the features sum to k. A stage fixes some of the three and puts a cost on what it optimises.
Leaving pairs out only relaxes the problem, so every bound found on the way holds for the whole.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from panelhouse.analysis.abk.pairs import Pairs
from panelhouse.analysis.arrays import Bools, Floats, Ints

ALPHA, BETA, SIZE = -3, -2, -1

_TOLERANCE = 1e-4
_NEW_PAIRS = 60
_NEW_FEATURES = 150
_RELAXATION_ROUNDS = 25
_INFEASIBLE = 2
# Work is counted in matrix cells times nodes, never in seconds, so that a result can be reproduced.
_WORK = 4_000_000
_RELAXATION_CELLS = 1_000_000
_ROOT_NODES = 100
_LEAST_CELLS = 500


@dataclass(frozen=True)
class Goal:
    """Minimise `cost @ variables` between `lower` and `upper`."""

    cost: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Relaxation:
    """A lower bound on the cost, the fractional optimum, and what moving each variable off it would add."""

    bound: float
    point: Floats
    reduced_cost: Floats


class Programme:
    """One problem's pairs in play and its remaining work, shared by the stages."""

    def __init__(self, pairs: Pairs, *, effort: float, time_limit: float) -> None:
        self.pairs = pairs
        self.hit_time_limit = False
        self._effort = effort
        self._deadline = time.monotonic() + time_limit
        self._rows: Ints = np.empty(0, dtype=np.intp)
        self._work = 0.0

    def allow_work(self, share: float) -> None:
        """Give what follows this share of one stage's allowance."""
        self._work = _WORK * self._effort * share

    def seconds_left(self) -> float:
        left = self._deadline - time.monotonic()
        self.hit_time_limit |= left <= 0
        return max(left, 0.0)

    def cost(self, goal: Goal, chosen: Bools) -> float:
        """What a set costs under this goal."""
        return float(goal.cost @ self.point(goal, chosen))

    def point(self, goal: Goal, chosen: Bools) -> Floats:
        """A set as values of all the variables."""
        return np.minimum(np.r_[chosen, self.pairs.levels(chosen)], goal.upper)

    def relax(self, goal: Goal, chosen: Bools) -> Relaxation:
        """The linear relaxation, grown from a feasible set by violated pairs and by features that would pay."""
        start = point = self.point(goal, chosen)
        # Pricing the size row alone bounds the cover by that of the k best features.
        price = np.sort(goal.cost[:ALPHA])[int(goal.upper[SIZE]) - 1]
        reduced = goal.cost - price * np.r_[np.ones(len(chosen)), 0, 0, -1]
        best = Relaxation(_box_minimum(reduced, goal), start, reduced)
        cells_left = _RELAXATION_CELLS * self._effort
        is_free = np.r_[np.full(len(chosen), len(chosen) <= 2 * _NEW_FEATURES), True, True, True]
        self._add_violated(np.r_[chosen, start[ALPHA:] + 1])
        while cells_left > 0 and self.seconds_left():
            matrix = self._matrix()
            cells_left -= max(len(matrix) * is_free.sum(), _RELAXATION_CELLS / _RELAXATION_ROUNDS)
            fixed = matrix[:, ~is_free] @ start[~is_free]
            result = linprog(
                goal.cost[is_free],
                A_ub=sparse.csr_array(-matrix[1:, is_free]),
                b_ub=fixed[1:],
                A_eq=matrix[:1, is_free],
                b_eq=-fixed[:1],
                bounds=np.c_[goal.lower, goal.upper][is_free],
                method="highs-ds",
                options={"presolve": False, "time_limit": self.seconds_left()},
            )
            if not result.success:
                break
            point = start.copy()
            point[is_free] = result.x
            # Any non-negative prices on the pairs give a bound (Lagrange), even with features still held fixed.
            prices = np.r_[result.eqlin.marginals, np.maximum(-result.ineqlin.marginals, 0)]
            reduced = goal.cost - (prices[prices != 0, None] * matrix[prices != 0]).sum(axis=0)
            bound = _box_minimum(reduced, goal)
            if bound >= best.bound - _TOLERANCE:
                best = Relaxation(bound, point, reduced)
            if whole(best.bound) >= goal.cost @ start:
                break
            gain = np.where(is_free, 0, reduced * (start - np.where(reduced < 0, goal.upper, goal.lower)))
            entering = np.argsort(-gain, kind="stable")[: min((gain > 1e-7).sum(), _NEW_FEATURES + chosen.sum())]
            is_free[entering] = True
            is_free[:ALPHA] |= chosen
            if not self._add_violated(point) and not len(entering):
                self._rows = self._rows[(matrix[1:] * point).sum(axis=1) < 1]
                break
        self.seconds_left()
        return best

    def improve(self, goal: Goal, chosen: Bools, relaxation: Relaxation) -> tuple[Bools, float]:
        """The best set that branching finds, and a lower bound on the cost."""
        start = self.point(goal, chosen)
        to_beat = float(goal.cost @ start) - 1
        if whole(relaxation.bound) > to_beat:
            return chosen, to_beat + 1
        # A feature whose reduced cost exceeds the gap keeps its relaxed value in every better set.
        preferred = np.where(relaxation.reduced_cost < 0, goal.upper, goal.lower)
        penalty = np.where(goal.lower < goal.upper, np.abs(relaxation.reduced_cost), np.inf)
        is_open = penalty <= to_beat - relaxation.bound + _TOLERANCE
        is_open[ALPHA:] = True
        # If too many stay open, branch on the cheapest: that can find a better set, but proves nothing.
        is_free = is_open.copy()
        room = int(self._work / (2 * _ROOT_NODES * (len(self._rows) + _NEW_PAIRS)))
        is_free[np.argsort(penalty[:ALPHA], kind="stable")[room:]] = False
        is_free |= is_open & ((start != preferred) | (relaxation.point != preferred))
        core = Goal(goal.cost, np.where(is_free, goal.lower, preferred), np.where(is_free, goal.upper, preferred))
        found, bound = self.branch(core, at_most=to_beat)
        bound = min(bound, to_beat + 1, relaxation.bound + penalty[is_open & ~is_free].min(initial=np.inf))
        return chosen if found is None else found, whole(max(bound, relaxation.bound))

    def branch(
        self, goal: Goal, *, at_most: float = np.inf, excluded: Sequence[Bools] = ()
    ) -> tuple[Bools | None, float]:
        """The best set found with a cost of `at_most` or less, and a lower bound: infinite if none exists."""
        bound, is_free = -np.inf, goal.lower < goal.upper
        is_free[SIZE] = True
        held = np.where(is_free, 0, goal.lower)
        while self.seconds_left():
            matrix = np.vstack([self._matrix(), goal.cost, *(np.r_[other, 0, 0, -1] for other in excluded)])
            lower = np.r_[np.zeros(1 + len(self._rows)), np.full(1 + len(excluded), -np.inf)]
            upper = np.r_[0, np.full(len(self._rows), np.inf), at_most, np.full(len(excluded), -1)]
            offset = matrix @ held
            cells = max(len(matrix) * is_free.sum(), _LEAST_CELLS)
            nodes = int(self._work / cells) - _ROOT_NODES
            if nodes < 1:
                break
            result = milp(
                goal.cost[is_free],
                integrality=1,
                bounds=Bounds(goal.lower[is_free], goal.upper[is_free]),
                constraints=LinearConstraint(sparse.csr_array(matrix[:, is_free]), lower - offset, upper - offset),
                options={
                    "node_limit": min(nodes, 2**30),
                    "time_limit": self.seconds_left(),
                    "mip_rel_gap": 0,
                },
            )
            self._work -= cells * (_ROOT_NODES + (result.mip_node_count or 0))
            if result.status == _INFEASIBLE:
                return None, np.inf
            if result.x is None:
                break
            bound = max(bound, result.mip_dual_bound + goal.cost @ held)
            point = held.copy()
            point[is_free] = np.round(result.x)
            if not self._add_violated(point):
                return point[:ALPHA] > 0, bound
        self.seconds_left()
        return None, bound

    def _matrix(self) -> Floats:
        """The size row, then one row for each pair in play."""
        is_within = self.pairs.is_within[self._rows]
        matrix = np.zeros((1 + len(self._rows), self.pairs.n_features + 3))
        matrix[0, :ALPHA], matrix[0, SIZE] = 1, -1
        matrix[1:, :ALPHA] = self.pairs.matrix(self._rows)
        matrix[1:, ALPHA] = -1.0 * ~is_within
        matrix[1:, BETA] = -1.0 * is_within
        return matrix

    def _add_violated(self, point: Floats) -> bool:
        """Bring the most violated pairs into play, and say whether any was violated."""
        slack = self.pairs.coverage(point[:ALPHA]) - self.pairs.demand(point[ALPHA], point[BETA])
        slack[self._rows] = 0
        violated = np.flatnonzero(slack < -_TOLERANCE)
        violated = violated[np.argsort(slack[violated], kind="stable")[: 10 * _NEW_PAIRS]]
        covers = self.pairs.matrix(violated).astype(np.float32)
        sizes, is_within = covers.sum(axis=1), self.pairs.is_within[violated]
        order = np.lexsort((sizes, slack[violated]))
        # A pair is implied by an earlier one of its kind whose covering features all cover it too.
        implies = (covers @ covers.T == sizes[:, None]) & (is_within[:, None] == is_within)
        needed = order[~np.triu(implies[np.ix_(order, order)], 1).any(axis=0)]
        self._rows = np.r_[self._rows, violated[needed[:_NEW_PAIRS]]]
        return len(violated) > 0


def whole(bound: float) -> float:
    """Costs are whole numbers, so a lower bound rounds up."""
    return float(np.ceil(bound - _TOLERANCE))


def _box_minimum(cost: Floats, goal: Goal) -> float:
    return float(np.minimum(cost * goal.lower, cost * goal.upper).sum())
