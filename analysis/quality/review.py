"""Everything that `qc` measures in one cohort."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Floats, Texts, column_blocks, gap_shares, sorted_columns
from panelhouse.analysis.audit.outliers import find_outliers
from panelhouse.analysis.audit.profiles import profiles
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.findings import OutlierSample
from panelhouse.analysis.notes import Note
from panelhouse.analysis.quality.components import Components, Explained, explained, principal_components
from panelhouse.analysis.quality.sex import SexCheck, check_sex, recorded_sexes
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.steps.pipeline import whole_assay_done
from panelhouse.analysis.steps.set_aside import is_usable

PERCENTILES = (5, 25, 50, 75, 95)
LEAST_SHARE = 0.2
"""An attribute stands out if it explains this much of a component, at a p below 0.05 after Bonferroni's correction."""


@dataclass(frozen=True)
class Followed(Note):
    """The attribute explains `share` of the component, which holds `of_variance`; the outcome explains `by_outcome`."""

    attribute: str
    component: int
    share: float
    of_variance: float
    by_outcome: float | None
    is_outcome: bool
    is_first: bool


@dataclass(frozen=True)
class NothingFollowed(Note):
    """No attribute stands out in these first components."""

    n_components: int


@dataclass(frozen=True)
class Gaps(Note):
    """The share of missing values, in all and in each group of the outcome."""

    share: float
    by_group: tuple[tuple[str, float], ...]
    n_features: int
    n_set_aside: int


@dataclass(frozen=True)
class Outliers(Note):
    """Samples that are far from their group, or have many more gaps."""

    samples: tuple[str, ...]


@dataclass(frozen=True)
class Review:
    """`before` and `after` normalising are samples by `PERCENTILES`. `feature_gaps` are by group of the outcome.

    `explained` starts with the attribute that explains the most variance, and `leading` are those that stand out.
    """

    before: Floats
    after: Floats
    sample_gaps: Floats
    feature_gaps: dict[str, Floats]
    n_used: int
    components: Components
    explained: dict[str, Explained]
    leading: list[str]
    outliers: list[OutlierSample]
    sex: SexCheck
    notes: list[Note]


def review(
    cohort: Cohort,
    recipe: Recipe,
    attributes: Mapping[str, NDArray[Any]],
    *,
    outcome_key: str,
    genes: Mapping[str, tuple[str, ...]],
    standardise: bool,
) -> Review:
    """The components are of the normalised values, uncorrected, without the features that a selection sets aside.

    `attributes` are numbers or categories, with the outcome under `outcome_key`.
    """
    normalised = whole_assay_done(cohort, recipe)
    is_used = is_usable(cohort, recipe)
    components = principal_components(normalised.values, np.flatnonzero(is_used), standardise=standardise)
    if not len(components.shares):
        raise AnalysisError(
            f"Every feature of {cohort.name} is constant or has too many gaps. Define it with a higher --max-missing."
        )
    fits = {key: explained(components.scores, column) for key, column in attributes.items()}
    tested = {key: fit for key, fit in fits.items() if fit is not None}
    # An attribute explains nothing in the samples that lack it.
    order = sorted(tested, key=lambda key: -tested[key].n_samples * (tested[key].shares @ components.shares))
    ranked = {key: tested[key] for key in order}
    followed = _followed(components, ranked, outcome_key)

    feature_gaps = _feature_gaps(cohort)
    sample_gaps = gap_shares(cohort.values)
    by_group = tuple((name, float(shares.mean())) for name, shares in sorted(feature_gaps.items()))
    outliers = list(chain(*find_outliers(normalised, profiles(normalised.values)).values()))
    sex = check_sex(normalised, recorded_sexes(cohort), genes)
    before = _percentiles(cohort.values)
    return Review(
        before=before,
        after=before if normalised.values is cohort.values else _percentiles(normalised.values),
        sample_gaps=sample_gaps,
        feature_gaps=feature_gaps,
        n_used=int(is_used.sum()),
        components=components,
        explained=ranked,
        leading=[note.attribute for note in followed],
        outliers=outliers,
        sex=sex,
        notes=[
            *followed,
            *([] if followed else [NothingFollowed(len(components.shares))]),
            Gaps(float(sample_gaps.mean()), by_group, len(is_used), int((~is_used).sum())),
            Outliers(tuple(each.subject for each in outliers)),
            sex.note,
        ],
    )


def group_of_each(cohort: Cohort) -> Texts:
    """The name of each sample's group of the outcome."""
    return np.array(cohort.outcome.group_names)[cohort.outcome.groups]


def _feature_gaps(cohort: Cohort) -> dict[str, Floats]:
    """For each group of the outcome, the share of each feature's values that is missing."""
    groups, n_features = group_of_each(cohort), len(cohort.feature_ids)
    members = {name: groups == name for name in dict.fromkeys(groups.tolist())}
    shares = {name: np.empty(n_features) for name in members}
    for block in column_blocks(len(cohort), n_features):
        is_gap = ~np.isfinite(cohort.values[:, block])
        for name, rows in members.items():
            shares[name][block] = np.count_nonzero(is_gap & rows[:, None], axis=0) / rows.sum()
    return shares


def _followed(components: Components, ranked: Mapping[str, Explained], outcome_key: str) -> list[Followed]:
    """Each attribute that stands out, at the component where it explains the most variance."""
    level = 0.05 / max(1, len(ranked) * len(components.shares))
    notes: list[Followed] = []
    for key, fit in ranked.items():
        stands_out = (fit.shares >= LEAST_SHARE) & (fit.p_values < level)
        if stands_out.any():
            at = int(np.argmax(stands_out * fit.shares * components.shares))
            by_outcome = float(ranked[outcome_key].shares[at]) if outcome_key in ranked else None
            share, of_variance = float(fit.shares[at]), float(components.shares[at])
            notes.append(Followed(key, at + 1, share, of_variance, by_outcome, key == outcome_key, is_first=not notes))
    return notes


def _percentiles(values: Floats) -> Floats:
    """Of each sample's finite values."""
    found = np.full((len(values), len(PERCENTILES)), np.nan)
    for block in column_blocks(*values.T.shape):
        ordered, counts = sorted_columns(values[block].T)
        rows = np.flatnonzero(counts)
        places = np.outer(counts[rows] - 1, PERCENTILES) / 100
        low, high = (ordered[rows[:, None], rounded(places).astype(np.intp)] for rounded in (np.floor, np.ceil))
        found[block][rows] = low + (high - low) * (places % 1)
    return found
