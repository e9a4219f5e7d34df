"""False discovery rates, and the tails of counts. scipy.stats takes longer to import than most audits take to run."""

import numpy as np
from scipy.special import gammaln

from panelhouse.analysis.arrays import Floats, Ints

FDR_LEVEL = 0.05

# Ties that rounding would break.
_AS_LIKELY = 1e-7


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjusted p-values. A NaN stays, and does not count as a test."""
    n_tests = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:n_tests]
    scaled = p_values[order] * (n_tests / np.arange(1, n_tests + 1))
    rates = np.full(len(p_values), np.nan)
    rates[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return rates


def hypergeometric(hits: Ints, n_marked: Ints | int, n_others: Ints | int, n_drawn: Ints | int) -> Floats:
    """The chance that exactly `hits` of the items drawn without replacement are marked."""
    ways = _log_choices(n_marked, hits) + _log_choices(n_others, n_drawn - hits)
    return np.asarray(np.exp(ways - _log_choices(n_marked + n_others, n_drawn)))


def fisher_p_value(hits: int, n_marked: int, n_others: int, n_drawn: int) -> float:
    """Fisher's two-sided test: the chance of any number of hits that is no likelier than this one."""
    chances = hypergeometric(np.arange(n_marked + 1), n_marked, n_others, n_drawn)
    return min(1.0, float(chances[chances <= chances[hits] * (1 + _AS_LIKELY)].sum()))


def _log_choices(n: Ints | int, k: Ints | int) -> Floats:
    """Minus infinity where `k` is negative or above `n`, for the gamma function has its poles there."""
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))
