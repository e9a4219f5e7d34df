"""Cox's (1972) partial likelihood. Samples are on the first axis, and any further ones hold separate models."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints


class Evaluation(NamedTuple):
    """Each sample's weighted `hazard` and `expected` number of events, and the sum of hazards at each event."""

    log_likelihood: Floats
    hazard: Floats
    expected: Floats
    at_risk: Floats


@dataclass(frozen=True)
class RiskSets:
    """Who is at risk at each event.

    `order` has the samples from the last to the first, and `events` the rows of the events in order of time. At an
    event, the first `n_at_risk` of `order` are at risk, and the events `tie_start` to `tie_end` share its time.
    Efron (1977) takes the share `gone` of those out of the risk set; Breslow (1974) none. A sample has lived
    through `n_passed` events.
    """

    weights: Floats
    observed: Floats
    order: Ints
    events: Ints
    n_at_risk: Ints
    tie_start: Ints
    tie_end: Ints
    gone: Floats
    event_weights: Floats
    n_passed: Ints

    @classmethod
    def of(cls, time: Floats, is_event: Bools, weights: Floats, *, is_efron: bool = True) -> Self:
        rising = np.argsort(time, kind="stable")
        events = rising[(is_event & (weights > 0))[rising]]
        times = time[events]
        start, end = np.searchsorted(times, times, "left"), np.searchsorted(times, times, "right")
        return cls(
            weights,
            weights * is_event,
            rising[::-1],
            events,
            len(time) - np.searchsorted(time[rising], times, "left"),
            start,
            end,
            (np.arange(len(events)) - start) / (end - start) if is_efron else np.zeros(len(events)),
            _between(weights[events], start, end) / (end - start),
            np.searchsorted(times, time, "right"),
        )

    def at(self, scores: Floats) -> Evaluation:
        """At these log hazards."""
        scores = np.maximum(scores - scores[self.weights > 0].max(axis=0), -300.0)
        hazard = _times(self.weights, np.exp(np.minimum(scores, 0.0)))
        at_risk = self._sum_at_risk(hazard)
        steps = _times(self.event_weights, 1 / at_risk)
        exposure = _running_sums(steps)[self.n_passed]
        exposure[self.events] -= _between(_times(self.gone, steps), self.tie_start, self.tie_end)
        log_likelihood = self.observed @ scores - self.event_weights @ np.log(at_risk)
        return Evaluation(log_likelihood, hazard, hazard * exposure, at_risk)

    def information(self, found: Evaluation, terms: Floats) -> Floats:
        """Of the coefficients of `terms`, which has one more axis than the scores had."""
        means = self._sum_at_risk(found.hazard[..., None] * terms) / found.at_risk[..., None]
        return _products(found.expected[..., None] * terms, terms) - _products(_times(self.event_weights, means), means)

    def _sum_at_risk(self, values: Floats) -> Floats:
        tied = _between(values[self.events], self.tie_start, self.tie_end)
        return values[self.order].cumsum(axis=0)[self.n_at_risk - 1] - _times(self.gone, tied)


def _between(values: Floats, start: Ints, end: Ints) -> Floats:
    """The sums of the rows from each `start` up to its `end`."""
    totals = _running_sums(values)
    return totals[end] - totals[start]


def _running_sums(values: Floats) -> Floats:
    """From that of no rows on."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    values.cumsum(axis=0, out=totals[1:])
    return totals


def _times(by_row: Floats, values: Floats) -> Floats:
    return (by_row * values.T).T


def _products(left: Floats, right: Floats) -> Floats:
    """Summed over the first axis, for each pair of entries on the last."""
    others = range(1, left.ndim - 1)
    return left.transpose(*others, -1, 0) @ right.transpose(*others, 0, -1)
