# ruff: noqa: PTH111, PTH113
"""Putting a study's steps in order, and finding every absent file and unknown name before any of them runs."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from os.path import expanduser, isfile  # Unlike those of Path, they raise nothing for an impossible name.
from pathlib import Path

from panelhouse.errors import WarehouseError, listed, unknown
from panelhouse.loaders.files import is_url
from panelhouse.options.declaration import Location
from panelhouse.studies.file import SERIES, StudyStep, Thing, placed


@dataclass(frozen=True)
class Plan:
    """`steps` have their files as `Path`s. `skipped` says why each of the others cannot run."""

    steps: tuple[StudyStep, ...]
    skipped: tuple[str, ...]


def plan(steps: Sequence[StudyStep], folder: Path, present: Collection[Thing]) -> Plan:
    """Files are looked for in `folder`. A step may use what the warehouse has `present` as well."""
    makers = _makers(steps)
    planned, skipped = [], []
    available = set(present)
    lost: set[Thing | None] = set()
    for step in _in_order(steps, makers):
        located = replace(step, arguments={**step.arguments, **_located(step, folder)})
        absent = [(key, thing) for key, thing in step.used if not {thing, _whole(thing)} & available]
        try:
            _require(located, absent, available)
        except WarehouseError as error:
            if not (step.is_optional or step.lacks(lost)):
                with placed(step.place):
                    raise
            if step.made not in available:
                skipped.append(f"Skipped {step}. {step.lacks(lost) or error}")
                lost.add(step.made)
        else:
            planned.append(located)
            if step.made:
                available.add(step.made)
    return Plan(tuple(planned), tuple(skipped))


def _makers(steps: Sequence[StudyStep]) -> dict[Thing, StudyStep]:
    makers: dict[Thing, StudyStep] = {}
    for step in steps:
        if step.made in makers:
            kind, name = step.made
            raise WarehouseError(
                f"{step.place}: The {kind} '{name}' is also made by {makers[step.made].place}. Rename one."
            )
        if step.made:
            makers[step.made] = step
    return makers


def _in_order(steps: Sequence[StudyStep], makers: dict[Thing, StudyStep]) -> list[StudyStep]:
    """The order given, except that a derived panel waits for its parent."""
    ordered: list[StudyStep] = []
    made: set[Thing | None] = set()
    waiting = [step for step in steps if step.made]

    def can_run(step: StudyStep) -> bool:
        return all(thing in made or thing not in makers for _, thing in step.used)

    while waiting:
        ready = next(filter(can_run, waiting), None)
        if ready is None:
            raise WarehouseError(
                f"{waiting[0].place}: {listed(waiting)} wait for each other. Derive each panel from an earlier one."
            )
        waiting.remove(ready)
        ordered.append(ready)
        made.add(ready.made)
    return ordered + [step for step in steps if not step.made]


def _whole(thing: Thing) -> Thing:
    """A series on several platforms loads as NAME-GPL96 and so on, which is not known until it is read."""
    kind, name = thing
    return (kind, re.sub(r"-GPL[0-9]+$", "", name)) if kind == "dataset" else thing


def _located(step: StudyStep, folder: Path) -> dict[str, Path]:
    """An accession stays text. So does an address, unless the folder has a file of its name."""
    found = {}
    for field in step.given:
        location, text = field.option.location, step.arguments[field.name]
        if location is None or (location is Location.FILE_OR_ACCESSION and SERIES.fullmatch(text)):
            continue
        if location is Location.FILE_OR_URL and is_url(text):
            copy = folder / text.rpartition("/")[2]
            if isfile(copy):
                found[field.name] = copy
        else:
            found[field.name] = folder / expanduser(text)
    return found


def _require(step: StudyStep, absent: Sequence[tuple[str, Thing]], available: Collection[Thing]) -> None:
    for key, path in step.arguments.items():
        if isinstance(path, Path) and not isfile(path):
            raise WarehouseError(
                f"There is no file {path}. Put it there, name its folder with --data, or correct the key '{key}'."
            )
    if absent:
        key, (kind, name) = absent[0]
        known = [other for other_kind, other in available if other_kind == kind]
        is_default = key == "dataset" and name == step.arguments["cohort"]
        remedy = "Name the cohort's dataset with the key 'dataset'" if is_default else f"Correct the key '{key}'"
        raise unknown(kind, name, known, remedy=f"{remedy}, or add the step that makes it.")
