"""Whether the label follows age, sex, a batch or another attribute."""

from collections.abc import Sequence

import numpy as np

from panelhouse.analysis.arrays import Bools
from panelhouse.analysis.audit.association import Association, associations
from panelhouse.analysis.audit.attributes import Attribute
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.findings import Confounding, LevelCounts, Medians
from panelhouse.analysis.significance import FDR_LEVEL, false_discovery_rates
from panelhouse.analysis.vocabulary import Measure

MIN_STRENGTH = 0.2


def find_confounding(cohort: Cohort, attributes: Sequence[Attribute], rows: Bools) -> list[Confounding]:
    """A finding for each attribute that the label follows among `rows`."""
    findings = []
    # Two families of tests, so that a long list of other attributes cannot hide a declared one.
    for is_declared in (True, False):
        family = [attribute for attribute in attributes if attribute.is_declared == is_declared]
        tested = associations(family, cohort.is_case, rows)
        rates = false_discovery_rates(np.array([association.p_value for _, association in tested]))
        for (attribute, association), rate in zip(tested, rates, strict=True):
            if rate <= FDR_LEVEL and association.strength >= MIN_STRENGTH:
                findings.append(_finding(attribute, association, cohort, rows & attribute.is_known))
    return findings


def independent_rows(cohort: Cohort) -> Bools:
    """One sample for each subject and class, as the tests count people and not their repeats."""
    first = np.unique(2 * cohort.subject_codes() + cohort.is_case, return_index=True)[1]
    return np.isin(np.arange(len(cohort.is_case)), first)


def _finding(attribute: Attribute, association: Association, cohort: Cohort, rows: Bools) -> Confounding:
    cases, controls = rows & cohort.is_case, rows & ~cohort.is_case
    contrast: Medians | LevelCounts
    if association.measure is Measure.AUC:
        contrast = Medians(_median(attribute, cases), _median(attribute, controls))
    else:
        contrast = _widest_level(attribute, cases, controls)
    return Confounding(
        subject=attribute.name,
        measure=association.measure,
        effect=association.effect,
        p_value=association.p_value,
        cohort=cohort.name,
        contrast=contrast,
    )


def _median(attribute: Attribute, rows: Bools) -> float | str:
    """Of dates, which are both numbers and categories, the middle one's text."""
    assert attribute.numbers is not None
    numbers = attribute.numbers[rows]
    if attribute.levels is None:
        return float(np.median(numbers))
    middle = np.argsort(numbers)[len(numbers) // 2]
    return str(attribute.levels[rows][middle])


def _widest_level(attribute: Attribute, cases: Bools, controls: Bools) -> LevelCounts:
    assert attribute.levels is not None
    levels, codes = np.unique(attribute.levels, return_inverse=True)
    in_cases, in_controls = (np.bincount(codes[rows], minlength=len(levels)) for rows in (cases, controls))
    widest = np.abs(in_cases / cases.sum() - in_controls / controls.sum()).round(9).argmax()
    return LevelCounts(
        level=str(levels[widest]),
        cases_with=int(in_cases[widest]),
        n_cases=int(cases.sum()),
        controls_with=int(in_controls[widest]),
        n_controls=int(controls.sum()),
    )
