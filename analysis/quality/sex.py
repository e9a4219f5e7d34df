"""Recorded sex against the genes that only one sex expresses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import NORMAL_MAD, Bools, Floats, Texts, column_medians
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.notes import Note

Y_GENES = ("DDX3Y", "EIF1AY", "KDM5D", "NLGN4Y", "PRKY", "RPS4Y1", "TXLNGY", "USP9Y", "UTY", "ZFY")
DIRECTIONS = dict.fromkeys(Y_GENES, 1) | {"XIST": -1}
"""1 where males are higher."""

OTHER_SIDE = 0.75
"""How much of the way to the other sex's median a mismatch lies."""
_LEAST_SEPARATION = 4.0
_LEAST_OF_EACH = 3
_MARKERS_FOR_ABSENCE = 3


@dataclass(frozen=True)
class SexChecked(Note):
    """`genes` are those that tell the recorded sexes apart, of `n_measured` features that might have."""

    is_recorded: bool
    n_measured: int
    genes: tuple[str, ...] = ()
    mismatched: tuple[str, ...] = ()


@dataclass(frozen=True)
class SexCheck:
    """A score is 0 at the females' median and 1 at the males'. It is a gap where nothing can be said."""

    scores: Floats
    is_mismatch: Bools
    note: SexChecked


def recorded_sexes(cohort: Cohort) -> Texts:
    """Empty where there is no record."""
    facts = {**cohort.background, **cohort.covariates}
    return facts.get("sex", np.full(len(cohort), "")).astype(str)


def check_sex(samples: Samples, recorded: Texts, genes: Mapping[str, tuple[str, ...]]) -> SexCheck:
    """Only markers on which the sexes lie four robust standard deviations apart are used: the rest is noise."""
    own_genes = [genes.get(feature, ()) for feature in samples.feature_ids.tolist()]
    columns = [column for column, own in enumerate(own_genes) if own and set(own) <= set(DIRECTIONS)]
    sexes = recorded == "female", recorded == "male"
    is_recorded = min(rows.sum() for rows in sexes) >= _LEAST_OF_EACH
    nothing = SexCheck(
        np.full(len(samples), np.nan), np.zeros(len(samples), dtype=bool), SexChecked(bool(is_recorded), len(columns))
    )
    if not (is_recorded and columns):
        return nothing

    is_measured = np.isfinite(samples.values[:, columns])
    values = np.where(is_measured, samples.values[:, columns], np.nan)
    values = np.where(is_measured, values, np.fmin.reduce(values, axis=0))  # a gap lies below detection
    values *= [DIRECTIONS[own_genes[column][0]] for column in columns]
    medians = np.array([column_medians(values[rows]) for rows in sexes])
    deviations = [column_medians(np.abs(values[rows] - median)) for rows, median in zip(sexes, medians, strict=True)]
    # The genes say which median is the males', so that a whole column of swapped codes shows too.
    female, male = medians.min(axis=0), medians.max(axis=0)
    is_telling = male - female > _LEAST_SEPARATION * np.mean(deviations, axis=0) / NORMAL_MAD
    if not is_telling.any():
        return nothing

    scores = np.median((values - female)[:, is_telling] / (male - female)[is_telling], axis=1)
    if is_telling.sum() < _MARKERS_FOR_ABSENCE:  # one or two gaps may be chance
        scores[~is_measured[:, is_telling].any(axis=1)] = np.nan
    is_mismatch = sexes[0] & (scores > OTHER_SIDE) | sexes[1] & (scores < 1 - OTHER_SIDE)
    used = sorted({own_genes[column][0] for column in np.array(columns)[is_telling]})
    note = SexChecked(True, len(columns), tuple(used), tuple(samples.sample_ids[is_mismatch].tolist()))
    return SexCheck(scores, is_mismatch, note)
