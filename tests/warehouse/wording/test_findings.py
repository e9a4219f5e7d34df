from dataclasses import replace

import numpy as np

from panelhouse.analysis.audit import audit, audit_pair
from panelhouse.analysis.vocabulary import FindingKind
from panelhouse.wording import word
from tests.analysis.cohorts import synthetic


def sentences(found):
    return [(finding.kind, word(finding)) for finding in found.findings]


def troubled_cohort():
    cohort = synthetic(40, 200, markers=0)
    is_case, values = cohort.is_case, cohort.values
    values[:, 0] += is_case * np.where(np.arange(40) % 2, 7, -7)
    values[1] = values[0]
    values[6] = values[2] + np.random.default_rng(0).normal(0, 0.5, 200)
    values[7, 1:] *= 3
    values[9, 80:] = np.nan
    return replace(cohort, covariates={"age": 60.5 + 10 * is_case, "sex": np.where(is_case, "male", "female")})


def test_the_findings_of_one_cohort_are_worded():
    cohort = troubled_cohort()
    dates = np.where(cohort.is_case, "2019-03-01", "2019-04-01")
    assert sentences(audit(cohort, candidates={"scanned": dates})) == [
        (
            FindingKind.CONFOUNDING,
            "In synthetic, the label follows age (AUC 1.00, p = 4.7e-10): the median is 70.5 in cases and 60.5 in"
            " controls. A marker of age can pass for a marker of the disease.",
        ),
        (
            FindingKind.CONFOUNDING,
            "In synthetic, the label follows sex (Cramér's V 1.00, p = 1.5e-11): 0 of 20 cases and 20 of 20 "
            "controls have the value female. A marker of sex can pass for a marker of the disease.",
        ),
        (
            FindingKind.CONFOUNDING,
            "In synthetic, the label follows scanned (Cramér's V 1.00, p = 2.9e-11): 20 of 20 cases and 0 of 20 "
            "controls have the value 2019-03-01. A marker of scanned can pass for a marker of the disease.",
        ),
        (
            FindingKind.SHARED_SAMPLES,
            "Two samples in synthetic are one specimen, judging by their values (s00000 and s00001). Testing on "
            "one after training on the other overstates accuracy. In 1 of them one is a case and the other a "
            "control.",
        ),
        (
            FindingKind.SIMILAR_SAMPLES,
            "Two samples in synthetic are alike enough to come from one donor (s00002 and s00006). Testing on one"
            " after training on the other overstates accuracy.",
        ),
        (
            FindingKind.OUTLIER_SAMPLE,
            "Sample s00009 has a gap or a zero in 60% of the usual features, a typical case in 0%. Check its "
            "quality; it has not been removed.",
        ),
        (
            FindingKind.OUTLIER_SAMPLE,
            "Sample s00007 lies 2.9 times as far from the other controls as a typical one does. Check its "
            "quality; it has not been removed.",
        ),
        (
            FindingKind.BANDED_MARKER,
            "f00000 is banded: all but 1 of the controls lie between -3.371 and 4.092, and of 20 cases 13 lie below "
            "and 7 above (p = 2.6e-08, FDR 5.1e-06).",
        ),
    ]


def test_the_findings_of_a_pair_are_worded():
    first = synthetic(40, 200, markers=0)
    second = replace(first, name="second", values=first.values + 3)
    assert sentences(audit_pair(first, second)) == [
        (
            FindingKind.SHARED_SAMPLES,
            "40 pairs of samples across synthetic and second are one specimen, judging by their values (s00000 "
            "and s00000, s00001 and s00001, s00002 and s00002; 37 more). Testing on one after training on the "
            "other overstates accuracy.",
        ),
        (
            FindingKind.SCALE_SHIFT,
            "200 of 200 features sit at other levels in second than in synthetic, by a median of 3.0 standard "
            "deviations. Cuts and predicted levels from one will not hold in the other; the order of the scores may.",
        ),
    ]
