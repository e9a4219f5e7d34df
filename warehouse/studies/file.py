"""Reading a study file into steps and published figures. Nothing in it is run or opened."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from panelhouse.analysis.errors import AnalysisError
from panelhouse.binding import commands_of
from panelhouse.errors import WarehouseError, listed, unknown
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import read_text
from panelhouse.names import as_list, check_new
from panelhouse.options.declaration import Field, InStudy, Options, declared, option
from panelhouse.options.inputs import DefineOptions, LoadGeoOptions
from panelhouse.options.shared import as_path
from panelhouse.results.runs import check_seed
from panelhouse.store import Store
from panelhouse.studies.figures import Published, read_published
from panelhouse.studies.keys import checked, keys_of
from panelhouse.studies.sandbox import Sandbox
from panelhouse.workbench import Workbench

SHIPPED = Path(__file__).with_name("shipped")
SERIES = re.compile(r"(?i)(GSE|GDS)[0-9]+")
MAX_BYTES = 1_000_000
MAX_STEPS = 10_000
REFUSALS = WarehouseError, LoadError, AnalysisError
COMMANDS = commands_of(Workbench)
_TELLING_KEYS = ("name", "cohort", "panel", "other", "on", "classifier", "protocols")

Thing = tuple[str, str]
"""A kind, such as cohort, and a name."""


@dataclass(frozen=True)
class StudyStep:
    """One call of a `Workbench` method. `place` says where the file has it."""

    method: str
    arguments: Mapping[str, Any]
    place: str
    is_optional: bool

    @property
    def options(self) -> type[Options]:
        return COMMANDS[self.method].options

    @property
    def given(self) -> list[Field]:
        """The declarations of its arguments."""
        return [field for field in self.options.declarations.values() if field.name in self.arguments]

    @property
    def made(self) -> Thing | None:
        kind = self.options.makes
        return None if kind is None else (kind.value, self.arguments.get(self.options.named_by, "hgnc"))

    @property
    def used(self) -> list[tuple[str, Thing]]:
        """Each thing that the step reads, with the key that names it."""
        kinds = {field.name: field.option.uses.value for field in self.given if field.option.uses}
        return [(key, (kind, name)) for key, kind in kinds.items() for name in as_list(self.arguments[key])]

    def call(self, store: Store, options: Options) -> Any:
        return COMMANDS[self.method].function(store, options)

    def lacks(self, lost: Collection[Thing | None]) -> str:
        """Why the step cannot run if the things `lost` were skipped; empty if it can."""
        return next((f"It needs the {kind} '{name}'." for _, (kind, name) in self.used if (kind, name) in lost), "")

    def __str__(self) -> str:
        if self.made:
            return f"{self.method} {self.made[1]}"
        shown = (f"{key}={','.join(as_list(self.arguments[key]))}" for key in _TELLING_KEYS if key in self.arguments)
        return " ".join([self.method, *shown])


@declared
class Heading(Options):
    """The keys at the top of a file."""

    name: str = option("The study's name.")
    title: str = option("The title of its report.", default="")
    description: str = option("What the report says of it.", default="")
    seed: int = option("The seed of each step that gives none.", default=0)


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
        for key in top:
            if key not in keys_of(Heading):
                raise unknown("key", key, [*keys_of(Heading), *sections])
        heading = Heading(**checked(Heading, {"name": path.stem} | top))
        check_new("study", heading.name)
        check_seed(heading.seed)
    steps = _all_steps(path, content, heading.seed)
    return Study(path, text, heading, steps, _all_published(path, content))


def _all_steps(path: Path, content: Mapping[str, Any], seed: int) -> tuple[StudyStep, ...]:
    steps: list[StudyStep] = []
    for method in COMMANDS:
        for place, table in _tables(path, content, method):
            with placed(place):
                for step in _steps(method, table, place, seed):
                    steps.append(step)
                    if len(steps) > MAX_STEPS:
                        raise WarehouseError(f"A study takes at most {MAX_STEPS:,} steps. Split it.")
    if not steps:
        raise WarehouseError(f"{path} has no steps. 'panelhouse init' writes an example.")
    return tuple(steps)


def _all_published(path: Path, content: Mapping[str, Any]) -> tuple[tuple[str, Published], ...]:
    published = []
    with closing(Sandbox()) as sandbox:
        for place, table in _tables(path, content, "published"):
            with placed(place):
                published.append((place, read_published(table, sandbox)))
    return tuple(published)


def _find(study: str | os.PathLike[str]) -> Path:
    path = as_path(study)
    shipped = {file.stem: file for file in sorted(SHIPPED.glob("*.toml"))}
    if path.is_file():
        return path.absolute()
    if str(study).lower() in shipped:
        return shipped[str(study).lower()]
    named = Path(f"{path}.toml")
    if named.is_file():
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
    options = COMMANDS[method].options
    is_optional = table.pop("optional", False)
    if not isinstance(is_optional, bool):
        raise WarehouseError("The key 'optional' takes true or false, without quotes.")
    _require_own_keys(options, table)
    arguments = checked(options, table)
    if "seed" in options.declarations:
        arguments.setdefault("seed", seed)
    if options is DefineOptions and "like" not in arguments:
        if not {"label", "outcome"} & arguments.keys():
            raise WarehouseError("'label' is missing. Give it or, for a number, 'outcome'.")
        arguments.setdefault("dataset", arguments["cohort"])
    if options is LoadGeoOptions and "name" not in arguments:
        named = SERIES.match(Path(arguments["source"]).name)
        if not named:
            raise WarehouseError("The key 'name' is missing, and the source does not start with an accession. Add it.")
        arguments["name"] = named[0].upper()
    if options.makes and options.named_by in arguments:
        check_new(options.makes, arguments[options.named_by])
    repeating = (InStudy.EACH, InStudy.EACH_IF_OPTIONAL) if is_optional else (InStudy.EACH,)
    repeated = [key for key, field in options.declarations.items() if field.option.in_study in repeating]
    several = {key: as_list(arguments[key]) for key in repeated if key in arguments}
    for key in (*several, "on"):
        if arguments.get(key) == []:
            raise WarehouseError(f"The key '{key}' is an empty list. Give at least one name.")
    for values in product(*several.values()):
        yield StudyStep(method, arguments | dict(zip(several, values, strict=True)), place, is_optional)


def _require_own_keys(options: type[Options], table: Mapping[str, Any]) -> None:
    """Where a header is left out or still commented out, its keys fall under the one above."""
    own = keys_of(options)
    for key in table:
        headers = [f"[[{method}]]" for method, other in COMMANDS.items() if key in keys_of(other.options)]
        if key not in own and headers:
            raise unknown("key", key, own, remedy=f"It is a key of {' or '.join(headers)}; check the header above it.")
