"""Covariates such as age and sex as the columns of a regression, and their removal (Long et al. 2016)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Floats, is_numeric, slices
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.notes import Note
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import Reference

Covariates = Mapping[str, NDArray[Any]]

_VALUES_PER_TASK = 200_000


@dataclass(frozen=True)
class CovariateAbsent(Note):
    covariate: str


@dataclass(frozen=True)
class CovariateUnknown(Note):
    """It is missing in some samples or, if it `has_levels`, has one that training never saw."""

    covariate: str
    has_levels: bool
    n_unknown: int
    n_samples: int


@dataclass(frozen=True)
class Term:
    """One column of the design: a numeric covariate, or whether a text covariate equals `level`.

    `mean` is the column's training mean and `centre` is what is subtracted from it.
    """

    covariate: str
    level: str | None
    mean: float
    centre: float

    @property
    def name(self) -> str:
        """As in `age` and `sex=male`."""
        return self.covariate if self.level is None else f"{self.covariate}={self.level}"


@dataclass(frozen=True)
class Design:
    """How covariates become numbers. `levels` has each text covariate's training levels, reference first."""

    terms: tuple[Term, ...]
    levels: Mapping[str, tuple[str, ...]]

    def rows(self, covariates: Covariates, n_samples: int) -> Floats:
        """Samples by terms, centred. An absent covariate, gap or unseen level takes the training mean."""
        rows = np.empty((n_samples, len(self.terms)))
        for index, term in enumerate(self.terms):
            column = np.full(n_samples, term.mean)
            if term.covariate in covariates:
                given = covariates[term.covariate]
                known = self._is_known(term.covariate, given)
                column[known] = given[known] if term.level is None else given[known].astype(str) == term.level
            rows[:, index] = column - term.centre
        return rows

    @property
    def covariates(self) -> list[str]:
        """The names of those that it reads."""
        return list(dict.fromkeys([*(term.covariate for term in self.terms), *self.levels]))

    def substitutions(self, covariates: Covariates) -> tuple[Note, ...]:
        """A note for each covariate where `rows` has to use the training mean."""
        notes: list[Note] = []
        for name in self.covariates:
            if name not in covariates:
                notes.append(CovariateAbsent(name))
                continue
            is_unknown = ~self._is_known(name, covariates[name])
            if is_unknown.any():
                notes.append(CovariateUnknown(name, name in self.levels, int(is_unknown.sum()), len(is_unknown)))
        return tuple(notes)

    def _is_known(self, name: str, column: NDArray[Any]) -> NDArray[np.bool_]:
        if name in self.levels:
            return np.isin(column.astype(str), self.levels[name])
        if not is_numeric(column):
            raise AnalysisError(
                f"The covariate {name!r} is a number in the training samples but text here. "
                "Give it as a number in both."
            )
        return np.isfinite(column)


def learn_design(covariates: Covariates, *, reference: Reference = Reference.MEAN) -> Design:
    """The first level in sorted order (`female`) is a category's reference level, and has no term.

    Terms are centred on the average training sample (`mean`), or not at all (`zero`, the paper's formula).
    """
    if reference not in tuple(Reference):
        raise AnalysisError(f"The reference must be {' or '.join(Reference)}, not {reference!r}.")
    means: list[tuple[str, str | None, float]] = []
    levels = {}
    for name, column in covariates.items():
        if is_numeric(column):
            if not np.isfinite(column).all():
                raise AnalysisError(f"The covariate {name!r} has gaps. Leave out the samples that lack it.")
            means.append((name, None, float(column.mean())))
        else:
            found, counts = np.unique(column.astype(str), return_counts=True)
            levels[name] = tuple(found.tolist())
            for level, count in zip(levels[name][1:], counts[1:], strict=True):
                means.append((name, level, float(count / len(column))))
    is_centred = reference == Reference.MEAN
    terms = (Term(name, level, mean, centre=mean if is_centred else 0.0) for name, level, mean in means)
    return Design(tuple(terms), levels)


def rlm(values: Floats, design_rows: Floats) -> Floats:
    """Huber's M-estimate (Huber 1964) for each column of `values`, with the defaults of `MASS::rlm`.

    Returns features by 1 + terms: the intercept, then the slopes. Values that are not finite are left out
    feature by feature. A term that the remaining samples cannot tell from earlier terms gets slope 0; so do
    all terms where no residual would be left. A feature without any value has a NaN intercept.
    """
    from panelhouse.analysis.huber import fit_block  # numba, which scoring with a model file does without

    n_samples, n_features = values.shape
    centres = design_rows.mean(axis=0)
    design = np.ascontiguousarray(np.vstack([np.ones(n_samples), (design_rows - centres).T]))
    width = max(1, _VALUES_PER_TASK // n_samples)
    blocks = slices(max(n_features, 1), width)
    coefficients = np.vstack(run_tasks(fit_block, (values, design), blocks, stage="Correcting", local=True))
    coefficients[:, 0] -= coefficients[:, 1:] @ centres
    return coefficients


def correct(values: Floats, design_rows: Floats, slopes: Floats) -> Floats:
    """The values without the part that the terms explain. `slopes` is features by terms."""
    return values - design_rows @ slopes.T
