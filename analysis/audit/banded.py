"""Banded markers (Long et al. 2016): controls between two thresholds, and cases on both sides.

If the label meant nothing, the cases would fall evenly into the gaps between the sorted controls, so the
number in any fixed set of gaps is beta-binomial. That gives exact p-values without shuffling.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, column_blocks
from panelhouse.analysis.audit.association import associations
from panelhouse.analysis.audit.attributes import Attribute
from panelhouse.analysis.audit.records import MarkerCorrelation
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.findings import Band, BandedMarker
from panelhouse.analysis.significance import FDR_LEVEL, false_discovery_rates, hypergeometric
from panelhouse.analysis.steps.floor import floored
from panelhouse.analysis.vocabulary import Measure

MIN_SIDE = 0.1
MIN_OUTSIDE = 0.5
STRAY_SHARE = 0.05
MOST_DETAILED = 50
_MOST_FINDINGS = 10
_PARTNER_CORRELATION = 0.7
_MIN_CONTROLS = 5
_FULL_SIDE = 0.001


def find_banded(
    cohort: Cohort, attributes: Sequence[Attribute], rows: Bools
) -> tuple[list[BandedMarker], list[Band], list[MarkerCorrelation]]:
    """The banded markers among `rows`, least p first. The first 50 are correlated and checked against batches."""
    is_case = cohort.is_case & rows
    is_control = ~cohort.is_case & rows
    if is_control.sum() < _MIN_CONTROLS or not is_case.any():
        return [], [], []
    by_feature = cohort.values.T
    sides = (np.flatnonzero(is_case), np.flatnonzero(is_control))
    tests = [
        _test(*(by_feature[block].take(side, axis=1).T for side in sides))
        for block in column_blocks(*cohort.values.shape)
    ]
    p_value, emptier_side, strays, fuller_side = np.hstack(tests)
    rates = false_discovery_rates(p_value)
    # A marker that is merely raised has many cases outside too. So the emptier side must pass on its own,
    # in a family that holds every marker with one full side.
    family = np.flatnonzero((rates <= FDR_LEVEL) | (fuller_side <= _FULL_SIDE))
    columns = family[(false_discovery_rates(emptier_side[family]) <= FDR_LEVEL) & (rates[family] <= FDR_LEVEL)]
    columns = columns[np.lexsort((cohort.feature_ids[columns], p_value[columns]))]
    if not len(columns):
        return [], [], []

    values = floored(cohort.values[:, columns])
    markers = []
    for position, column in enumerate(columns):
        feature = values[:, position]
        cases, controls = (feature[group & ~np.isnan(feature)] for group in (is_case, is_control))
        lower, upper = _thresholds(cases, controls, int(strays[column]))
        below, above = int((cases < lower).sum()), int((cases > upper).sum())
        marker = Band(
            feature_id=str(cohort.feature_ids[column]),
            lower=lower,
            upper=upper,
            cases_below=below,
            cases_inside=len(cases) - below - above,
            cases_above=above,
            controls_outside=int(((controls < lower) | (controls > upper)).sum()),
            p_value=float(p_value[column]),
            fdr=float(rates[column]),
            follows=None,
        )
        if position < MOST_DETAILED:
            is_outside = is_case & ((feature < lower) | (feature > upper))
            marker = replace(marker, follows=_deciding_attribute(attributes, feature > upper, is_outside))
        markers.append(marker)
    correlations = _correlations(markers[:MOST_DETAILED], values[rows, :MOST_DETAILED])
    return _findings(markers, correlations), markers, correlations


def _test(cases: Floats, controls: Floats) -> Floats:
    """Per feature: the p of the cases outside and of the emptier side, controls let out per side, the fuller's p."""
    controls = np.sort(controls, axis=0)
    n_cases, n_controls = (~np.isnan(cases)).sum(axis=0), (~np.isnan(controls)).sum(axis=0)
    features = np.arange(cases.shape[1])
    result = np.ones((4, len(features)))
    options = (np.zeros_like(n_controls), np.ceil(STRAY_SHARE * n_controls).astype(np.intp))
    for strays in options:
        below = (cases < controls[strays, features]).sum(axis=0)
        above = (cases > controls[n_controls - 1 - strays, features]).sum(axis=0)
        fewer, outside = np.minimum(below, above), below + above
        at = np.flatnonzero((outside - fewer >= MIN_OUTSIDE / 2 * n_cases) & (n_controls >= _MIN_CONTROLS))
        fuller = _beta_binomial_tail((outside - fewer)[at], n_cases[at], strays[at] + 1, (n_controls - strays)[at])
        result[3, at] = np.minimum(result[3, at], fuller)
        at = np.flatnonzero(
            (fewer >= np.maximum(2, MIN_SIDE * n_cases))
            & (outside >= MIN_OUTSIDE * n_cases)
            & (n_controls >= _MIN_CONTROLS)
        )
        side_gaps = strays[at] + 1
        inner_gaps = n_controls[at] + 1 - 2 * side_gaps
        both = len(options) * _beta_binomial_tail(outside[at], n_cases[at], 2 * side_gaps, inner_gaps)
        one = _beta_binomial_tail(fewer[at], (n_cases - outside + fewer)[at], side_gaps, inner_gaps)
        is_better = both < result[0, at]
        result[:3, at[is_better]] = np.array([both, np.minimum(1, len(options) * one), strays[at]])[:, is_better]
    return result


