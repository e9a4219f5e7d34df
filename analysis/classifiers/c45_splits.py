"""How C4.5 chooses a test on a numeric feature (Quinlan 1993, with the threshold penalty of Quinlan 1996)."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.tree import Split
from panelhouse.analysis.discretise import cut_between
from panelhouse.analysis.entropy import count_entropies
from panelhouse.analysis.sorting import order_by_feature, sorted_by_feature

_TIE = 1e-6  # bits for each sample


class Splitter:
    """Sorts the training samples once, to split any subset of them."""

    def __init__(self, values: Floats, is_case: Bools, *, min_leaf: int = 2) -> None:
        self.values = values
        self.is_case = is_case
        self.min_leaf = int(min_leaf)
        self._order = order_by_feature(values)
        self._ascending = sorted_by_feature(values)
        self._table = count_entropies(len(values))

    def _scan(self, rows: Ints) -> tuple[int, Floats, Floats]:
        return _scan(self._ascending, self._order, self.is_case, rows, self.min_leaf, self._table)

    def best(self, rows: Ints) -> Split | None:
        """The best gain ratio among the features with at least average gain, if any feature gains."""
        feature, _, thresholds = self._scan(rows)
        if feature < 0:
            return None
        # C4.5 lowers the midpoint to a value that occurs somewhere in the training set.
        column = self._ascending[feature]
        return Split(feature, column[column.searchsorted(thresholds[feature], side="right") - 1])

    def candidates(self, rows: Ints) -> list[Split]:
        """The best split of each feature that gains, midway between two values."""
        _, gains, thresholds = self._scan(rows)
        return [Split(int(feature), thresholds[feature]) for feature in np.flatnonzero(gains)]


@njit(cache=True, nogil=True, error_model="numpy")
def _scan(
    ascending: Floats, order: Ints, is_case: Bools, rows: Ints, min_leaf: int, table: Floats
) -> tuple[int, Floats, Floats]:
    """The chosen feature or -1, and each feature's penalised gain (0 for none) and midpoint."""
    n_features, n_all = order.shape
    gains, ratios, thresholds = np.zeros(n_features), np.zeros(n_features), np.zeros(n_features)
    member, places = np.zeros(n_all, dtype=np.intp), np.zeros(n_all + 1, dtype=np.intp)
    n, cases = len(rows), 0
    for row in rows:
        member[row] = 1
        cases += is_case[row]
    whole = table[n] - table[cases] - table[n - cases]
    # Each side must hold a tenth of an average class, within limits.
    least_side = max(min(n / 20, 25.0), float(min_leaf))
    gain_sum, n_gaining = 0.0, 0
    for feature in range(n_features):
        column, sorted_rows = ascending[feature], order[feature]
        found = 0
        for place in range(n_all):
            places[found] = place
            found += member[sorted_rows[place]]
        best_gain, best, n_cuts, low_cases = 0.0, 0, 0, 0
        for low in range(1, n):
            low_cases += is_case[sorted_rows[places[low - 1]]]
            high, high_cases = n - low, cases - low_cases
            if low < least_side or high < least_side or column[places[low - 1]] == column[places[low]]:
                continue
            n_cuts += 1
            gain = whole - table[low] + table[low_cases] + table[low - low_cases]
            gain -= table[high] - table[high_cases] - table[high - high_cases]
            if gain > best_gain + _TIE * n:
                best_gain, best = gain, low
        # Naming one of the possible cuts costs log2 of their number.
        best_gain -= table[n_cuts] / max(n_cuts, 1)
        if best_gain > _TIE * n:
            gains[feature] = best_gain / n
            ratios[feature] = best_gain / (table[n] - table[best] - table[n - best])
            gain_sum += gains[feature]
            n_gaining += 1
            thresholds[feature] = cut_between(column[places[best - 1]], column[places[best]])

    chosen, best_ratio = -1, 0.0
    for feature in range(n_features):
        if ratios[feature] > best_ratio + _TIE and gains[feature] >= gain_sum / n_gaining - 1e-3:
            chosen, best_ratio = feature, ratios[feature]
    return chosen, gains, thresholds
