"""Good feature sets without proof: they give the exact solver a value to beat, and stand if it runs out."""

import numpy as np
from numba import njit

from panelhouse.analysis.abk.pairs import Bins, Pairs
from panelhouse.analysis.arrays import Bools, Floats, Ints, slices

_PAIR_VISITS = 20_000_000  # per attempt, which bounds one kernel call
_MOST_SWAPS = 2000
_SAMPLED_PAIRS = 128


def repair(pairs: Pairs, start: Bools, forced: Bools, alpha: int, beta: int, size: int) -> Bools | None:
    """A set near `start` with at most `size` features that reaches alpha and beta, if swaps find one."""
    chosen = start | forced
    slack = pairs.coverage(chosen) - pairs.demand(alpha, beta)
    weights = np.ones(len(slack))
    moved_at = np.full(len(chosen), -9, dtype=np.intp)
    batch = max(1, _PAIR_VISITS // (len(slack) + len(chosen)))
    excess = max(0, chosen.sum() - size)
    swaps_left, step = min(batch, _MOST_SWAPS) + excess, 0
    while swaps_left > 0:
        swaps_left = _swap(
            pairs.bins, pairs.first, pairs.second, pairs.is_within, forced, size,
            chosen, slack, weights, moved_at, step, step + batch, swaps_left,
        )  # fmt: skip
        step += batch
        if chosen.sum() <= size and slack.min() >= 0:
            return chosen
    return None


@njit(cache=True, nogil=True)
def _swap(
    bins: Bins,
    first: Ints,
    second: Ints,
    is_within: Bools,
    forced: Bools,
    size: int,
    chosen: Bools,
    slack: Floats,
    weights: Floats,
    moved_at: Ints,
    first_step: int,
    last_step: int,
    swaps_left: int,
) -> int:
    """Drop the least needed feature when the set is full, else add the most useful; return the swaps left.

    A pair gains weight for as long as it stays short, which drives the search out of local optima.
    """
    n_features, n_pairs = len(chosen), len(slack)
    worth = np.empty(n_features, dtype=np.float32)
    listed = np.empty(n_pairs, dtype=np.intp)
    column = np.empty(len(bins), dtype=np.int16)
    for step in range(first_step, last_step):
        count = n_listed = n_short = 0
        for feature in range(n_features):
            count += chosen[feature]
            worth[feature] = 0
        dropping = count >= size
        # Dropping a feature harms only pairs with no slack; adding one helps only pairs that are short.
        for pair in range(n_pairs):
            if slack[pair] < dropping:
                listed[n_listed] = pair
                n_listed += 1
                if slack[pair] < 0:
                    n_short += 1
                    weights[pair] += 1
        if (n_short == 0 and count <= size) or swaps_left == 0:
            return 0
        stride = 1 + n_listed // _SAMPLED_PAIRS
        for position in range(step % stride, n_listed, stride):
            pair = listed[position]
            one, other, within = bins[first[pair]], bins[second[pair]], is_within[pair]
            weight = np.float32(weights[pair])
            for feature in range(n_features):
                worth[feature] += weight * np.float32((one[feature] == other[feature]) == within)
        sign = -1 if dropping else 1
        target = listed[step * 7919 % n_listed] if n_listed else 0
        one, other = bins[first[target]], bins[second[target]]
        best, best_score = -1, -np.inf
        for feature in range(n_features):
            if chosen[feature] != dropping or forced[feature]:
                continue
            # An added feature must cover one short pair, taken in turn, so that every addition is progress.
            if not dropping and (one[feature] == other[feature]) != is_within[target]:
                continue
            score = sign * worth[feature] - (1e15 if step - moved_at[feature] < 3 else 0.0)
            if score > best_score or (score == best_score and moved_at[feature] < moved_at[best]):
                best, best_score = feature, score
        if best < 0:
            return 0
        chosen[best], moved_at[best] = not dropping, step
        swaps_left -= dropping
        for sample in range(len(bins)):
            column[sample] = bins[sample, best]
        for pair in range(n_pairs):
            slack[pair] += sign * ((column[first[pair]] == column[second[pair]]) == is_within[pair])
    return swaps_left


def neighbours(pairs: Pairs, chosen: Bools, forced: Bools, alpha: int, beta: int, *, limit: int) -> list[Bools]:
    """Up to `limit` sets that differ from `chosen` by one exchange and keep alpha and beta, most cover first."""
    tight = np.flatnonzero(pairs.coverage(chosen) <= pairs.demand(alpha, beta))
    members = np.flatnonzero(chosen & ~forced)
    others = np.flatnonzero(~chosen)
    # An exchange fails if some pair without slack is covered by the member and not by its replacement.
    allowed = np.ones((len(members), len(others)), dtype=bool)
    for some in slices(len(tight), _SAMPLED_PAIRS):
        covers = pairs.matrix(tight[some]).astype(np.float32)
        allowed &= covers[:, members].T @ (1 - covers[:, others]) == 0
        live_members, live_others = allowed.any(axis=1), allowed.any(axis=0)
        members, others = members[live_members], others[live_others]
        allowed = allowed[live_members][:, live_others]
    leaving, entering = np.nonzero(allowed)
    leaving, entering = members[leaving], others[entering]
    found = []
    for exchange in np.argsort(pairs.cover[leaving] - pairs.cover[entering], kind="stable")[:limit]:
        exchanged = chosen.copy()
        exchanged[leaving[exchange]] = False
        exchanged[entering[exchange]] = True
        found.append(exchanged)
    return found
