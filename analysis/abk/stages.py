"""The four stages: the largest alpha, the least k, the largest beta, the most pairs covered."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis import progress
from panelhouse.analysis.abk.errors import InfeasibleRequestError
from panelhouse.analysis.abk.local_search import neighbours, repair
from panelhouse.analysis.abk.programme import ALPHA, BETA, SIZE, Goal, Programme, Relaxation, whole
from panelhouse.analysis.arrays import Bools

_PROGRESS = "Feature set stages"
_MOST_EXCHANGES = 50
_TIE_SHARE = 0.1


@dataclass(frozen=True)
class Stage:
    """What one stage reached, and the best that any set could reach given the stages before it."""

    name: str
    value: int
    bound: int

    @property
    def gap(self) -> float:
        """The distance to the bound as a share of the value; 0 is a proof."""
        return abs(self.bound - self.value) / max(self.value, 1)


class StagedSearch:
    """Runs the stages on one programme. Features are numbered by falling cover."""

    def __init__(self, programme: Programme, forced: Bools, *, n_uncut: int) -> None:
        """`n_uncut` forced features have no cut: they cover no pair, but count towards every size."""
        self._programme, self._pairs = programme, programme.pairs
        self._forced, self._n_uncut = forced, n_uncut
        self._is_proved = True

    def solve(self, alpha: int | None, beta: int | None, max_size: int | None) -> tuple[Bools, list[Stage]]:
        """The best set, and the stages in the order alpha, k, beta, cover."""
        most_alpha, most_beta, n_features = self._pairs.levels(np.ones_like(self._forced))
        if (alpha or 1) > most_alpha or (beta or 0) > most_beta:
            raise InfeasibleRequestError(
                f"No feature set reaches alpha {alpha or 1} and beta {beta or 0}. With all {n_features} features "
                f"that survive discretisation, alpha can be 1 to {most_alpha} and beta 0 to {most_beta}."
            )
        room = n_features if max_size is None else min(max_size - self._n_uncut, n_features)
        least_beta = beta or 0
        least_alpha = alpha or (most_alpha if room == n_features else 1)
        chosen = self._fit_within(least_alpha, least_beta, room)

        alpha_stage = Stage("alpha", least_alpha, least_alpha)
        if alpha is None and least_alpha < most_alpha:
            goal = self._goal(ALPHA, (1, min(most_alpha, room)), (least_beta, least_beta), (0, room))
            chosen, value, bound = self._optimise(goal, ALPHA, chosen)
            alpha_stage = Stage("alpha", value, bound)
        alpha = alpha_stage.value
        progress.report(_PROGRESS, 1, 4)

        chosen, size, bound = self._least_size(alpha, least_beta, chosen)
        size_stage = Stage("k", size + self._n_uncut, bound + self._n_uncut)
        progress.report(_PROGRESS, 2, 4)

        beta_stage = Stage("beta", least_beta, least_beta)
        if beta is None:
            goal = self._goal(BETA, (alpha, alpha), (0, min(most_beta, size)), (size, size))
            chosen, value, bound = self._optimise(goal, BETA, chosen)
            beta_stage = Stage("beta", value, bound)
        progress.report(_PROGRESS, 3, 4)

        chosen, cover_stage = self._most_cover(alpha, beta_stage.value, chosen)
        progress.report(_PROGRESS, 4, 4)
        return chosen, [alpha_stage, size_stage, beta_stage, cover_stage]

    def ties(self, best: Bools, alpha: int, beta: int, *, limit: int) -> tuple[list[Bools], bool]:
        """Up to `limit` sets with this alpha, beta and k, most cover first, and whether no other exists."""
        size = int(best.sum())
        goal = self._goal(None, (alpha, alpha), (beta, beta), (size, size))
        found = [best]
        while self._is_proved and len(found) < limit:
            self._programme.allow_work(_TIE_SHARE)
            other, bound = self._programme.branch(goal, excluded=found)
            if bound == np.inf:
                return self._by_cover(found), True
            if other is None:
                break
            found.append(other)
        if len(found) < limit:
            nearby = neighbours(self._pairs, best, self._forced, alpha, beta, limit=limit)
            cover = self._pairs.cover
            found += [other for other in nearby if cover[other].sum() <= cover[best].sum()]
        distinct = list({chosen.tobytes(): chosen for chosen in found}.values())
        return self._by_cover(distinct)[:limit], False

    def _by_cover(self, sets: list[Bools]) -> list[Bools]:
        return sorted(sets, key=lambda chosen: -self._pairs.cover[chosen].sum())

    def _fit_within(self, alpha: int, beta: int, room: int) -> Bools:
        """Any set of at most `room` features that reaches alpha and beta."""
        chosen = repair(self._pairs, self._forced, self._forced, alpha, beta, self._pairs.n_features)
        assert chosen is not None  # all features together are known to suffice
        if chosen.sum() > room:
            smaller = repair(self._pairs, self._forced, self._forced, alpha, beta, room)
            if smaller is not None:
                return smaller
            chosen, size, bound = self._least_size(alpha, beta, chosen)
            if size > room:
                room, size, bound = (count + self._n_uncut for count in (room, size, bound))
                needed = f"{size}" if size == bound else f"at least {bound}, and the smallest set found has {size}"
                raise InfeasibleRequestError(
                    f"No set of at most {room} features {'exists' if bound > room else 'was found'} for alpha "
                    f"{alpha} and beta {beta}: it takes {needed}. Raise the size limit to {size}, or drop it."
                )
            self._is_proved = True  # any set that fits will do here, so a gap is not inherited
        return chosen

    def _least_size(self, alpha: int, beta: int, chosen: Bools) -> tuple[Bools, int, int]:
        least = max(alpha, beta, int(self._forced.sum()))
        goal = self._goal(SIZE, (alpha, alpha), (beta, beta), (least, int(chosen.sum())))
        return self._optimise(goal, SIZE, chosen)

    def _goal(self, variable: int | None, alpha: tuple[int, int], beta: tuple[int, int], size: tuple[int, int]) -> Goal:
        """Optimise one of alpha, beta and k within these ranges or, with no `variable`, the cover."""
        cost = np.zeros(self._pairs.n_features + 3)
        if variable is None:
            cost[:ALPHA] = -self._pairs.cover
        else:
            cost[variable] = 1 if variable == SIZE else -1
        lower, upper = np.array([alpha, beta, size], dtype=float).T
        return Goal(cost, np.r_[self._forced, lower], np.r_[np.ones(len(self._forced)), upper])

    def _optimise(self, goal: Goal, variable: int, chosen: Bools) -> tuple[Bools, int, int]:
        """The best set for one of alpha, beta and k, its value, and the bound on that value."""
        programme, sign = self._programme, int(goal.cost[variable])
        relaxation = programme.relax(goal, chosen)
        # Bisect between the bound and the set in hand, starting near the bound, where the optimum tends to be.
        hope = whole(relaxation.bound)
        start = relaxation.point[:ALPHA] > 0.5
        step = 0
        cost = programme.cost(goal, chosen)
        while hope < cost and programme.seconds_left():
            aim = min(hope + step, (hope + cost) // 2)
            levels = np.r_[goal.lower[ALPHA:SIZE], goal.upper[SIZE]]
            levels[variable] = sign * aim
            found = repair(self._pairs, start, self._forced, *map(int, levels))
            if found is None:
                hope, step = aim + 1, 2 * step + 1
            else:
                chosen = start = self._fill(found, int(goal.lower[SIZE]))
                cost = programme.cost(goal, chosen)
        chosen, bound = self._branch(goal, chosen, relaxation)
        return chosen, sign * int(programme.cost(goal, chosen)), sign * int(bound)

    def _most_cover(self, alpha: int, beta: int, chosen: Bools) -> tuple[Bools, Stage]:
        size, cover = int(chosen.sum()), self._pairs.cover
        goal = self._goal(None, (alpha, alpha), (beta, beta), (size, size))
        relaxation = self._programme.relax(goal, chosen)
        rounded = repair(self._pairs, relaxation.point[:ALPHA] > 0.5, self._forced, alpha, beta, size)
        starts = [chosen] if rounded is None else [self._fill(rounded, size), chosen]
        chosen = self._by_cover(starts)[0]
        for _ in range(_MOST_EXCHANGES):
            nearby = neighbours(self._pairs, chosen, self._forced, alpha, beta, limit=1)
            if not nearby or cover[nearby[0]].sum() <= cover[chosen].sum() or not self._programme.seconds_left():
                break
            chosen = nearby[0]
        chosen, bound = self._branch(goal, chosen, relaxation)
        return chosen, Stage("cover", int(cover[chosen].sum()), -int(bound))

    def _branch(self, goal: Goal, chosen: Bools, relaxation: Relaxation) -> tuple[Bools, float]:
        """Branch while a proof of the whole is still in reach; after a gap, later stages only get bounds."""
        if not self._is_proved:
            return chosen, whole(relaxation.bound)
        self._programme.allow_work(1)
        chosen, bound = self._programme.improve(goal, chosen, relaxation)
        self._is_proved = bound >= self._programme.cost(goal, chosen)
        return chosen, bound

    @staticmethod
    def _fill(chosen: Bools, size: int) -> Bools:
        """Bring a set up to `size` with the features of most cover; more features never lower alpha or beta."""
        filled = chosen.copy()
        filled[np.flatnonzero(~chosen)[: max(0, size - chosen.sum())]] = True
        return filled
