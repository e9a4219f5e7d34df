"""Whether the label follows age, sex, a batch or another attribute."""

from collections.abc import Sequence

import numpy as np

from panelhouse.analysis.audit.association import AUC, Association, associate
from panelhouse.analysis.audit.attributes import Attribute
from panelhouse.analysis.audit.records import Finding
from panelhouse.analysis.cohort import Bools, Cohort
from panelhouse.analysis.differential import false_discovery_rates

MAX_FDR = 0.05
MIN_STRENGTH = 0.2


def find_confounding(cohort: Cohort, attributes: Sequence[Attribute], rows: Bools) -> list[Finding]:
    """A finding for each attribute that the label follows among `rows`."""
    findings, is_case = [], cohort.is_case
    # Two families of tests, so that a long list of other attributes cannot hide a declared one.
    for is_declared in (True, False):
        tested = [
            (attribute, association)
            for attribute in attributes
            if attribute.is_declared == is_declared and (association := associate(attribute, is_case, rows))
        ]
        rates = false_discovery_rates(np.array([association.p_value for _, association in tested]))
        for (attribute, association), rate in zip(tested, rates, strict=True):
            if rate <= MAX_FDR and association.strength >= MIN_STRENGTH:
                findings.append(_finding(attribute, association, cohort, rows & attribute.is_known))
    return findings


def _finding(attribute: Attribute, association: Association, cohort: Cohort, rows: Bools) -> Finding:
    is_case = cohort.is_case
    message = (
        f"In {cohort.name}, the label follows {attribute.name} ({association.measure} {association.effect:.2f}, "
        f"p = {association.p_value:.2g}): {_contrast(attribute, association, rows & is_case, rows & ~is_case)}. "
        f"A marker of {attribute.name} can pass for a marker of the disease."
    )
    return Finding("confounding", message, attribute.name, association.measure, association.effect, association.p_value)


def _contrast(attribute: Attribute, association: Association, cases: Bools, controls: Bools) -> str:
    if attribute.numbers is not None and association.measure == AUC:
        middles = []
        for rows in (cases, controls):
            if attribute.levels is None:
                middles.append(f"{np.median(attribute.numbers[rows]):.4g}")
            else:
                middles.append(attribute.levels[rows][np.argsort(attribute.numbers[rows])[rows.sum() // 2]])
        return f"the median is {middles[0]} in cases and {middles[1]} in controls"
    assert attribute.levels is not None
    levels, codes = np.unique(attribute.levels, return_inverse=True)
    in_cases, in_controls = (np.bincount(codes[rows], minlength=len(levels)) for rows in (cases, controls))
    widest = np.abs(in_cases / cases.sum() - in_controls / controls.sum()).round(9).argmax()
    return (
        f"{in_cases[widest]} of {cases.sum()} cases and {in_controls[widest]} of {controls.sum()} controls "
        f"have the value {levels[widest]}"
    )
