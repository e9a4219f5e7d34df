"""One specimen twice, found from its values alone."""

from collections import defaultdict
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtri

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.audit.fingerprints import Fingerprints, make_deviations
from panelhouse.analysis.audit.profiles import profiles
from panelhouse.analysis.audit.records import SampleMatch
from panelhouse.analysis.cohort import Cohort, require_matched

MIN_FEATURES = 20
MIN_SAMPLES = 4
_FALSE_ALARM = 0.01
_UNRELATED = 0.45  # the most similarity that is put down to shared biology
_LEAST_ACROSS = 0.6
_LEAST_WITHIN = 0.7  # higher, as both samples went through one normalisation
_SAME_DONOR = 0.9  # the most correlation that is put down to two draws from one person
_RIVAL_MARGIN = 0.05
_SMALL_COHORT = 8
_TELLING_FEATURES = 3
_MOST_COPIES = 4
_MOST_YEARS_APART = 10
_TOP_AGE = 90  # many files give no age above it


def match_within(cohort: Cohort, own_profiles: Floats | None = None) -> tuple[SampleMatch, ...]:
    """The pairs of a cohort's samples that are one specimen, or nearly as alike. Labels are not used.

    If its `own_profiles` are given, they are overwritten.
    """
    values = profiles(cohort.values) if own_profiles is None else own_profiles
    n, n_features = values.shape
    if n < MIN_SAMPLES or n_features < MIN_FEATURES:
        return tuple(_match(cohort, cohort, row, other, 1.0, True) for row, other in _copies(cohort.values))
    make_deviations(values)
    # A handful of samples cannot show which deviations are common, so only near-copies count among them.
    n_pairs = n * (n - 1) // 2
    least = max(_LEAST_WITHIN if n >= _SMALL_COHORT else 0.95, _beyond(_UNRELATED, n_pairs, n_features))
    same = _beyond(_SAME_DONOR, n_pairs, n_features)
    matches = [
        _match(cohort, cohort, row, other, correlation, correlation >= same)
        for row, other, _, correlation in Fingerprints.of(values).close_pairs(range(n), range(n), least)
    ]
    return _uncontradicted(matches, cohort, cohort)


def match_across(cohort: Cohort, other: Cohort) -> tuple[SampleMatch, ...]:
    """The same for one sample from each of two cohorts with matched columns. Ids and labels are not used."""
    require_matched(cohort, other)
    values = profiles(cohort.values, other.values)
    n, n_other, n_features = len(cohort), len(other), values.shape[1]
    if min(n, n_other) < MIN_SAMPLES or n_features < MIN_FEATURES:
        copies = _copies(np.vstack([cohort.values, other.values]))
        return tuple(_match(cohort, other, a, b - n, 1.0, True) for a, b in copies if a < n <= b)
    make_deviations(values[:n])
    make_deviations(values[n:])
    least = max(_LEAST_ACROSS, _beyond(_UNRELATED, n * n_other, n_features))
    pairs = Fingerprints.of(values).close_pairs(range(n), range(n, n + n_other), least)
    best = np.zeros(n + n_other)
    for row, other_row, similarity, _ in pairs:
        best[[row, other_row]] = np.maximum(best[[row, other_row]], similarity)
    matches = []
    for row, other_row, similarity, correlation in pairs:
        # A sample with a clearly closer partner is that partner's specimen, and only resembles this one.
        is_closest = similarity >= max(best[row], best[other_row]) - _RIVAL_MARGIN
        matches.append(_match(cohort, other, row, other_row - n, correlation, bool(is_closest)))
    return _uncontradicted(matches, cohort, other)


def _uncontradicted(matches: list[SampleMatch], cohort: Cohort, other: Cohort) -> tuple[SampleMatch, ...]:
    """Without the pairs that age or sex shows to be two people. A copy stays: there it is the record that is wrong."""
    facts, other_facts = ({**each.background, **each.covariates} for each in (cohort, other))

    def both(name: str, match: SampleMatch) -> list[Any]:
        is_known = name in facts and name in other_facts
        return [facts[name][match.row], other_facts[name][match.other_row]] if is_known else []

    def are_two_people(match: SampleMatch) -> bool:
        ages = [min(age, _TOP_AGE) for age in both("age", match) if isinstance(age, float) and np.isfinite(age)]
        years_apart = max(ages, default=0) - min(ages, default=0)
        return years_apart > _MOST_YEARS_APART or set(both("sex", match)) == {"female", "male"}

    return tuple(
        match
        for match in matches
        if (match.is_same_specimen and match.correlation >= _SAME_DONOR) or not are_two_people(match)
    )


def _copies(values: Floats) -> list[tuple[int, int]]:
    """Pairs of equal rows, which is all that a small assay can show.

    Coarse values also agree by chance, but then many rows do, or other rows come close.
    """
    alike = defaultdict(list)
    for row, sample in enumerate(values):
        alike[np.where(np.isnan(sample), np.inf, sample).tobytes()].append(row)
    pairs: list[tuple[int, int]] = []
    for rows in alike.values():
        if 1 < len(rows) <= _MOST_COPIES:
            sample = values[rows[0]]
            differences = ((values != sample) & np.isfinite(sample) & (sample != 0)).sum(axis=1)
            if np.sum(differences < _TELLING_FEATURES) == len(rows) < len(values):
                pairs += combinations(rows, 2)
    return sorted(pairs)


def _match(cohort: Cohort, other: Cohort, row: int, other_row: int, correlation: float, is_same: bool) -> SampleMatch:
    ids = str(cohort.sample_ids[row]), str(other.sample_ids[other_row])
    return SampleMatch(*ids, row, other_row, round(correlation, 4), is_same)


def _beyond(correlation: float, n_pairs: int, n_features: int) -> float:
    """What no pair with this true correlation should reach by chance: Fisher's z, Bonferroni over pairs."""
    margin = -ndtri(_FALSE_ALARM / n_pairs) / np.sqrt(n_features - 3)
    return float(np.tanh(np.arctanh(correlation) + margin))
