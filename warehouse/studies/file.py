"""Reading a study file into steps and published figures. Nothing in it is run or opened."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from inspect import signature
from itertools import product
from pathlib import Path
from typing import Any

from panelhouse.analysis.errors import AnalysisError
from panelhouse.api import Warehouse
from panelhouse.errors import WarehouseError, listed, unknown
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import read_text
from panelhouse.names import as_list, check_new
from panelhouse.results.runs import check_seed
from panelhouse.studies.commands import COMMANDS, RUNNER_KEYS, Command
from panelhouse.studies.figures import Published, read_published
from panelhouse.studies.keys import checked

SHIPPED = Path(__file__).with_name("shipped")
SERIES = re.compile(r"(?i)(GSE|GDS)[0-9]+")
MAX_BYTES = 1_000_000
MAX_STEPS = 10_000
REFUSALS = WarehouseError, LoadError, AnalysisError
_HIDDEN = ("self", "store", *RUNNER_KEYS)

Thing = tuple[str, str]
"""A kind, such as cohort, and a name."""


@dataclass(frozen=True)
class StudyStep:
    """One call of a `Warehouse` method. `place` says where the file has it."""

    method: str
    arguments: Mapping[str, Any]
    place: str
    is_optional: bool

    @property
    def command(self) -> Command:
        return COMMANDS[self.method]

    @property
    def made(self) -> Thing | None:
        kind = self.command.makes
        return None if kind is None else (kind, self.arguments.get(self.command.named_by, "hgnc"))

    @property
    def used(self) -> list[tuple[str, Thing]]:
        """Each thing that the step reads, with the key that names it."""
        uses = self.command.uses.items()
        return [(key, (kind, name)) for key, kind in uses for name in as_list(self.arguments.get(key, ()))]

    def lacks(self, lost: Collection[Thing | None]) -> str:
        """Why the step cannot run if the things `lost` were skipped; empty if it can."""
        return next((f"It needs the {kind} '{name}'." for _, (kind, name) in self.used if (kind, name) in lost), "")

    def __str__(self) -> str:
        if self.made:
            return f"{self.method} {self.made[1]}"
        keys = [key for key in ("cohort", "panel", "other", "on", "classifier", "protocols") if key in self.arguments]
        shown = (f"{key}={','.join(as_list(self.arguments[key]))}" for key in keys)
        return " ".join([self.method, *shown])


@dataclass(frozen=True)
class Heading:
    """The keys at the top of a file."""

    name: str
    title: str = ""
    description: str = ""
    seed: int = 0


@dataclass(frozen=True)
class Study:
    path: Path
    text: str
    heading: Heading
    steps: tuple[StudyStep, ...]
    published: tuple[tuple[str, Published], ...]


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Start any refusal with the place in the file that it concerns."""
    try:
        yield
    except REFUSALS as error:
        error.args = (f"{place}: {error}",)
        raise


def read_study(study: str | os.PathLike[str]) -> Study:
    """`study` is a file, or else the name of a shipped study, or else a file without its ending."""
    path = _find(study)
    if path.stat().st_size > MAX_BYTES:
        raise WarehouseError(f"{path} is over {MAX_BYTES:,} bytes, so it is no study file. Give the TOML file.")
    text = read_text(path)
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise WarehouseError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, a Windows path 'single' ones, and "
            "each step a header in double brackets, as in [[define]]."
        ) from None
    with placed(path.name):
        sections = [*COMMANDS, "published"]
        top = {key: value for key, value in content.items() if key not in sections}
        for key in top.keys() - (known := signature(Heading).parameters.keys()):
            raise unknown("key", key, [*known, *sections])
        heading = Heading(**checked(Heading, {"name": path.stem} | top))
        check_new("study", heading.name)
        check_seed(heading.seed)
    steps: list[StudyStep] = []
    for method in COMMANDS:
        for place, table in _tables(path, content, method):
            with placed(place):
                for step in _steps(method, table, place, heading.seed):
                    steps.append(step)
                    if len(steps) > MAX_STEPS:
                        raise WarehouseError(f"A study takes at most {MAX_STEPS:,} steps. Split it.")
    if not steps:
        raise WarehouseError(f"{path} has no steps. 'panelhouse init' writes an example.")
    published = []
    for place, table in _tables(path, content, "published"):
        with placed(place):
            published.append((place, read_published(table)))
    return Study(path, text, heading, tuple(steps), tuple(published))


def _find(study: str | os.PathLike[str]) -> Path:
    path = Path(study).expanduser()
    shipped = {file.stem: file for file in sorted(SHIPPED.glob("*.toml"))}
    if path.is_file():
        return path.absolute()
    if str(study).lower() in shipped:
        return shipped[str(study).lower()]
    if (named := Path(f"{path}.toml")).is_file():
        return named.absolute()
    raise WarehouseError(
        f"There is no study file {path}. The shipped studies are {listed(shipped)}; 'panelhouse init' starts your own."
    )


def _tables(path: Path, content: Mapping[str, Any], section: str) -> Iterator[tuple[str, dict[str, Any]]]:
    tables = content.get(section, [])
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        if not isinstance(table, dict):
            raise WarehouseError(f"{path.name}: '{section}' is a header with keys below it. Write [[{section}]].")
        yield f"{path.name}, [[{section}]] number {number}", table


def _steps(method: str, table: dict[str, Any], place: str, seed: int) -> Iterator[StudyStep]:
    command, function = COMMANDS[method], getattr(Warehouse, method)
    if not isinstance(is_optional := table.pop("optional", False), bool):
        raise WarehouseError("The key 'optional' takes true or false, without quotes.")
    _require_own_keys(method, table)
    arguments = checked(function, table, hidden=_HIDDEN, lists=(*command.each, "label"))
    if "seed" in signature(function).parameters:
        arguments.setdefault("seed", seed)
    if method == "define":
        arguments.setdefault("dataset", arguments["cohort"])
    if method == "load_geo" and "name" not in arguments:
        if not (named := SERIES.match(Path(arguments["source"]).name)):
            raise WarehouseError("The key 'name' is missing, and the source does not start with an accession. Add it.")
        arguments["name"] = named[0].upper()
    if command.makes and command.named_by in arguments:
        check_new(command.makes, arguments[command.named_by])
    several = {key: as_list(arguments[key]) for key in command.each if key in arguments}
    for key in (key for key, values in several.items() if not values):
        raise WarehouseError(f"The key '{key}' is an empty list. Give at least one name.")
    for values in product(*several.values()):
        yield StudyStep(method, arguments | dict(zip(several, values, strict=True)), place, is_optional)


def _require_own_keys(method: str, table: Mapping[str, Any]) -> None:
    """Where a header is left out or still commented out, its keys fall under the one above."""
    for key in (key for key in table if key not in _keys(method)):
        if headers := [f"[[{other}]]" for other in COMMANDS if key in _keys(other)]:
            remedy = f"It is a key of {' or '.join(headers)}; check the header above it."
            raise unknown("key", key, _keys(method), remedy=remedy)


@cache
def _keys(method: str) -> frozenset[str]:
    return frozenset(signature(getattr(Warehouse, method)).parameters).difference(_HIDDEN)