def _beta_binomial_tail(least: Ints, trials: Ints, a: Ints, b: Ints) -> Floats:
    """The chance of `least` or more successes: of fewer than `a` controls among the lowest `least + a - 1` samples."""
    if not len(least):
        return np.empty(0)
    distinct, index = np.unique([least, trials, a, b], axis=1, return_inverse=True)
    least, trials, a, b = distinct
    n_controls = np.arange(a.max())[:, None]
    chances = hypergeometric(n_controls, a + b - 1, trials, least + a - 1)
    # A running sum gives equal counts equal chances to the last digit, whatever else is in the block.
    return np.cumsum(chances, axis=0)[a - 1, np.arange(len(a))][index]


def _thresholds(cases: Floats, controls: Floats, strays: int) -> tuple[float, float]:
    """Midway between the outermost case outside the band's controls and the next control, on each side."""
    lowest, highest = np.sort(controls)[[strays, -1 - strays]]
    below = cases[cases < lowest].max()
    above = cases[cases > highest].min()
    return float(below + controls[controls > below].min()) / 2, float(above + controls[controls < above].max()) / 2


def _deciding_attribute(attributes: Sequence[Attribute], is_above: Bools, rows: Bools) -> str | None:
    found = [
        (association.strength, attribute.name)
        for attribute, association in associations(attributes, is_above, rows)
        if association.p_value * len(attributes) <= FDR_LEVEL and association.strength >= 0.6
    ]
    return max(found)[1] if found else None


def _correlations(markers: Sequence[Band], values: Floats) -> list[MarkerCorrelation]:
    found = []
    for first, second in combinations(range(len(markers)), 2):
        pair = values[:, [first, second]]
        pair = pair[~np.isnan(pair).any(axis=1)]
        if len(pair) > 2 and np.ptp(pair, axis=0).all():
            correlation = float(np.ravel(np.corrcoef(pair.T))[1])
            found.append(MarkerCorrelation(markers[first].feature_id, markers[second].feature_id, correlation))
    return found


def _findings(markers: Sequence[Band], correlations: Sequence[MarkerCorrelation]) -> list[BandedMarker]:
    findings = []
    reported = markers[:_MOST_FINDINGS]
    close = [pair for pair in correlations if abs(pair.correlation) >= _PARTNER_CORRELATION]
    for rank, band in enumerate(reported, 1):
        finding = BandedMarker(
            subject=band.feature_id,
            measure=Measure.SHARE_OUTSIDE,
            effect=(band.cases_below + band.cases_above) / band.n_cases,
            p_value=band.p_value,
            band=band,
            rank=rank,
            n_banded=len(markers),
            n_reported=len(reported),
            n_partners=sum(band.feature_id in (pair.feature_id, pair.other_feature_id) for pair in close),
            partner_correlation=_PARTNER_CORRELATION,
        )
        findings.append(finding)
    return findings
