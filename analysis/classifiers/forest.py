"""Ensembles of unpruned random trees (Breiman 2001)."""

from typing import ClassVar

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.discretise import cut_between
from panelhouse.analysis.entropy import count_entropies

# A kernel call handles about this many samples times trees, so that it can be interrupted.
BATCH_ROWS = 50_000
LEAF = -1


class RandomForest(TwoClassClassifier):
    """Trees on bootstrap samples, whose leaves' shares of cases are averaged.

    A node takes the best information gain among log2(features) + 1 random features, and tries further
    features while none has any gain.
    """

    _bootstraps: ClassVar[bool] = True

    def __init__(self, *, n_trees: int = 10, seed: int = 1) -> None:
        self.n_trees = n_trees
        self.seed = seed

    def _learn(self, values: Floats, is_case: Bools) -> None:
        n, n_features = values.shape
        order = np.argsort(values.T, axis=1)
        ascending = np.ascontiguousarray(np.take_along_axis(values.T, order, axis=1))
        # Equal values share the rank of the first of them.
        firsts = np.where(np.diff(ascending, axis=1, prepend=-np.inf) > 0, np.arange(n), 0)
        ranks = np.empty((n_features, n), dtype=np.intp)
        np.put_along_axis(ranks, order, np.maximum.accumulate(firsts, axis=1), axis=1)
        rng = np.random.default_rng(self.seed)
        table = count_entropies(n)
        batch = max(1, BATCH_ROWS // n)
        self.n_tried_ = n_features.bit_length()
        self.batches_ = []
        for done in range(0, self.n_trees, batch):
            size = min(batch, self.n_trees - done)
            weights = np.ones((size, n), dtype=np.intp)
            if self._bootstraps:
                draws = rng.integers(n, size=(size, n)) + n * np.arange(size)[:, np.newaxis]
                weights = np.bincount(draws.ravel(), minlength=size * n).reshape(size, n)
            links = np.empty((2 * n * size, 2), dtype=np.intp)
            numbers = np.empty(2 * n * size)
            seed = int(rng.integers(2**32))
            used = _grow(ascending, ranks, is_case, weights, self.n_tried_, table, seed, links, numbers)
            self.batches_.append((size, links[:used].copy(), numbers[:used].copy()))

    def _case_probability(self, values: Floats) -> Floats:
        total = np.zeros(len(values))
        for size, links, numbers in self.batches_:
            _add_votes(values, size, links, numbers, total)
        return total / self.n_trees


class RandomCommittee(RandomForest):
    """The same trees, each grown on all the samples."""

    _bootstraps = False


@njit(cache=True, nogil=True)
def _best_cut(
    ranks: Ints, rows: Ints, weights: Ints, is_case: Bools, total: int, cases: int, table: Floats, work: Ints
) -> tuple[float, int, int]:
    """The least entropy left by a cut of one feature, and the ranks on either side of that cut."""
    totals_at, cases_at, present = work[0], work[1], work[2]
    n_present = 0
    for row in rows:
        rank = ranks[row]
        present[n_present] = rank
        n_present += totals_at[rank] == 0
        totals_at[rank] += weights[row]
        cases_at[rank] += weights[row] * is_case[row]
    # Ranks are sorted by insertion when they are few, and otherwise by one pass over all possible ranks.
    if n_present * n_present < len(ranks):
        for i in range(1, n_present):
            while i > 0 and present[i - 1] > present[i]:
                present[i - 1], present[i] = present[i], present[i - 1]
                i -= 1
    else:
        n_present = 0
        for rank in range(len(ranks)):
            present[n_present] = rank
            n_present += totals_at[rank] > 0
    least, best, low, low_cases = np.inf, 0, 0, 0
    for i in range(n_present):
        rank = present[i]
        low += totals_at[rank]
        low_cases += cases_at[rank]
        totals_at[rank] = cases_at[rank] = 0
        high, high_cases = total - low, cases - low_cases
        entropy = table[low] - table[low_cases] - table[low - low_cases]
        entropy += table[high] - table[high_cases] - table[high - high_cases]
        if entropy < least:
            least, best = entropy, i
    return least, present[best], present[best + 1]


@njit(cache=True, nogil=True)
def _grow(
    ascending: Floats,
    ranks: Ints,
    is_case: Bools,
    tree_weights: Ints,
    n_tried: int,
    table: Floats,
    seed: int,
    links: Ints,
    numbers: Floats,
) -> int:
    """Grow a tree for each row of `tree_weights`, and return the number of nodes. Tree t's root is node t.

    `links` receives each node's feature and low child, whose sibling follows it; `numbers` receives its
    threshold or, in a leaf, its share of cases.
    """
    np.random.seed(seed)  # numba keeps one generator for each thread
    n_features, n = ranks.shape
    features, rows = np.arange(n_features), np.arange(n)
    work = np.zeros((3, n + 1), dtype=np.intp)
    pending = np.zeros((3, n + 1), dtype=np.intp)
    n_nodes = len(tree_weights)
    for tree in range(len(tree_weights)):
        weights, stop = tree_weights[tree], 0
        for row in range(n):
            rows[stop] = row
            stop += weights[row] > 0
        pending[0, 0], pending[1, 0], pending[2, 0] = tree, 0, stop
        top = 0
        while top >= 0:
            node, start, stop = pending[0, top], pending[1, top], pending[2, top]
            members = rows[start:stop]
            total = cases = 0
            for row in members:
                total += weights[row]
                cases += weights[row] * is_case[row]
            least = table[total] - table[cases] - table[total - cases] - 1e-9
            chosen, below, above, tried = LEAF, 0, 0, 0
            while 0 < cases < total and tried < n_features and (tried < n_tried or chosen == LEAF):
                pick = tried + int(np.random.random() * (n_features - tried))
                feature = features[pick]
                features[pick], features[tried] = features[tried], feature
                tried += 1
                entropy, low, high = _best_cut(ranks[feature], members, weights, is_case, total, cases, table, work)
                if entropy < least:
                    least, chosen, below, above = entropy, feature, low, high
            links[node, 0], links[node, 1] = chosen, n_nodes
            if chosen == LEAF:
                numbers[node] = cases / total
                top -= 1
                continue
            # Mirrored, since here a value at the threshold goes to the high side.
            numbers[node] = -cut_between(-ascending[chosen, above], -ascending[chosen, below])
            middle = start
            for i in range(start, stop):
                row = rows[i]
                rows[i], rows[middle] = rows[middle], row
                middle += ranks[chosen, row] <= below
            pending[0, top], pending[2, top] = n_nodes, middle
            top += 1
            pending[0, top], pending[1, top], pending[2, top] = n_nodes + 1, middle, stop
            n_nodes += 2
    return n_nodes


@njit(cache=True, nogil=True)
def _add_votes(values: Floats, n_trees: int, links: Ints, numbers: Floats, total: Floats) -> None:
    """All samples go down a tree together, a level at a time, so that none waits for its own last step."""
    rows, nodes = np.empty(len(values), np.uintp), np.empty(len(values), np.uintp)
    for tree in range(n_trees):
        for row in range(len(values)):
            rows[row], nodes[row] = row, tree
        n_descending = 0 if links[tree, 0] == LEAF else len(values)
        while n_descending:
            n_left = np.uintp(0)
            for place in range(n_descending):  # without a branch
                sample = rows[place]
                node = nodes[sample]
                is_high = values[sample, np.uintp(links[node, 0])] >= numbers[node]
                child = nodes[sample] = np.uintp(links[node, 1] + is_high)
                rows[n_left] = sample
                n_left += np.uintp(links[child, 0] != LEAF)
            n_descending = int(np.intp(n_left))
        for row in range(len(values)):
            total[row] += numbers[nodes[row]]
