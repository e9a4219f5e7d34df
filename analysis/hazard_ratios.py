"""A Cox model for each feature, beside the covariates, with Efron's handling of ties."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, moments, slices
from panelhouse.analysis.cox import RiskSets
from panelhouse.analysis.effects import Effects

LEAST_EVENTS = 3
_VALUES_PER_BLOCK = 200_000
_NEWTON_STEPS = 30
_RIDGE = 1e-7
"""Keeps a step finite where a term is constant, or repeats others."""


def log_hazard_ratios(values: Floats, time: Floats, is_event: Bools, adjusters: Floats) -> Effects:
    """Per standard deviation of each column, among the samples that have it. NaN where the fit has no maximum."""
    counts, means, squares = moments(values)
    spreads = np.sqrt(squares / np.maximum(counts - 1, 1))
    is_usable = (spreads > 1e-9 * np.abs(means)) & ((~np.isnan(values[is_event])).sum(axis=0) >= LEAST_EVENTS)
    varying = adjusters[:, np.ptp(adjusters, axis=0) > 0]
    terms = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    size, variance = np.full((2, values.shape[1]), np.nan)
    by_gaps: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(is_usable).tolist():
        by_gaps.setdefault(np.isnan(values[:, column]).tobytes(), []).append(column)
    width = max(1, _VALUES_PER_BLOCK // (len(time) * (terms.shape[1] + 1)))
    for columns in by_gaps.values():
        rows = ~np.isnan(values[:, columns[0]])
        sets = RiskSets.of(time[rows], is_event[rows], np.ones(rows.sum()))
        for some in slices(len(columns), width):
            block = columns[some]
            standardised = (values[:, block][rows] - means[block]) / spreads[block]
            size[block], variance[block] = _fit_each(sets, standardised, terms[rows])
    return Effects(size, variance, counts)


def _fit_each(sets: RiskSets, values: Floats, terms: Floats) -> tuple[Floats, Floats]:
    """Newton's method for all columns at once. A step that lowers the likelihood is halved in the next round."""
    n, width = values.shape
    design = np.concatenate([values[:, :, None], np.broadcast_to(terms[:, None], (n, width, terms.shape[1]))], axis=2)
    found, steps = np.zeros((2, width, design.shape[2]))
    best = np.full(width, -np.inf)
    variance = np.full(width, np.nan)
    is_open = np.ones(width, dtype=bool)
    for _ in range(_NEWTON_STEPS):
        own = np.flatnonzero(is_open)
        if not len(own):
            break
        evaluation = sets.at(np.einsum("smt,mt->sm", design[:, own], found[own] + steps[own]))
        gradient = np.einsum("sm,smt->mt", sets.observed[:, None] - evaluation.expected, design[:, own])
        covariance = np.linalg.inv(sets.information(evaluation, design[:, own]) + _RIDGE * np.eye(design.shape[2]))
        is_better = evaluation.log_likelihood >= best[own] - 1e-9
        moved = own[is_better]
        found[moved] += steps[moved]
        best[moved] = evaluation.log_likelihood[is_better]
        variance[moved] = covariance[is_better, 0, 0]
        steps[own[~is_better]] /= 2
        steps[moved] = np.einsum("mtu,mu->mt", covariance, gradient)[is_better]
        is_open[moved] = np.abs(steps[moved, 0]) > 1e-7
    has_failed = is_open | ~(variance > 0) | (variance > 0.01 / _RIDGE)
    return np.where(has_failed, np.nan, found[:, 0]), np.where(has_failed, np.nan, variance)
