"""Counting a panel's leave-one-subject-out errors, with no more fitting than it takes to prove the count.

The tolerances below decide only how soon a proof is tried, never the result.
"""

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.svm.certainty import burden, duality_gap, is_certain, margin
from panelhouse.analysis.svm.compiled import compiled, internal
from panelhouse.analysis.svm.radial import fill_distances, fill_kernel
from panelhouse.analysis.svm.solver import (
    FALL,
    GRADIENT,
    INDEX_MASK,
    MAX_STEPS,
    NOBODY,
    RESIDUE,
    RISE,
    STATE_ROWS,
    alpha,
    intercept,
    optimise,
    polish,
    ranked,
    start,
    transfer,
)

_FULL_FIT_TOLERANCES = (0.1, 0.005)
_FIRST_FOLD_TOLERANCE = 0.2
_TIGHTENING = 0.25
_FINEST = 1e-9  # where no proof comes, the decision value of a fit this exact stands


@compiled
def score_panels(
    features: Floats,
    labels: Floats,
    members: Ints,
    bounds: Ints,
    panels: Ints,
    coefficients: Floats,
    is_contest: bool,
    fewest: Ints,
    correct: Ints,
    losses: Floats,
    distances: Floats,
    kernel: Floats,
    full: Floats,
    fold: Floats,
    queue: Ints,
) -> None:
    """Write `correct` for each row of `panels` that makes at most `fewest[0]` errors.

    In a contest such a panel also lowers `fewest[0]` and gets its hinge loss. Threads may race on that
    number: whichever value stays was reached by some panel, so the best panels are never above it.
    The arguments from `distances` on are scratch space.
    """
    count, size = panels.shape
    for p in range(count):
        is_new_stem = p == 0
        for f in range(size - 1):
            is_new_stem |= panels[p, f] != panels[p - 1, f]
        if is_new_stem:
            fill_distances(distances, features, panels[p, : size - 1])
        fill_kernel(kernel, distances, features[panels[p, size - 1]], 1.0 / size)
        start(kernel, full, labels, coefficients, 1.0)
        limit = fewest[0]
        errors = _errors(kernel, full, fold, labels, members, bounds, queue, limit)
        if errors <= limit:
            correct[p] = len(labels) - errors
            if is_contest:
                fewest[0] = min(fewest[0], errors)
                losses[p] = _hinge_loss(kernel, full, labels)


@internal
def _errors(
    kernel: Floats,
    full: Floats,
    fold: Floats,
    labels: Floats,
    members: Ints,
    bounds: Ints,
    queue: Ints,
    limit: int,
) -> int:
    """The number of errors, or some number above `limit` as soon as that is certain."""
    errors = waiting = 0
    for tolerance in _FULL_FIT_TOLERANCES:
        optimise(kernel, full, tolerance, np.intp(MAX_STEPS))
        offset = intercept(full)
        gap = duality_gap(full, offset)
        errors = waiting = 0
        for subject in range(len(bounds) - 1):
            # The proofs from the full fit hold for a sample left out alone. Left out with the rest of its
            # subject, a training error can come right.
            i = members[bounds[subject]]
            if bounds[subject + 1] - bounds[subject] == 1 and burden(full, offset, gap, i, labels[i]) < 0.0:
                errors += 1
            else:
                queue[waiting] = subject
                waiting += 1
        if errors > limit:
            return errors

    # A margin shrinks by about alpha when its sample is left out. The likeliest errors go first.
    for place in range(waiting):
        subject, risk = queue[place], -np.inf
        for i in members[bounds[subject] : bounds[subject + 1]]:
            risk = max(risk, alpha(full, i, labels[i]) - margin(full, offset, i, labels[i]))
        queue[place] = ranked(risk, subject)
    while waiting and errors <= limit:
        subject = _pop_largest(queue, waiting) if limit < len(labels) else queue[waiting - 1] & INDEX_MASK
        waiting -= 1
        own = members[bounds[subject] : bounds[subject + 1]]
        if len(own) == 1 and is_certain(kernel, full, offset, gap, own[0], labels[own[0]]):
            errors += margin(full, offset, own[0], labels[own[0]]) <= 0.0
        else:
            errors += _fold_errors(kernel, full, fold, labels, own)
    return errors


@internal
def _fold_errors(kernel: Floats, full: Floats, fold: Floats, labels: Floats, members: Ints) -> int:
    """Refit without these samples, from the full fit, until the side of each is certain."""
    for row in range(STATE_ROWS):
        for t in range(full.shape[1]):
            fold[row, t] = full[row, t]
    for i in members:
        _leave_out(kernel, fold, i, labels[i])
    errors = settled = 0
    tolerance = _FIRST_FOLD_TOLERANCE
    while settled < len(members):
        optimise(kernel, fold, tolerance, np.intp(MAX_STEPS))
        offset = intercept(fold)
        gap = duality_gap(fold, offset)
        for i in members[settled:]:
            if tolerance > _FINEST and not is_certain(kernel, fold, offset, gap, i, labels[i]):
                break
            errors += margin(fold, offset, i, labels[i]) <= 0.0
            settled += 1
        tolerance = max(tolerance * _TIGHTENING, _FINEST)
    return errors


@internal
def _leave_out(kernel: Floats, state: Floats, i: int, label: float) -> None:
    """Hand sample i's coefficient to the samples that take it at least loss, and fix it at zero."""
    held, room = (FALL, RISE) if label > 0 else (RISE, FALL)
    while state[held, i] > RESIDUE:
        state[room, i] = 0.0
        amount = state[held, i]
        best = NOBODY
        for t in range(state.shape[1]):
            key = ranked(label * state[GRADIENT, t] + amount * kernel[i, t], t)
            best = max(best, key if state[room, t] > RESIDUE else NOBODY)
        if best == NOBODY:
            break
        j = best & INDEX_MASK
        rising, falling = (j, i) if label > 0 else (i, j)
        transfer(kernel, state, rising, falling, min(amount, state[room, j]))
    state[RISE, i] = state[FALL, i] = 0.0


@internal
def _pop_largest(queue: Ints, length: int) -> int:
    """The index in the largest of the first `length` keys, whose place the last of them takes."""
    best, last = NOBODY, queue[length - 1]
    for t in range(length):
        best = max(best, queue[t])
    for t in range(length):
        queue[t] = last if queue[t] == best else queue[t]
    return best & INDEX_MASK


@internal
def _hinge_loss(kernel: Floats, full: Floats, labels: Floats) -> float:
    polish(kernel, full, _FINEST)
    offset = intercept(full)
    loss = 0.0
    for i in range(len(labels)):
        loss += max(labels[i] * (full[GRADIENT, i] - offset), 0.0)
    return loss
