"""The commands that act on what `qc` found. Run in order, each builds on those before it."""

import glob
import re
from collections.abc import Collection, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import is_numeric
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.outcomes import SeveralClasses
from panelhouse.analysis.quality.attributes import is_inseparable
from panelhouse.analysis.quality.components import known
from panelhouse.analysis.quality.review import Review
from panelhouse.inputs.cohort_checks import MAX_LEVELS, MIN_PER_CLASS
from panelhouse.inputs.restating import Restated
from panelhouse.names import as_list
from panelhouse.options.inputs import DefineOptions

_SAMPLES_PER_LEVEL = 4
_LEAST_TO_SELECT = 5
_MOST_SHARE_LEFT_OUT = 0.25
_MOST_STRATA = 8
_PURPOSES = {
    "batch": "Make '{}' the batch, so that analyses allow for it.",
    "covariates": "Make '{}' a covariate, so that analyses allow for it.",
    "stratum": "Make '{}' the stratum, so that a panel can be tested in each of its groups.",
}


class Action(NamedTuple):
    reason: str
    arguments: list[str]


def file_stem(cohort: str) -> str:
    return re.sub(r"[^\w.-]+", "_", cohort)[:60]


def actions_for(
    cohort: Cohort,
    found: Review,
    definition: Restated,
    attributes: Mapping[str, NDArray[Any]],
    technical_keys: Collection[str],
    taken: Collection[str],
) -> list[Action]:
    """Only technical attributes are adjusted for, as others may follow from the outcome. `taken` are names in use."""
    technical = {key: values for key, values in attributes.items() if key in technical_keys}
    name, actions = cohort.name, []
    changes = _adjustment(cohort, found, definition, technical)
    changes |= _stratum(cohort, changes.get("batch") or next(iter(found.leading), None), definition, attributes)
    suspects = _suspects(cohort, found)
    if changes:
        purposes = [_PURPOSES[option].format(as_list(value)[-1]) for option, value in changes.items()]
        reason = " ".join([*purposes, "The cohort's earlier results become stale."])
        actions.append(Action(reason, _define_like(name, name, changes)))
    if suspects:
        where = [text for text in definition.options["where"] if re.match("sample_id[!=<>]", text)]
        where += [f"sample_id!={glob.escape(sample)}" for sample in suspects]
        reason = "Make a second cohort without the suspect samples, to see whether a result depends on them."
        actions.append(Action(reason, _define_like(_unused(name, "clean", taken), name, {"where": where})))
    if min(cohort.count_subjects()) >= MIN_PER_CLASS and not isinstance(cohort.outcome, SeveralClasses):
        actions.append(Action("Test each feature.", ["differential", name]))
    if min(cohort.count_subjects()) >= _LEAST_TO_SELECT:
        selecting = ["select", name, "--name", _unused(name, "panel", taken)]
        if "stratum" in changes or (cohort.strata is not None and _can_be_left_out(cohort, cohort.strata)):
            stratum = changes.get("stratum") or definition.options["stratum"]
            reason = f"Select a panel, and test the selection on each '{stratum}' that it has not seen."
            actions.append(Action(reason, [*selecting, "--leave-out-strata"]))
        else:
            actions.append(Action("Select a panel.", selecting))
    return actions


def _define_like(cohort: str, like: str, changes: Mapping[str, Any]) -> list[str]:
    words = ["define", cohort, "--like", like]
    for name, values in changes.items():
        for value in as_list(values):
            words += [DefineOptions.declarations[name].flag, value]
    return words


def _adjustment(
    cohort: Cohort, found: Review, definition: Restated, technical: Mapping[str, NDArray[Any]]
) -> dict[str, Any]:
    """The option of `define` that allows for the strongest technical attribute that can be allowed for."""
    options = definition.options
    declared = options["batch"], options["age"], options["sex"], *options["covariates"]
    for key in found.leading:
        if key in declared or key not in technical or is_inseparable(cohort, technical[key]):
            continue
        column = technical[key]
        if not is_numeric(column) and len(set(column)) > min(MAX_LEVELS, len(cohort) // _SAMPLES_PER_LEVEL):
            continue
        if options["batch"] is None and not is_numeric(column):
            return {"batch": key}
        if known(column).all():  # a sample without a covariate would be excluded
            return {"covariates": (*options["covariates"], key)}
    return {}


def _stratum(
    cohort: Cohort, key: str | None, definition: Restated, attributes: Mapping[str, NDArray[Any]]
) -> dict[str, str]:
    if definition.options["stratum"] or key in (None, definition.outcome_key, definition.options["time"]):
        return {}
    return {"stratum": key} if key and _can_be_left_out(cohort, attributes[key]) else {}


def _can_be_left_out(cohort: Cohort, column: NDArray[Any]) -> bool:
    """Whether it makes a few groups of which two could each be analysed."""
    if is_numeric(column) or len(set(column)) > _MOST_STRATA:
        return False
    groups = cohort.outcome.groups
    counts = [np.bincount(groups[column == level], minlength=groups.max() + 1) for level in set(column) - {""}]
    return bool(sum(each.min() >= _LEAST_TO_SELECT for each in counts) > 1)


def _suspects(cohort: Cohort, found: Review) -> list[str]:
    """None if so many are suspect that the fault is the cohort's, or if too few would remain."""
    is_suspect = np.isin(cohort.sample_ids, [each.subject for each in found.outliers]) | found.sex.is_mismatch
    groups = cohort.outcome.groups
    remaining = np.bincount(groups, weights=~is_suspect)[np.unique(groups)]
    if is_suspect.mean() > _MOST_SHARE_LEFT_OUT or remaining.min() < MIN_PER_CLASS:
        return []
    return list(cohort.sample_ids[is_suspect].tolist())


def _unused(cohort: str, ending: str, taken: Collection[str]) -> str:
    names = (f"{cohort[:180]}_{ending}{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if name not in taken)
