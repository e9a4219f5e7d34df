"""Counting a candidate's leave-one-subject-out errors, with as little fitting as proves the count."""

import numpy as np

from panelhouse.analysis.cohort import Floats, Ints
from panelhouse.analysis.svm.certainty import BOUNDARY, allowed_gap, duality_gap
from panelhouse.analysis.svm.compiled import compiled, internal
from panelhouse.analysis.svm.radial import fill_kernel
from panelhouse.analysis.svm.solver import (
    FALL,
    GRADIENT,
    INDEX_MASK,
    NOBODY,
    RESIDUE,
    RISE,
    STATE_ROWS,
    intercept,
    optimise,
    ranked,
    start,
    transfer,
)

FINEST = 1e-9
_MAX_STEPS = 1_000_000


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
def _fold_errors(kernel: Floats, full: Floats, fold: Floats, labels: Floats, members: Ints) -> int:
    """Refit without these samples, from the full fit, until the side of each is certain."""
    for row in range(STATE_ROWS):
        for t in range(full.shape[1]):
            fold[row, t] = full[row, t]
    for i in members:
        _leave_out(kernel, fold, i, labels[i])
    errors = 0
    tolerance = 0.3
    for i in members:
        while True:
            optimise(kernel, fold, tolerance, np.intp(_MAX_STEPS))
            offset = intercept(fold)
            decision = labels[i] - fold[GRADIENT, i] + offset
            if tolerance <= FINEST:
                break
            allowed = allowed_gap(kernel, fold, i, labels[i], 1.0 if decision > 0 else -1.0)
            gap = duality_gap(fold, offset)
            if gap < allowed:
                break
            tolerance = max(tolerance * min(0.5, max(0.1, allowed / gap)), FINEST)
        errors += labels[i] * decision <= BOUNDARY
    return errors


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
    optimise(kernel, full, 0.003, np.intp(_MAX_STEPS))
    offset = intercept(full)
    gap = duality_gap(full, offset)
    errors = waiting = 0
    for subject in range(len(bounds) - 1):
        risk = -np.inf
        for i in members[bounds[subject] : bounds[subject + 1]]:
            margin = 1.0 - labels[i] * (full[GRADIENT, i] - offset)
            risk = max(risk, 0.5 * full[FALL if labels[i] > 0 else RISE, i] - margin)
        is_alone = bounds[subject + 1] - bounds[subject] == 1
        if is_alone and margin < 0 and gap < allowed_gap(kernel, full, i, labels[i], -labels[i]):
            errors += 1
            if errors > limit:
                return errors
        else:
            queue[waiting] = ranked(risk, subject)
            waiting += 1
    while waiting and errors <= limit:
        best = NOBODY
        for t in range(waiting):
            best = max(best, queue[t])
        waiting -= 1
        last = queue[waiting]
        for t in range(waiting):
            queue[t] = last if queue[t] == best else queue[t]
        subject = best & INDEX_MASK
        errors += _fold_errors(kernel, full, fold, labels, members[bounds[subject] : bounds[subject + 1]])
    return errors


@compiled
def count_errors(
    features: Floats,
    candidates: Ints,
    distances: Floats,
    gamma: float,
    coefficients: Floats,
    labels: Floats,
    members: Ints,
    bounds: Ints,
    fewest: Ints,
    prune: bool,
    errors: Ints,
    kernel: Floats,
    full: Floats,
    fold: Floats,
    queue: Ints,
) -> None:
    for c in range(len(candidates)):
        fill_kernel(kernel, distances, features[candidates[c]], gamma)
        start(kernel, full, labels, coefficients, 1.0)
        limit = fewest[0]
        count = _errors(kernel, full, fold, labels, members, bounds, queue, limit)
        errors[c] = count if count <= limit else len(labels) + 1
        if prune and count <= limit and count < fewest[0]:
            fewest[0] = count
