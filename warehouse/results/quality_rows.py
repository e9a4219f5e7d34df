"""A review of a cohort's quality as rows of a run."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import is_numeric
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.findings import OutlierSample
from panelhouse.analysis.quality.review import PERCENTILES, Review, group_of_each
from panelhouse.analysis.quality.sex import recorded_sexes
from panelhouse.analysis.vocabulary import Measure
from panelhouse.marts.arrays import Stored
from panelhouse.results.runs import Run

MOST_CATEGORIES = 14


def add_review(
    run: Run, stored: Stored, found: Review, colours: Mapping[str, NDArray[Any]], *, is_standardised: bool
) -> None:
    """`colours` are the attributes that the page colours by, with the outcome last."""
    cohort = stored.included
    categories = [key for key, each in colours.items() if not is_numeric(each) and len(set(each)) <= MOST_CATEGORIES]
    run.add(
        "quality_checks",
        cohort=stored.name,
        n_features=len(cohort.feature_ids),
        n_used=found.n_used,
        normalise=stored.normalise,
        is_standardised=is_standardised,
        coloured_by=list(colours),
        ordered_by=next(iter(categories), list(colours)[-1]),
    )
    _add_samples(run, cohort, found)
    for key, values in colours.items():
        name = "number" if is_numeric(values) else "category"
        cells = [None if cell == "" else cell for cell in values.tolist()]
        run.add("quality_colours", {"sample_id": cohort.sample_ids, name: cells}, attribute=key)
    has_gaps = np.any(list(found.feature_gaps.values()), axis=0)
    for name, shares in found.feature_gaps.items():
        gaps = {"feature_id": cohort.feature_ids[has_gaps], "share_missing": shares[has_gaps]}
        run.add("feature_gaps", gaps, class_name=name)
    numbers = range(1, len(found.components.shares) + 1)
    run.add("principal_components", {"component": numbers, "share_of_variance": found.components.shares})
    for position, (key, fit) in enumerate(found.explained.items(), 1):
        shares_by_component = {"component": numbers, "share_explained": fit.shares, "p_value": fit.p_values}
        run.add("component_attributes", shares_by_component, attribute=key, position=position, n_samples=fit.n_samples)


def _add_samples(run: Run, cohort: Cohort, found: Review) -> None:
    reasons = {each.subject: _reason(each) for each in found.outliers}
    recorded = [sex if sex in ("female", "male") else None for sex in recorded_sexes(cohort).tolist()]
    checks = zip(recorded, found.sex.scores, found.sex.is_mismatch.tolist(), strict=True)
    samples = {
        "sample_id": cohort.sample_ids,
        "class_name": group_of_each(cohort),
        "level": found.before[:, PERCENTILES.index(50)],
        "share_missing": found.sample_gaps,
        **{f"pc{number}": scores for number, scores in enumerate(found.components.scores.T, 1)},
        "outlier_reason": [reasons.get(sample) for sample in cohort.sample_ids.tolist()],
        "sex_score": found.sex.scores,
        "recorded_sex": recorded,
        "is_sex_mismatch": [is_mismatch if sex and np.isfinite(score) else None for sex, score, is_mismatch in checks],
    }
    run.add("sample_quality", samples)
    for is_normalised, stage in ((False, found.before), (True, found.after)):
        percentiles = {f"p{percent}": values for percent, values in zip(PERCENTILES, stage.T, strict=True)}
        run.add("sample_distributions", {"sample_id": cohort.sample_ids, **percentiles}, is_normalised=is_normalised)


def _reason(outlier: OutlierSample) -> str:
    if outlier.measure == Measure.SHARE_MISSING:
        return f"lacks {outlier.effect:.0%} of the well-measured features, against a typical {outlier.typical:.0%}"
    return f"{outlier.effect:.1f} times as far from its class as is typical"
